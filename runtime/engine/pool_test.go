package engine

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/puddle/v2"

	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
)

// pass moves the clock of a synctest bubble on, and waits for what that sets off.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func wantStats(t *testing.T, p *Pool[int], when string, want link.PoolStats) {
	t.Helper()
	if diff := cmp.Diff(want, p.Stats()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", when, diff)
	}
}

func borrow(t *testing.T, p *Pool[int], n int) (giveBack func()) {
	t.Helper()
	var leases []*puddle.Resource[int]
	for range n {
		lease, err := p.Acquire(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		leases = append(leases, lease)
	}
	return func() {
		for _, lease := range leases {
			lease.Release()
		}
	}
}

func TestPoolKeepsSomeIdleAndClosesTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var down atomic.Bool
		down.Store(true)
		p, err := NewPool(tool.Pool{MaxSize: 5, MaxWait: 1000, MinIdle: 2, IdleTimeout: 60_000}, func(context.Context) (int, error) {
			if down.Load() {
				return 0, errors.New("down")
			}
			return 1, nil
		}, func(int) {})
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close()
		pass(time.Second)
		wantStats(t, p, "while the database is down", link.PoolStats{Max: 5, CreateFailed: 1})
		down.Store(false)
		pass(30 * time.Second)
		wantStats(t, p, "once it is up", link.PoolStats{Max: 5, Idle: 2, Created: 2, CreateFailed: 1})

		giveBack := borrow(t, p, 5)
		pass(5 * time.Minute)
		wantStats(t, p, "with all in use", link.PoolStats{Max: 5, Active: 5, Borrowed: 5, Created: 5, CreateFailed: 1})
		giveBack()
		pass(45 * time.Second)
		wantStats(t, p, "before the timeout", link.PoolStats{Max: 5, Idle: 5, Borrowed: 5, Created: 5, CreateFailed: 1})
		pass(time.Hour)
		wantStats(t, p, "after it", link.PoolStats{Max: 5, Idle: 2, Borrowed: 5, Created: 5, Destroyed: 3, CreateFailed: 1})
	})
}

func TestPoolShrinksUnderATrickle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, err := NewPool(tool.Pool{MaxSize: 2, MaxWait: 1000, IdleTimeout: 300_000}, func(context.Context) (int, error) { return 1, nil }, func(int) {})
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close()
		borrow(t, p, 2)()
		for range 100 {
			pass(7 * time.Second)
			borrow(t, p, 1)()
		}
		wantStats(t, p, "after one call at a time", link.PoolStats{Max: 2, Idle: 1, Borrowed: 102, Created: 2, Destroyed: 1})
	})
}
