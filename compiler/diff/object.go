package diff

import (
	"fmt"
	"slices"
	"strings"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// objects compares what two plans select, and then the tools of each object.
func (r recorder) objects(objects pair[[]plan.Object], tools *toolset) {
	r = r.of(plan.ObjectChange)
	var kept []pair[plan.Object]
	for was, now := range match(objects, func(o plan.Object) string { return o.Kind + " " + o.Name }) {
		switch {
		case now == nil:
			r.place.Object = was.Name
			r.narrower("%s is removed, with its %s", named(was), count(len(tools.claimRemoved(was.Tools)), "tool"))
		case was == nil:
			r.place.Object = now.Name
			r.newObject(now, tools)
		default:
			r.place.Object = now.Name
			r.object(*was, *now, tools)
			kept = append(kept, pair[plan.Object]{*was, *now})
		}
	}
	// Only now, since a change to one table's columns explains one in another's lookups.
	for _, o := range kept {
		r.place.Object = o.now.Name
		r.tools(slices.Concat(o.now.Tools, o.was.Tools), tools, o.was.Columns != nil && o.now.Columns != nil)
	}
	r.place.Object = ""
	r.tools(tools.unclaimed(), tools, false)
}

func named(o *plan.Object) string { return "the " + o.Kind + " " + o.Name }

// newObject says in one sentence what an object lets callers do, and shows the rest.
func (r recorder) newObject(o *plan.Object, tools *toolset) {
	added := tools.claimAdded(o.Tools)
	var facts []string
	fact := func(label string, names []string) {
		if len(names) > 0 {
			facts = append(facts, label+": "+strings.Join(names, ", "))
		}
	}
	fact("tools", o.Tools)
	fact("shown", columnNames(o.Columns, false))
	fact("hidden", columnNames(o.Columns, true))
	if o.Scope != nil {
		facts = append(facts, o.Scope.Leaks...)
	}
	if o.Kind == "query" {
		facts = each(added, statements)
	}
	for _, code := range o.Code {
		facts = append(facts, code.Text)
	}
	scope := ""
	if o.Scope != nil {
		scope = "; it is " + scoped(o.Scope)
	}
	r.showing("", strings.TrimSpace(strings.Join(facts, "\n"))).wider("%s is new, with %s%s", named(o), toolsThat(added), scope)
}

func columnNames(columns []plan.Column, hidden bool) (names []string) {
	for _, c := range columns {
		if c.Hidden == hidden {
			names = append(names, c.Name)
		}
	}
	return names
}

// toolsThat writes "3 tools to read and delete".
func toolsThat(tools []*tool.Tool) string {
	var effects []string
	for _, t := range tools {
		if !slices.Contains(effects, string(t.Effect)) {
			effects = append(effects, string(t.Effect))
		}
	}
	if effects == nil {
		return "no tools of its own"
	}
	return count(len(tools), "tool") + " to " + list(effects)
}

func (r recorder) object(was, now plan.Object, tools *toolset) {
	name := named(&now)
	r.prose("the comment on "+name, take(&was.Comment, &now.Comment))
	r.scope(name, take(&was.Scope, &now.Scope))
	if !same(was.Columns, now.Columns) {
		tools.explain(slices.Concat(now.Tools, now.ReadBy), r.columns(now.Name, take(&was.Columns, &now.Columns)))
		take(&was.Hidden, &now.Hidden)
	}
	r.code(name, take(&was.Code, &now.Code))
	r.safeguard(take(&was.RowSecurity, &now.RowSecurity), "row security is turned on for "+name, "row security is turned off for "+name)
	r.safeguard(take(&was.CheckOption, &now.CheckOption), name+" now has CHECK OPTION", name+" no longer has CHECK OPTION")

	if keys := (pair[string]{keysOf(&was), keysOf(&now)}); keys.was != keys.now {
		r.showing(keys.was, keys.now).wider("the keys of %s change", name)
		take(&was.PrimaryKey, &now.PrimaryKey)
		take(&was.UniqueKeys, &now.UniqueKeys)
		take(&was.ForeignKeys, &now.ForeignKeys)
		take(&was.Cascades, &now.Cascades)
	}
	// The tools that come and go have sentences of their own.
	was.Tools, now.Tools, was.ReadBy, now.ReadBy = tools.kept(was.Tools), tools.kept(now.Tools), tools.kept(was.ReadBy), tools.kept(now.ReadBy)
	rest(r, name, was, now)
}

func keysOf(o *plan.Object) string {
	var lines []string
	columns := func(names []string) string { return "(" + strings.Join(names, ", ") + ")" }
	if len(o.PrimaryKey) > 0 {
		lines = append(lines, "primary key "+columns(o.PrimaryKey))
	}
	for _, key := range o.UniqueKeys {
		lines = append(lines, key.Name+" unique "+columns(key.Columns))
	}
	for _, key := range o.ForeignKeys {
		line := fmt.Sprint(key.Name, " foreign key ", columns(key.Columns), " references ", key.Parent, " ", columns(key.References))
		if key.PinThrough {
			line += ", pinned through"
		}
		lines = append(lines, line)
	}
	for _, cascade := range o.Cascades {
		lines = append(lines, fmt.Sprint(cascade.Key, " of ", cascade.Table, " ", cascade.Action))
	}
	return strings.Join(lines, "\n")
}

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

// scope compares how an object is said to be kept to its caller. What its tools
// then do is compared by itself.
func (r recorder) scope(name string, scopes pair[*plan.Scope]) {
	r = r.of(plan.ScopeChange)
	var was, now plan.Scope
	if scopes.was != nil {
		was = *scopes.was
	}
	if scopes.now != nil {
		now = *scopes.now
	}
	gained, lost := gainedAndLost(take(&was.Leaks, &now.Leaks))
	if before, after := scoped(&was), scoped(&now); before != after {
		r.add(narrowerIf(now.Enforced && !was.Enforced), "%s was %s, and is now %s", name, before, after)
		take(&was.Kind, &now.Kind)
		take(&was.Enforced, &now.Enforced)
		take(&was.Detail, &now.Detail)
	}
	rest(r, "the scope of "+name, was, now)
	if len(gained) > 0 {
		r.showing("", strings.Join(gained, "\n")).wider("more can reach past a pin from %s", name)
	}
	if len(lost) > 0 {
		r.showing(strings.Join(lost, "\n"), "").narrower("less can reach past a pin from %s", name)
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
