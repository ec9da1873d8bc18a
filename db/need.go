package db

import (
	"context"
	"slices"
	"strings"

	"mcpdb/runtime/source"
)

// Privilege is a privilege as GRANT spells it, in lower case.
type Privilege string

// The privileges that tools need. An account may hold others.
const (
	Select  Privilege = "select"
	Insert  Privilege = "insert"
	Update  Privilege = "update"
	Delete  Privilege = "delete"
	Execute Privilege = "execute"
	Usage   Privilege = "usage"
)

// The kinds of thing that a privilege is on, besides [KindTable], which here
// includes views, and [KindSequence]. A system privilege has no kind.
const (
	KindDatabase = "database"
	KindSchema   = "schema"
	// KindRoutine includes Oracle's packages and types.
	KindRoutine = "routine"
)

// Right is one privilege on one object. A schema or database has only a Name.
type Right struct {
	Privilege Privilege `json:"privilege"`
	Kind      string    `json:"kind,omitzero"`
	Schema    string    `json:"schema,omitzero"`
	Name      string    `json:"name,omitzero"`
	// Signature is a PostgreSQL routine's argument types.
	Signature string `json:"signature,omitzero"`
}

// FullName returns the object's schema and name.
func (r Right) FullName() Name { return Name{Schema: r.Schema, Name: r.Name} }

// On makes the right to use an object.
func (p Privilege) On(kind string, object Name) Right {
	return Right{Privilege: p, Kind: kind, Schema: object.Schema, Name: object.Name}
}

// OnSchema makes the right to look names up in a schema.
func OnSchema(name string) Right { return Usage.On(KindSchema, Name{Name: name}) }

// Need is a right without which a statement fails.
type Need struct {
	Right
	// Columns is empty if the right is needed on the whole object. With AnyColumn,
	// one column is enough, and Columns holds the best choice.
	Columns   []string `json:"columns,omitempty"`
	AnyColumn bool     `json:"any_column,omitzero"`
	// Via is the routine, view, trigger or policy that has the need, if the statement itself has not.
	Via string `json:"via,omitzero"`
	// Roles limits the need to the members of those roles, whom a policy names.
	Roles []string `json:"roles,omitempty"`
}

func (n Need) String() string {
	return words{string(n.Privilege)}.and(n.Columns != nil, list(n.Columns)).and(n.AnyColumn, "or any column").
		and(true, "on "+n.Kind+" "+n.FullName().String()).and(n.Signature != "", "("+n.Signature+")").
		and(n.Via != "", "in "+n.Via).and(n.Roles != nil, "for "+list(n.Roles)).String()
}

// Reach is what a statement needs of its account.
type Reach struct {
	Needs []Need `json:"needs,omitempty"`
	// Unknown describes, in sentences, the code whose needs cannot be told.
	Unknown []string `json:"unknown,omitempty"`
}

// Add extends r.
func (r *Reach) Add(more Reach) {
	r.Needs, r.Unknown = append(r.Needs, more.Needs...), append(r.Unknown, more.Unknown...)
}

// ReachKey is the key in [Catalog.Reach] of what calling r needs.
func (r *Routine) ReachKey() string { return "call " + r.FullName().String() + "(" + r.Signature + ")" }

// ReachKey is the key in [Catalog.Reach] of what running q needs.
func (q *Query) ReachKey() string { return "query " + q.Name }

// ReachKey is the key in [Catalog.Reach] of what the table's own defaults,
// policies, triggers and definition need when the right is used.
func (r Right) ReachKey() string { return string(r.Privilege) + " " + r.FullName().String() }

// Tracer is an [Engine] whose database can tell what code will need, without running it.
type Tracer interface {
	// Trace fills in the Reach of c, which Inspect made of selection.
	Trace(ctx context.Context, src source.Source, c *Catalog, selection Selection) error
}

// Grant is the sum of a server's needs of one right.
type Grant struct {
	Right
	// Columns is empty for the whole object. With AnyColumn, any one would do.
	Columns   []string `json:"columns,omitempty"`
	AnyColumn bool     `json:"any_column,omitzero"`
	// Tools need it. It is empty for what the connection itself needs.
	Tools []string `json:"tools,omitempty"`
	// Via lists the database's own code through which some of them do.
	Via []string `json:"via,omitempty"`
}

// Use is what one tool does, as far as the compiler knows.
type Use struct {
	// SQL holds each of its statements.
	SQL []string
	// Needs are those of generated SQL, on tables and sequences.
	Needs   []Need
	Routine *Routine
	Query   *Query
}

// Granter is an [Engine] whose databases have accounts and privileges.
type Granter interface {
	// Login gives the account that src names, and what it needs before any tool runs.
	Login(src source.Source, contexts bool) (account string, needs []Need, err error)
	// Needs completes a tool's needs by the database's rules and what c holds.
	Needs(c *Catalog, use Use) Reach
	// Describe writes a right as GRANT does, such as "select (id) on table t".
	Describe(r Right, columns []string) string
	// Script returns the statements that give account the grants, each after its comment.
	Script(account string, grants []Grant, comment func(Grant) string) (string, error)
}

// ColumnList writes " (a, b)", or nothing for no columns.
func ColumnList(d Dialect, columns []string) string {
	if len(columns) == 0 {
		return ""
	}
	quoted := slices.Clone(columns)
	for i, name := range columns {
		quoted[i] = d.Quote(name)
	}
	return " (" + strings.Join(quoted, ", ") + ")"
}
