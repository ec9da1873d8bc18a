package diagram

import (
	"cmp"
	"fmt"
	"slices"
)

// Distances, in pixels.
const (
	columnGap  = 60
	rowGap     = 18
	laneHeight = 4
)

// Shape is the room that a table needs, and where lines meet it, from its top.
type Shape struct {
	Width, Height int
	Head          int   // where a line from a child ends
	Keys          []int // where the line of each foreign key starts
}

// Picture is one group, laid out.
type Picture struct {
	Width, Height int
	Boxes         []Box
	Lines         []Line
}

// Box is the place of a table.
type Box struct{ Table, X, Y, Width, Height int }

// Line leads from a table's foreign key to its parent, and passes behind no box.
type Line struct {
	Table, Key int
	Path       string // as in SVG
}

// node is a table, or a lane: room for the lines to one parent to cross a column.
type node struct {
	Box
	head, column int
	neighbours   []*node
}

func (n *node) middle() int { return n.Y + n.Height/2 }

// Draw lays out a group from [Split] or [Around]. It asks for each table's shape, saying
// which of its keys get a line. The rest leave the group or close a cycle, and need words.
func Draw(g Graph, group []int, shapeOf func(table int, drawn []bool) Shape) Picture {
	layer := g.layers(group)
	columns := make([][]*node, slices.Max(layer)+1)
	// toward[i][c] is the node in column c on the way to table i.
	toward := make([][maxTables]*node, len(group))
	shapes, drawn := make([]Shape, len(group)), make([][]bool, len(group))
	for i, table := range group {
		for _, parent := range g[table] {
			at := slices.Index(group, parent)
			drawn[i] = append(drawn[i], at >= 0 && layer[at] < layer[i])
		}
		shapes[i] = shapeOf(table, drawn[i])
		n := &node{Box: Box{Table: table, Width: shapes[i].Width, Height: shapes[i].Height}, head: shapes[i].Head, column: layer[i]}
		toward[i][layer[i]], columns[layer[i]] = n, append(columns[layer[i]], n)
	}

	type route struct {
		Line
		start int
		via   []*node // from the child to the parent
	}
	var routes []route
	for i, table := range group {
		for key, parent := range g[table] {
			if !drawn[i][key] {
				continue
			}
			at, via := slices.Index(group, parent), []*node{toward[i][layer[i]]}
			for c := layer[i] - 1; c >= layer[at]; c-- {
				if toward[at][c] == nil {
					toward[at][c] = &node{Box: Box{Table: -1, Height: laneHeight}, head: laneHeight / 2, column: c}
					columns[c] = append(columns[c], toward[at][c])
				}
				last, next := via[len(via)-1], toward[at][c]
				last.neighbours, next.neighbours, via = append(last.neighbours, next), append(next.neighbours, last), append(via, next)
			}
			routes = append(routes, route{Line{Table: table, Key: key}, shapes[i].Keys[key], via})
		}
	}

	picture := arrange(columns)
	for _, r := range routes {
		r.Path = path(r.via, r.start)
		picture.Lines = append(picture.Lines, r.Line)
	}
	return picture
}

// arrange stacks each column in the order of its neighbours, which undoes most crossings.
func arrange(columns [][]*node) (p Picture) {
	heights := make([]int, len(columns))
	for c, column := range columns {
		width := 0
		for _, n := range column {
			width, heights[c] = max(width, n.Width), heights[c]+n.Height+rowGap
		}
		for _, n := range column {
			n.X, n.Width = p.Width, width
		}
		p.Width, p.Height = p.Width+width+columnGap, max(p.Height, heights[c])
	}
	stack := func(c, side int) {
		slices.SortStableFunc(columns[c], func(a, b *node) int { return cmp.Compare(a.pull(side), b.pull(side)) })
		y := (p.Height - heights[c]) / 2
		for _, n := range columns[c] {
			n.Y, y = y, y+n.Height+rowGap
		}
	}
	for _, side := range []int{0, -1, +1, -1} {
		for i := range columns {
			if side > 0 {
				i = len(columns) - 1 - i
			}
			stack(i, side)
		}
	}
	for _, n := range slices.Concat(columns...) {
		if n.Table >= 0 {
			p.Boxes = append(p.Boxes, n.Box)
		}
	}
	p.Width, p.Height = p.Width-columnGap, p.Height-rowGap
	return p
}

// pull is the mean height of n's neighbours in the column to one side, or else its own.
func (n *node) pull(side int) int {
	sum, count := 0, 0
	for _, other := range n.neighbours {
		if other.column == n.column+side {
			sum, count = sum+other.middle(), count+1
		}
	}
	if count == 0 {
		return n.middle()
	}
	return sum / count
}

// path bends only in the gaps between columns.
func path(via []*node, start int) string {
	x, y := via[0].X, via[0].Y+start
	d := fmt.Sprintf("M%d %d", x, y)
	for _, n := range via[1:] {
		toX, toY := n.X+n.Width, n.Y+n.head
		const tip = 7 // runs level, for the arrowhead
		bend := (x + toX + tip) / 2
		d += fmt.Sprintf("C%d %d %d %d %d %d", bend, y, bend, toY, toX+tip, toY)
		if x, y = n.X, toY; n.Table >= 0 {
			return d + fmt.Sprintf("H%dm5 -4l-5 4l5 4", toX+1)
		}
		d += fmt.Sprintf("H%d", x)
	}
	return d
}
