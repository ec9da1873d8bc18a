package compiler

import (
	"slices"
	"strconv"
	"strings"

	"mcpdb/db"
	"mcpdb/hcl"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// readTools offers the tools that read t, and those that read its children by its key.
func (r *resolver) readTools(t *table) (offers []offer) {
	if !t.readable() {
		return nil
	}
	add := func(suffix string, build func() *tool.Tool) {
		offers = append(offers, offer{r.tablePrefix(t) + "_" + suffix, func() (*tool.Tool, error) { return build(), nil }})
	}
	if key := r.named(t, t.PrimaryKey); usable(key) {
		add("get_by_pk", func() *tool.Tool { return r.getOne(t, key, true) })
	}
	if !t.config.KeyedOnly {
		add("list", func() *tool.Tool {
			b := r.newBuilder(tool.Read)
			return b.listOf(t, nil, "List the rows of "+r.shownName(&t.Object), t.Comment, "Columns: "+describeColumns(t.shown))
		})
	}
	for _, index := range t.Indexes {
		key := r.indexed(t, index)
		switch {
		case !usable(key) || !index.Constraint && repeatsConstraint(t, index):
		case index.Unique && !index.Partial:
			add(hcl.BaseName(index.Name), func() *tool.Tool { return r.getOne(t, key, false) })
		default:
			add(hcl.BaseName(index.Name), func() *tool.Tool {
				b := r.newBuilder(tool.Read)
				where := b.match(key, key, true)
				return b.listOf(t, where, "Find the rows of "+r.shownName(&t.Object)+byColumns(key), t.Comment)
			})
		}
	}
	byChild := func(a, b *reference) int { return strings.Compare(a.child.sql, b.child.sql) }
	for _, ref := range slices.SortedStableFunc(slices.Values(t.children), byChild) {
		if ref.child != t && !ref.child.broken && ref.child.readable() && usable(ref.from) && usable(ref.to) {
			add(hcl.BaseName(ref.name), func() *tool.Tool { return r.childrenOf(ref) })
		}
	}
	return offers
}

// lacksKey reports whether t gets no tools, since its block asks for a primary key that it has not got.
func (t *table) lacksKey() bool {
	return t.config.KeyedOnly && t.Document == nil && len(t.PrimaryKey) == 0
}

func (t *table) readable() bool { return t.allows(hcl.Read) && !t.lacksKey() }

// indexed returns an index's columns, to be compared as the index compares them.
func (r *resolver) indexed(t *table, index db.Index) []*column {
	key := r.named(t, index.Columns)
	for i := range min(len(key), len(index.Collations)) {
		collated := *key[i]
		collated.sql += " collate " + r.engine.Quote(index.Collations[i])
		key[i] = &collated
	}
	return key
}

// isKey reports whether no two rows are equal in an index's columns, as the columns compare.
func isKey(index db.Index) bool { return index.Unique && !index.Partial && index.Collations == nil }

// repeatsConstraint reports whether an index is on just the columns of a key,
// which has a tool of its own.
func repeatsConstraint(t *table, index db.Index) bool {
	return index.Collations == nil && (slices.Equal(index.Columns, t.PrimaryKey) ||
		slices.ContainsFunc(t.Indexes, func(other db.Index) bool { return other.Constraint && slices.Equal(other.Columns, index.Columns) }) ||
		slices.ContainsFunc(t.ForeignKeys, func(key db.ForeignKey) bool { return slices.Equal(key.Columns, index.Columns) }))
}

func (r *resolver) getOne(t *table, key []*column, primary bool) *tool.Tool {
	b := r.newBuilder(tool.Read)
	b.Shape, b.Columns, b.PlainRead = tool.OneRow, t.shown, t.readsPlainly()
	b.SQL = tool.SQL{{Text: r.selectFrom(t)}, where(append(b.match(key, key, false), b.filter(t, t.alias)...))}
	b.Description = value.Sentences("Get one row of "+r.shownName(&t.Object)+byColumns(key), t.Comment, `Gives {"found":false} if there is none.`)
	if primary {
		b.Description = value.Sentences(b.Description, "Columns: "+describeColumns(t.shown))
	}
	return b.Tool
}

func (r *resolver) childrenOf(ref *reference) *tool.Tool {
	b := r.newBuilder(tool.Read)
	conditions := b.match(ref.from, ref.to, true)
	if ref.parent.pinned() && ref != ref.child.through {
		conditions = append(conditions, b.parentIsOwn(ref, ref.child.alias, b.joined(ref, ref.child.alias)))
	}
	child, parent := r.shownName(&ref.child.Object), r.shownName(&ref.parent.Object)
	refer := " that refer"
	if through := shownProperties(ref.from); len(through) == 1 {
		refer = " whose " + through[0] + " refers"
	} else if len(through) > 1 {
		refer = " whose " + strings.Join(through, " and ") + " refer"
	}
	summary := "Find the rows of " + child + refer + " to one row of " + parent
	if by := byColumns(ref.to); by != "" {
		summary += ", chosen" + by
	}
	list := b.listOf(ref.child, conditions, summary, ref.child.Comment)
	list.PlainRead = list.PlainRead && ref.parent.readsPlainly()
	return list
}

// readsPlainly reports whether reading t, pins included, is sure to call no routine.
func (t *table) readsPlainly() bool {
	computed := func(c *column) bool { return c.Generated && c.Default != "identity" }
	return t.Kind == db.KindTable && !t.RowSecurity && !slices.ContainsFunc(t.columns, computed) &&
		(t.through == nil || t.through.parent.readsPlainly())
}

// listOf finishes a tool that pages through the rows of t that meet conditions.
func (b *builder) listOf(t *table, conditions tool.SQL, description ...string) *tool.Tool {
	b.Shape, b.Columns, b.Paged, b.PlainRead = tool.Rows, t.shown, true, t.readsPlainly()
	b.Params = append(b.Params, value.Field{Name: tool.LimitParam, Type: b.r.limitType(), Description: "The most rows to return"})
	conditions = append(conditions, b.filter(t, t.alias)...)
	key := b.r.pageKey(t)
	if len(key) > 0 {
		after := make([]db.Comparison, len(key))
		for i, c := range key {
			b.PageKey, after[i] = append(b.PageKey, c.position), db.Comparison{Column: c.sql, Type: c.typ, Bind: tool.CursorParam + "." + strconv.Itoa(i)}
		}
		page := b.r.engine.After(after)
		page.When = tool.CursorParam
		conditions = append(conditions, page)
		b.Params = append(b.Params, value.Field{Name: tool.CursorParam, Type: b.r.shared("cursor", value.Type{Kind: value.Text}), Description: `The "next" of the page before`})
		description = append(description, "Rows come in order of "+strings.Join(shownProperties(key), ", "), `If there are more, a second block gives "next": pass it as cursor.`)
	}
	end := b.r.engine.Page(db.Page{Alias: t.alias, Selected: operands(visible(t.columns)), Key: operands(key), Limit: tool.LimitParam})
	b.SQL = tool.SQL{{Text: b.r.selectFrom(t)}, where(conditions), end}
	b.Description = value.Sentences(description...)
	return b.Tool
}

func (r *resolver) limitType() *value.Type {
	return r.shared("limit", value.Type{Kind: value.Integer, Bits: 32, Min: "1", Max: strconv.Itoa(r.plan.Server.Limits.MaxRows)})
}

// pageKey returns columns that order t's rows with no ties, or nil. A cursor
// holds their values, so none is hidden; a pinned one is the same in every row.
func (r *resolver) pageKey(t *table) []*column {
	keys := [][]*column{r.named(t, t.PrimaryKey)}
	for _, index := range t.Indexes {
		if key := r.named(t, index.Columns); isKey(index) && !slices.ContainsFunc(key, func(c *column) bool { return !c.NotNull }) {
			keys = append(keys, key)
		}
	}
	ambiguous := func(c *column) bool { return c.typ.Ambiguous }
	if i := slices.IndexFunc(keys, func(key []*column) bool { return usable(key) && !slices.ContainsFunc(key, ambiguous) }); i >= 0 {
		return slices.DeleteFunc(keys[i], func(c *column) bool { return c.context != "" })
	}
	return nil
}

func (r *resolver) selectFrom(t *table) string {
	return "select " + db.List(operands(visible(t.columns)), r.engine.Selected) + " from " + t.sql
}

func visible(columns []*column) []*column {
	return slices.DeleteFunc(slices.Clone(columns), func(c *column) bool { return c.hidden })
}

func (c *column) operand() db.Operand { return db.Operand{Column: c.sql, Type: c.typ} }

func operands(columns []*column) []db.Operand {
	all := make([]db.Operand, len(columns))
	for i, c := range columns {
		all[i] = c.operand()
	}
	return all
}

func shownProperties(columns []*column) (names []string) {
	for _, c := range visible(columns) {
		names = append(names, c.property)
	}
	return names
}
