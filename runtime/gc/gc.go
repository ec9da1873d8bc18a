// Package gc tunes the garbage collector for a process that serves calls.
package gc

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// A process is quiet if, in this time, it allocates less than half of what it holds.
	lull = 5 * time.Second
	// worthReturning is the growth of the heap that is worth two collections.
	worthReturning = 2 << 20
)

// Relax collects less often, unless GOGC says how often. The live heap of a
// server or gateway is tiny, so by default it would collect all the time.
// From then on, memory goes back to the system whenever the process is quiet.
func Relax() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
	go returnWhenQuiet(time.Tick(lull))
}

// returnWhenQuiet does at once what Go would take minutes over: after a burst,
// the next collection is far off.
func returnWhenQuiet(ticks <-chan time.Time) {
	var last, settled heap
	for range ticks {
		now := readHeap()
		if now.allocated-last.allocated < now.held/2 && now.held > settled.held+worthReturning {
			runtime.GC() // what a sync.Pool holds outlives one collection
			debug.FreeOSMemory()
			settled = readHeap()
		}
		last, settled.held = now, min(settled.held, now.held)
	}
}

// heap is in bytes: all that was ever allocated, and what the system has not got back.
type heap struct{ allocated, held uint64 }

func readHeap() heap {
	samples := []metrics.Sample{
		{Name: "/gc/heap/allocs:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/unused:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
	}
	metrics.Read(samples)
	h := heap{allocated: samples[0].Value.Uint64()}
	for _, part := range samples[1:] {
		h.held += part.Value.Uint64()
	}
	return h
}
