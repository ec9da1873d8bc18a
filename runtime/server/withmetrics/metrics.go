// Package withmetrics is the part of a server that its metrics block links: a
// second port, for Prometheus.
package withmetrics

import (
	"context"
	"log/slog"
	"math"
	"net"
	"net/http"
	"strconv"
	"time"

	"mcpdb/runtime/link"
	"mcpdb/runtime/metrics"
	"mcpdb/runtime/origin"
	"mcpdb/runtime/server"
)

const (
	path       = "/metrics"
	scrapeTime = 10 * time.Second
)

// Part returns the [server.Part] for a server with those tools.
func Part(tools []metrics.Tool) server.Part {
	return func(s *server.Setup) {
		host := s.ListenHost("MCP_METRICS_HOST")
		port, set := s.Int("MCP_METRICS_PORT", 0, math.MaxUint16)
		if !set {
			if port = s.Definition.Parts.Metrics.Port; port == 0 {
				s.Log.Info("serving no metrics, since MCP_METRICS_PORT is not set")
				return
			}
		}
		all := metrics.New(metrics.Labels{Host: s.Text("MCP_METRICS_HOST_LABEL"), Config: s.Text("MCP_METRICS_CONFIG_LABEL")})
		s.Monitor = &monitor{host, strconv.Itoa(port), all, all.Server(s.Definition.Name, tools), s.Log}
	}
}

type monitor struct {
	host, port string
	all        *metrics.Metrics
	calls      *metrics.Server
	log        *slog.Logger
}

func (m *monitor) Observe(call link.Call) { m.calls.Observe(&call) }

// Start only logs a busy port: a client may well start several copies of a stdio server.
func (m *monitor) Start(s *server.Server) (stop func()) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", net.JoinHostPort(m.host, m.port))
	if err != nil {
		m.log.Error("serving no metrics; choose another MCP_METRICS_PORT or MCP_METRICS_HOST", "cause", err)
		return func() {}
	}
	page := m.all.Handler(func(context.Context) metrics.State {
		return metrics.State{Audit: s.TrailStats(), Servers: []metrics.ServerState{{Name: m.calls.Name(), Pool: s.PoolStats()}}}
	})
	web := server.HTTPServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != path:
			http.Error(w, "Not found. The metrics are at "+path+".", http.StatusNotFound)
		case origin.IsLoopback(m.host) && !origin.Hosts{}.Allow(r.Host): // a web page that has rebound its name
			http.Error(w, "Forbidden: Host must name this machine.", http.StatusForbidden)
		default:
			page.ServeHTTP(w, r)
		}
	}), scrapeTime, m.log)
	m.log.Info("serving metrics", "at", "http://"+listener.Addr().String()+path)
	go web.Serve(listener)            //nolint:errcheck // it ends when it is closed
	return func() { _ = web.Close() } // the process is about to end
}
