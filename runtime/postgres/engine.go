// Package postgres runs tools on PostgreSQL.
//
// A server passes [Open] to its runtime. A call's begin, context, statement and
// commit go out together and cost one round trip. [Connect], [Select] and
// [Types] also serve the code that reads the catalog.
package postgres

import (
	"context"
	"time"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
)

// A connection that has been idle this long is tried before a write is risked on it.
const idleCheck = time.Second

type executor struct {
	pool *engine.Pool[*session]
}

// Open implements [engine.Open].
func Open(server *tool.Server) (engine.Engine, error) {
	if _, _, err := configure(server.Database, ""); err != nil {
		return nil, err
	}
	connect := func(ctx context.Context) (*session, error) { return newSession(ctx, server) }
	pool, err := engine.NewPool(server.Pool, connect, (*session).close)
	return &executor{pool}, err
}

func (*executor) Placeholder() string { return "$" }

func (e *executor) Stats() link.PoolStats { return e.pool.Stats() }

func (e *executor) Close() { e.pool.Close() }

func (e *executor) Run(ctx context.Context, call *engine.Call) error {
	return engine.Reconnecting(ctx, call, e.attempt)
}

func (e *executor) attempt(ctx context.Context, call *engine.Call) error {
	lease, err := e.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	s := lease.Value()
	defer func() { e.pool.Return(lease, s.spoilt, s.lost) }()
	return s.run(ctx, call, call.Writes() && lease.IdleDuration() > idleCheck)
}
