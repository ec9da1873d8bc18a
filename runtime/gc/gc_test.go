package gc

import (
	"runtime/debug"
	"sync"
	"testing"
	"time"
)

func TestMemoryGoesBackOnlyWhenQuiet(t *testing.T) {
	const size = 64 << 20
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for _, tt := range []struct {
		lulls int
		kept  bool
	}{{1, true}, {2, false}} { // the first has the allocation in it
		var pool sync.Pool
		pool.Put(new([size]byte))
		ticks := make(chan time.Time, tt.lulls)
		for range tt.lulls {
			ticks <- time.Time{}
		}
		close(ticks)
		returnWhenQuiet(ticks)
		if held := readHeap().held; held >= size != tt.kept {
			t.Errorf("after %d lulls, the heap holds %d bytes", tt.lulls, held)
		}
		pool.Get()
	}
}
