package site

import (
	"maps"
	"slices"
	"strings"
	"time"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/tool"
)

// caller is an account that has a grant of some server.
type caller struct {
	account string
	*plan.Grant
}

func (m *model) findCallers() {
	for _, account := range m.Access.Accounts {
		for i, grant := range account.Grants {
			if s := m.byName[grant.Server]; s != nil {
				s.callers = append(s.callers, caller{account.Name, &account.Grants[i]})
			}
		}
	}
}

func accountLink(name string) string { return accessFile + "#" + anchor("account", name) }

func gridLink(s *server) string { return accessFile + "#" + anchor("server", s.name()) }

// brief says in a few words for whom c calls, and whether it has less than all of s.
func (c caller) brief(s *server) string {
	var words []string
	for _, pin := range c.Pins {
		switch pin.Source {
		case plan.FromGrant:
			words = append(words, "as "+pin.Value)
		case plan.FromClaim:
			words = append(words, "as its claim "+pin.Value)
		default:
			words = append(words, "as any "+pin.Context)
		}
	}
	switch {
	case s.writing > 0 && len(c.Tools) > 0 && s.writers(c.Tools) == 0:
		words = append(words, "reads only")
	case len(c.Tools) < len(s.Server.Tools):
		words = append(words, count(len(c.Tools), "tool", "tools"))
	}
	return strings.Join(words, ", ")
}

// choosesContext reports whether the caller, and not its credential, says whose rows it gets.
func (c caller) choosesContext() bool {
	return slices.ContainsFunc(c.Pins, func(pin plan.Pin) bool { return pin.Source == plan.FromURL })
}

func (s *server) freeCallers() (n int) {
	for _, c := range s.callers {
		if c.choosesContext() {
			n++
		}
	}
	return n
}

// writers counts those of some tools that can change data.
func (s *server) writers(tools []string) (n int) {
	for _, name := range tools {
		if s.toolByName[name].Effect != tool.Read {
			n++
		}
	}
	return n
}

// gridWidth is the most columns of accounts in one table.
const gridWidth = 6

// grid sets accounts against the tools that any of them may call.
type grid struct {
	columns []gridColumn
	tools   []*offered
}

// gridColumn is the accounts that may call just the same tools.
type gridColumn struct {
	accounts []string
	tools    []string // sorted
}

func (c gridColumn) allows(t *offered) bool {
	_, found := slices.BinarySearch(c.tools, t.Name)
	return found
}

// grids also lists the tools that no account may call. With like accounts sharing a column
// and few columns to a grid, there are no more cells than a few for each granted tool.
func (s *server) grids() (grids []grid, ungranted []*offered) {
	var columns []gridColumn
	byTools, granted := map[string]int{}, map[string]bool{}
	for _, c := range s.callers {
		key := strings.Join(c.Tools, "\x00")
		if _, seen := byTools[key]; !seen {
			byTools[key], columns = len(columns), append(columns, gridColumn{tools: c.Tools})
		}
		columns[byTools[key]].accounts = append(columns[byTools[key]].accounts, c.account)
	}
	for some := range slices.Chunk(columns, gridWidth) {
		names := map[string]bool{}
		for _, column := range some {
			for _, name := range column.tools {
				names[name], granted[name] = true, true
			}
		}
		g := grid{columns: some}
		for _, name := range slices.Sorted(maps.Keys(names)) {
			g.tools = append(g.tools, s.toolByName[name])
		}
		slices.SortStableFunc(g.tools, writersFirst)
		grids = append(grids, g)
	}
	for _, t := range s.Server.Tools {
		if !granted[t.Name] {
			ungranted = append(ungranted, s.toolByName[t.Name])
		}
	}
	return grids, ungranted
}

func writersFirst(a, b *offered) int {
	return min(slices.Index(effects, b.Effect), 1) - min(slices.Index(effects, a.Effect), 1)
}

func expiry(token plan.Token) string {
	if token.Expires.IsZero() {
		return "never expires"
	}
	return "expires " + strings.TrimSuffix(token.Expires.UTC().Format(time.DateTime), " 00:00:00") + " UTC"
}

// assignments lists settings or claims in order, each as "name = value".
func assignments(settings map[string]string) (lines []string) {
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		lines = append(lines, name+" = "+settings[name])
	}
	return lines
}
