package gateway

import (
	"context"
	"io"
	"net"
	"net/http"
	"time"

	"mcpdb/runtime/metrics"
)

// adminHandler checks no Host for the probes, which come by address.
func (g *Gateway) adminHandler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "ok\n") })
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, _ *http.Request) {
		if why := g.whyNotReady(); why != "" {
			http.Error(w, why, http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	})
	scrape, private := g.telemetry.Metrics(g.metricsState), g.admin.listener.Addr().(*net.TCPAddr).IP.IsLoopback()
	mux.HandleFunc("GET /metrics", func(w http.ResponseWriter, r *http.Request) {
		if private && !g.table.Load().hosts.Allow(r.Host) { // or any web page could read them, by rebinding its name
			http.Error(w, "On loopback, the metrics answer only to the gateway's names.", http.StatusForbidden)
			return
		}
		scrape.ServeHTTP(w, r)
	})
	return mux
}

// whyNotReady minds only what stops every call. Replicas share their releases, so
// to fail for one bad server would take down all the others.
func (g *Gateway) whyNotReady() string {
	switch {
	case g.draining.Load():
		return "the gateway is stopping"
	case g.telemetry.Refusing():
		return "the audit trail cannot be written"
	case !g.table.Load().anyServerUp():
		return "no server is running"
	}
	return ""
}

func (g *Gateway) metricsState(context.Context) metrics.State {
	state := metrics.State{Stale: len(g.stale()) > 0, CertificateExpiry: g.certificateExpiry()}
	for _, s := range g.table.Load().servers {
		state.Servers = append(state.Servers, metrics.ServerState{
			Name: s.Name, Release: s.release.Digest, Up: s.process.isUp(), Pool: s.process.currentHealth().pool,
		})
	}
	return state
}

func (g *Gateway) certificateExpiry() time.Time {
	if g.certs == nil {
		return time.Time{}
	}
	return g.certs.Expiry()
}
