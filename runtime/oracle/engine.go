//go:build cgo

package oracle

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/godror/godror"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
)

// A connection that has been idle this long is tried before a write is risked on it.
const idleCheck = time.Second

// A read-only transaction cannot read a table for a few seconds after its DDL, since
// Oracle tells their order by a coarse clock. The read is tried again after each of these.
var settlingWaits = []time.Duration{time.Second / 2, time.Second, 2 * time.Second, 4 * time.Second}

type executor struct {
	server *tool.Server
	db     *sql.DB
	pool   *engine.Pool[*session]
}

// Open implements [engine.Open].
func Open(server *tool.Server) (engine.Engine, error) {
	return Driver(godror.NewConnector).Open(server)
}

// Open is the package's [Open], on d.
func (d Driver) Open(server *tool.Server) (engine.Engine, error) {
	c, err := newConnector(server.Database, d)
	if err != nil {
		return nil, err
	}
	useUTC()
	e := &executor{server: server, db: sql.OpenDB(c)}
	e.db.SetMaxIdleConns(0) // so that closing a session logs it off
	connect := func(ctx context.Context) (*session, error) {
		s := &session{db: e.db}
		return s, s.open(ctx)
	}
	e.pool, err = engine.NewPool(server.Pool, connect, (*session).close)
	return e, err
}

func (*executor) Placeholder() string { return inPrefix }

func (e *executor) Stats() link.PoolStats { return e.pool.Stats() }

func (e *executor) Close() {
	e.pool.Close()
	_ = e.db.Close() // it has no connection left
}

// Check implements [engine.Checker]: a server with contexts needs their package.
func (e *executor) Check(ctx context.Context) error {
	if len(e.server.Contexts) == 0 {
		return nil
	}
	return e.borrow(ctx, nil, func(s *session, _ time.Duration) error {
		return s.use(func(conn connection) error {
			l := newLine(ctx, conn, e.server, "check")
			stop := l.breakWhen(ctx)
			err := setContext(l, nil, nil)
			s.spoilt = stop() || err != nil
			return err
		})
	})
}

func (e *executor) Run(ctx context.Context, call *engine.Call) error {
	// What no character set could take is refused without a connection.
	if err := checkContext(e.server.Contexts, call.Context, al32UTF8); err != nil {
		return err
	}
	start := call.Rows.Save()
	err := engine.Reconnecting(ctx, call, e.attempt)
	for _, wait := range settlingWaits {
		refused, ok := errors.AsType[*engine.DatabaseError](err)
		if !ok || refused.Code != tableChanged.String() || call.Writes() || !pause(ctx, wait) {
			break
		}
		call.Rows.Restore(start)
		err = engine.Reconnecting(ctx, call, e.attempt)
	}
	return err
}

// pause waits for d, and reports whether there is time to go on.
func pause(ctx context.Context, d time.Duration) bool {
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) <= d {
		return false
	}
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

func (e *executor) attempt(ctx context.Context, call *engine.Call) error {
	t, err := newTransaction(e.server, call)
	if err != nil {
		return err
	}
	return e.borrow(ctx, call.Context, func(s *session, idle time.Duration) error {
		if err := t.checkText(s.characterSet); err != nil {
			return err
		}
		if err := s.handOver(ctx, call.Context); err != nil {
			return err
		}
		t.session, t.ping = s, call.Writes() && idle > idleCheck
		return s.use(func(conn connection) error { return t.run(ctx, conn) })
	})
}

func (e *executor) borrow(ctx context.Context, values []string, use func(s *session, idle time.Duration) error) error {
	lease, err := e.pool.AcquireFitting(ctx, func(s *session) engine.Fit { return s.fit(values) })
	if err != nil {
		return err
	}
	s := lease.Value()
	defer func() { e.pool.Return(lease, s.spoilt, s.lost) }()
	return use(s, lease.IdleDuration())
}
