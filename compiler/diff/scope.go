package diff

import (
	"strings"

	"mcpdb/compiler/plan"
)

// scope compares how an object is said to be kept to its caller. What its tools
// then do is compared by itself.
func (r recorder) scope(name string, scopes pair[*plan.Scope]) (changed bool) {
	r = r.of(plan.ScopeChange)
	var was, now plan.Scope
	if scopes.was != nil {
		was = *scopes.was
	}
	if scopes.now != nil {
		now = *scopes.now
	}
	leaks := take(&was.Leaks, &now.Leaks)
	before, after := scoped(&was), scoped(&now)
	if before != after {
		r.add(narrowerIf(now.Enforced && !was.Enforced), "%s was %s, and is now %s", name, before, after)
		take(&was.Kind, &now.Kind)
		take(&was.Enforced, &now.Enforced)
		take(&was.Detail, &now.Detail)
	}
	rest(r, "the scope of "+name, was, now)
	r.leaks(name, leaks)
	return before != after
}

// leaks tells them apart by their causes. What is said to follow from one depends on
// which other tables are selected, and that changes nothing in the database.
func (r recorder) leaks(name string, leaks pair[[]string]) {
	cause := func(leak string) string {
		cause, _, _ := strings.Cut(leak, ": ")
		return cause
	}
	gained, lost := gainedAndLost(leaks)
	newCauses, lostCauses := gainedAndLost(pair[[]string]{each(lost, cause), each(gained, cause)})
	switch text := (pair[string]{strings.Join(lost, "\n"), strings.Join(gained, "\n")}); {
	case len(newCauses) > 0:
		r.showing(text.was, text.now).wider("a write to %s can reach past a pin in a new way", name)
	case len(lostCauses) > 0:
		r.showing(text.was, text.now).narrower("a write to %s reaches past a pin in fewer ways", name)
	default:
		r.prose("what reaches past a pin from "+name, text)
	}
}

func scoped(s *plan.Scope) string {
	switch s.Kind {
	case "":
		return "open to every caller"
	case "pin":
		return "pinned by " + s.Detail
	case "pin_through":
		return "pinned through " + s.Detail
	case "bind":
		return "filtered by its own SQL on " + s.Detail
	case "database":
		return "left to the database to filter"
	case "shared":
		return "shared by all callers"
	}
	return "scoped as " + s.Kind
}
