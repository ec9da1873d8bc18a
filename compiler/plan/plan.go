// Package plan is the compiler's result for one server, as plain data.
//
// The generated code, the manifest and the review site all derive from a
// [Plan], so they cannot disagree about what a server can do. [Access] adds who
// may call it, and a [Change] is one difference between two of either.
package plan

import "mcpdb/runtime/tool"

// Format is the version of a plan's JSON form.
const Format = 1

// Plan is what one server runs, and what a reviewer needs to judge it.
type Plan struct {
	Format int    `json:"format"`
	Owner  string `json:"owner,omitzero"`
	// Engine is "oracle", "postgres" or "sqlite".
	Engine string `json:"engine"`
	// Schema is the database account's own.
	Schema string `json:"schema,omitzero"`
	// Server is exactly what the binary holds.
	Server *tool.Server `json:"server"`
	// Objects are the selected things that the tools came from, in config order
	// within each kind. Every tool belongs to exactly one.
	Objects []Object `json:"objects"`
	// Packages holds the specifications and bodies of the routines' packages.
	Packages []Code `json:"packages,omitempty"`
	// OtherCode stands for the routines, views, triggers and policies that are not
	// selected, but that what is selected may use. It is sorted by name.
	OtherCode []Digest `json:"other_code,omitempty"`
	Warnings  []string `json:"warnings,omitempty"`
}

// Object is one selected table, view, routine, sequence or query.
type Object struct {
	// Kind is "table", "view", "materialized view", "duality view", "function",
	// "procedure", "sequence" or "query".
	Kind string `json:"kind"`
	// Name is the object's name with its schema and a routine's signature, or a query's label.
	Name    string   `json:"name"`
	Comment string   `json:"comment,omitzero"`
	Tools   []string `json:"tools"`
	// ReadBy lists the tools of other tables that return rows of this one.
	ReadBy []string `json:"read_by,omitempty"`
	// Scope is nil in a server without contexts.
	Scope *Scope `json:"scope,omitzero"`

	// Columns are all of a table's or view's, the hidden ones included.
	Columns     []Column     `json:"columns,omitempty"`
	PrimaryKey  []string     `json:"primary_key,omitempty"`
	UniqueKeys  []Key        `json:"unique_keys,omitempty"`
	ForeignKeys []ForeignKey `json:"foreign_keys,omitempty"`
	// Cascades are the foreign keys, of any table, that its operations can set off.
	Cascades    []Cascade `json:"cascades,omitempty"`
	RowSecurity bool      `json:"row_security,omitzero"`
	CheckOption bool      `json:"check_option,omitzero"`

	// Code is the object's own definition, then its triggers and policies. A routine
	// in a package has none: it names one of [Plan.Packages] in Package.
	Code    []Code `json:"code,omitempty"`
	Package string `json:"package,omitzero"`
	// Needs are the privileges that its code needs of the database account, sorted.
	Needs []string `json:"needs,omitempty"`
}

// Column is a column of a table or view.
type Column struct {
	Name string `json:"name"`
	// Type is as the database spells it.
	Type      string `json:"type"`
	NotNull   bool   `json:"not_null,omitzero"`
	Default   string `json:"default,omitzero"`
	Generated bool   `json:"generated,omitzero"`
	Hidden    bool   `json:"hidden,omitzero"`
	// Pin is the context that the column must equal.
	Pin     string `json:"pin,omitzero"`
	Comment string `json:"comment,omitzero"`
}

// Key is a unique constraint or index.
type Key struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
}

// ForeignKey ties Columns to the References of a Parent.
type ForeignKey struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
	// Parent is the Name of an [Object]. Keys into other tables are left out.
	Parent     string   `json:"parent"`
	References []string `json:"references"`
	// PinThrough says that this key decides whose a row is.
	PinThrough bool `json:"pin_through,omitzero"`
}

// Cascade is a foreign key's action, such as "on delete cascade".
type Cascade struct {
	Table  string `json:"table"`
	Key    string `json:"key"`
	Action string `json:"action"`
}

// Code is source text that the database holds.
type Code struct {
	// Kind is that of an [Object], or "trigger", "policy", "package" or "package body".
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Text is empty if the account cannot see it.
	Text string `json:"text"`
}

// Digest stands for code whose text the plan does not hold.
type Digest struct {
	Name   string `json:"name"`
	SHA256 string `json:"sha256"`
}

// Scope says how an object is kept to its caller.
type Scope struct {
	// Kind is "pin", "pin_through", "bind", "shared" or "database".
	Kind string `json:"kind"`
	// Enforced is true where mcpdb writes the filter, and false where the
	// config's author vouches for it.
	Enforced bool `json:"enforced"`
	// Detail names the columns, keys and contexts involved.
	Detail string `json:"detail,omitzero"`
	// Leaks describes what reaches past a pin, such as a cascade or a trigger.
	Leaks []string `json:"leaks,omitempty"`
}
