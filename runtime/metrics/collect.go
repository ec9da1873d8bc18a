package metrics

import (
	"maps"
	"math"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"mcpdb/runtime/trail"
)

func serverMetric(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("mcpdbwizard_mcp_"+name, help, append([]string{"host", "config", "server"}, labels...), nil)
}

func toolMetric(name, help string, labels ...string) *prometheus.Desc {
	return serverMetric(name, help, append([]string{"tool", "db_object", "object_type"}, labels...)...)
}

var (
	calls         = toolMetric("calls_total", "Tool calls, by outcome.", "outcome")
	duration      = toolMetric("call_duration_seconds", "How long calls took. The quantiles cover the last 2048.")
	longest       = toolMetric("call_duration_seconds_max", "The longest of the last 2048 calls.")
	requestBytes  = toolMetric("request_bytes_total", "Bytes of arguments.")
	responseBytes = toolMetric("response_bytes_total", "Bytes of results.")

	poolActive       = serverMetric("pool_active", "Database connections in use.")
	poolIdle         = serverMetric("pool_idle", "Database connections open and not in use.")
	poolMax          = serverMetric("pool_max", "The most database connections allowed.")
	poolBorrowed     = serverMetric("pool_borrowed_total", "Times that a call took a database connection.")
	poolCreated      = serverMetric("pool_created_total", "Database connections opened.")
	poolDestroyed    = serverMetric("pool_destroyed_total", "Database connections closed.")
	poolCreateFailed = serverMetric("pool_create_failed_total", "Failed attempts to connect to the database.")

	auditDelivered = serverMetric("audit_delivered_total", "Audit records written to the trail.")
	auditDropped   = serverMetric("audit_dropped_total", "Audit records lost.")
	auditPending   = serverMetric("audit_pending", "Audit records that wait until the trail can be written.")
)

// Counter makes one sample of a counter.
func Counter(desc *prometheus.Desc, value int64, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(value), labels...)
}

// Gauge makes one sample of a gauge.
func Gauge[N int | int64 | float64](desc *prometheus.Desc, value N, labels ...string) prometheus.Metric {
	return prometheus.MustNewConstMetric(desc, prometheus.GaugeValue, float64(value), labels...)
}

// CollectPool sends the figures of a server's pool.
func (m *Metrics) CollectPool(out chan<- prometheus.Metric, s ServerState) {
	labels := m.serverLabels(s.Name)
	out <- Gauge(poolActive, s.Pool.Active, labels...)
	out <- Gauge(poolIdle, s.Pool.Idle, labels...)
	out <- Gauge(poolMax, s.Pool.Max, labels...)
	out <- Counter(poolBorrowed, s.Pool.Borrowed, labels...)
	out <- Counter(poolCreated, s.Pool.Created, labels...)
	out <- Counter(poolDestroyed, s.Pool.Destroyed, labels...)
	out <- Counter(poolCreateFailed, s.Pool.CreateFailed, labels...)
}

// CollectAudit sends the figures of a server's trail.
func (m *Metrics) CollectAudit(out chan<- prometheus.Metric, server string, stats trail.Stats) {
	labels := m.serverLabels(server)
	out <- Counter(auditDelivered, stats.Written, labels...)
	out <- Counter(auditDropped, stats.Dropped, labels...)
	out <- Gauge(auditPending, stats.Pending, labels...)
}

func (m *Metrics) collectCalls(out chan<- prometheus.Metric) {
	m.mu.Lock()
	all := slices.Collect(maps.Values(m.series))
	m.mu.Unlock()
	for _, s := range all {
		c := s.snapshot()
		if c.calls == 0 {
			continue
		}
		labels := append(m.serverLabels(s.server), s.tool.Name, s.tool.Object, s.tool.Type)
		for _, o := range c.outcomes {
			out <- Counter(calls, o.calls, append(labels, string(o.outcome))...)
		}
		slices.Sort(c.latest)
		quantile := func(q float64) float64 { return c.latest[int(math.Ceil(q*float64(len(c.latest))))-1].Seconds() }
		quantiles := map[float64]float64{0.5: quantile(0.5), 0.75: quantile(0.75), 0.9: quantile(0.9)}
		out <- prometheus.MustNewConstSummary(duration, c.calls, c.seconds, quantiles, labels...)
		out <- Gauge(longest, quantile(1), labels...)
		out <- Counter(requestBytes, c.requestBytes, labels...)
		out <- Counter(responseBytes, c.responseBytes, labels...)
	}
}
