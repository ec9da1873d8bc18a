package gateway

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"mcpdb/gateway/telemetry"
	"mcpdb/runtime/audit"
	"mcpdb/runtime/link"
	"mcpdb/runtime/oauth"
)

// call holds the state of one request, and its memory for the next to reuse.
type call struct {
	table   *table
	account *account
	grant   *grant
	trace   telemetry.Trace
	record  audit.Record // for a refusal; a server writes the record of a call that it gets
	request link.Request
	body    bytes.Buffer
	limited io.LimitedReader
}

var calls = sync.Pool{New: func() any { return new(call) }}

func (g *Gateway) serveMCP(w http.ResponseWriter, r *http.Request) {
	g.requests.Add(1)
	defer g.requests.Add(-1)
	c := calls.Get().(*call)
	defer calls.Put(c)
	c.table, c.trace = g.table.Load(), telemetry.Trace{}
	c.record = audit.Record{Start: time.Now(), Remote: remoteAddress(r, g.initial.TLS.BehindProxy)}
	if refused := g.route(w, r, c); refused != nil {
		g.refuse(w, r, c, refused)
	}
}

// route answers a request, or returns why it will not.
func (g *Gateway) route(w http.ResponseWriter, r *http.Request, c *call) *refusal {
	t := c.table
	if !t.hosts.Allow(r.Host) {
		return badHost
	}
	if path, found := strings.CutPrefix(r.URL.Path, oauth.MetadataPath); found {
		resource := t.discovery.metadata(path)
		if resource == nil {
			return noRoute
		}
		g.answerStranger(w, r, func() { resource.ServeHTTP(w, r) })
		return nil
	}
	if origins := r.Header["Origin"]; origins != nil {
		if !t.hosts.AllowPages(origins) && !t.origins.Allow(origins) {
			return badOrigin
		}
		if allowPage(w, r); isPreflight(r) {
			g.answerStranger(w, r, func() { answerPreflight(w) })
			return nil
		}
	}
	if !strings.HasPrefix(r.URL.Path, routePrefix) {
		return noRoute
	}
	if refused := g.admit(r, c); refused != nil {
		return refused
	}
	if limit := c.grant.limit; limit != nil {
		if wait := limit.delay(c.customer(), c.record.Start); wait > 0 {
			w.Header().Set("Retry-After", strconv.Itoa(int((wait+time.Second-1)/time.Second)))
			c.noteContext(r)
			return tooFast
		}
	}
	conn := connectionOf(r)
	conn.beginCall()
	defer conn.endCall()
	return g.receive(w, r, c)
}

// receive reads an admitted request within the memory budget, and forwards it.
func (g *Gateway) receive(w http.ResponseWriter, r *http.Request, c *call) *refusal {
	limit := int64(c.grant.server.MaxRequestBytes)
	size := r.ContentLength
	if size > limit {
		return tooLarge(limit)
	} else if size < 0 {
		size = limit
	}
	share := c.account.memory
	if !g.memory.reserve(share, requestOverhead+size) {
		return overloaded
	}
	defer g.memory.add(share, -requestOverhead-size)
	if refused := c.readBody(r, limit); refused != nil {
		return refused
	}
	c.trace = g.telemetry.Trace(r.Header, c.body.Bytes())

	// A process is retired only after the table has changed, and then only without
	// calls. Asking again also catches a token that was revoked while the body came.
	for {
		p := c.grant.server.process
		p.calls.Add(1)
		if g.table.Load() == c.table {
			defer p.calls.Add(-1)
			return g.forward(w, r, c)
		}
		p.calls.Add(-1)
		if refused := g.admit(r, c); refused != nil {
			return refused
		}
	}
}

func (c *call) readBody(r *http.Request, limit int64) *refusal {
	c.body = *bytes.NewBuffer(link.Recycle(c.body.Bytes()))
	c.body.Grow(int(max(0, r.ContentLength)) + bytes.MinRead)
	c.limited = io.LimitedReader{R: r.Body, N: limit + 1}
	size, err := c.body.ReadFrom(&c.limited)
	c.limited.R = nil
	switch {
	case err != nil:
		return cutShort
	case size > limit:
		return tooLarge(limit)
	}
	return nil
}

// forward answers with the server's reply, or returns why there is none.
func (g *Gateway) forward(w http.ResponseWriter, r *http.Request, c *call) *refusal {
	s, request := c.grant.server, &c.request
	request.Method, request.Query, request.Body = r.Method, r.URL.RawQuery, c.body.Bytes()
	request.Header, request.Caller.TraceID = request.Header[:0].AppendMCP(r.Header), c.trace.ID
	if g.telemetry.Refusing() {
		c.describe(r)
		return unaudited
	}
	err := link.ErrClosed
	if client := s.process.client.Load(); client != nil {
		err = client.Do(r.Context(), request, func(reply *link.Reply) {
			g.telemetry.Replied(c.trace, c.record.Start, s.metrics, &request.Caller, reply)
			g.deliver(w, r, c, reply)
		})
	}
	if err == nil {
		return nil
	}
	c.describe(r)
	if errors.Is(err, link.ErrClosed) {
		return notRunning
	}
	return outcomeUnknown
}
