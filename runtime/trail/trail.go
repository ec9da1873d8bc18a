// Package trail keeps audit records in files of JSON lines.
//
// [Trail.Append] returns once a record is with the operating system, or waits in
// memory for a disk that cannot be written. Each process writes files of its own,
// so any number can share a folder.
package trail

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"mcpdb/runtime/audit"
)

// Bounds on the records that wait in memory. Anyone can cause a refusal, so those
// must leave room for the calls that ran.
const (
	maxPending         = 64 << 20
	maxPendingRefusals = 8 << 20
)

// Trail is a folder of audit records. It is safe for concurrent use, and a nil
// one does nothing.
type Trail struct {
	options Options
	log     *slog.Logger
	stop    context.CancelFunc
	tending sync.WaitGroup

	failing                   atomic.Bool
	written, dropped, pending atomic.Int64

	mu     sync.Mutex
	queued []byte
	batch  uint64 // the number of the batch that queued will become

	writing sync.Mutex // guards the rest
	batches uint64     // how many have been taken from queued
	spare   []byte
	files   files
	told    int64 // of how many dropped records the trail itself tells
	alarm   rate.Sometimes
}

// Stats counts records.
type Stats struct{ Written, Dropped, Pending int64 }

// Open starts a new file, and deletes those that are past their retention.
func Open(options Options, log *slog.Logger) (*Trail, error) {
	t := &Trail{options: options.withDefaults(), log: log}
	t.files = files{dir: options.Dir, maxBytes: t.options.MaxFileBytes}
	if err := t.files.rotate(time.Now()); err != nil {
		return nil, fmt.Errorf("open the audit trail: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	t.stop = stop
	t.tending.Go(func() { t.tend(ctx) })
	return t, nil
}

// Append adds the line of a call that ran, or of an event.
func (t *Trail) Append(line []byte) { t.append(line, maxPending) }

// AppendRefusal adds the line of a request that was refused.
func (t *Trail) AppendRefusal(line []byte) { t.append(line, maxPendingRefusals) }

// Refusing reports whether new calls must be refused, since their records could
// not be written.
func (t *Trail) Refusing() bool { return t != nil && t.failing.Load() && !t.options.Continue }

// Stats returns the counts since [Open].
func (t *Trail) Stats() Stats {
	if t == nil {
		return Stats{}
	}
	return Stats{t.written.Load(), t.dropped.Load(), t.pending.Load()}
}

// append lets calls that end at about the same time share one write.
func (t *Trail) append(line []byte, limit int) {
	if t == nil || len(line) == 0 {
		return
	}
	t.mu.Lock()
	failing, batch := t.failing.Load(), t.batch
	if failing && len(t.queued)+len(line) > limit {
		t.dropped.Add(count(line))
	} else if t.queued = append(t.queued, line...); failing {
		t.pending.Add(count(line))
	}
	t.mu.Unlock()
	if failing {
		return
	}
	runtime.Gosched() // lets calls whose replies came with this one join the batch
	t.writing.Lock()
	defer t.writing.Unlock()
	if batch >= t.batches && !t.failing.Load() {
		t.flush()
	}
}

func count(lines []byte) int64 { return int64(bytes.Count(lines, []byte{'\n'})) }

// flush reports whether it could write all that is queued. The rest goes back to
// the head of the queue.
func (t *Trail) flush() bool {
	t.mu.Lock()
	t.queued, t.spare = t.spare[:0], t.queued
	t.batch++
	t.mu.Unlock()
	t.batches++

	lines := t.spare
	n, err := t.files.write(lines, time.Now())
	t.written.Add(count(lines[:n]))
	if err == nil {
		return true
	}
	t.mu.Lock()
	t.queued, t.spare = append(lines[n:], t.queued...), nil
	t.pending.Store(count(t.queued))
	began := !t.failing.Swap(true)
	t.mu.Unlock()
	if began {
		t.alarm = rate.Sometimes{Interval: 30 * time.Second}
	}
	t.alarm.Do(func() {
		consequence := "new calls are refused until it can be written"
		if t.options.Continue {
			consequence = "calls go on, and their records are lost once too many wait"
		}
		t.log.Error("cannot write the audit trail: "+consequence, "cause", err, "waiting", t.pending.Load(), "lost", t.dropped.Load())
	})
	return false
}

// retry ends a failure if the records that wait can be written now.
func (t *Trail) retry() {
	if !t.failing.Load() || !t.flush() {
		return
	}
	t.spare = nil // it may be huge
	t.mu.Lock()
	t.failing.Store(false)
	t.pending.Store(0)
	if lost := t.dropped.Load() - t.told; lost > 0 {
		gap := audit.Record{Start: time.Now(), Event: audit.RecordsLost, Outcome: audit.Error}
		gap.Detail = fmt.Sprintf("records lost while the trail could not be written: %d", lost)
		t.queued, t.told = gap.Append(t.queued), t.told+lost
	}
	t.mu.Unlock()
	t.log.Info("the audit trail can be written again", "lost", t.dropped.Load())
	t.flush()
}

// tend does all that no call should wait for.
func (t *Trail) tend(ctx context.Context) {
	tick := time.NewTicker(time.Second)
	defer tick.Stop()
	var sweptAt time.Time
	var sweptFor string
	for {
		t.writing.Lock()
		t.retry()
		current, unsynced := t.files.name, t.files.takeUnsynced()
		t.writing.Unlock()

		if err := unsynced.sync(); err != nil {
			t.log.Error("the disk may not have stored the latest audit records", "cause", err)
		}
		if time.Since(sweptAt) >= time.Hour || t.options.MaxTotalBytes > 0 && current != sweptFor {
			sweptAt, sweptFor = time.Now(), current
			sweep(t.options, current, t.log)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}

// Close must come after the last Append. Records that still cannot be written go
// to the log, and the error tells of them and of any that were lost.
func (t *Trail) Close() error {
	if t == nil {
		return nil
	}
	t.stop()
	t.tending.Wait()
	t.writing.Lock()
	defer t.writing.Unlock()
	t.retry()
	t.files.retire()
	err := t.files.takeUnsynced().sync()
	for line := range bytes.Lines(t.queued) {
		t.log.Error("an audit record could not be written", "record", string(bytes.TrimSpace(line)))
	}
	if s := t.Stats(); s.Pending+s.Dropped > 0 {
		err = errors.Join(err, fmt.Errorf("audit records are missing from %s: %d in the log instead, %d lost", t.options.Dir, s.Pending, s.Dropped))
	}
	return err
}
