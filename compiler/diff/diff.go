// Package diff finds what changed between two snapshots, and whether access grew.
//
// Start with [Compare]. Whatever it cannot prove to be narrower or neutral is wider,
// and that holds by construction: each function gets copies of two structs, clears
// the fields that it understands with take, and leaves the others to rest, which
// calls any difference wider. So a field that is added later is never overlooked.
//
// A [Report] writes the changes for a terminal, a program or a pull request.
package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"mcpdb/compiler/plan"
)

// directions are in the order in which a reviewer should read them.
var directions = []plan.Direction{plan.Wider, plan.Narrower, plan.Neutral}

// Compare lists the changes from was to now, widenings first. It compares
// accounts and gateways only if both snapshots have them.
func Compare(was, now *plan.Snapshot) []plan.Change {
	var changes []plan.Change
	r := recorder{changes: &changes}
	r.servers(was.Plans, now.Plans)
	if was.Runtime != "" && now.Runtime != "" && was.Runtime != now.Runtime {
		for _, p := range now.Plans {
			r.place.Server = p.Server.Name
			r.of(plan.ServerChange).showing(was.Runtime, now.Runtime).neutral("another version of mcpdb built the binary, and its own code is not compared")
		}
		r.place.Server = ""
	}
	if was.Access != nil && now.Access != nil {
		r.access(*was.Access, *now.Access, now.Plans)
	}
	for i := range changes {
		c := &changes[i]
		if c.Summary = sentence(c.Summary); strings.Contains(c.Before+c.After, "\n") {
			c.Lines = Lines(c.Before, c.After)
		}
	}
	slices.SortStableFunc(changes, func(a, b plan.Change) int {
		return cmp.Compare(slices.Index(directions, a.Direction), slices.Index(directions, b.Direction))
	})
	return changes
}

// recorder notes the changes of one kind at one place. Their summaries are
// clauses until [Compare] makes sentences of them.
type recorder struct {
	changes       *[]plan.Change
	place         plan.Place
	kind          plan.ChangeKind
	before, after string
}

func (r recorder) of(kind plan.ChangeKind) recorder {
	r.kind = kind
	return r
}

// showing gives the next change the text that changed.
func (r recorder) showing(before, after string) recorder {
	r.before, r.after = before, after
	return r
}

func (r recorder) add(direction plan.Direction, format string, args ...any) {
	*r.changes = append(*r.changes, plan.Change{
		Direction: direction, Kind: r.kind, Place: r.place, Summary: fmt.Sprintf(format, args...), Before: r.before, After: r.after,
	})
}

func (r recorder) wider(format string, args ...any)    { r.add(plan.Wider, format, args...) }
func (r recorder) narrower(format string, args ...any) { r.add(plan.Narrower, format, args...) }
func (r recorder) neutral(format string, args ...any)  { r.add(plan.Neutral, format, args...) }

// narrowerIf is the direction of a change, given whether it is proven narrower.
func narrowerIf(proven bool) plan.Direction {
	if proven {
		return plan.Narrower
	}
	return plan.Wider
}

// value notes that what is no longer the same, if so.
func (r recorder) value(direction plan.Direction, what, was, now string) {
	const fitsSentence = 100
	switch {
	case was == now:
	case len(was) > fitsSentence || len(now) > fitsSentence || strings.Contains(was+now, "\n"):
		r.showing(was, now).add(direction, "%s changes", what)
	case was == "":
		r.add(direction, "%s is now %s", what, now)
	case now == "":
		r.add(direction, "%s, which was %s, is no longer set", what, was)
	default:
		r.add(direction, "%s changes from %s to %s", what, was, now)
	}
}

// prose notes a change in words that grant nothing.
func (r recorder) prose(what string, text pair[string]) {
	if text.was != text.now {
		r.of(plan.ProseChange).showing(text.was, text.now).neutral("the wording of %s changes", what)
	}
}

// safeguard notes that something which holds callers back is turned on or off.
func (r recorder) safeguard(on pair[bool], nowOn, nowOff string) {
	if on.now && !on.was {
		r.narrower("%s", nowOn)
	} else if on.was && !on.now {
		r.wider("%s", nowOff)
	}
}

// limit notes a change in a cap, which zero lifts.
func limit[N ~int | ~int64 | ~float64](r recorder, what string, n pair[N]) {
	switch r, was, now := r.of(plan.LimitChange), number(n.was), number(n.now); {
	case n.was == n.now:
	case n.now <= 0:
		r.wider("%s, which was %s, is lifted", what, was)
	case n.was <= 0:
		r.narrower("%s is now %s, where there was no limit", what, now)
	case n.now < n.was:
		r.narrower("%s is lowered from %s to %s", what, was, now)
	default:
		r.wider("%s is raised from %s to %s", what, was, now)
	}
}

// listing notes a change that concerns names, if there are any. The format has one
// verb for them. Where a sentence cannot hold them all, the change's text does.
func (r recorder) listing(direction plan.Direction, format string, names []string) {
	switch all := strings.Join(names, "\n"); {
	case len(names) == 0:
		return
	case len(names) <= namesInSentence:
	case direction == plan.Narrower:
		r.before = all
	default:
		r.after = all
	}
	r.add(direction, format, list(names))
}

// Lines returns a unified diff of two texts, as [plan.Change.Lines] holds it.
func Lines(before, after string) (lines []string) {
	ended := func(text string) string {
		if text == "" {
			return ""
		}
		return text + "\n"
	}
	// The labels make the two lines that a unified diff starts with.
	unified := udiff.Unified("", "", ended(before), ended(after))
	if lines = strings.Split(strings.TrimSuffix(unified, "\n"), "\n"); len(lines) < 3 {
		return nil
	}
	return lines[3:] // the first hunk needs no heading either
}
