// Package diagram places tables, and the keys between them, on a plane.
//
// A schema of hundreds of tables has no legible picture, so [Split] cuts it into
// groups that each fit a page, and [Draw] lays out one group, parents to the left.
// Time and size grow with the number of tables and keys, and no faster.
package diagram

import (
	"cmp"
	"slices"
)

// The most that one group holds.
const (
	maxTables = 10
	maxLayers = 4
)

// Graph lists, for each table, the parent of each of its foreign keys. Tables are
// named by their indexes, and a parent outside the graph by a negative number.
type Graph [][]int

// Split puts every table in exactly one group. A group is connected, and larger groups come first.
func Split(g Graph) [][]int {
	neighbours := g.Neighbours()
	seeds := make([]int, len(g))
	for i := range seeds {
		seeds[i] = i
	}
	slices.SortStableFunc(seeds, func(a, b int) int { return cmp.Compare(len(neighbours[b]), len(neighbours[a])) })

	var groups [][]int
	taken := make([]bool, len(g))
	for _, seed := range seeds {
		if taken[seed] {
			continue
		}
		group := []int{seed}
		taken[seed] = true
		for i := 0; i < len(group); i++ {
			for _, next := range neighbours[group[i]] {
				if !taken[next] && g.fits(append(group, next)) {
					group, taken[next] = append(group, next), true
				}
			}
		}
		slices.Sort(group)
		groups = append(groups, group)
	}
	slices.SortFunc(groups, func(a, b []int) int { return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(a[0], b[0])) })
	return groups
}

// Around returns a group of table and as many of its neighbours as fit.
func Around(g Graph, table int, neighbours []int) []int {
	group := []int{table}
	for _, next := range neighbours {
		if g.fits(append(group, next)) {
			group = append(group, next)
		}
	}
	slices.Sort(group)
	return group
}

// Neighbours lists, for each table, the others that a key joins it to.
func (g Graph) Neighbours() [][]int {
	neighbours := make([][]int, len(g))
	for child, parents := range g {
		for _, parent := range parents {
			if parent >= 0 && parent != child {
				neighbours[child] = append(neighbours[child], parent)
				neighbours[parent] = append(neighbours[parent], child)
			}
		}
	}
	for i := range neighbours {
		slices.Sort(neighbours[i])
		neighbours[i] = slices.Compact(neighbours[i])
	}
	return neighbours
}

func (g Graph) fits(group []int) bool {
	return len(group) <= maxTables && slices.Max(g.layers(slices.Sorted(slices.Values(group)))) < maxLayers
}

// layers gives each table of a group a column to the right of its parents', but
// for the key that closes a cycle.
func (g Graph) layers(group []int) []int {
	layer, seen, done := make([]int, len(group)), make([]bool, len(group)), make([]bool, len(group))
	var visit func(int)
	visit = func(child int) {
		if seen[child] {
			return
		}
		seen[child] = true
		for _, table := range g[group[child]] {
			if parent := slices.Index(group, table); parent >= 0 {
				if visit(parent); done[parent] {
					layer[child] = max(layer[child], layer[parent]+1)
				}
			}
		}
		done[child] = true
	}
	for i := range group {
		visit(i)
	}
	// A table with no parent here moves up beside its nearest child, to keep its lines short.
	for i, table := range group {
		nearest := 0
		for child := range group {
			if layer[i] == 0 && layer[child] > 0 && slices.Contains(g[group[child]], table) && (nearest == 0 || layer[child] < nearest) {
				nearest = layer[child]
			}
		}
		layer[i] = max(layer[i], nearest-1)
	}
	return layer
}
