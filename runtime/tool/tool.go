// Package tool declares, as plain data, all that one server can do.
//
// The compiler fills in a [Server], and a generated main hands it to the
// runtime with one [Engine]. Every piece of SQL is fixed here: a caller's
// arguments choose among [Fragment] values and are bound, never spliced.
package tool

import (
	"cmp"
	"math"
	"time"

	"mcpdb/runtime/source"
	"mcpdb/runtime/value"
)

// Server is one MCP server.
type Server struct {
	Name string `json:"name"`
	// Version is a digest of the rest, so it changes when the tools do.
	Version      string        `json:"version"`
	Instructions string        `json:"instructions,omitzero"`
	Database     source.Source `json:"database"`
	Pool         Pool          `json:"pool"`
	Limits       Limits        `json:"limits"`
	// AuditArgs names the arguments, and fields of [RowParam], whose values are recorded.
	AuditArgs []string `json:"audit_args,omitempty"`
	Parts     Parts    `json:"parts,omitzero"`
	// Contexts names the values that every call must come with.
	Contexts []string `json:"contexts,omitempty"`
	// Structured adds outputSchema and structuredContent.
	Structured bool `json:"structured_output,omitzero"`
	// QuoteWide makes wide numbers strings in columns found only at run time.
	QuoteWide bool `json:"quote_wide_numbers,omitzero"`
	// TerseErrors withholds database messages, which may quote hidden values.
	TerseErrors bool `json:"terse_errors,omitzero"`
	// Tools is sorted by name.
	Tools []*Tool `json:"tools"`
}

// Pool bounds a server's connections and the wait for one.
type Pool struct {
	MaxSize int    `json:"max_size"`
	MaxWait Millis `json:"max_wait_ms"`
	// A connection is closed once it has been idle for IdleTimeout, if that is
	// not zero, but MinIdle of them are kept open.
	MinIdle     int    `json:"min_idle,omitzero"`
	IdleTimeout Millis `json:"idle_timeout_ms,omitzero"`
}

// Parts are what a server links for use without the gateway, under which they
// do nothing. Their settings are defaults for the environment's.
type Parts struct {
	// Token says that HTTP callers must show one shared secret.
	Token   bool     `json:"token,omitzero"`
	OAuth   *OAuth   `json:"oauth,omitzero"`
	TLS     *TLS     `json:"tls,omitzero"`
	Metrics *Metrics `json:"metrics,omitzero"`
}

// OAuth says whose access tokens HTTP callers must show.
type OAuth struct {
	Issuer   string `json:"issuer,omitzero"`
	Resource string `json:"resource,omitzero"`
	JWKSURL  string `json:"jwks_url,omitzero"`
	// Scopes are all needed. The environment can only add to them.
	Scopes []string `json:"scopes,omitempty"`
}

// TLS says that the server speaks HTTPS, and never plain HTTP.
type TLS struct {
	CertFile string `json:"cert_file,omitzero"`
	KeyFile  string `json:"key_file,omitzero"`
}

// Metrics says that the server can serve Prometheus metrics.
type Metrics struct {
	Port int `json:"port,omitzero"`
}

// Limits caps each call.
type Limits struct {
	MaxRows         int    `json:"max_rows"`
	MaxResultBytes  int    `json:"max_result_bytes"`
	MaxRequestBytes int    `json:"max_request_bytes"`
	Timeout         Millis `json:"timeout_ms"`
	// Rate is in calls a second, for the whole server. Zero means no limit.
	Rate float64 `json:"rate,omitzero"`
	// Burst is set only by a server's environment, so it is no part of a plan.
	Burst int `json:"-"`
}

// Bucket is how many calls may come at once: Burst, or else a second's worth.
func (l Limits) Bucket() int { return cmp.Or(l.Burst, int(math.Ceil(l.Rate))) }

// Millis is a length of time in milliseconds.
type Millis int64

// Duration converts m.
func (m Millis) Duration() time.Duration { return time.Duration(m) * time.Millisecond }

// Tool is one statement that an agent may run.
type Tool struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	Effect      Effect `json:"effect"`
	// PlainDML says that a Write is one INSERT, UPDATE, DELETE or MERGE, and so
	// no more likely than a table's tool to leave anything on its connection.
	PlainDML bool `json:"plain_dml,omitzero"`
	// PlainRead says that a Read is generated, and reaches only base tables with no
	// policy or computed column, so it runs none of the database's own code.
	PlainRead bool `json:"plain_read,omitzero"`
	// Params are the arguments. A Fragment refers to them by name, and to the
	// fields of [RowParam] as "row.name".
	Params []value.Field `json:"params,omitempty"`
	// Pins give context values the types of the columns they are compared with.
	Pins []Pin `json:"pins,omitempty"`
	// Guards run before SQL, in the same transaction.
	Guards []Guard `json:"guards,omitempty"`
	SQL    SQL     `json:"sql"`
	Shape  Shape   `json:"shape"`
	// Probe finds the row that an update or delete is after. It is run if that
	// changes nothing, since a trigger may have done something else in its place.
	Probe SQL `json:"probe,omitempty"`
	// Columns are the parts of each row that the caller sees.
	Columns []Column `json:"columns,omitempty"`
	// Outs are the OUT binds of SQL, if it is a PL/SQL block.
	Outs []Out `json:"outs,omitempty"`
	// Undescribed says that SQL is a query whose Columns are known only when it runs.
	Undescribed bool `json:"undescribed,omitzero"`
	// Bare says that a row is shown as its one column, a JSON document.
	Bare bool `json:"bare,omitzero"`
	// Paged says that the tool takes [LimitParam]. With a PageKey, the indexes of
	// the Columns that order its rows, it takes [CursorParam] too.
	Paged   bool  `json:"paged,omitzero"`
	PageKey []int `json:"page_key,omitempty"`
	// Limit is what a Paged tool calls its [LimitParam], if not that.
	Limit string `json:"limit,omitzero"`
	// Clear is the parameter, if any, that lists the arguments to bind as NULL.
	Clear string `json:"clear,omitzero"`
}

// The parameters that generated tools share. A Fragment binds the values of a
// cursor as "cursor.0", "cursor.1" and so on.
const (
	RowParam    = "row"
	ClearParam  = "clear"
	LimitParam  = "limit"
	CursorParam = "cursor"
)

// Effect is what a tool may do to the data.
type Effect string

// The effects. Everything but Read runs in a read-write transaction.
const (
	Read   Effect = "read"
	Create Effect = "create"
	Update Effect = "update"
	Delete Effect = "delete"
	Write  Effect = "write" // curated SQL or a routine: any change is possible
)

// Shape is the JSON that a tool makes of its statement's rows.
type Shape string

// The shapes.
const (
	OneRow   Shape = "row"      // the row, or {"found":false}
	Rows     Shape = "rows"     // [row, ...]
	Inserted Shape = "inserted" // the stored row; without Columns, {"inserted":true}
	Updated  Shape = "updated"  // {"updated":true}
	Deleted  Shape = "deleted"  // {"deleted":true}
	Executed Shape = "executed" // {"executed":true,"rowCount":n}
	Outputs  Shape = "outputs"  // a routine's one row; without Columns, {}
	RowSet   Shape = "row_set"  // {"result":[row, ...]}
	ValueSet Shape = "set"      // {"result":[value, ...]}
)

// Column is one column of a result.
type Column struct {
	Name string `json:"name"`
	// Source is the statement's name for the column, where that is not Name.
	Source      string      `json:"source,omitzero"`
	Type        *value.Type `json:"type"`
	Description string      `json:"description,omitzero"`
}

// Pin binds a context value under the name Bind, once it is seen to fit Type.
type Pin struct {
	Bind    string      `json:"bind"`
	Context string      `json:"context"`
	Type    *value.Type `json:"type"`
}

// Guard is a query that must find no row for a write to go ahead.
type Guard struct {
	// The guard runs if all of WhenAll are given. If it has WhenAny, one of those
	// must be given too, and none cleared.
	WhenAll []string `json:"when_all,omitempty"`
	WhenAny []string `json:"when_any,omitempty"`
	SQL     SQL      `json:"sql"`
	// Constraint is the foreign key that the call is then said to violate.
	Constraint string `json:"constraint"`
}
