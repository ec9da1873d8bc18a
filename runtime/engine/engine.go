// Package engine is the contract between a server and its database executor.
//
// An executor implements [Engine], takes its connections from a [Pool] and
// hands each row to [Rows], which applies the caps.
package engine

import (
	"context"

	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// Open makes the engine for a server. It does not wait to connect, so a server starts
// while its database is down; an error means that the server is misconfigured.
type Open func(*tool.Server) (Engine, error)

// Engine runs calls on one database. It is safe for concurrent use.
type Engine interface {
	// Placeholder is what comes before the number of a bind, such as "$".
	Placeholder() string
	// Run runs a call as one transaction, read-only unless the tool writes, with
	// the call's context values set and nothing left of an earlier call's.
	//
	// It returns nil only after the commit, and always after a commit it knows
	// of. A write is never sent twice; if its fate is unknown, the error is an
	// [*UnknownOutcomeError]. When ctx ends, the work stops in the database.
	Run(ctx context.Context, call *Call) error
	// Stats describes the connections, without waiting for the database.
	Stats() link.PoolStats
	// Close waits for running calls and closes the connections.
	Close()
}

// Checker is an [Engine] whose database needs something installed.
type Checker interface {
	// Check returns what would keep every call from running. A server calls it once,
	// as it starts, and does not wait for the answer.
	Check(ctx context.Context) error
}

// Call is one run of a tool, its arguments already checked.
type Call struct {
	Tool *tool.Tool
	// Context holds a value for each of the server's contexts, in order.
	Context []string
	// Guards must each find no row, or Run returns their violation.
	Guards    []Guard
	Statement Statement
	// Rows takes the statement's rows.
	Rows Rows
	// Affected is set by Run: the rows that the statement changed or found.
	Affected int64
}

// Writes reports whether the call may change data.
func (c *Call) Writes() bool { return c.Tool.Effect != tool.Read }

// Statement is SQL with numbered placeholders, and the arguments for them.
type Statement struct {
	SQL  []byte
	Args []Arg
}

// Arg is one bound value. One that is not [value.Value.Given] is NULL.
type Arg struct {
	// Name is the argument, or the field within it, for an error to name.
	Name  string
	Type  *value.Type
	Value value.Value
	Form  tool.Form
}

// Guard is a statement that finds a row when a write would break Constraint.
type Guard struct {
	Statement
	Constraint string
}
