package compiler

import (
	"errors"
	"fmt"
	"slices"

	"mcpdb/db"
	"mcpdb/hcl"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// table is a selected table or view, as its block shapes it.
type table struct {
	*db.Table
	config *hcl.Table
	sql    string // the name in a FROM clause
	alias  string // what qualifies its columns there

	columns []*column
	byKey   map[string]*column
	shown   []tool.Column
	// references are its foreign keys into selected tables, and children theirs into it.
	references, children []*reference
	// through is the key that pin_through names.
	through *reference
	// tools are those that its block made.
	tools  []*tool.Tool
	broken bool // it has been reported, and makes no tools
}

type column struct {
	db.Column
	sql      string
	property string
	typ      *value.Type // nil if it is hidden and cannot be exposed
	hidden   bool
	context  string // that pins it
	position int    // in the table's shown
	// incomparable columns, such as LOBs, are no part of any tool's key.
	incomparable bool
}

// reference is a foreign key between two selected tables.
type reference struct {
	name          string
	child, parent *table
	from, to      []*column
}

func (t *table) allows(op hcl.Operation) bool { return slices.Contains(t.config.Operations.Value, op) }

// named returns the columns of a key in the catalog.
func (r *resolver) named(t *table, names []string) []*column {
	columns := make([]*column, len(names))
	for i, name := range names {
		columns[i] = t.byKey[r.engine.Syntax().Key(name)]
	}
	return columns
}

// usable reports whether a tool may be keyed on columns: a caller who could name
// a hidden column's value could find it out by guessing.
func usable(columns []*column) bool {
	return len(columns) > 0 && !slices.ContainsFunc(columns, func(c *column) bool { return c.hidden && c.context == "" || c.incomparable })
}

func (r *resolver) addTables() {
	locked := index(r.catalog.Tables, func(t *db.Table) []db.Name { return r.keys(&t.Object) })
	var tables []*table
	byName := map[db.Name]*table{}
	complete := true
	for i, config := range r.tables {
		found := locked[r.Tables[i]]
		if found == nil {
			r.notLocked(config.Name, "table")
			complete = false
			continue
		}
		name := r.key(found.FullName())
		if other := byName[name]; other != nil {
			r.errorf(config.Name.Range, "Table is selected twice", "The block at line %d selects %s too. Keep one.", other.config.Name.Range.Start.Line, found.FullName())
			continue
		}
		byName[name] = r.newTable(config, found)
		tables = append(tables, byName[name])
	}
	if !complete { // what follows would only report the absence again
		return
	}
	for _, t := range tables {
		if t.Document == nil {
			r.link(t, byName)
		}
	}
	r.checkPinChains(tables)
	if slices.ContainsFunc(tables, func(t *table) bool { return t.broken && t.pinned() }) {
		return
	}
	for _, t := range tables {
		if !t.broken {
			r.addTable(t)
		}
	}
	r.noteChildLookups(tables)
}

func (r *resolver) newTable(config *hcl.Table, locked *db.Table) *table {
	before := len(r.diags)
	t := &table{
		Table: locked, config: config, byKey: map[string]*column{},
		sql: db.Qualified(r.engine, locked.FullName()), alias: r.engine.Quote(locked.Name),
	}
	if locked.Document != nil {
		r.refuseColumnSettings(t)
	} else {
		r.shapeColumns(t)
	}
	t.broken = len(r.diags) > before
	return t
}

// shapeColumns applies what t's block says of its columns.
func (r *resolver) shapeColumns(t *table) {
	config := t.config
	for _, c := range t.Columns {
		added := &column{Column: c, sql: r.engine.Quote(c.Name), property: value.PropertyName(c.Name), hidden: config.Columns != nil}
		t.columns, t.byKey[r.engine.Syntax().Key(c.Name)] = append(t.columns, added), added
	}
	for _, c := range r.findColumns(t, config.Hide...) {
		c.hidden = true
	}
	if config.Columns != nil {
		for _, c := range r.findColumns(t, config.Columns.Value...) {
			c.hidden = false
		}
	}
	r.exposeColumns(t)
	r.pinColumns(t)
}

// findColumns reads names from the config. One that is spelt exactly as in the
// catalog needs no quotes.
func (r *resolver) findColumns(t *table, names ...hcl.Text) (columns []*column) {
	syntax := r.engine.Syntax()
	for _, name := range names {
		c := t.byKey[syntax.Key(name.Value)]
		if parts, _ := syntax.Identifiers(name.Value); len(parts) == 1 && t.byKey[parts[0]] != nil {
			if c != nil && c != t.byKey[parts[0]] {
				r.errorf(name.Range, "Ambiguous column", "%s has both %q and %q. Write the one you mean in double quotes inside the string.", t.Name, c.Name, parts[0])
				continue
			}
			c = t.byKey[parts[0]]
		}
		if c == nil {
			r.errorf(name.Range, "No such column", `The lock file has no column %q in %s.%s If it is new, run "mcpdb lock".`,
				name.Value, t.Name, hcl.Suggest(name.Value, columnNames(t.columns)))
			continue
		}
		columns = append(columns, c)
	}
	return columns
}

func columnNames(columns []*column) []string {
	names := make([]string, len(columns))
	for i, c := range columns {
		names[i] = c.Name
	}
	return names
}

func (r *resolver) exposeColumns(t *table) {
	at := t.config.Name.Range
	var names []string
	for _, c := range t.columns {
		var err error
		c.typ, err = r.columnType(c.Type)
		c.incomparable = c.typ != nil && c.typ.Kind != value.Cursor && !r.engine.Comparable(c.typ)
		switch {
		case c.hidden:
		case err != nil:
			r.errorf(at, "Column cannot be exposed", "The column %q of %s cannot be shown: %s. To leave it out, add:\n\n    hide = [%[1]q]", c.Name, t.Name, err)
		default:
			c.position = len(t.shown)
			names, t.shown = append(names, c.Name), append(t.shown, resultColumn(c.Name, c.typ, c.Comment))
		}
	}
	if first, second, found := sameProperty(names); found {
		r.errorf(at, "Column names collide", "%q and %q of %s would both be called %q. Hide one of them.", first, second, t.Name, value.PropertyName(first))
	}
	if !slices.ContainsFunc(t.columns, func(c *column) bool { return !c.hidden }) {
		r.errorf(at, "No columns", "No column of %s is left to show.", t.Name)
	}
}

// columnType returns a column's type as tools show it. A type may come with the
// reason why it cannot be shown, since a hidden column can still be pinned.
func (r *resolver) columnType(name string) (*value.Type, error) {
	t, err := r.typeOf(name)
	switch {
	case err != nil:
		return nil, err
	case t.Kind == value.Cursor:
		return t, errors.New("it is a refcursor, which means nothing outside the transaction that opened it")
	}
	return t, r.engine.CheckColumn(t)
}

// link finds the foreign keys that join t to other selected tables.
func (r *resolver) link(t *table, tables map[db.Name]*table) {
	for _, key := range t.ForeignKeys {
		parent := tables[r.key(key.ParentName())]
		if parent == nil {
			continue
		}
		ref := &reference{key.Name, t, parent, r.named(t, key.Columns), r.named(parent, key.References)}
		if !slices.Contains(ref.to, nil) { // SQLite lets a key name columns that are not there
			t.references, parent.children = append(t.references, ref), append(parent.children, ref)
		}
	}
	r.findPinThrough(t)
}

// addTable makes the tools that t's block asks for.
func (r *resolver) addTable(t *table) {
	object := r.tableObject(t)
	for _, c := range t.columns {
		if c.hidden {
			r.hidden[object.Name] = append(r.hidden[object.Name], c.Name)
		}
	}
	r.addObject(object)

	offered := r.offers(t)
	names := labelsOf(offered)
	check := func(name hcl.Text) {
		if !slices.Contains(names, name.Value) {
			r.errorf(name.Range, "No such tool", "With these operations and columns, %s has no tool %q.%s It has: %s.", t.Name, name.Value, hcl.Suggest(name.Value, names), some(names, 600))
		}
	}
	if t.config.Tools != nil {
		for _, name := range t.config.Tools.Value {
			check(name)
		}
	}
	overrides := map[string]hcl.ToolOverride{}
	for _, override := range t.config.Overrides {
		// An import cannot know which tools there are. A misspelt tool that was to be off stays an error.
		if name := override.Generated; t.config.KeyedOnly && !override.Disabled && !slices.Contains(names, name.Value) {
			r.warnf(name.Range, "No such tool", "%s has no tool %q, so this block does nothing.%s", t.Name, name.Value, hcl.Suggest(name.Value, names))
		} else {
			check(name)
		}
		overrides[override.Generated.Value] = *override
	}
	for i, o := range offered {
		override := overrides[names[i]]
		if override.Disabled || t.config.Tools != nil && !slices.Contains(values(t.config.Tools.Value), names[i]) {
			continue
		}
		made, err := o.make()
		if err != nil {
			r.errorf(t.config.Operations.Range, "Tool cannot be made", "%s cannot work: %s. Change that, or leave it out of operations.", o.name, err)
			continue
		}
		at := t.config.Name.Range
		if override.Name != nil {
			at = override.Name.Range
		}
		made.Name, made.Description = textOr(override.Name, o.name), textOr(override.Description, made.Description)
		r.addTool(made, at, fmt.Sprintf("tool %q { name = \"...\" }", names[i]))
		t.tools = append(t.tools, made)
	}
	if t.lacksKey() {
		r.warnf(t.config.Name.Range, "No tools", "%s is keyed_only and has no primary key, so it has no tools. Remove the block, or that line.", t.Name)
	} else if len(t.tools) == 0 && !r.diags.HasErrors() {
		r.warnf(t.config.Name.Range, "No tools", "The table %s is selected, but all its tools are off.", t.Name)
	}
}

func (r *resolver) offers(t *table) []offer {
	if t.Document != nil {
		return r.documentTools(t)
	}
	return append(r.readTools(t), r.writeTools(t)...)
}

// offer is a tool that a table could have. It is made, and so can fail, only if it is wanted.
type offer struct {
	name string
	make func() (*tool.Tool, error)
}

// labelsOf returns what the config calls each offer: its name, numbered if an
// earlier one has it too, so that either can be renamed.
func labelsOf(offers []offer) []string {
	labels, uses := make([]string, len(offers)), map[string]int{}
	for i, o := range offers {
		labels[i] = o.name
		if uses[o.name]++; uses[o.name] > 1 {
			labels[i] = fmt.Sprint(o.name, "_", uses[o.name])
		}
	}
	return labels
}
