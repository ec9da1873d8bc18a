package server

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"regexp"
	"strings"
	"time"

	"mcpdb/runtime/origin"
)

// How long a client may take over each step.
const (
	headerTime   = 10 * time.Second
	transferTime = time.Minute
	idleTime     = 2 * time.Minute

	// commitTime is how long past its timeout a call may wait to learn what became of its write.
	commitTime = 5 * time.Second

	maxHeaderBytes = 64 << 10
)

var dnsName = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)

func isHost(text string) bool {
	_, err := netip.ParseAddr(strings.Trim(text, "[]"))
	return err == nil || text == origin.Any || dnsName.MatchString(text)
}

// ListenHost returns the address that a variable says to listen on: loopback by
// default, and "" for all.
func (e *Environment) ListenHost(name string) string {
	const loopback = "127.0.0.1"
	switch host := cmp.Or(e.Text(name), loopback); {
	case !e.check(name, isHost(host), "an address or host name without a port, or * for all"):
		return loopback
	case host == origin.Any:
		return ""
	default:
		return strings.Trim(host, "[]")
	}
}

// HTTPServer returns a server that no slow client can hold. A handler has work to answer in.
func HTTPServer(handler http.Handler, work time.Duration, log *slog.Logger) *http.Server {
	return &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: headerTime,
		ReadTimeout:       transferTime,
		WriteTimeout:      transferTime + work + transferTime,
		IdleTimeout:       idleTime,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
}

// listenAndServe serves until ctx ends, then lets running calls finish.
func (w *web) listenAndServe(ctx context.Context) error {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", w.address)
	if err != nil {
		return misconfigured{fmt.Errorf("%w; choose another port, or another MCP_HTTP_HOST", err)}
	}
	scheme := "http"
	if w.tls != nil {
		scheme, listener = "https", tls.NewListener(listener, w.tls)
	}
	log, work := w.server.log, w.server.definition.Limits.Timeout.Duration()+commitTime
	server := HTTPServer(w, work, log)
	log.Info("listening", "url", scheme+"://"+listener.Addr().String()+endpoint)
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	drain, cancel := context.WithTimeout(context.WithoutCancel(ctx), work)
	defer cancel()
	if server.Shutdown(drain) != nil {
		return server.Close()
	}
	return nil
}
