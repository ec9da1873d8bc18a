// Package hcl reads a project's *.hcl files into plain structs.
//
// Start with [Load]. It checks all that can be checked without knowing a
// database engine, and reports every mistake in one run. Values keep their
// place in the source, so that later stages can point at them too. Nothing
// here reads the clock, the environment or a database.
package hcl

import (
	"time"

	"github.com/hashicorp/hcl/v2"
)

// HCL's own types, so that other packages need only this one.
type (
	// Range is a place in a file.
	Range = hcl.Range
	// Diagnostic is one error or warning.
	Diagnostic = hcl.Diagnostic
	// Diagnostics is a list of them, and an error.
	Diagnostics = hcl.Diagnostics
)

// Located is a value and the place where it was written.
type Located[T any] struct {
	Value T
	Range Range
}

// Text is a string and its place.
type Text = Located[string]

// Literal is a value of any type, written as JSON with every digit.
type Literal = Located[string]

// Project is every *.hcl file of one folder. Its lists are sorted by name.
type Project struct {
	Dir       string // absolute
	Databases []*Database
	Servers   []*Server
	Gateway   *Gateway // nil without a gateway block
	Accounts  []*Account

	files   map[string]*hcl.File
	secrets secrets
	written map[string]string // see AsWritten
}

// Database says where a database is. It never holds a password.
type Database struct {
	Name        Text
	Engine      string // the URL's scheme: "postgres" or "sqlite"
	URL         Text
	URLEnv      string // "" for the default variable
	PasswordEnv string // "" for the default pair
	Pool        Pool
}

// Pool bounds a server's connections. Zero means the default.
type Pool struct {
	MaxSize     int
	MaxWait     time.Duration
	MinIdle     int
	IdleTimeout time.Duration
}

// Server lists what one binary exposes, each list in source order.
type Server struct {
	Name             Text
	Database         *Database
	Owner            string
	Instructions     string
	StructuredOutput bool
	WideNumbers      bool // wide_numbers = "string", or implied by StructuredOutput
	Limits           Limits
	AuditArgs        []Text // arguments, or fields of "row", whose values are recorded
	Parts            Parts
	Contexts         []Text // upper case
	Tables           []*Table
	Routines         []*Routine
	Sequences        []*Sequence
	Queries          []*Query
}

// Limits caps a server's calls. Zero means the default.
type Limits struct {
	MaxRows         int
	MaxResultBytes  int
	MaxRequestBytes int
	Timeout         time.Duration
	Rate            float64 // tool calls a second; zero for no limit
}

// Parts are what a server links for use without the gateway. Each is nil or false
// without its block, and a setting that is empty is left to the environment.
type Parts struct {
	Token   bool
	OAuth   *OAuthPart
	TLS     *TLSPart
	Metrics *MetricsPart
}

// OAuthPart says whose access tokens a server accepts.
type OAuthPart struct {
	Issuer   string
	Resource string
	JWKSURL  string
	Scopes   []string
}

// TLSPart names a server's PEM files as written, since they are on the machine where it runs.
type TLSPart struct{ CertFile, KeyFile string }

// MetricsPart says where Prometheus finds a server.
type MetricsPart struct{ Port int }

// Operation is one kind of access to a table.
type Operation string

// The operations that a table block can allow.
const (
	Read   Operation = "read"
	Create Operation = "create"
	Update Operation = "update"
	Delete Operation = "delete"
)

// The values of a scope argument.
const (
	ScopeShared   = "shared"   // every caller may see all of it
	ScopeDatabase = "database" // the database's own code or policy filters it
)

// Table selects a table or view. Its names are spelt as in the engine's SQL.
type Table struct {
	Name       Text
	Operations Located[[]Operation] // just Read, at the label, when absent
	Tools      *Located[[]Text]     // nil means every tool that Operations allows
	Columns    *Located[[]Text]     // nil means every column; excludes Hide
	Hide       []Text
	KeyedOnly  bool  // no _list tool, and no tools at all without a primary key
	Prefix     *Text // starts its tools' names, in place of its own
	Overrides  []*ToolOverride
	Scope      *Text
	Pins       []Pin // sorted by column
	PinThrough *Text
}

// Pin ties a column to a declared context.
type Pin struct {
	Column  Text
	Context string
}

// ToolOverride changes one generated tool of a table.
type ToolOverride struct {
	Generated   Text
	Name        *Text
	Description *Text
	Disabled    bool
}

// Routine selects a function or procedure.
type Routine struct {
	Name        Text
	ToolName    *Text
	Description *Text
	Signature   *Text         // argument types, as in "integer, text"
	Overload    *Located[int] // on Oracle, in place of Signature
	Writes      bool          // true unless the block says otherwise
	Scope       *Text
}

// Sequence selects a sequence.
type Sequence struct {
	Name        Text
	ToolName    *Text
	Description *Text
}

// Query is one curated statement.
type Query struct {
	Name        Text
	SQL         Text // line ends are "\n"
	Description *Text
	Writes      bool
	Params      []*Param
	Scope       *Text
}

// Param declares one argument of a query.
type Param struct {
	Name        Text
	Type        Located[ParamType]
	Description string
	Optional    bool // also set by a default
	Default     *Literal
	Enum        []Literal
	Min, Max    *Literal
}

// ParamType is a scalar type such as "integer", or a list of it.
type ParamType struct {
	Scalar string
	List   bool
}

// String spells the type as a config does.
func (t ParamType) String() string {
	if t.List {
		return "list(" + t.Scalar + ")"
	}
	return t.Scalar
}
