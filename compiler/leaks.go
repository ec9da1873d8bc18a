package compiler

import (
	"fmt"
	"slices"
	"strings"

	"mcpdb/db"
	"mcpdb/hcl"
)

// leaks lists the ways in which a write to t can touch, or tell of, another caller's
// rows. A shared table has them too, since other tables' rows may hang from it.
func (r *resolver) leaks(t *table) (leaks []string) {
	creates, updates, deletes := t.allows(hcl.Create), t.allows(hcl.Update), t.allows(hcl.Delete)
	add := func(applies bool, format string, args ...any) {
		if applies {
			leaks = append(leaks, fmt.Sprintf(format, args...))
		}
	}
	for _, c := range t.Cascades {
		// The rows that a pin_through key leads from are the same caller's.
		own := slices.ContainsFunc(t.children, func(ref *reference) bool {
			return ref == ref.child.through && ref.name == c.Key && len(ref.child.config.Pins) == 0 && len(ref.child.Cascades)+len(ref.child.Triggers) == 0 &&
				strings.HasSuffix(c.Action, "cascade") && slices.Contains([]string{ref.child.sql, ref.child.Name, ref.child.FullName().String()}, c.Table)
		})
		reach := "rows there, whoever they belong to"
		if own {
			reach = "the caller's own rows there, whatever operations that table allows"
		}
		add(onDelete(c) && deletes || !onDelete(c) && updates, "The key %s of %s is %s: it changes %s.", c.Key, c.Table, c.Action, reach)
	}
	for _, ref := range t.children {
		refuses := deletes && !ref.cascades(true) || updates && !ref.cascades(false) && r.updatable(t, ref.to)
		add(refuses && !covers(t.contexts(t.columns), ref.child.contexts(ref.child.columns)),
			"The key %s of %s holds on to rows here: a refused write tells that someone refers to one.", ref.name, ref.child.Name)
	}
	for _, trigger := range t.Triggers {
		add(creates || updates || deletes, "The trigger %s runs on writes, and no pin limits what it does.", trigger.Name)
	}
	for _, ref := range t.references {
		add(ref.parent.hasScope(hcl.ScopeDatabase) && (creates || updates && r.updatable(t, ref.from)),
			"The key %s leads to %s, which has no pin: a write can name a row there that the caller cannot see.", ref.name, ref.parent.Name)
	}
	add(t.Document != nil && (creates || updates || deletes), "A write changes the tables beneath the view, and no pin on those limits it.")
	if t.Kind == db.KindView && creates {
		add(!t.CheckOption && !t.hasScope(hcl.ScopeShared), "The view has no CHECK OPTION, so an insert can make a row that the view would not show.")
		add(t.pinned(), "The keys beneath the view are not guarded: an insert can name another caller's row, or tell that a value is taken.")
	}
	for _, index := range append([]db.Index{{Columns: t.PrimaryKey, Unique: t.PrimaryKey != nil}}, t.Indexes...) {
		key := r.named(t, index.Columns)
		canTry := creates && !slices.ContainsFunc(key, alwaysNew) || updates && r.updatable(t, key)
		add(index.Unique && canTry && !covers(t.contexts(key), t.contexts(t.columns)),
			"The unique key on %s spans all callers: a refused write tells that someone has that value.", strings.Join(index.Columns, ", "))
	}
	for _, key := range t.OtherKeys {
		add(t.pinned() && (creates || updates), "The key %s may span callers: if so, a refused write tells that someone has that value.", key.Name)
	}
	return leaks
}

func (t *table) hasScope(kind string) bool {
	return t.config.Scope != nil && t.config.Scope.Value == kind
}

func onDelete(c db.Cascade) bool { return strings.HasPrefix(c.Action, "on delete") }

// cascades reports whether the key gives way to a delete, or else to an update, of its parent.
func (ref *reference) cascades(deleting bool) bool {
	return slices.ContainsFunc(ref.parent.Cascades, func(c db.Cascade) bool { return c.Key == ref.name && onDelete(c) == deleting })
}

// alwaysNew reports whether the database numbers c, and no caller can.
func alwaysNew(c *column) bool {
	return c.context == "" && !settable(c) && (fromSequence(c) || c.Default == "rowid")
}

// updatable reports whether an update can change key so that it meets another row's.
func (r *resolver) updatable(t *table, key []*column) bool {
	return !slices.ContainsFunc(key, alwaysNew) && slices.ContainsFunc(key, func(c *column) bool {
		return (settable(c) || c.Generated) && !slices.Contains(r.named(t, t.PrimaryKey), c)
	})
}

// contexts lists the contexts whose values some columns of a row of t settle.
func (t *table) contexts(columns []*column) (names []string) {
	for _, c := range columns {
		if c.context != "" {
			names = append(names, c.context)
		}
	}
	if t.through != nil && covers(columns, t.through.from) {
		names = append(names, t.through.parent.contexts(t.through.parent.columns)...)
	}
	return names
}

func covers[T comparable](all, some []T) bool {
	return !slices.ContainsFunc(some, func(item T) bool { return !slices.Contains(all, item) })
}
