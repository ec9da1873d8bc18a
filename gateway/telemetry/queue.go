package telemetry

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"mcpdb/runtime/trail"
)

const (
	maxQueueBytes = 16 << 20
	maxBatchBytes = 512 << 10
	// linger lets the items of a busy gateway share a request.
	linger         = 100 * time.Millisecond
	attemptTimeout = 10 * time.Second
	maxRetryDelay  = 5 * time.Second
	alarmInterval  = 30 * time.Second
)

// sender delivers items, and must not keep the slice.
type sender[T any] func(context.Context, []T) error

// queue feeds a sender that may be slow or dead, and never makes a caller wait.
// The batchers of the OpenTelemetry SDK would neither count what they drop, nor
// keep it through a collector's restart.
type queue[T any] struct {
	name    string
	send    sender[T]
	log     *slog.Logger
	wake    chan struct{}
	full    chan struct{}
	closing chan struct{}
	done    chan struct{}
	abandon context.CancelFunc

	mu      sync.Mutex
	batches []*batch[T]
	bytes   int // of batches, and of the one being sent
	stats   trail.Stats
}

type batch[T any] struct {
	items []T
	bytes int
}

func startQueue[T any](name string, send sender[T], log *slog.Logger) *queue[T] {
	ctx, abandon := context.WithCancel(context.Background())
	q := &queue[T]{
		name: name, send: send, log: log.With("sink", name), abandon: abandon,
		wake: make(chan struct{}, 1), full: make(chan struct{}, 1), closing: make(chan struct{}), done: make(chan struct{}),
	}
	go q.run(ctx)
	go q.warn(ctx)
	return q
}

func (q *queue[T]) add(item T, size int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.bytes+size > maxQueueBytes {
		q.stats.Dropped++
		nudge(q.full)
		return
	}
	if n := len(q.batches); n == 0 || q.batches[n-1].bytes >= maxBatchBytes {
		q.batches = append(q.batches, new(batch[T]))
		nudge(q.wake)
	}
	last := q.batches[len(q.batches)-1]
	last.items, last.bytes = append(last.items, item), last.bytes+size
	q.bytes += size
	q.stats.Pending++
}

func nudge(c chan<- struct{}) {
	select {
	case c <- struct{}{}:
	default:
	}
}

func (q *queue[T]) take() *batch[T] {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.batches) == 0 {
		return nil
	}
	first := q.batches[0]
	q.batches[0], q.batches = nil, q.batches[1:]
	return first
}

func (q *queue[T]) counts() trail.Stats {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.stats
}

func (q *queue[T]) run(ctx context.Context) {
	defer close(q.done)
	alarm := rate.Sometimes{Interval: alarmInterval}
	for last := false; !last; {
		select {
		case <-q.wake:
			select {
			case <-time.After(linger):
			case <-q.closing:
			}
		case <-q.closing:
			last = true
		}
		for b := q.take(); b != nil && ctx.Err() == nil; b = q.take() {
			q.deliver(ctx, b, &alarm)
		}
	}
}

// deliver tries for as long as the receiver cannot be reached. A batch that the
// receiver turns down is lost, or it would hold up all that follow.
func (q *queue[T]) deliver(ctx context.Context, b *batch[T], alarm *rate.Sometimes) {
	again, err := q.attempt(ctx, b)
	for delay := linger; again && ctx.Err() == nil; delay = min(2*delay, maxRetryDelay) {
		alarm.Do(func() {
			q.log.Warn("cannot reach the collector: calls go on, and it will be tried again", "cause", err)
		})
		select {
		case <-time.After(delay):
			again, err = q.attempt(ctx, b)
		case <-ctx.Done():
		}
	}
	n := int64(len(b.items))
	q.mu.Lock()
	q.bytes -= b.bytes
	if q.stats.Pending -= n; err == nil {
		q.stats.Written += n
	} else {
		q.stats.Dropped += n
	}
	q.mu.Unlock()
	if err != nil && ctx.Err() == nil {
		alarm.Do(func() { q.log.Error("an export failed: calls go on", "cause", err, "lost", q.counts().Dropped) })
	}
}

// attempt reports whether a failure is worth another. An exporter repeats what a
// busy collector answers, in silence, until the attempt's time is up.
func (q *queue[T]) attempt(ctx context.Context, b *batch[T]) (again bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, attemptTimeout)
	defer cancel()
	err = q.send(ctx, b.items)
	_, unreachable := errors.AsType[*url.Error](err)
	return unreachable || err != nil && ctx.Err() != nil, err
}

// warn logs for add, since the log may be the very pipe that is blocked.
func (q *queue[T]) warn(ctx context.Context) {
	alarm := rate.Sometimes{Interval: alarmInterval}
	for {
		select {
		case <-q.full:
			alarm.Do(func() { q.log.Error("an export has fallen too far behind: calls go on", "lost", q.counts().Dropped) })
		case <-ctx.Done():
			return
		}
	}
}

// close waits until the queue is empty, or ctx ends.
func (q *queue[T]) close(ctx context.Context) {
	close(q.closing)
	select {
	case <-q.done:
	case <-ctx.Done():
	}
	if s := q.counts(); s.Dropped+s.Pending > 0 {
		q.log.Error("an export is incomplete", "delivered", s.Written, "lost", s.Dropped+s.Pending)
	}
	q.abandon()
}
