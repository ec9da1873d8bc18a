package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/tool"
)

// objects compares what two plans select, and then the tools of each object.
func (r recorder) objects(objects pair[[]plan.Object], tools *toolset) {
	r = r.of(plan.ObjectChange)
	var kept []pair[plan.Object]
	lookups := set{}
	for _, o := range slices.Concat(objects.was, objects.now) {
		maps.Copy(lookups, setOf(o.ReadBy))
	}
	objectName := func(o plan.Object) string { return o.Name }
	came, went := gainedAndLost(pair[[]string]{each(objects.was, objectName), each(objects.now, objectName)})
	oneSided := setOf(slices.Concat(came, went))
	for was, now := range match(objects, func(o plan.Object) string { return o.Kind + " " + o.Name }) {
		switch {
		case now == nil:
			r.place.Object = was.Name
			r.narrower("%s is removed, with its %s", named(was), count(len(tools.claimRemoved(slices.Concat(was.Tools, was.ReadBy))), "tool"))
		case was == nil:
			r.place.Object = now.Name
			r.newObject(now, tools, lookups)
		default:
			r.place.Object = now.Name
			r.object(withoutKeysInto(oneSided, *was), withoutKeysInto(oneSided, *now), tools)
			kept = append(kept, pair[plan.Object]{*was, *now})
		}
	}
	// A lookup counts with the table whose rows it gives, not the one that it is named for.
	for _, o := range kept {
		r.place.Object = o.now.Name
		own := without(slices.Concat(o.now.Tools, o.was.Tools), lookups)
		r.tools(named(&o.now), slices.Concat(own, o.now.ReadBy, o.was.ReadBy), tools, len(o.was.Columns) > 0 && len(o.now.Columns) > 0)
	}
	r.place.Object = ""
	r.tools("the server", tools.unclaimed(), tools, false)
}

// withoutKeysInto leaves out the foreign keys that come and go with their parents.
func withoutKeysInto(parents set, o plan.Object) plan.Object {
	o.ForeignKeys = slices.DeleteFunc(slices.Clone(o.ForeignKeys), func(key plan.ForeignKey) bool { return parents[key.Parent] })
	return o
}

func named(o *plan.Object) string { return "the " + o.Kind + " " + o.Name }

// newObject says in one sentence what an object lets callers do, and shows the rest.
func (r recorder) newObject(o *plan.Object, tools *toolset, lookups set) {
	added := tools.claimAdded(slices.Concat(without(o.Tools, lookups), o.ReadBy))
	var facts []string
	fact := func(label string, names []string) {
		if len(names) > 0 {
			facts = append(facts, label+": "+strings.Join(names, ", "))
		}
	}
	fact("tools", each(added, toolName))
	fact("shown", columnNames(o.Columns, false))
	fact("hidden", columnNames(o.Columns, true))
	fact("a write also changes", each(o.Cascades, cascadeOf))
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
		return "no tools"
	}
	return count(len(tools), "tool") + " to " + list(effects)
}

func (r recorder) object(was, now plan.Object, tools *toolset) {
	name := named(&now)
	r.prose("the comment on "+name, take(&was.Comment, &now.Comment))
	if r.scope(name, take(&was.Scope, &now.Scope)) {
		was.ForeignKeys, now.ForeignKeys = each(was.ForeignKeys, plainKey), each(now.ForeignKeys, plainKey)
	}
	tools.explain(slices.Concat(now.Tools, now.ReadBy), r.columns(now.Name, take(&was.Columns, &now.Columns)))
	r.code(name, take(&was.Code, &now.Code))
	r.needs(name, take(&was.Needs, &now.Needs))
	r.safeguard(take(&was.RowSecurity, &now.RowSecurity), "row security is turned on for "+name, "row security is turned off for "+name)
	r.safeguard(take(&was.CheckOption, &now.CheckOption), name+" now has CHECK OPTION", name+" no longer has CHECK OPTION")

	if keys := (pair[string]{keysOf(&was), keysOf(&now)}); keys.was != keys.now {
		r.showing(keys.was, keys.now).wider("the keys of %s change", name)
		take(&was.PrimaryKey, &now.PrimaryKey)
		take(&was.UniqueKeys, &now.UniqueKeys)
		take(&was.ForeignKeys, &now.ForeignKeys)
	}
	for was, now := range match(take(&was.Cascades, &now.Cascades), cascadeOf) {
		switch {
		case was == nil:
			r.wider("a write to %s now also changes %s", name, cascadeOf(*now))
		case now == nil:
			r.narrower("a write to %s no longer changes %s", name, cascadeOf(*was))
		default:
			rest(r, "the key "+now.Key, *was, *now)
		}
	}
	// The tools that come and go have sentences of their own.
	was.Tools, now.Tools, was.ReadBy, now.ReadBy = tools.kept(was.Tools), tools.kept(now.Tools), tools.kept(was.ReadBy), tools.kept(now.ReadBy)
	rest(r, name, was, now)
}

// plainKey leaves out of a key what its table's scope says too.
func plainKey(key plan.ForeignKey) plan.ForeignKey {
	key.PinThrough = false
	return key
}

func cascadeOf(c plan.Cascade) string {
	return fmt.Sprintf("%s (its key %s is %s)", c.Table, c.Key, c.Action)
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
		lines = append(lines, fmt.Sprint(key.Name, " foreign key ", columns(key.Columns), " references ", key.Parent, " ", columns(key.References)))
	}
	return strings.Join(lines, "\n")
}
