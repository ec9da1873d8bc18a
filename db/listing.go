package db

import (
	"context"

	"mcpdb/db/sqltext"
	"mcpdb/runtime/source"
)

// Lister is an [Engine] that can name what an account might select.
type Lister interface {
	// List leaves out the database's own objects. It changes and runs nothing.
	List(ctx context.Context, src source.Source) ([]Listed, error)
}

// ExportLister is a [Lister] that can also read an export, as an [Exportable] does.
type ExportLister interface {
	ListExport(ctx context.Context, dir string, src source.Source) ([]Listed, error)
}

// Listed is a table, routine or sequence, before it is inspected.
type Listed struct {
	Name
	// Block is "table", "routine" or "sequence".
	Block string `json:"block"`
	Kind  string `json:"kind"`
	// Visible says that its label needs no schema.
	Visible bool `json:"visible"`
	// Signature or Overload is set for a routine that shares its name.
	Signature string `json:"signature"`
	Overload  int    `json:"overload"`
	// OnlyReads says that the database declares a routine free of writes.
	OnlyReads bool `json:"only_reads"`
	// Lacks lists the privileges on it that the account has not got, such as "INSERT",
	// and Unreadable the columns that it may not read. Both may be unknown, and so empty.
	Lacks      []string `json:"lacks"`
	Unreadable []string `json:"unreadable"`
}

// SchemaUsage is the privilege without which nothing in a schema can be used.
const SchemaUsage = "USAGE of its schema"

// Label writes a name as a config would, with quotes only where they are needed.
func Label(syntax sqltext.Syntax, name Name) string { return syntax.Label(name.Parts()...) }
