package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"mcpdb/runtime/audit"
)

const (
	// defaultDrainDelay applies where there is a readiness probe for a balancer to notice.
	defaultDrainDelay = 5 * time.Second
	// defaultDrainTimeout outlasts a server's default limit for a call.
	defaultDrainTimeout = 35 * time.Second
	// linger is how long an open connection gets to send the request that may be on its way.
	linger = time.Second
)

// Shutdown fails readiness, goes on serving for the drain delay, and then lets
// running calls finish. Those that outlast the drain timeout, or ctx, are
// cancelled. It then stops the servers. It may be called again.
func (g *Gateway) Shutdown(ctx context.Context) error {
	g.shutdown.Do(func() {
		err := g.drain(ctx)
		// A cancelled call still waits for its audit record, but not for ever.
		giveUp := time.AfterFunc(stopGrace, g.end)
		defer giveUp.Stop()
		await(context.WithoutCancel(ctx), func() bool { return g.requests.Load() == 0 })
		g.stopWorkers()
		g.telemetry.Event(outcomeOf(audit.Stopped, err))
		g.shutdownErr = errors.Join(err, g.close(ctx))
	})
	return g.shutdownErr
}

func (g *Gateway) drain(ctx context.Context) error {
	g.mu.Lock()
	settings := g.config.Drain
	g.mu.Unlock()
	var delay time.Duration
	if settings.Delay != nil {
		delay = *settings.Delay
	} else if g.admin != nil {
		delay = defaultDrainDelay
	}
	g.log.Info("draining", "delay", delay)
	g.draining.Store(true)
	sleep(ctx, delay)

	// net/http's Shutdown drops a request that it has not yet read. So connections
	// first get the chance to end by themselves, as each does after its next reply.
	g.front.listener.stopAccepting(ctx)
	err := <-g.done
	lingering, cancel := context.WithTimeout(ctx, linger)
	defer cancel()
	await(lingering, g.front.listener.isEmpty)

	ctx, cancel = context.WithTimeout(ctx, cmp.Or(settings.Timeout, defaultDrainTimeout))
	defer cancel()
	if late := g.front.http.Shutdown(ctx); late != nil && g.requests.Load() > 0 {
		err = errors.Join(err, fmt.Errorf("cancelled the calls that were still running: %w", late))
	}
	return errors.Join(err, g.front.http.Close())
}

func (g *Gateway) stopWorkers() {
	g.mu.Lock()
	g.end()
	g.mu.Unlock()
	g.workers.Wait()
}

// close releases whatever open acquired.
func (g *Gateway) close(ctx context.Context) (err error) {
	g.stopWorkers()
	for _, e := range g.endpoints() {
		e.close()
	}
	if g.certs != nil {
		g.certs.Close()
	}
	if g.telemetry != nil {
		err = g.telemetry.Close(ctx)
	}
	if g.private != nil {
		err = errors.Join(err, g.private.Remove())
	}
	return err
}

// sleep reports whether all of d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}

// await polls, so that calls need do no more than count themselves.
func await(ctx context.Context, happened func() bool) {
	for !happened() && ctx.Err() == nil {
		sleep(ctx, 10*time.Millisecond)
	}
}
