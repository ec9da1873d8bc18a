package engine

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/puddle/v2"

	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
)

// Pool lends connections of type C, opening them as they are needed.
type Pool[C any] struct {
	pool    *puddle.Pool[C]
	maxWait time.Duration
	// choosing keeps one call from hiding the idle connections from another.
	choosing sync.Mutex

	stopUpkeep                       context.CancelFunc
	upkeep                           sync.WaitGroup
	created, destroyed, createFailed atomic.Int64
}

// NewPool makes an empty pool. It opens the least number of idle connections in the background.
func NewPool[C any](limits tool.Pool, connect func(context.Context) (C, error), disconnect func(C)) (*Pool[C], error) {
	p := &Pool[C]{maxWait: limits.MaxWait.Duration()}
	var err error
	p.pool, err = puddle.NewPool(&puddle.Config[C]{
		MaxSize: int32(limits.MaxSize),
		Constructor: func(ctx context.Context) (C, error) {
			c, err := connect(ctx)
			if err != nil {
				p.createFailed.Add(1)
			} else {
				p.created.Add(1)
			}
			return c, err
		},
		Destructor: func(c C) {
			disconnect(c)
			p.destroyed.Add(1)
		},
	})
	if err != nil {
		return nil, err
	}
	var ctx context.Context
	ctx, p.stopUpkeep = context.WithCancel(context.Background())
	if limits.MinIdle > 0 || limits.IdleTimeout > 0 {
		p.upkeep.Go(func() { p.keepUp(ctx, limits) })
	}
	return p, nil
}

// Acquire waits for a connection, for no longer than the pool allows. The caller
// must Release or Destroy it.
func (p *Pool[C]) Acquire(ctx context.Context) (*puddle.Resource[C], error) {
	wait, cancel := context.WithTimeout(ctx, p.maxWait)
	defer cancel()
	lease, err := p.pool.Acquire(wait)
	switch {
	case err == nil || ctx.Err() != nil || !errors.Is(err, context.DeadlineExceeded):
		return lease, err
	case p.pool.Stat().ConstructingResources() > 0:
		return nil, &UnavailableError{"the database does not answer", err}
	}
	return nil, ErrBusy
}

// Return takes a connection back, or closes it if it is spoilt or lost. A lost one
// was cut off, which is a sign that the others have been too, so they go as well.
func (p *Pool[C]) Return(lease *puddle.Resource[C], spoilt, lost bool) {
	if lost {
		p.pool.Reset()
	}
	if spoilt || lost {
		lease.Destroy()
	} else {
		lease.Release()
	}
}

// Stats describes the connections, without waiting for any.
func (p *Pool[C]) Stats() link.PoolStats {
	stat := p.pool.Stat()
	return link.PoolStats{
		Active: int64(stat.AcquiredResources()), Idle: int64(stat.IdleResources()), Max: int64(stat.MaxResources()),
		Borrowed: stat.AcquireCount(), Created: p.created.Load(), Destroyed: p.destroyed.Load(), CreateFailed: p.createFailed.Load(),
	}
}

// Close waits for lent connections and closes them all.
func (p *Pool[C]) Close() {
	p.stopUpkeep()
	p.upkeep.Wait()
	p.pool.Close()
}
