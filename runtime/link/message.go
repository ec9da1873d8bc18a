// Package link carries requests from the gateway to a server it started.
//
// The two share one Unix socket pair, which has no name that another process
// could dial. Calls travel over it side by side as frames. The gateway holds a
// [Client] and the server runs [Serve], which returns when the gateway is gone.
//
// A released binary must keep working under later gateways, so the frames can
// change only along with [Version].
package link

import (
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"mcpdb/runtime/audit"
)

// Version is the revision of the frames. A release's manifest records it.
const Version = 1

// A gateway starts a server with the one argument Command, and with its end of
// the socket pair as file descriptor Descriptor.
const (
	Command    = "gateway-child"
	Descriptor = 3
)

// Request is one HTTP request to a server's MCP endpoint.
type Request struct {
	Method string
	Header Header
	Query  string // not yet decoded
	Body   []byte
	Caller Caller
}

// Caller is who the gateway found the client to be, and what it is granted.
type Caller struct {
	Account string
	TokenID string
	Subject string // of a JWT
	Remote  string // the client's address
	Release string // the manifest's digest
	TraceID string // in hex, if the request is part of a trace
	Grant   Grant
}

// Grant is what a caller may do on one server.
type Grant struct {
	Tools          []string // patterns for [path.Match]
	ReadOnly       bool
	Context        []Field  // values that the credential decides
	ContextFromURL []string // names that the URL decides
}

// Allows reports whether g covers a tool.
func (g *Grant) Allows(name string, writes bool) bool {
	return (!writes || !g.ReadOnly) && slices.ContainsFunc(g.Tools, func(pattern string) bool {
		matched, _ := path.Match(pattern, name) // a malformed pattern matches nothing
		return matched
	})
}

// Reply is the HTTP response to a Request.
type Reply struct {
	Status int
	Header Header
	Audit  []byte // the line of the call, if the request made one
	Call   Call
	Body   []byte
}

// Call is what metrics and traces need to know of a call.
type Call struct {
	// Tool is one that the server has, or empty. It is never a caller's text.
	Tool string
	// Outcome is empty if the request left no audit record.
	Outcome  audit.Outcome
	Duration time.Duration
	// RequestBytes and ResponseBytes are the sizes of the arguments and of the result.
	RequestBytes, ResponseBytes int
	Rows                        int
	// DatabaseStart is in Unix nanoseconds. It is zero if the call did not reach the
	// database, and may be so too if the caller has no TraceID.
	DatabaseStart int64
	DatabaseTime  time.Duration
}

// PoolStats describes a server's database connections.
type PoolStats struct {
	Active, Idle, Max int64
	// The rest are totals since the server started.
	Borrowed, Created, Destroyed, CreateFailed int64
}

// Field is a name and a value.
type Field struct{ Name, Value string }

// Header is a few HTTP headers, under their canonical names.
type Header []Field

// AppendMCP appends those of a request's headers that MCP gives a meaning.
// Credentials and all others stay behind.
func (h Header) AppendMCP(from http.Header) Header {
	for name, values := range from {
		if name == "Content-Type" || name == "Accept" || name == "Last-Event-Id" || strings.HasPrefix(name, "Mcp-") {
			for _, value := range values {
				h = append(h, Field{name, value})
			}
		}
	}
	return h
}

// CopyTo adds every field of h to an HTTP header.
func (h Header) CopyTo(to http.Header) {
	for _, field := range h {
		to[field.Name] = append(to[field.Name], field.Value)
	}
}
