//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// contender is one side of a comparison: an endpoint and the calls to make of it.
type contender struct {
	name      string
	endpoint  endpoint
	exchanges []exchange
	// connections, if not zero, replaces the run's number.
	connections int
	// answered counts every right reply, those of the warm-up too.
	answered int
	rounds   []round
}

type exchange struct {
	request request
	checker
}

// round is what one stretch of load measured.
type round struct {
	calls      int
	replyBytes int
	elapsed    time.Duration
	p99        time.Duration
	cpu        time.Duration
}

func (r round) callsPerSecond() float64 { return float64(r.calls) / r.elapsed.Seconds() }
func (r round) p99Millis() float64      { return r.p99.Seconds() * 1e3 }
func (r round) microsPerCall() float64  { return r.cpu.Seconds() * 1e6 / float64(r.calls) }

func (r round) replyKilobytes() float64 { return float64(r.replyBytes) / float64(r.calls) / 1e3 }

// on sets how many connections c has.
func (c *contender) on(connections int) *contender {
	c.connections = connections
	return c
}

func newContender(name string, e endpoint, calls []call) *contender {
	c := &contender{name: name, endpoint: e}
	for i, call := range calls {
		id := i + 1
		c.exchanges = append(c.exchanges, exchange{e.request(id, call), newChecker(id, call, e.dialect)})
	}
	return c
}

func (c *contender) median(figure func(round) float64) float64 {
	var figures []float64
	for _, r := range c.rounds {
		figures = append(figures, figure(r))
	}
	return median(figures)
}

func median(figures []float64) float64 {
	sorted := slices.Sorted(slices.Values(figures))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

// race warms up the contenders and then gives them their rounds in turn. The
// order flips each time, so that a machine that drifts favours nobody.
func (t *trial) race(contenders ...*contender) error {
	for _, c := range contenders {
		if err := c.warmUp(t.ctx, t.options); err != nil {
			return fmt.Errorf("warm up %s: %w", c.name, err)
		}
	}
	order := slices.Clone(contenders)
	for i := range t.rounds {
		for _, c := range order {
			r, err := c.load(t.ctx, t.options)
			if err != nil {
				return fmt.Errorf("%s: %w", c.name, err)
			}
			c.rounds = append(c.rounds, r)
			log.Printf("  round %d, %s: %.0f calls a second", i+1, c.name, r.callsPerSecond())
		}
		slices.Reverse(order)
	}
	return nil
}

// warmUp proves one reply to each request, and then runs a round that does not count.
func (c *contender) warmUp(ctx context.Context, o options) error {
	if err := c.prove(ctx); err != nil {
		return err
	}
	_, err := c.load(ctx, o)
	return err
}

func (c *contender) prove(ctx context.Context) error {
	conn, err := c.endpoint.dial(ctx, patience)
	if err != nil {
		return err
	}
	defer conn.close()
	for i := range c.exchanges {
		x := &c.exchanges[i]
		status, body, err := conn.roundTrip(x.request, nil)
		if err != nil {
			return err
		}
		if err := x.prove(status, body); err != nil {
			return err
		}
		c.answered++
	}
	return nil
}

// load keeps every connection busy for one round. One wrong reply fails it.
func (c *contender) load(ctx context.Context, o options) (round, error) {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	group, ctx := errgroup.WithContext(ctx)
	callers := make([]caller, cmp.Or(c.connections, o.connections))
	for i := range callers {
		conn, err := c.endpoint.dial(ctx, o.duration+patience)
		if err != nil {
			return round{}, err
		}
		// Each starts elsewhere in the list, so that a reply sent to the wrong one shows.
		callers[i] = caller{conn: conn, next: i * len(c.exchanges) / len(callers)}
	}

	before, err := cpuOf(c.endpoint.pids)
	if err != nil {
		return round{}, err
	}
	start := time.Now()
	for i := range callers {
		group.Go(func() error { return callers[i].callUntil(start.Add(o.duration), c.exchanges) })
	}
	callErr := group.Wait()
	r := round{elapsed: time.Since(start)}
	after, err := cpuOf(c.endpoint.pids)
	if err := cmp.Or(callErr, err); err != nil {
		return round{}, err
	}

	var latencies []time.Duration
	for _, caller := range callers {
		latencies = append(latencies, caller.latencies...)
		r.replyBytes += caller.replyBytes
	}
	slices.Sort(latencies)
	r.calls, r.p99, r.cpu = len(latencies), latencies[len(latencies)*99/100], after-before
	c.answered += r.calls
	return r, nil
}

// caller makes one call at a time.
type caller struct {
	conn       connection
	buffer     []byte
	next       int
	latencies  []time.Duration
	replyBytes int
}

// callUntil makes at least one call, and waits for the reply to its last.
func (c *caller) callUntil(end time.Time, exchanges []exchange) error {
	for now := (time.Time{}); now.Before(end); c.next++ {
		x := &exchanges[c.next%len(exchanges)]
		sent := time.Now()
		status, body, err := c.conn.roundTrip(x.request, c.buffer)
		if err != nil {
			return err
		}
		now, c.buffer = time.Now(), body
		if err := x.check(status, body); err != nil {
			return err
		}
		c.latencies = append(c.latencies, now.Sub(sent))
		c.replyBytes += len(body)
	}
	return nil
}
