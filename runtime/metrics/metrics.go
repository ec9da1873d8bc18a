// Package metrics counts calls, and shows the counts to Prometheus.
//
// It serves a server that runs alone, and the gateway for all of its servers.
// A call costs [Server.Observe] a few additions; all else is worked out at a scrape.
package metrics

import (
	"cmp"
	"context"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"mcpdb/runtime/link"
	"mcpdb/runtime/trail"
)

// Labels are on every metric of a server.
type Labels struct {
	Host   string // the machine's name if empty
	Config string // the server's name if empty
}

// Tool is a tool, and the database object that it came from.
type Tool struct {
	Name   string
	Object string
	Type   string // table, view, procedure, sequence or statement
}

// State is how things stand at a scrape.
type State struct {
	Servers []ServerState
	Audit   trail.Stats
	// The rest is only for a gateway.
	Stale             bool
	CertificateExpiry time.Time // zero without a certificate
}

// ServerState is how one server stands.
type ServerState struct {
	Name string
	Pool link.PoolStats
	// The rest is only for a gateway.
	Release string
	Up      bool
}

// Metrics holds the counts of any number of servers. It is safe for concurrent use.
type Metrics struct {
	labels Labels

	mu     sync.Mutex
	series map[seriesKey]*series
}

type seriesKey struct {
	server string
	tool   Tool
}

// New makes metrics that have counted nothing.
func New(labels Labels) *Metrics {
	if labels.Host == "" {
		labels.Host, _ = os.Hostname() // a label may be empty
	}
	labels = Labels{strings.ToValidUTF8(labels.Host, "?"), strings.ToValidUTF8(labels.Config, "?")} // or every scrape would fail
	return &Metrics{labels: labels, series: map[seriesKey]*series{}}
}

// Server counts the calls of one server.
type Server struct {
	name  string
	tools map[string]*series
}

// Server returns the counters for a server. They carry on from those of an
// earlier server of that name.
func (m *Metrics) Server(name string, tools []Tool) *Server {
	m.mu.Lock()
	defer m.mu.Unlock()
	s := &Server{name, make(map[string]*series, len(tools)+1)}
	for _, tool := range slices.Concat(tools, []Tool{{}}) { // the last is for calls that name no tool
		key := seriesKey{name, tool}
		if m.series[key] == nil {
			m.series[key] = &series{seriesKey: key}
		}
		s.tools[tool.Name] = m.series[key]
	}
	return s
}

// Name returns the server's name.
func (s *Server) Name() string { return s.name }

// Tool returns the tool of that name, or the zero Tool.
func (s *Server) Tool(name string) Tool { return s.find(name).tool }

func (s *Server) find(name string) *series {
	if found := s.tools[name]; found != nil {
		return found
	}
	return s.tools[""]
}

// Observe counts a call, unless it has no outcome.
func (s *Server) Observe(call *link.Call) {
	if call.Outcome != "" {
		s.find(call.Tool).observe(call)
	}
}

// Handler serves the metrics of a server that runs alone.
func (m *Metrics) Handler(state func(context.Context) State) http.Handler {
	return m.HandlerWith(func(ctx context.Context, out chan<- prometheus.Metric) {
		now := state(ctx)
		for _, s := range now.Servers {
			m.CollectPool(out, s)
			m.CollectAudit(out, s.Name, now.Audit)
		}
	})
}

// HandlerWith serves the metrics of calls and of this process, and what more sends.
func (m *Metrics) HandlerWith(more func(context.Context, chan<- prometheus.Metric)) http.Handler {
	process := prometheus.NewRegistry()
	process.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		scrape := prometheus.NewRegistry()
		scrape.MustRegister(collector(func(out chan<- prometheus.Metric) {
			m.collectCalls(out)
			more(r.Context(), out)
		}))
		promhttp.HandlerFor(prometheus.Gatherers{scrape, process}, promhttp.HandlerOpts{}).ServeHTTP(w, r)
	})
}

// collector describes nothing beforehand, since [prometheus.CollectorFunc] would
// collect twice to do so.
type collector func(chan<- prometheus.Metric)

func (collector) Describe(chan<- *prometheus.Desc)       {}
func (c collector) Collect(out chan<- prometheus.Metric) { c(out) }

func (m *Metrics) serverLabels(server string) []string {
	return []string{m.labels.Host, cmp.Or(m.labels.Config, server), server}
}
