package diff

import (
	"maps"
	"slices"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/tool"
)

// toolset holds the tools of a server, before and after. An object claims those
// that it answers for, and whatever no object claims is compared last.
type toolset struct {
	servers pair[*tool.Server]
	byName  map[string]pair[*tool.Tool]
	claimed set
	// explained says, for a tool, which way each of its columns has been said to go.
	explained map[string][]map[string]plan.Direction
}

func newToolset(was, now *tool.Server) *toolset {
	s := &toolset{pair[*tool.Server]{was, now}, map[string]pair[*tool.Tool]{}, set{}, map[string][]map[string]plan.Direction{}}
	for _, t := range was.Tools {
		s.byName[t.Name] = pair[*tool.Tool]{was: t}
	}
	for _, t := range now.Tools {
		s.byName[t.Name] = pair[*tool.Tool]{s.byName[t.Name].was, t}
	}
	return s
}

// claim returns those of the named tools that are wanted, and not yet claimed.
func (s *toolset) claim(names []string, wanted func(pair[*tool.Tool]) bool) (tools []pair[*tool.Tool]) {
	for _, name := range names {
		if t, exists := s.byName[name]; exists && !s.claimed[name] && wanted(t) {
			tools, s.claimed[name] = append(tools, t), true
		}
	}
	return tools
}

func (s *toolset) claimAdded(names []string) []*tool.Tool {
	added := s.claim(names, func(t pair[*tool.Tool]) bool { return t.was == nil })
	return each(added, func(t pair[*tool.Tool]) *tool.Tool { return t.now })
}

func (s *toolset) claimRemoved(names []string) []*tool.Tool {
	removed := s.claim(names, func(t pair[*tool.Tool]) bool { return t.now == nil })
	return each(removed, func(t pair[*tool.Tool]) *tool.Tool { return t.was })
}

func (s *toolset) unclaimed() []string { return without(slices.Sorted(maps.Keys(s.byName)), s.claimed) }

// kept leaves out of names the tools that only one side has.
func (s *toolset) kept(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return (s.byName[name].was == nil) != (s.byName[name].now == nil) })
}

func (s *toolset) explain(names []string, columns map[string]plan.Direction) {
	for _, name := range names {
		s.explained[name] = append(s.explained[name], columns)
	}
}

// isExplained reports whether a change to a tool's column only repeats what was said of its table's.
func (s *toolset) isExplained(name, column string, direction plan.Direction) bool {
	return slices.ContainsFunc(s.explained[name], func(said map[string]plan.Direction) bool { return said[column] == direction })
}
