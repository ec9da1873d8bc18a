package telemetry

import (
	"context"
	"maps"
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/metrics"
	"mcpdb/runtime/trail"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("mcpdb_gateway_"+name, help, labels, nil)
}

var (
	refusals  = describe("refusals_total", "Requests that the gateway answered by itself.", "outcome", "reason")
	reloads   = describe("reloads_total", "Reloads, by outcome.", "outcome")
	stale     = describe("stale", "1 while what runs is not what the config and releases on disk say.")
	up        = describe("server_up", "1 while a server runs.", "server")
	serving   = describe("server_info", "The release that a server is from.", "server", "release")
	restarts  = describe("server_restarts_total", "Times that a server died or hung.", "server")
	expiry    = describe("certificate_expiry_timestamp_seconds", "When the TLS certificate expires.")
	delivered = describe("export_delivered_total", "Audit records or traced requests that a sink took.", "sink")
	dropped   = describe("export_dropped_total", "Audit records or traced requests that a sink will never get.", "sink")
	pending   = describe("export_pending", "Audit records or traced requests that wait for a sink.", "sink")
)

type refusalKind struct {
	outcome audit.Outcome
	reason  string
}

// tally counts what the gateway itself does.
type tally struct {
	mu       sync.Mutex
	refusals map[refusalKind]int64
	reloads  map[audit.Outcome]int64
	restarts map[string]int64
}

func newTally() tally {
	return tally{refusals: map[refusalKind]int64{}, reloads: map[audit.Outcome]int64{audit.OK: 0, audit.Error: 0}, restarts: map[string]int64{}}
}

func (t *tally) refusal(record *audit.Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.refusals[refusalKind{record.Outcome, record.Reason}]++
}

func (t *tally) event(record *audit.Record) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case record.Event == audit.Reloaded:
		t.reloads[record.Outcome]++
	case record.Event == audit.ServerExited && record.Outcome != audit.OK:
		t.restarts[record.Server]++
	}
}

func (t *tally) snapshot() *tally {
	t.mu.Lock()
	defer t.mu.Unlock()
	return &tally{refusals: maps.Clone(t.refusals), reloads: maps.Clone(t.reloads), restarts: maps.Clone(t.restarts)}
}

// Metrics serves the metrics of the gateway and of all its servers. It asks for
// the state at each scrape, and fills in Audit itself.
func (t *Telemetry) Metrics(state func(context.Context) metrics.State) http.Handler {
	return t.metrics.HandlerWith(func(ctx context.Context, out chan<- prometheus.Metric) {
		now, counts := state(ctx), t.tally.snapshot()
		for kind, n := range counts.refusals {
			out <- metrics.Counter(refusals, n, string(kind.outcome), kind.reason)
		}
		for outcome, n := range counts.reloads {
			out <- metrics.Counter(reloads, n, string(outcome))
		}
		out <- flag(stale, now.Stale)
		if !now.CertificateExpiry.IsZero() {
			out <- metrics.Gauge(expiry, now.CertificateExpiry.Unix())
		}
		for _, s := range now.Servers {
			t.metrics.CollectPool(out, s)
			out <- flag(up, s.Up, s.Name)
			out <- flag(serving, true, s.Name, s.Release)
			out <- metrics.Counter(restarts, counts.restarts[s.Name], s.Name)
		}
		t.metrics.CollectAudit(out, "", t.trail.Stats()) // the one trail is no server's
		for _, q := range t.copies {
			collectSink(out, q.name, q.counts())
		}
		if t.spans != nil {
			collectSink(out, t.spans.name, t.spans.counts())
		}
	})
}

func collectSink(out chan<- prometheus.Metric, sink string, stats trail.Stats) {
	out <- metrics.Counter(delivered, stats.Written, sink)
	out <- metrics.Counter(dropped, stats.Dropped, sink)
	out <- metrics.Gauge(pending, stats.Pending, sink)
}

func flag(desc *prometheus.Desc, set bool, labels ...string) prometheus.Metric {
	if set {
		return metrics.Gauge(desc, 1, labels...)
	}
	return metrics.Gauge(desc, 0, labels...)
}
