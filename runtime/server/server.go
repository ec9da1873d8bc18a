// Package server speaks MCP for one set of tools: over stdio, over HTTP, or to
// the gateway that started it.
//
// A generated program calls [Main]. A well-formed tools/call or tools/list over
// HTTP takes a short path; the MCP SDK serves everything else.
package server

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/call"
	"mcpdb/runtime/engine"
	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/trail"
	"mcpdb/runtime/value"
)

// Server serves the tools of one definition. It is safe for concurrent use.
type Server struct {
	definition *tool.Server
	engine     engine.Engine
	runner     *call.Runner
	log        *slog.Logger
	stderr     io.Writer
	// stopCheck ends the start-up check, and waits for it.
	stopCheck func()

	// These are for a server without a gateway, and may each be zero.
	auditing trail.Settings
	trail    *trail.Trail
	monitor  Monitor

	sdk      *mcp.Server
	sdkHTTP  http.Handler
	listings func() []listing
	// modernFields is what the newest revision adds to every result.
	modernFields string
	clients      knownClients
}

// New makes a server, without waiting for its database. Its log, and the
// audit records of calls that come through no gateway, go to stderr.
func New(definition *tool.Server, open engine.Open, stderr io.Writer) (*Server, error) {
	e, err := open(definition)
	if err != nil {
		return nil, err
	}
	log := newLog(stderr)
	s := &Server{
		definition:   definition,
		engine:       e,
		runner:       call.NewRunner(definition, e, log),
		log:          log,
		stderr:       stderr,
		listings:     sync.OnceValue(func() []listing { return list(definition) }),
		modernFields: modernFields(definition),
	}
	s.sdk, s.sdkHTTP = s.newSDK()
	s.stopCheck = s.startCheck()
	return s, nil
}

func newLog(stderr io.Writer) *slog.Logger { return slog.New(slog.NewTextHandler(stderr, nil)) }

// startCheck tells the operator, in the background, of anything that the database lacks.
func (s *Server) startCheck() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	if checker, ok := s.engine.(engine.Checker); ok {
		running.Go(func() {
			if err := checker.Check(ctx); err != nil && ctx.Err() == nil {
				s.log.Error("calls will be refused until this is mended", "error", err)
			}
		})
	}
	return func() {
		cancel()
		running.Wait()
	}
}

// Close waits for running calls and disconnects from the database.
func (s *Server) Close() {
	s.stopCheck()
	s.engine.Close()
}

// PoolStats describes the database connections.
func (s *Server) PoolStats() link.PoolStats { return s.engine.Stats() }

// TrailStats counts the records in the server's own audit files.
func (s *Server) TrailStats() trail.Stats { return s.trail.Stats() }

// find returns a tool, or nil if the caller is not to know of it.
func (s *Server) find(p *peer, name string) *call.Tool {
	if t := s.runner.Tool(name); t != nil && p.allows(t.Tool) {
		return t
	}
	return nil
}

var unaudited = call.Answer{
	Outcome: audit.Unavailable,
	Problem: "Server unavailable: its audit trail cannot be written, so it takes no calls. Nothing was changed. Retry later.",
}

// call runs a tool and records it. The result is appended to dst, escaped.
func (s *Server) call(ctx context.Context, dst []byte, p *peer, t *call.Tool, arguments []byte) ([]byte, call.Answer) {
	start, before, answer := time.Now(), len(dst), unaudited
	if !s.trail.Refusing() {
		dst, answer = s.runner.Run(ctx, dst, t, arguments, p.context)
	}
	record := audit.Record{Start: start, Tool: t.Name, Outcome: answer.Outcome, Rows: answer.Rows, Arguments: arguments}
	if s.auditing.Values {
		record.Response = &audit.Response{Text: value.AppendUnescaped([]byte(answer.Problem), dst[before:]), MaxBytes: s.auditing.MaxBytes}
	}
	figures := link.Call{Tool: t.Name, ResponseBytes: len(dst) - before + len(answer.Problem), DatabaseTime: answer.DatabaseTime}
	if !answer.Sent.IsZero() {
		figures.DatabaseStart = answer.Sent.UnixNano()
	}
	s.audit(p, &record, figures)
	return dst, answer
}
