package diff

import (
	"fmt"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/value"
)

// columns returns which way it said that each went, by the name that tools give it.
func (r recorder) columns(table string, columns pair[[]plan.Column]) map[string]plan.Direction {
	r = r.of(plan.ColumnChange)
	said := map[string]plan.Direction{}
	var shown, hidden, added, dropped, unseen []string
	for was, now := range match(columns, func(c plan.Column) string { return c.Name }) {
		note := func(names *[]string, c *plan.Column, direction plan.Direction) {
			*names, said[value.PropertyName(c.Name)] = append(*names, c.Name), direction
		}
		switch {
		case was == nil && now.Hidden:
			unseen = append(unseen, now.Name)
		case was == nil:
			note(&added, now, plan.Wider)
		case now == nil:
			note(&dropped, was, plan.Narrower)
		case was.Hidden && !now.Hidden:
			note(&shown, now, plan.Wider)
		case now.Hidden && !was.Hidden:
			note(&hidden, now, plan.Narrower)
		case was.Type != now.Type:
			said[value.PropertyName(now.Name)] = plan.Wider
		}
		if was != nil && now != nil {
			r.column(fmt.Sprintf("the column %s of %s", now.Name, table), *was, *now)
		}
	}
	say := func(direction plan.Direction, verb string, names []string) {
		r.listing(direction, "the tools of "+literally(table)+" "+verb+" "+plural(len(names), "column")+" %s", names)
	}
	say(plan.Wider, "now show the", shown)
	say(plan.Wider, "show the new", added)
	say(plan.Narrower, "now hide the", hidden)
	say(plan.Narrower, "lose the dropped", dropped)
	say(plan.Neutral, "hide the new", unseen)
	return said
}

func (r recorder) column(name string, was, now plan.Column) {
	take(&was.Hidden, &now.Hidden)
	r.prose("the comment on "+name, take(&was.Comment, &now.Comment))
	switch pin, r := take(&was.Pin, &now.Pin), r.of(plan.ScopeChange); {
	case pin.was == pin.now:
	case pin.was == "":
		r.narrower("%s is now pinned to %s", name, pin.now)
	case pin.now == "":
		r.wider("%s is no longer pinned to %s", name, pin.was)
	default:
		r.value(plan.Wider, "the pin on "+name, pin.was, pin.now)
	}
	rest(r, name, was, now)
}
