package gateway

import (
	"net/http"
	"strconv"
	"time"

	"mcpdb/runtime/link"
)

const (
	// hurriedTimeout is the time to read a refusal, or a reply while memory is short.
	hurriedTimeout = 5 * time.Second
	// maxStalledAnswers bounds the HTTP/2 streams that strangers can hold by not reading.
	maxStalledAnswers = 1024
)

// deliver sends a server's reply. A large one cannot be refused, so when memory is
// short a client that is slow to read it is cut off sooner.
func (g *Gateway) deliver(w http.ResponseWriter, r *http.Request, c *call, reply *link.Reply) {
	size, timeout := int64(len(reply.Body)), replyTimeout
	if size <= minBatch {
		g.respond(w, reply, timeout)
		return
	}
	if g.memory.add(c.account.memory, size) {
		timeout = hurriedTimeout
	}
	defer g.memory.add(c.account.memory, -size)
	// HTTP/2 is never held: it waits for the client to acknowledge what it sent.
	if r.ProtoMajor == 1 {
		conn := connectionOf(r)
		conn.hold()
		defer conn.release()
		defer http.NewResponseController(w).Flush() //nolint:errcheck // the client has gone
	}
	g.respond(w, reply, timeout)
}

func (g *Gateway) refuse(w http.ResponseWriter, r *http.Request, c *call, refused *refusal) {
	record := &c.record
	record.Outcome, record.Reason, record.Status = refused.outcome, refused.reason, refused.reply.Status
	record.Duration = time.Since(record.Start)
	if c.trace.ID == "" {
		c.trace = g.telemetry.Trace(r.Header, nil)
	}
	g.refusals.add(c.trace, record)
	if refused.challenges {
		w.Header().Set("WWW-Authenticate", c.table.discovery.challenge(r.URL.Path, refused.cause))
	}
	g.answerStranger(w, r, func() { g.respond(w, &refused.reply, hurriedTimeout) })
}

// answerStranger bounds the answers that the memory budget does not count. Over
// HTTP/1, or on a connection that has made a call, the limit on connections does that.
func (g *Gateway) answerStranger(w http.ResponseWriter, r *http.Request, answer func()) {
	control := http.NewResponseController(w)
	_ = control.SetWriteDeadline(time.Now().Add(hurriedTimeout))
	if r.ProtoMajor == 1 || connectionOf(r).known.Load() {
		answer()
		return
	}
	defer g.answering.Add(-1)
	if g.answering.Add(1) > maxStalledAnswers {
		panic(http.ErrAbortHandler)
	}
	answer()
	_ = control.Flush()
}

// respond ignores errors: they mean that the client has gone.
func (g *Gateway) respond(w http.ResponseWriter, reply *link.Reply, timeout time.Duration) {
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(timeout))
	header := w.Header()
	reply.Header.CopyTo(header)
	header["Content-Length"] = []string{strconv.Itoa(len(reply.Body))}
	if g.draining.Load() {
		header.Set("Connection", "close") // HTTP/2 makes a GOAWAY of it
	}
	w.WriteHeader(reply.Status)
	_, _ = w.Write(reply.Body)
}
