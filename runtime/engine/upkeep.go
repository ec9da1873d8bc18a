package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/puddle/v2"

	"mcpdb/runtime/tool"
)

// The bounds on the time between two rounds of upkeep.
const (
	minUpkeepPause = 100 * time.Millisecond
	maxUpkeepPause = 30 * time.Second
)

// keepUp closes the connections that have been idle for too long, and opens those
// that are to be ready, until ctx ends.
func (p *Pool[C]) keepUp(ctx context.Context, limits tool.Pool) {
	timeout := limits.IdleTimeout.Duration()
	pause := min(max(cmp.Or(timeout/2, maxUpkeepPause), minUpkeepPause), maxUpkeepPause)
	for {
		for missing := limits.MinIdle - int(p.pool.Stat().IdleResources()); missing > 0; missing-- {
			if p.pool.CreateResource(ctx) != nil { // the pool is full, or a call will report what is wrong
				break
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(pause):
		}
		if timeout > 0 {
			p.closeIdle(timeout, limits.MinIdle)
		}
	}
}

func (p *Pool[C]) closeIdle(timeout time.Duration, keep int) {
	p.choosing.Lock()
	defer p.choosing.Unlock()
	idle := p.pool.AcquireAllIdle()
	// The last one back is the next one lent. If that were the stalest, a trickle
	// of calls would keep them all open.
	slices.SortFunc(idle, func(a, b *puddle.Resource[C]) int { return cmp.Compare(a.LastUsedNanotime(), b.LastUsedNanotime()) })
	for i, lease := range idle {
		if i < len(idle)-keep && lease.IdleDuration() > timeout {
			lease.Destroy()
		} else {
			lease.ReleaseUnused()
		}
	}
}
