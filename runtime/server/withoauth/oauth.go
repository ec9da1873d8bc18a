// Package withoauth is the part of a server that its oauth block links: HTTP
// callers must show a JWT from one issuer.
package withoauth

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"mcpdb/runtime/oauth"
	"mcpdb/runtime/server"
)

// Part implements [server.Part].
func Part(s *server.Setup) {
	if !s.OverHTTP {
		return
	}
	config := configure(s)
	if config.Issuer == "" || config.Audience == "" {
		return
	}
	verifier, err := oauth.NewVerifier(config, s.Log)
	if err != nil {
		s.Refuse("%w; see to MCP_OAUTH_ISSUER and MCP_OAUTH_JWKS_URI", err)
	}
	resource := &oauth.Resource{URL: config.Audience, Issuers: []string{config.Issuer}, Scopes: config.Scopes}
	s.Guard = guard{verifier, resource}.admit
	// Clients look where the challenge says, beside the endpoint, or at the root.
	s.Pages = map[string]http.Handler{oauth.MetadataPath: resource, oauth.MetadataPath + "/mcp": resource}
	if u, err := url.Parse(resource.MetadataURL()); err == nil && (u.Scheme == "https" || u.Scheme == "http") {
		s.Pages[u.Path], s.Hosts = resource, append(s.Hosts, u.Hostname())
	} else {
		s.Log.Warn("the OAuth resource is not this server's URL, so a client must bring its token and cannot sign in by itself")
	}
}

// configure lets the environment name another issuer, as it may another database,
// but not drop a scope that was reviewed.
func configure(s *server.Setup) oauth.Config {
	block := s.Definition.Parts.OAuth
	required := func(variable, setting, otherwise, meaning string) string {
		value := cmp.Or(s.Text(variable), otherwise)
		if value == "" {
			s.Refuse("this server needs %s; set %s, or %s in its oauth block", meaning, variable, setting)
		}
		return value
	}
	config := oauth.Config{
		Issuer:   required("MCP_OAUTH_ISSUER", "issuer", block.Issuer, "the URL of the issuer of its tokens"),
		Audience: required("MCP_OAUTH_RESOURCE", "resource", block.Resource, "its own URL, which tokens name as their audience"),
		JWKSURL:  s.Text("MCP_OAUTH_JWKS_URI"),
		Scopes:   slices.Clone(block.Scopes),
	}
	if block.Issuer == "" || block.Issuer == config.Issuer { // one issuer's keys must not speak for another
		config.JWKSURL = cmp.Or(config.JWKSURL, block.JWKSURL)
	}
	for _, scope := range s.List("MCP_OAUTH_SCOPES") {
		if strings.ContainsAny(scope, `"\`) {
			s.Refuse("MCP_OAUTH_SCOPES must list scopes between spaces or commas, with no quotes")
			break
		}
		if !slices.Contains(config.Scopes, scope) {
			config.Scopes = append(config.Scopes, scope)
		}
	}
	return config
}

type guard struct {
	verifier *oauth.Verifier
	resource *oauth.Resource
}

func (g guard) admit(ctx context.Context, token string) (string, *server.Refusal) {
	refusal := func(status int, reason string, err error, text string) *server.Refusal {
		return &server.Refusal{Status: status, Reason: reason, Challenge: g.resource.Challenge(err), Text: http.StatusText(status) + ": " + text + "."}
	}
	if token == "" {
		return "", refusal(http.StatusUnauthorized, "no-token", nil, "send an access token in an Authorization: Bearer header")
	}
	switch identity, err := g.verifier.Verify(ctx, token); {
	case err == nil:
		return identity.Subject, nil
	case errors.Is(err, oauth.ErrScope):
		return identity.Subject, refusal(http.StatusForbidden, "insufficient-scope", err, err.Error())
	case errors.Is(err, oauth.ErrUnavailable): // a 401 would have the client throw a good token away
		return "", &server.Refusal{Status: http.StatusServiceUnavailable, Reason: "no-issuer-keys", Text: "The issuer's keys cannot be read. Retry later."}
	default:
		return "", refusal(http.StatusUnauthorized, "invalid-jwt", err, err.Error())
	}
}
