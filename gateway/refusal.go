package gateway

import (
	"fmt"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/link"
	"mcpdb/runtime/oauth"
)

// refusal is an answer that the gateway gives by itself. Its text is fixed, so
// it can give away neither a secret nor whether a server exists.
type refusal struct {
	outcome audit.Outcome
	reason  string // for the trail and the metrics, not the client
	reply   link.Reply

	challenges bool
	cause      error // that the challenge names, if any
}

const (
	tokenText    = "The bearer token is missing, wrong or expired."
	tryAgainText = " The request did not run. Try again shortly."
)

var (
	badHost = newRefusal(http.StatusForbidden, audit.Forbidden, "bad-host",
		`The gateway does not answer to this host name. Its operator can add the name to "hosts".`)
	badOrigin = newRefusal(http.StatusForbidden, audit.Forbidden, "bad-origin",
		`The gateway does not take requests from this origin. Its operator can add it to "origins".`)
	noRoute = newRefusal(http.StatusNotFound, audit.BadRequest, "no-route", "Servers are at /mcp/SERVER.")

	noToken        = newRefusal(http.StatusUnauthorized, audit.BadToken, "no-token", tokenText).challenging(nil)
	badToken       = newRefusal(http.StatusUnauthorized, audit.BadToken, "wrong-token", tokenText).challenging(oauth.ErrInvalid)
	expiredToken   = newRefusal(http.StatusUnauthorized, audit.BadToken, "expired-token", tokenText).challenging(oauth.ErrInvalid)
	badJWT         = newRefusal(http.StatusUnauthorized, audit.BadToken, "invalid-jwt", tokenText).challenging(oauth.ErrInvalid)
	noKeys         = newRefusal(http.StatusServiceUnavailable, audit.Error, "no-issuer-keys", "The keys of the token's issuer cannot be read."+tryAgainText)
	noAccount      = newRefusal(http.StatusForbidden, audit.Forbidden, "no-account", "The token's claims match no account.")
	ambiguous      = newRefusal(http.StatusForbidden, audit.Forbidden, "ambiguous-account", "The token's claims match more than one account.")
	tooLittleScope = newRefusal(http.StatusForbidden, audit.Forbidden, "insufficient-scope", "The token lacks a scope.").challenging(oauth.ErrScope)

	notGranted = newRefusal(http.StatusForbidden, audit.Forbidden, "no-grant", "This account has no grant for a server at this path.")
	noClaim    = newRefusal(http.StatusForbidden, audit.Forbidden, "missing-claim",
		"The token lacks a claim that this grant takes a context from, or its value is not one string or number that fits.")
	notServed = newRefusal(http.StatusServiceUnavailable, audit.NotRunning, "not-served", "The server is not running."+tryAgainText)
	misfit    = newRefusal(http.StatusServiceUnavailable, audit.NotRunning, "grant-closed",
		"The grant does not give the contexts that the server declares. Its operator must mend that.")

	tooFast    = newRefusal(http.StatusTooManyRequests, audit.RateLimited, "rate", "Rate limit exceeded: wait for as long as Retry-After says.")
	overloaded = newRefusal(http.StatusServiceUnavailable, audit.RateLimited, "overloaded", "Too many requests are in flight."+tryAgainText)
	unaudited  = newRefusal(http.StatusServiceUnavailable, audit.Unavailable, "audit-unavailable", "The audit trail cannot be written."+tryAgainText)
	cutShort   = newRefusal(http.StatusBadRequest, audit.BadRequest, "cut-short", "The request's body did not arrive whole.")

	notRunning     = newRefusal(http.StatusServiceUnavailable, audit.NotRunning, "server-down", "The server is not running."+tryAgainText)
	outcomeUnknown = newRefusal(http.StatusBadGateway, audit.Unknown, "server-lost",
		"The server stopped before it answered, so the outcome is unknown. Check whether a write took effect before repeating it.")
)

// tooLarge is only for a caller that holds a grant for the server.
func tooLarge(limit int64) *refusal {
	return newRefusal(http.StatusRequestEntityTooLarge, audit.BadRequest, "too-large", fmt.Sprintf("The request is larger than this server's limit of %d bytes.", limit))
}

func newRefusal(status int, outcome audit.Outcome, reason, message string) *refusal {
	body, _ := jsontext.AppendQuote([]byte(`{"error":"`+outcome+`","message":`), message) // fails only on invalid UTF-8
	header := link.Header{{Name: "Content-Type", Value: "application/json"}}
	if status == http.StatusServiceUnavailable {
		header = append(header, link.Field{Name: "Retry-After", Value: "1"})
	}
	return &refusal{outcome: outcome, reason: reason, reply: link.Reply{Status: status, Header: header, Body: append(body, "}\n"...)}}
}

func (r *refusal) challenging(cause error) *refusal {
	r.challenges, r.cause = true, cause
	return r
}
