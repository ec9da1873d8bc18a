package postgres

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/tool"
)

// session is one connection, and what is known of it.
type session struct {
	pipeline
	server  *tool.Server
	encoder encoder
	// types describes the columns of cursors. It holds only built-in types for
	// longer than a call, since the others can be altered.
	types *Types
	// prelude sets, for one transaction, the context and whatever else the
	// encoder needs. It is empty if there is nothing to set.
	prelude string
	// settings holds the values of announcedSettings, as they were at the start.
	settings [len(announcedSettings)]string
	// spoilt and lost sessions are closed, not reused. A lost one was cut off,
	// or leads to a database that is no longer the primary.
	spoilt, lost bool
}

// announcedSettings are those that a connection may be opened with, and whose
// changes the server announces.
var announcedSettings = [...]string{"application_name", "client_encoding", "DateStyle", "IntervalStyle", "TimeZone"}

const probeQuery = `
select pg_catalog.pg_backend_pid() as pid,
       pg_catalog.substring(0::money::text, '0(\D+)0') as money_point,
       pg_catalog.current_setting('DateStyle') like 'ISO%' as dates,
       pg_catalog.current_setting('IntervalStyle') = 'postgres' as intervals,
       pg_catalog.current_setting('bytea_output') = 'hex' as bytes,
       pg_catalog.current_setting('extra_float_digits')::int > 0 as floats`

// probe says whether each setting is one that the encoder reads without loss.
type probe struct {
	PID        uint32 `json:"pid"`
	MoneyPoint string `json:"money_point"`
	Dates      bool   `json:"dates"`
	Intervals  bool   `json:"intervals"`
	Bytes      bool   `json:"bytes"`
	Floats     bool   `json:"floats"`
}

func newSession(ctx context.Context, server *tool.Server) (*session, error) {
	conn, err := Connect(ctx, server.Database, "mcpdb "+server.Name)
	if err != nil {
		return nil, err
	}
	s := &session{pipeline: pipeline{conn: conn}, server: server, types: NewTypes(conn)}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	probes, err := Select[probe](ctx, conn, probeQuery)
	if err != nil {
		s.close()
		return nil, &engine.UnavailableError{Reason: "the database does not answer", Err: err}
	}
	p := probes[0]
	// A pooler such as PgBouncer makes up the process id, and may give the next
	// transaction to a backend that has not seen this one's prepared statements.
	if p.PID == conn.PID() {
		s.keepStatements()
	}
	s.literals, s.prelude, s.settings = literals{p.MoneyPoint}, prelude(server.Contexts, p), s.readSettings()
	return s, nil
}

func prelude(contexts []string, p probe) string {
	var calls []string
	set := func(needed bool, name, to string) {
		if needed {
			calls = append(calls, fmt.Sprintf("pg_catalog.set_config('%s', %s, true)", name, to))
		}
	}
	for i, name := range contexts {
		set(true, "mcp."+strings.ToLower(name), fmt.Sprint("$", i+1))
	}
	set(!p.Dates, "DateStyle", "'ISO'")
	set(!p.Intervals, "IntervalStyle", "'postgres'")
	set(!p.Bytes, "bytea_output", "'hex'")
	set(!p.Floats, "extra_float_digits", "'3'")
	if len(contexts) > 0 {
		calls = append(calls, unlockAll) // a read's locks outlive its rollback
	}
	if calls == nil {
		return ""
	}
	return "select " + strings.Join(calls, ", ")
}

func (s *session) readSettings() (settings [len(announcedSettings)]string) {
	for i, name := range announcedSettings {
		settings[i] = s.conn.ParameterStatus(name)
	}
	return settings
}

// isReadOnly reports whether the database has announced that it takes no writes.
func (s *session) isReadOnly() bool {
	return s.conn.ParameterStatus("in_hot_standby") == "on" || s.conn.ParameterStatus("default_transaction_read_only") == "on"
}

func (s *session) behindPooler() bool { return s.statements == nil }

// How a cancelled call is stopped. A cancel request that arrives between two
// statements does nothing, so it is repeated.
const (
	cancelEvery = 250 * time.Millisecond
	cancelFor   = 3 * time.Second
)

// watch stops the running statement if ctx ends before done is called. The call
// goes on reading meanwhile, to learn whether its write was committed.
func (s *session) watch(ctx context.Context) (done func()) {
	finished := make(chan struct{})
	stop := context.AfterFunc(ctx, func() { interrupt(s.conn, finished) })
	return func() {
		if !stop() {
			close(finished)
			s.spoilt = true // a late cancel request could hit the next call
		}
	}
}

func interrupt(conn *pgconn.PgConn, finished <-chan struct{}) {
	ctx, cancel := context.WithTimeout(context.Background(), cancelFor)
	defer cancel()
	_ = conn.Conn().SetDeadline(time.Now().Add(cancelFor)) // fails only if closed already
	for ctx.Err() == nil {
		_ = conn.CancelRequest(ctx) // the deadline is the last resort
		select {
		case <-finished:
			return
		case <-time.After(cancelEvery):
		}
	}
}

func (s *session) close() {
	ctx, cancel := context.WithTimeout(context.Background(), cancelFor)
	defer cancel()
	if s.abandoned {
		_ = s.conn.CancelRequest(ctx) // otherwise it stops at its next write
	}
	_ = s.conn.Close(ctx) // nothing depends on a clean goodbye
}
