// Package listing is what a database's account could expose, as plain data.
//
// The compiler makes a [Listing]. [Listing.Blocks] writes the HCL that selects its objects.
package listing

// Listing holds tables, then routines, then sequences, each in order of label.
type Listing struct {
	// Database is the name of the block, and Schema the account's own.
	Database string `json:"database"`
	Engine   string `json:"engine"`
	Schema   string `json:"schema,omitzero"`
	// Server is the one that the blocks are meant for, if that is known.
	Server  string    `json:"server,omitzero"`
	Objects []*Object `json:"objects"`
}

// Object is a table, view, routine or sequence.
type Object struct {
	// Block is "table", "routine" or "sequence", and Label what follows that in a config.
	Block   string `json:"block"`
	Label   string `json:"label"`
	Kind    string `json:"kind"`
	Comment string `json:"comment,omitzero"`
	// Problem says why it cannot be exposed. It then has no tools.
	Problem string `json:"problem,omitzero"`
	// Selected says that the server has a block for it already.
	Selected bool `json:"selected,omitzero"`
	// Named says that it was asked for by its name, and not by a wildcard.
	Named bool `json:"-"`

	Columns []Column `json:"columns,omitempty"`
	// Refusals are the operations that a table cannot have.
	Refusals []Refusal `json:"refusals,omitempty"`

	// Parameters shows what a routine takes and gives.
	Parameters string `json:"parameters,omitzero"`
	// Signature or Overload tells a routine from others of its name.
	Signature string `json:"signature,omitzero"`
	Overload  int    `json:"overload,omitzero"`
	// OnlyReads says that the database declares a routine free of writes.
	OnlyReads bool `json:"only_reads,omitzero"`

	Tools []Tool `json:"tools,omitempty"`
	// Scopes are the lines of which its block needs one, in a server with a context.
	Scopes []string `json:"scopes,omitempty"`
}

// Column is a column of a table, named as hide would name it.
type Column struct {
	Name string `json:"name"`
	Type string `json:"type"`
	Key  bool   `json:"key,omitzero"`
	// Problem says why it must be hidden.
	Problem string `json:"problem,omitzero"`
}

// Refusal says why an operation cannot be had.
type Refusal struct {
	Operation string `json:"operation"`
	Reason    string `json:"reason"`
}

// Tool is a tool that an object could have.
type Tool struct {
	Name string `json:"name"`
	// Rename is set where Name is too long, or another tool of the listing has it.
	Rename    string `json:"rename,omitzero"`
	Operation string `json:"operation,omitzero"`
	// Needs lists the columns that must all be shown, and NeedsAny those of which one must.
	Needs    []string `json:"needs,omitempty"`
	NeedsAny []string `json:"needs_any,omitempty"`
	// Child is the label of another table that the tool reads. That table must be
	// selected for reading too, with the columns ChildNeeds shown.
	Child      string   `json:"child,omitzero"`
	ChildNeeds []string `json:"child_needs,omitempty"`
}

// Operations returns those for which a table has a tool.
func (o *Object) Operations() (operations []string) {
	for _, t := range o.Tools {
		if t.Operation != "" && (operations == nil || operations[len(operations)-1] != t.Operation) {
			operations = append(operations, t.Operation)
		}
	}
	return operations
}
