package server

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net/http"

	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/trail"
)

// Part is code that a server has only if its config asks. It fills in its share of
// a [Setup], or refuses. Under the gateway it is never called.
type Part func(*Setup)

// Setup is how a server is to run without the gateway.
type Setup struct {
	*Environment
	// Definition has the limits and the pool as the environment leaves them.
	Definition *tool.Server
	Log        *slog.Logger
	// OverHTTP is false on stdio, where no one is authenticated and nothing encrypted.
	OverHTTP bool

	// The parts set these.
	Guard Guard
	// Pages are served to anyone, by path.
	Pages map[string]http.Handler
	// Hosts are names that clients are known to call the server by.
	Hosts   []string
	TLS     *tls.Config
	Monitor Monitor

	auditing trail.Settings
	web      *web // nil on stdio
}

// Guard decides who may call over HTTP. The token is "" if the request has none.
type Guard func(ctx context.Context, token string) (subject string, refusal *Refusal)

// Refusal turns an HTTP request away.
type Refusal struct {
	Status int
	// Reason is one of a few fixed words, for the audit record.
	Reason string
	// Text is for the caller.
	Text string
	// Challenge is the WWW-Authenticate header, if any.
	Challenge string
}

// Monitor shows a server's figures to the outside.
type Monitor interface {
	// Observe counts one call. It is called concurrently, before the call is answered.
	Observe(link.Call)
	// Start shows the figures in the background, until stop is called.
	Start(*Server) (stop func())
}

// newSetup reads the environment. Its error names all that is wrong with that.
// The port is "" for stdio.
func newSetup(signed *tool.Server, parts []Part, environ []string, port string, log *slog.Logger) (*Setup, error) {
	s := &Setup{Environment: newEnvironment(environ), Definition: new(*signed), Log: log, OverHTTP: port != ""}
	s.checkNames(signed, s.OverHTTP)
	s.tighten(&s.Definition.Limits)
	s.resize(&s.Definition.Pool)
	s.readAuditing()
	for _, part := range parts {
		part(s)
	}
	if s.OverHTTP {
		s.web = newWeb(s, port)
	}
	return s, s.err()
}

func (s *Setup) readAuditing() {
	var err error
	if s.auditing, err = trail.FromEnvironment(s.Text); err != nil {
		s.Refuse("%w", err)
	}
	if s.auditing.Values && s.auditing.Files.Dir == "" {
		s.Refuse("MCP_AUDIT_LEVEL asks for values, which go only to files and never to stderr; set MCP_AUDIT_FILE_DIR too")
	}
}
