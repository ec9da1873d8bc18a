package link

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"runtime"
	"slices"
	"sync"
	"time"

	"mcpdb/runtime/audit"
)

// A frame is a prefix, a head of counted strings, and a body:
//
//	kind:1  call:8  head length:4  body length:4  head  body
const (
	prefixSize = 17
	maxSection = 1 << 31
	bufferSize = 64 << 10
)

type frameKind byte

const (
	frameReady   frameKind = iota + 1 // the server's first frame
	frameRequest                      // from the gateway
	frameCancel                       // from the gateway; the reply still comes
	frameReply                        // from the server
	frameStats                        // from the gateway, and from the server in answer
)

var errMalformed = errors.New("malformed frame")

type frame struct {
	kind frameKind
	call uint64
	head []byte
	body []byte
}

// readFrame fills f, reusing its slices.
func readFrame(r *bufio.Reader, f *frame) error {
	prefix, err := r.Peek(prefixSize)
	if err != nil {
		return err
	}
	f.kind, f.call = frameKind(prefix[0]), binary.BigEndian.Uint64(prefix[1:])
	head, body := binary.BigEndian.Uint32(prefix[9:]), binary.BigEndian.Uint32(prefix[13:])
	if head >= maxSection || body >= maxSection {
		return errMalformed
	}
	if _, err := r.Discard(prefixSize); err != nil {
		return err
	}
	f.head = slices.Grow(f.head[:0], int(head))[:head]
	f.body = slices.Grow(Recycle(f.body), int(body))[:body]
	if _, err := io.ReadFull(r, f.head); err != nil {
		return err
	}
	_, err = io.ReadFull(r, f.body)
	return err
}

// frameWriter lets many goroutines send frames. Those that are ready at about
// the same time share one write, which is most of a small call's cost here.
type frameWriter struct {
	conn net.Conn

	mu       sync.Mutex
	queued   []byte
	flushing bool // a goroutine has undertaken to write queued

	writing sync.Mutex // held during a write; guards spare
	spare   []byte
}

// send writes f or leaves it with a goroutine that will. A failed write closes
// the connection, which its reader then reports.
func (w *frameWriter) send(f *frame) {
	if len(f.body) >= bufferSize/4 {
		w.writing.Lock()
		defer w.writing.Unlock()
		w.spare = appendHead(w.spare[:0], f)
		w.write(w.spare, f.body)
		return
	}
	w.mu.Lock()
	w.queued = append(appendHead(w.queued, f), f.body...)
	first := !w.flushing
	w.flushing = true
	w.mu.Unlock()
	if !first {
		return
	}
	runtime.Gosched() // lets calls that are about to send join this write
	w.writing.Lock()
	defer w.writing.Unlock()
	w.mu.Lock()
	w.queued, w.spare, w.flushing = w.spare[:0], w.queued, false
	w.mu.Unlock()
	w.write(w.spare)
}

func (w *frameWriter) write(parts ...[]byte) {
	buffers := net.Buffers(parts)
	if _, err := buffers.WriteTo(w.conn); err != nil {
		_ = w.conn.Close()
	}
}

func appendHead(dst []byte, f *frame) []byte {
	dst = binary.BigEndian.AppendUint64(append(dst, byte(f.kind)), f.call)
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(f.head)))
	dst = binary.BigEndian.AppendUint32(dst, uint32(len(f.body)))
	return append(dst, f.head...)
}

func (r *Request) appendHead(dst []byte) []byte {
	c, grant := &r.Caller, &r.Caller.Grant
	dst = appendStrings(dst, r.Method, r.Query, c.Account, c.TokenID, c.Subject, c.Remote, c.Release, c.TraceID)
	dst = appendFields(dst, r.Header)
	dst = appendStrings(appendCount(dst, len(grant.Tools)), grant.Tools...)
	dst = appendStrings(appendCount(dst, len(grant.ContextFromURL)), grant.ContextFromURL...)
	dst = appendFields(dst, grant.Context)
	if grant.ReadOnly {
		return appendCount(dst, 1)
	}
	return appendCount(dst, 0)
}

func (r *Request) parse(f *frame) error {
	head, c, grant := headReader{rest: string(f.head)}, &r.Caller, &r.Caller.Grant
	r.Method, r.Query = head.string(), head.string()
	c.Account, c.TokenID, c.Subject = head.string(), head.string(), head.string()
	c.Remote, c.Release, c.TraceID = head.string(), head.string(), head.string()
	r.Header = head.fields(r.Header[:0])
	grant.Tools = head.strings(grant.Tools[:0])
	grant.ContextFromURL = head.strings(grant.ContextFromURL[:0])
	grant.Context = head.fields(grant.Context[:0])
	grant.ReadOnly = head.count() != 0
	r.Body = f.body
	return head.err
}

func (r *Reply) appendHead(dst []byte) []byte {
	c := &r.Call
	dst = appendFields(appendCount(dst, r.Status), r.Header)
	dst = appendStrings(dst, c.Tool, string(c.Outcome))
	dst = appendNumbers(dst, int64(c.Duration), int64(c.RequestBytes), int64(c.ResponseBytes), int64(c.Rows), c.DatabaseStart, int64(c.DatabaseTime))
	return append(dst, r.Audit...)
}

func (r *Reply) parse(f *frame) error {
	head := headReader{rest: string(f.head)}
	r.Status = head.count()
	r.Header = head.fields(r.Header[:0])
	r.Call = Call{
		Tool: head.string(), Outcome: audit.Outcome(head.string()), Duration: time.Duration(head.number()),
		RequestBytes: int(head.number()), ResponseBytes: int(head.number()), Rows: int(head.number()),
		DatabaseStart: head.number(), DatabaseTime: time.Duration(head.number()),
	}
	r.Audit = f.head[len(f.head)-len(head.rest):]
	r.Body = f.body
	if head.err == nil && (r.Status < 200 || r.Status > 599) {
		return fmt.Errorf("%w: status %d", errMalformed, r.Status)
	}
	return head.err
}

func (s *PoolStats) appendHead(dst []byte) []byte {
	return appendNumbers(dst, s.Active, s.Idle, s.Max, s.Borrowed, s.Created, s.Destroyed, s.CreateFailed)
}

func (s *PoolStats) parse(f *frame) error {
	head := headReader{rest: string(f.head)}
	*s = PoolStats{head.number(), head.number(), head.number(), head.number(), head.number(), head.number(), head.number()}
	return head.err
}

func appendNumbers(dst []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		dst = binary.BigEndian.AppendUint64(dst, uint64(n))
	}
	return dst
}

func appendCount(dst []byte, n int) []byte { return binary.BigEndian.AppendUint32(dst, uint32(n)) }

func appendStrings(dst []byte, texts ...string) []byte {
	for _, text := range texts {
		dst = append(appendCount(dst, len(text)), text...)
	}
	return dst
}

func appendFields(dst []byte, fields []Field) []byte {
	dst = appendCount(dst, len(fields))
	for _, field := range fields {
		dst = appendStrings(dst, field.Name, field.Value)
	}
	return dst
}

// headReader takes a head apart. After an error it returns zero values.
type headReader struct {
	rest string
	err  error
}

func (h *headReader) take(n int) string {
	if n < 0 || n > len(h.rest) {
		h.rest, h.err = "", errMalformed
		return ""
	}
	taken := h.rest[:n]
	h.rest = h.rest[n:]
	return taken
}

func (h *headReader) count() int {
	if bytes := h.take(4); h.err == nil {
		return int(binary.BigEndian.Uint32([]byte(bytes)))
	}
	return 0
}

func (h *headReader) number() int64 {
	if bytes := h.take(8); h.err == nil {
		return int64(binary.BigEndian.Uint64([]byte(bytes)))
	}
	return 0
}

func (h *headReader) string() string { return h.take(h.count()) }

func (h *headReader) strings(dst []string) []string {
	for n := h.count(); n > 0 && h.err == nil; n-- {
		dst = append(dst, h.string())
	}
	return dst
}

func (h *headReader) fields(dst []Field) []Field {
	for n := h.count(); n > 0 && h.err == nil; n-- {
		dst = append(dst, Field{h.string(), h.string()})
	}
	return dst
}
