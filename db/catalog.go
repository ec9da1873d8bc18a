// Package db models what a server was checked against, and keeps it in a lock file.
//
// An [Engine] reads a [Catalog] from a live database and knows its SQL. [Read]
// and [Catalog.Encode] give the lock file, in which equal catalogs have equal
// bytes. This package itself never connects to a database.
package db

import (
	"slices"
	"strings"

	"mcpdb/runtime/value"
)

// Catalog holds the objects that one server selects, each list sorted by name.
type Catalog struct {
	Format int    `json:"format"`
	Engine string `json:"engine"`
	// Schema is the account's own, whose tools get no prefix.
	Schema    string      `json:"schema,omitzero"`
	Tables    []*Table    `json:"tables,omitempty"`
	Routines  []*Routine  `json:"routines,omitempty"`
	Sequences []*Sequence `json:"sequences,omitempty"`
	Queries   []*Query    `json:"queries,omitempty"`
	// Packages holds the text of the packages that the routines are in.
	Packages []Package `json:"packages,omitempty"`
	// HiddenSchemas are those that the routines need, and that share their name with one of
	// the account's own objects. PL/SQL takes such a qualifier for the object.
	HiddenSchemas []string `json:"hidden_schemas,omitempty"`
	// Types describes each type that the objects name.
	Types map[string]*value.Type `json:"types,omitempty"`
	// OtherRoutines holds the SHA-256 of every other routine in those objects'
	// schemas, by signature, since the selected ones may call them. On PostgreSQL, it
	// and OtherCode also hold what the selected code names in other schemas.
	OtherRoutines map[string]string `json:"other_routines,omitempty"`
	// OtherCode does the same for the views, policies, triggers and rules of the
	// tables that are not selected, since a view or query may read through them. On PostgreSQL
	// it has the selected ones too, for settings such as security_invoker that their text lacks.
	OtherCode map[string]string `json:"other_code,omitempty"`
	// Reach holds the privileges that the database's own code will need of the account.
	Reach map[string]Reach `json:"reach,omitempty"`
}

// Name is an object's name as the catalog stores it. In a selection, an empty
// Schema means wherever the account finds it.
type Name struct {
	Schema string `json:"schema,omitzero"`
	// Package is the middle of a label in three parts. In a label of two, only
	// the database can tell whether Schema is a schema or a package.
	Package string `json:"package,omitzero"`
	Name    string `json:"name"`
}

func (n Name) String() string { return strings.Join(n.Parts(), ".") }

// Parts lists the parts that the name has.
func (n Name) Parts() []string {
	return slices.DeleteFunc([]string{n.Schema, n.Package, n.Name}, func(part string) bool { return part == "" })
}

// Object is what tables, routines and sequences have in common.
type Object struct {
	Schema string `json:"schema,omitzero"`
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	// Visible says that the name alone, without its schema, means this object.
	Visible bool   `json:"visible,omitzero"`
	Comment string `json:"comment,omitzero"`
	// Aliases are the labels that selected this object, if its schema and name do not
	// spell them all: a synonym, or a routine in a package. No other label then means it.
	Aliases []Name `json:"aliases,omitempty"`
	// Synonym names the object's tools, if it was selected through one.
	Synonym string `json:"synonym,omitzero"`
}

// FullName returns the object's schema and name.
func (o *Object) FullName() Name { return Name{Schema: o.Schema, Name: o.Name} }

// Names lists the names that select the object.
func (o *Object) Names() []Name {
	if len(o.Aliases) > 0 {
		return slices.Clone(o.Aliases)
	}
	if o.Visible {
		return []Name{o.FullName(), {Name: o.Name}}
	}
	return []Name{o.FullName()}
}

// The kinds of object.
const (
	KindTable            = "table"
	KindView             = "view"
	KindMaterializedView = "materialized view"
	KindDualityView      = "duality view"
	KindFunction         = "function"
	KindProcedure        = "procedure"
	KindSequence         = "sequence"
)

// Table is a table, view or materialized view.
type Table struct {
	Object
	Columns    []Column `json:"columns"`
	PrimaryKey []string `json:"primary_key,omitempty"`
	Indexes    []Index  `json:"indexes,omitempty"`
	// OtherKeys are the unique indexes on expressions, and the exclusion constraints.
	OtherKeys   []Source     `json:"other_keys,omitempty"`
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`
	// Cascades are the foreign keys, of any table, that change rows when this table's do.
	Cascades []Cascade `json:"cascades,omitempty"`
	// Document is set for a JSON duality view.
	Document *Document `json:"document,omitzero"`
	// Inherited says that other tables inherit from this one. It shows their rows
	// too, and none of its keys holds across them.
	Inherited bool `json:"inherited,omitzero"`
	// ReadOnly says that the database takes no inserts here.
	ReadOnly bool `json:"read_only,omitzero"`
	// ResolvesConflicts says that a write may replace or skip a row, unless told not to.
	ResolvesConflicts bool `json:"resolves_conflicts,omitzero"`
	CheckOption       bool `json:"check_option,omitzero"`
	RowSecurity       bool `json:"row_security,omitzero"`
	Definition        Text `json:"definition,omitzero"`
	// Triggers includes those of partitions, and PostgreSQL's rules.
	Triggers []Source `json:"triggers,omitempty"`
	Policies []Source `json:"policies,omitempty"`
}

// Document describes a JSON duality view, whose rows are each one document.
type Document struct {
	Column string `json:"column"`
	// ID is the type of the column that a document's _id is, and ObjectID says that
	// it is an object instead. With neither, its form is unknown.
	ID       string `json:"id,omitzero"`
	ObjectID bool   `json:"object_id,omitzero"`
	Insert   bool   `json:"insert,omitzero"`
	Update   bool   `json:"update,omitzero"`
	Delete   bool   `json:"delete,omitzero"`
}

// Column is a column of a table or query.
type Column struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	NotNull bool   `json:"not_null,omitzero"`
	// Default is the expression, or the means, that fills the column if left out.
	Default string `json:"default,omitzero"`
	// Generated columns are never written.
	Generated bool   `json:"generated,omitzero"`
	Comment   string `json:"comment,omitzero"`
}

// Index is a unique constraint or an index on plain columns, other than the primary key.
type Index struct {
	Name       string   `json:"name"`
	Columns    []string `json:"columns"`
	Constraint bool     `json:"constraint,omitzero"`
	// Unique holds for all rows. One that is Partial is unique among some only.
	Unique  bool `json:"unique,omitzero"`
	Partial bool `json:"partial,omitzero"`
	// Collations has one for each column, if any is not the column's own.
	Collations []string `json:"collations,omitempty"`
}

// ForeignKey ties Columns to the References of a Parent table.
type ForeignKey struct {
	Name         string   `json:"name"`
	Columns      []string `json:"columns"`
	ParentSchema string   `json:"parent_schema,omitzero"`
	Parent       string   `json:"parent"`
	References   []string `json:"references"`
}

// ParentName returns the parent's schema and name.
func (k *ForeignKey) ParentName() Name { return Name{Schema: k.ParentSchema, Name: k.Parent} }

// Cascade is a foreign key's action, such as "on delete cascade".
type Cascade struct {
	Table  string `json:"table"`
	Key    string `json:"key"`
	Action string `json:"action"`
}

// Source is a trigger, policy or key, as SQL.
type Source struct {
	Name       string `json:"name"`
	Definition Text   `json:"definition"`
}

// Routine is a function or procedure.
type Routine struct {
	Object
	Package string `json:"package,omitzero"`
	// Overload numbers the routines of one name in an Oracle package, from 1.
	Overload int `json:"overload,omitzero"`
	// Pipelined functions can be called only from a query.
	Pipelined bool `json:"pipelined,omitzero"`
	// Signature lists the types that tell it from its overloads.
	Signature string `json:"signature"`
	// SelectedAs holds each signature in the config that means this routine, as
	// written there, or on Oracle its overload. An empty one means that it has no overloads.
	SelectedAs []string `json:"selected_as"`
	Params     []Param  `json:"params,omitempty"`
	// Returns is empty if the routine gives nothing but its OUT parameters.
	Returns    string `json:"returns,omitzero"`
	ReturnsSet bool   `json:"returns_set,omitzero"`
	Definition Text   `json:"definition,omitzero"`
}

// Package is the text of an Oracle package. An account often cannot see the Body.
type Package struct {
	Schema        string `json:"schema"`
	Name          string `json:"name"`
	Specification Text   `json:"specification,omitzero"`
	Body          Text   `json:"body,omitzero"`
}

// Param is a parameter of a routine.
type Param struct {
	// Name may be empty.
	Name     string `json:"name,omitzero"`
	Type     string `json:"type"`
	In       bool   `json:"in,omitzero"`
	Out      bool   `json:"out,omitzero"`
	Variadic bool   `json:"variadic,omitzero"`
	Default  string `json:"default,omitzero"`
}

// Sequence is a sequence.
type Sequence struct {
	Object
	Type string `json:"type"`
}

// Query is a curated statement, as the database described it.
type Query struct {
	Name    string   `json:"name"`
	SQL     Text     `json:"sql"`
	Binds   []Bind   `json:"binds,omitempty"`
	Columns []Column `json:"columns,omitempty"`
	// Undescribed says that it is a query, locked with no database to describe it.
	Undescribed bool `json:"undescribed,omitzero"`
}

// Bind is a parameter of a query, or a context that it uses.
type Bind struct {
	Name string `json:"name"`
	// Declared is the type in the config, and Type the one that it is bound as.
	Declared string `json:"declared"`
	Type     string `json:"type,omitzero"`
}
