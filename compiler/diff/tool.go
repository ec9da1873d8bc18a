package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

func toolName(t *tool.Tool) string { return t.Name }

// tools compares the tools of one object, which are generated if it is a table.
func (r recorder) tools(object string, names []string, tools *toolset, generated bool) {
	r = r.of(plan.ToolChange)
	if added := tools.claimAdded(names); len(added) > 0 {
		r.at(added).listing(plan.Wider, literally(object+" gains "+toolsThat(added))+": %s", each(added, toolName))
	}
	if removed := tools.claimRemoved(names); len(removed) > 0 {
		r.at(removed).listing(plan.Narrower, literally(object+" loses "+toolsThat(removed))+": %s", each(removed, toolName))
	}
	var found []plan.Change
	for _, t := range tools.claim(names, func(pair[*tool.Tool]) bool { return true }) {
		if !same(t.was, t.now) {
			one := toolRecorder{r.at([]*tool.Tool{t.now}), tools, generated}
			one.changes = &found
			one.tool(*t.was, *t.now)
		}
	}
	*r.changes = append(*r.changes, merged(found)...)
}

// at places a change at a tool, if it concerns just one.
func (r recorder) at(tools []*tool.Tool) recorder {
	if len(tools) == 1 {
		r.place.Tool = tools[0].Name
	}
	return r
}

// merged makes one change of those that say the same of several tools.
func merged(changes []plan.Change) (all []plan.Change) {
	var summaries []string
	alike := map[string][]plan.Change{}
	for _, c := range changes {
		key := string(c.Direction) + c.Summary
		if alike[key] == nil {
			summaries = append(summaries, key)
		}
		alike[key] = append(alike[key], c)
	}
	for _, key := range summaries {
		group := alike[key]
		c := group[0]
		if len(group) > 1 {
			c.Place.Tool = ""
		}
		if slices.ContainsFunc(group, func(other plan.Change) bool { return other.Before != c.Before || other.After != c.After }) {
			c.Before = strings.Join(each(group, func(c plan.Change) string { return c.Place.Tool + ":\n" + c.Before }), "\n")
			c.After = strings.Join(each(group, func(c plan.Change) string { return c.Place.Tool + ":\n" + c.After }), "\n")
		}
		c.Summary = "in " + the("tool", each(group, func(c plan.Change) string { return c.Place.Tool })) + ", " + c.Summary
		all = append(all, c)
	}
	return all
}

// toolRecorder compares the two versions of one tool.
type toolRecorder struct {
	recorder
	set       *toolset
	generated bool
}

func (r toolRecorder) tool(was, now tool.Tool) {
	text := pair[string]{statements(&was), statements(&now)}
	r.prose("the description", take(&was.Description, &now.Description))
	r.followMaxRows(&was, &now)
	if r.generated {
		was, now = r.common(was, now)
	}
	r.arguments("", take(&was.Params, &now.Params))
	r.results(take(&was.Columns, &now.Columns))

	switch effect := take(&was.Effect, &now.Effect); {
	case effect.was == effect.now:
	case effect.now == tool.Read:
		r.wider("the effect changes from %s to read: it can no longer write, but read-only grants may now call it", effect.was)
	default:
		r.wider("the effect changes from %s to %s", effect.was, effect.now)
	}
	for _, shortcut := range []pair[*bool]{{&was.PlainRead, &now.PlainRead}, {&was.PlainDML, &now.PlainDML}} {
		if plain := take(shortcut.was, shortcut.now); plain.was && !plain.now {
			r.neutral("the connection is now cleaned after each call")
		} else if plain.now && !plain.was {
			r.wider("the connection is now cleaned less after each call")
		}
	}

	// Fragments can differ where their text does not, and rest then shows how.
	if text.was != text.now && (!same(was.SQL, now.SQL) || !same(was.Guards, now.Guards) || !same(was.Probe, now.Probe)) {
		r.of(plan.SQLChange).showing(text.was, text.now).wider("the SQL changes")
		take(&was.SQL, &now.SQL)
		take(&was.Guards, &now.Guards)
		take(&was.Probe, &now.Probe)
		take(&was.Pins, &now.Pins)
		take(&was.Outs, &now.Outs)
		take(&was.PageKey, &now.PageKey)
	}
	if len(was.Pins) == len(now.Pins) {
		pins := take(&was.Pins, &now.Pins)
		for i, pin := range pins.now {
			old, name := pins.was[i], "the pin "+pin.Context
			r.types(name, take(&old.Type, &pin.Type))
			rest(r.of(plan.ScopeChange), name, old, pin)
		}
	}
	rest(r.recorder, "", was, now)
}

// statements writes all that a tool runs.
func statements(t *tool.Tool) string {
	var lines []string
	for _, guard := range t.Guards {
		lines = append(lines, "-- refused if this finds a row: "+guard.SQL.String())
	}
	lines = append(lines, t.SQL.String())
	if len(t.Probe) > 0 {
		lines = append(lines, "-- if that changes nothing: "+t.Probe.String())
	}
	return strings.Join(lines, "\n")
}

// followMaxRows takes out of a tool what only repeats its server's max_rows.
func (r toolRecorder) followMaxRows(was, now *tool.Tool) {
	rows := pair[int]{r.set.servers.was.Limits.MaxRows, r.set.servers.now.Limits.MaxRows}
	capped := func(t *tool.Tool, rows int) bool {
		return len(t.SQL) > 0 && same(t.SQL[len(t.SQL)-1], tool.Fragment{Text: fmt.Sprint(" limit ", rows+1)})
	}
	if capped(was, rows.was) && capped(now, rows.now) {
		was.SQL, now.SQL = was.SQL[:len(was.SQL)-1], now.SQL[:len(now.SQL)-1]
	}
	limitAt := func(t *tool.Tool, rows int) int {
		return slices.IndexFunc(t.Params, func(f value.Field) bool {
			return t.Paged && f.Name == cmp.Or(t.Limit, tool.LimitParam) && f.Type != nil && f.Type.Max == strconv.Itoa(rows)
		})
	}
	if i, j := limitAt(was, rows.was), limitAt(now, rows.now); i >= 0 && j >= 0 {
		followed := *was.Params[i].Type
		followed.Max = now.Params[j].Type.Max
		was.Params = slices.Clone(was.Params)
		was.Params[i].Type = &followed
	}
}

func columnName(c tool.Column) string { return c.Name }

func (r toolRecorder) results(columns pair[[]tool.Column]) {
	r.kind = plan.ColumnChange
	if names := (pair[[]string]{each(columns.was, columnName), each(columns.now, columnName)}); !slices.Equal(names.was, names.now) {
		r.value(plan.Wider, "the result", strings.Join(names.was, ", "), strings.Join(names.now, ", "))
	}
	for old, current := range match(columns, columnName) {
		if old == nil || current == nil || r.set.isExplained(r.place.Tool, current.Name, plan.Wider) {
			continue
		}
		was, now, name := *old, *current, "the result "+current.Name
		r.prose("the description of "+now.Name, take(&was.Description, &now.Description))
		r.types(name, take(&was.Type, &now.Type))
		rest(r.recorder, name, was, now)
	}
}
