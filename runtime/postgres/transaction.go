package postgres

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/value"
)

// transaction is one call on one session.
type transaction struct {
	*session
	call *engine.Call
	// sent says that the tool's statement is queued, and committing that the end
	// of the transaction is, as step commitStep of the last flush.
	sent, committing bool
	commitStep       int
}

// run implements [engine.Engine.Run]. With check, it first tries the connection.
func (s *session) run(ctx context.Context, call *engine.Call, check bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	defer s.watch(ctx)()
	if check {
		if err := s.flush(); err != nil {
			s.lost = true
			return &engine.LostError{Err: err, Harmless: true}
		}
	}
	// A row far over the cap is not worth reading, unless a commit's result follows it.
	s.conn.Frontend().SetMaxBodyLen(0)
	if !call.Writes() {
		s.conn.Frontend().SetMaxBodyLen(4*call.Rows.MaxBytes + 1<<20)
	}
	start := call.Rows.Save()
	stale, err := (&transaction{session: s, call: call}).run(ctx)
	if stale && !s.spoilt {
		call.Rows.Restore(start)
		_, err = (&transaction{session: s, call: call}).run(ctx)
	}
	if s.reported {
		s.reported, s.spoilt = false, s.spoilt || s.readSettings() != s.settings
	}
	return err
}

// run reports stale if the call is worth another try with its statements prepared anew.
func (t *transaction) run(ctx context.Context) (stale bool, err error) {
	t.started = false
	err = t.send(ctx)
	if t.committing && t.done > t.commitStep {
		t.spoilt = t.spoilt || err != nil // only the cleanup failed
		return false, nil
	}
	refused, isRefusal := errors.AsType[*refusal](err)
	_, isGuard := errors.AsType[*engine.DatabaseError](err)
	if !isGuard && (!isRefusal || t.committing && t.done == t.commitStep && inDoubt(refused.Code)) {
		return false, t.broken(err)
	}
	if isRefusal {
		if stale, err = refused.stale, databaseError(refused.PgError); stale {
			t.forgetStatements()
		}
		// After a failover, new connections may reach the primary where these never will.
		t.lost = refused.Code == "25006" && t.call.Writes() && t.isReadOnly()
	}
	if t.conn.TxStatus() != 'I' {
		t.queueAfresh("rollback")
	}
	if t.needsCleanup() {
		t.queueCleanup()
	}
	if len(t.steps) > 0 && t.flush() != nil {
		t.spoilt = true
	}
	return stale, err
}

// inDoubt reports whether a commit that failed with this code may have been made
// all the same, on a server further on.
func inDoubt(code string) bool { return strings.HasPrefix(code, "08") || code == "40003" }

func (t *transaction) send(ctx context.Context) error {
	call := t.call
	// One INSERT, UPDATE or DELETE is a transaction by itself, which the pipeline's end commits.
	alone := call.Writes() && !t.needsCleanup() && len(call.Guards) == 0 && !hasCursors(call.Tool)
	switch {
	case !call.Writes():
		t.queue("begin read only", nil, 0, nil)
	case !alone:
		// Without an explicit block, a procedure could commit and go on unpinned.
		t.queue("begin", nil, 0, nil)
	}
	if t.behindPooler() && len(call.Context) > 0 {
		// A commit that fails frees its backend for others before it can be cleaned.
		t.queue(forgetSequences, nil, 0, nil)
	}
	if t.prelude != "" {
		t.queue(t.prelude, textArgs(call.Context), 0, nil)
	}
	if err := t.guards(); err != nil {
		return err
	}

	// A write must run to its end, however many of its rows are shown.
	maxRows := 0
	if !call.Writes() {
		maxRows = call.Rows.Room()
	}
	t.sent = true
	if hasCursors(call.Tool) {
		if err := t.withCursors(ctx, maxRows); err != nil {
			return err
		}
	} else {
		rows := t.newReader(&call.Rows, &call.Affected)
		rows.many = !call.Writes() && !call.Rows.Single
		t.queue(string(call.Statement.SQL), call.Statement.Args, maxRows, rows)
	}
	t.committing, t.commitStep = true, len(t.steps)
	switch {
	case !call.Writes():
		t.queue("rollback", nil, 0, nil)
	case t.needsCleanup():
		// The cleanup is in a transaction, so that if it fails a pooler closes the
		// backend and does not lend it to another.
		t.queueAfresh("commit and chain")
		t.queueCleanup()
		t.queueAfresh("commit")
	case !alone:
		t.queueAfresh("commit")
	}
	return t.flush()
}

func textArgs(texts []string) []engine.Arg {
	args := make([]engine.Arg, len(texts))
	for i, text := range texts {
		args[i].Value = value.Value{Kind: value.Text, Text: text}
	}
	return args
}

// guards takes a round trip of its own, if the call has any.
func (t *transaction) guards() error {
	if len(t.call.Guards) == 0 {
		return nil
	}
	found := make([]collector, len(t.call.Guards))
	for i, guard := range t.call.Guards {
		found[i].room = 1
		t.queue(string(guard.SQL), guard.Args, 1, &found[i])
	}
	if err := t.flush(); err != nil {
		return err
	}
	for i, guard := range t.call.Guards {
		if len(found[i].rows) > 0 {
			return &engine.DatabaseError{Code: "23503", Name: conditionName("23503"), Constraint: guard.Constraint}
		}
	}
	return nil
}

// broken explains an error that leaves the connection unusable.
func (t *transaction) broken(err error) error {
	t.spoilt = true
	if _, tooLarge := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err); tooLarge {
		t.call.Rows.Cut = engine.CutBytes
		return nil
	}
	if errors.Is(err, errAbandoned) {
		return nil
	}
	t.lost = true
	// A backend that is told to stop says so in its place in the pipeline. Any
	// other end could have come after results that never arrived.
	fatal, ok := errors.AsType[*pgconn.PgError](err)
	if ok && strings.HasPrefix(fatal.Code, "57P") && (!t.committing || t.done < t.commitStep) {
		return &engine.LostError{Err: err, Harmless: !t.started}
	}
	if t.call.Writes() && t.committing {
		return &engine.UnknownOutcomeError{Err: err}
	}
	return &engine.LostError{Err: err, Harmless: !t.call.Writes() || !t.sent}
}
