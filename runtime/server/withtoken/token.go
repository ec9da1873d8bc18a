// Package withtoken is the part of a server that its token block links: HTTP
// callers must show one shared secret.
package withtoken

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"net/http"
	"strings"
	"sync"
	"time"
	"unicode"

	"mcpdb/runtime/server"
	"mcpdb/runtime/source"
)

const (
	variable = "MCP_HTTP_TOKEN"
	// checkEvery bounds how long a token goes on working once its file has changed.
	checkEvery = time.Second
	// A token shorter than this may be guessed.
	safeLength = 16
)

// Part implements [server.Part].
func Part(s *server.Setup) {
	if !s.OverHTTP {
		return
	}
	token, err := read(s)
	if err != nil {
		s.Refuse("%w", err)
	} else if len(token) < safeLength {
		s.Log.Warn(`the token is short enough to guess; make one with "openssl rand -hex 32"`)
	}
	s.Guard = (&guard{setup: s, checked: time.Now(), digest: digestOf(token)}).admit
}

func read(s *server.Setup) (string, error) {
	token, err := source.Secret(variable, s.Text)
	switch token = strings.TrimSpace(token); {
	case err != nil:
		return "", err
	case token == "":
		return "", errors.New(`this server needs a token; set MCP_HTTP_TOKEN, or MCP_HTTP_TOKEN_FILE to a file that holds it. "openssl rand -hex 32" makes one`)
	case strings.ContainsFunc(token, unicode.IsControl):
		return "", errors.New("the token of MCP_HTTP_TOKEN or MCP_HTTP_TOKEN_FILE must be one line of UTF-8 text, or no client could send it")
	}
	return token, nil
}

// digestOf lets tokens be compared in a time that tells nothing of their length.
func digestOf(token string) *[sha256.Size]byte { return new(sha256.Sum256([]byte(token))) }

type guard struct {
	setup *server.Setup

	mu      sync.Mutex
	checked time.Time
	digest  *[sha256.Size]byte // nil while the file is missing or empty
}

var (
	absent      = &server.Refusal{Status: http.StatusUnauthorized, Reason: "no-token", Challenge: "Bearer", Text: "Unauthorized: send the token in an Authorization: Bearer header."}
	wrong       = &server.Refusal{Status: http.StatusUnauthorized, Reason: "wrong-token", Challenge: "Bearer", Text: "Unauthorized: the token is wrong."}
	unavailable = &server.Refusal{Status: http.StatusServiceUnavailable, Reason: "no-token-file", Text: "The server cannot read its token. Retry later."}
)

func (g *guard) admit(_ context.Context, token string) (string, *server.Refusal) {
	switch want := g.current(); {
	case token == "":
		return "", absent
	case want == nil:
		return "", unavailable
	case subtle.ConstantTimeCompare(digestOf(token)[:], want[:]) != 1:
		return "", wrong
	}
	return "", nil
}

// current follows the token's file. Emptying that is a way to revoke it, so the
// earlier token is not kept.
func (g *guard) current() *[sha256.Size]byte {
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.checked) < checkEvery {
		return g.digest
	}
	g.checked = time.Now()
	if token, err := read(g.setup); err == nil {
		g.digest = digestOf(token)
	} else if g.digest != nil {
		g.digest = nil
		g.setup.Log.Error("refusing every caller until the token can be read", "cause", err)
	}
	return g.digest
}
