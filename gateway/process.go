package gateway

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mcpdb/gateway/telemetry"
	"mcpdb/runtime/audit"
	"mcpdb/runtime/link"
)

// The pause before another try doubles from minBackoff to maxBackoff. It starts
// over once a child has run that long.
const (
	minBackoff = 100 * time.Millisecond
	maxBackoff = 30 * time.Second
)

// A child has hung when it misses several pings in a row. One long wait would
// not do: it also runs out when the whole machine is paused.
const maxMissedPings = 3

var pingInterval, pingTimeout = time.Second, 4 * time.Second // variables for the tests

// process keeps one binary running, with one environment.
type process struct {
	program
	name      string
	sha256    string
	telemetry *telemetry.Telemetry
	stop      context.CancelFunc
	tried     chan struct{} // closed after the first try to start

	client atomic.Pointer[link.Client] // nil while it is down
	calls  atomic.Int64                // that have been routed to it and have not ended

	mu     sync.Mutex
	health health
}

// health is how a process stands.
type health struct {
	release  string // the digest of the latest release that has it
	pid      int    // zero while it is down
	failure  error  // why it is down
	restarts int
	pool     link.PoolStats
}

// launch copies a server's binary and begins to run it. Only a worker may call it.
func (g *Gateway) launch(s *server, env []string) (*process, error) {
	dir, err := os.MkdirTemp(g.private.Dir, "")
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(g.life)
	p := &process{
		program: program{path: filepath.Join(dir, s.Name), dir: g.dir, env: env, log: g.log.With("server", s.Name)},
		name:    s.Name, sha256: s.binaryDigest(), telemetry: g.telemetry,
		stop: stop, tried: make(chan struct{}), health: health{release: s.release.Digest},
	}
	if err := s.release.CopyBinary(s.Server, p.path); err != nil {
		stop()
		return nil, errors.Join(err, os.Remove(dir))
	}
	g.workers.Go(func() {
		p.supervise(ctx)
		_ = os.RemoveAll(dir) // or else it goes with the private folder
	})
	return p, nil
}

func (s *server) binaryDigest() string {
	for _, file := range s.release.Manifest.Files {
		if file.Path == s.Binary {
			return file.SHA256
		}
	}
	panic("a verified manifest lists each server's binary")
}

// canServe reports whether p is already what s would run.
func (p *process) canServe(s *server, env []string) bool {
	return p.sha256 == s.binaryDigest() && slices.Equal(p.env, env)
}

func (p *process) isUp() bool { return p.client.Load() != nil }

func (p *process) currentHealth() health {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.health
}

func (p *process) note(change func(*health)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.health)
}

// retire stops p once its calls have ended. No table may lead to it any more.
func (p *process) retire(ctx context.Context) {
	await(ctx, func() bool { return p.calls.Load() == 0 })
	p.stop()
}

// supervise replaces the child whenever it dies or hangs, until ctx ends.
func (p *process) supervise(ctx context.Context) {
	tried := sync.OnceFunc(func() { close(p.tried) })
	for pause, first := minBackoff, true; ; pause, first = min(2*pause, maxBackoff), false {
		started := time.Now()
		c, err := p.start(ctx)
		if err == nil {
			p.note(func(h *health) { h.pid, h.failure = c.cmd.Process.Pid, nil })
			p.client.Store(c.client)
			p.record(audit.ServerStarted, nil)
			if tried(); !first {
				p.log.Info("server restarted")
			}
			err = p.attend(ctx, c)
			if time.Since(started) > maxBackoff {
				pause = minBackoff
			}
		}
		p.note(func(h *health) { h.pid, h.failure, h.pool = 0, err, link.PoolStats{} })
		if tried(); ctx.Err() != nil {
			return
		}
		if !first || c != nil { // whoever launched it tells of a first failure
			p.log.Error("server is not running", "cause", err, "restart_in", pause)
		}
		if !sleep(ctx, pause) {
			return
		}
		p.note(func(h *health) { h.restarts++ })
	}
}

// attend returns once c has ended, and says how.
func (p *process) attend(ctx context.Context, c *child) error {
	hung := p.ping(ctx, c.client)
	p.client.Store(nil)
	if hung {
		_ = c.cmd.Process.Kill()
	}
	planned, ending := ctx.Err() != nil, errors.New(c.stop())
	if hung {
		ending = fmt.Errorf("it answered none of %d pings, and was killed", maxMissedPings)
	}
	if planned {
		p.record(audit.ServerExited, nil)
	} else {
		p.record(audit.ServerExited, ending)
	}
	return ending
}

// ping returns when ctx ends, or the child exits or hangs.
func (p *process) ping(ctx context.Context, client *link.Client) (hung bool) {
	for missed := 0; missed < maxMissedPings; {
		waiting, cancel := context.WithTimeout(ctx, pingTimeout)
		pool, err := client.Stats(waiting)
		cancel()
		if err == nil {
			missed = 0
			p.note(func(h *health) { h.pool = pool })
		} else {
			missed++
		}
		select {
		case <-time.After(pingInterval):
		case <-client.Done():
			return false
		case <-ctx.Done():
			return false
		}
	}
	return true
}

func (p *process) record(event audit.Event, err error) {
	record := outcomeOf(event, err)
	record.Server, record.Release = p.name, p.currentHealth().release
	p.telemetry.Event(record)
}

func outcomeOf(event audit.Event, err error) audit.Record {
	if err != nil {
		return audit.Record{Event: event, Outcome: audit.Error, Detail: err.Error()}
	}
	return audit.Record{Event: event, Outcome: audit.OK}
}
