package gateway

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

// Bounds on what a slow or hostile client can hold. A call's own time is its
// server's to limit.
const (
	headerTimeout  = 10 * time.Second
	requestTimeout = time.Minute
	replyTimeout   = time.Minute
	idleTimeout    = 2 * time.Minute
	maxHeaderBytes = 64 << 10
	maxStreams     = 250 // of one HTTP/2 connection

	defaultMaxConnections = 10_000
	maxSideConnections    = 64 // for each of the probes, the site and status
	// reservedFiles keeps connections from taking the descriptors that servers and the trail need.
	reservedFiles = 512
)

// endpoint is one address that the gateway listens on.
type endpoint struct {
	listener *listener
	http     *http.Server
}

// listen takes every address, so that a busy one fails the start before any server runs.
func (g *Gateway) listen(ctx context.Context) error {
	config, errorLog := g.initial, newErrorLog(g.log)
	var errs []error
	open := func(setting, address string, maxConnections int, handler http.Handler) *endpoint {
		if address == "" {
			return nil
		}
		l, err := listen(ctx, address, maxConnections)
		if err != nil {
			errs = append(errs, fmt.Errorf(`%w; free that address, or change %s`, err, setting))
			return nil
		}
		return &endpoint{l, &http.Server{
			Handler: handler, ErrorLog: errorLog, MaxHeaderBytes: maxHeaderBytes,
			ReadHeaderTimeout: headerTimeout, ReadTimeout: requestTimeout, WriteTimeout: replyTimeout, IdleTimeout: idleTimeout,
		}}
	}
	connections := min(cmp.Or(config.Limits.MaxConnections, defaultMaxConnections), max(maxSideConnections, maxOpenFiles()-reservedFiles))
	g.front = open(`"listen" in the gateway block`, config.Listen, connections, http.HandlerFunc(g.serveMCP))
	g.admin = open(`"admin_listen"`, config.AdminListen, maxSideConnections, nil)
	g.site = open(`"listen" in the site block`, config.Site.Listen, maxSideConnections, http.HandlerFunc(g.serveSite))
	g.reporter = open("the machine's loopback settings", "127.0.0.1:0", maxSideConnections, nil)
	return errors.Join(errs...)
}

// serve begins to answer on every address.
func (g *Gateway) serve() {
	front := g.front.http
	front.WriteTimeout = 0 // it would count the call's own time; see respond
	front.ConnContext = withConnection
	front.DisableGeneralOptionsHandler = true // it would answer unchecked and unaudited
	front.HTTP2 = &http.HTTP2Config{WriteByteTimeout: replyTimeout, MaxConcurrentStreams: maxStreams}
	var clients net.Listener = g.front.listener
	if g.certs != nil {
		clients = tls.NewListener(clients, g.certs.TLSConfig())
	} else {
		front.Protocols = new(http.Protocols)
		front.Protocols.SetHTTP1(true)
		front.Protocols.SetUnencryptedHTTP2(true)
	}
	go func() {
		defer close(g.done)
		if err := front.Serve(clients); !errors.Is(err, net.ErrClosed) {
			g.done <- err
		}
	}()

	if g.admin != nil {
		g.admin.http.Handler = g.adminHandler()
	}
	for _, e := range g.endpoints()[1:] {
		go func() {
			if err := e.http.Serve(e.listener); !errors.Is(err, http.ErrServerClosed) {
				g.log.Error("stopped listening", "address", e.listener.Addr(), "cause", err)
			}
		}()
	}
}

func (e *endpoint) url() string {
	if e == nil {
		return ""
	}
	address := *e.listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}

func (e *endpoint) close() {
	_ = e.http.Close()
	_ = e.listener.Close() // in case it was never served
}

// errorLog passes on a few of net/http's complaints, since any stranger can cause one.
type errorLog struct {
	log     *slog.Logger
	limit   *rate.Limiter
	omitted atomic.Int64
}

func newErrorLog(to *slog.Logger) *log.Logger {
	return log.New(&errorLog{log: to, limit: rate.NewLimiter(rate.Every(time.Minute), 10)}, "", 0)
}

func (e *errorLog) Write(line []byte) (int, error) {
	switch text := strings.TrimSpace(string(line)); {
	case strings.Contains(text, "panic serving"):
		e.log.Error("a request panicked", "cause", text)
	case e.limit.Allow():
		e.log.Warn("a connection failed", "cause", fmt.Sprintf("%.300s", text), "omitted_before", e.omitted.Swap(0))
	default:
		e.omitted.Add(1)
	}
	return len(line), nil
}
