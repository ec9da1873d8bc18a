package hcl

import (
	"net"
	"net/url"
	"strings"
)

var (
	scopeName = pattern(`^[!#-+\--\[\]-~]+$`, "a scope is one word of ASCII, without a comma, quote or backslash")

	asOAuthURL = parsed(func(s string) (string, error) {
		u, err := url.Parse(s)
		if err != nil || u.Hostname() == "" || u.User != nil || strings.Contains(s, "#") {
			return "", mistake(`Use a URL with no user or fragment, such as "https://id.example.com".`)
		}
		local := u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback()
		if u.Scheme != "https" && (u.Scheme != "http" || !local) {
			return "", mistake("Use https. Plain http is only for this machine's own addresses.")
		}
		return s, nil
	})
)

// decodeParts decodes the blocks that link something into a server.
func decodeParts(server *block) Parts {
	var parts Parts
	parts.Token = decodeSingle(server, "token", func(*block) bool { return true })
	parts.OAuth = decodeSingle(server, "oauth", func(b *block) *OAuthPart {
		if parts.Token {
			b.errorf(b.syntax.TypeRange, "Conflicting blocks", `"token" and "oauth" exclude each other, since a request has one Authorization header. Keep one.`)
		}
		return decodeOAuthPart(b)
	})
	parts.TLS = decodeSingle(server, "tls", decodeTLSPart)
	parts.Metrics = decodeSingle(server, "metrics", func(b *block) *MetricsPart {
		return &MetricsPart{Port: valueOf(one(b.optional("port"), between(1, 65535)))}
	})
	return parts
}

func decodeOAuthPart(b *block) *OAuthPart {
	return &OAuthPart{
		Issuer:   valueOf(one(b.optional("issuer"), asOAuthURL)),
		Resource: valueOf(one(b.optional("resource"), asOAuthURL)),
		JWKSURL:  valueOf(one(b.optional("jwks_url"), asOAuthURL)),
		Scopes:   valuesOf(valueOf(list(b.optional("scopes"), following(scopeName)))),
	}
}

func decodeTLSPart(b *block) *TLSPart {
	cert, key := b.optional("cert_file"), b.optional("key_file")
	if (cert == nil) != (key == nil) {
		b.errorf(b.syntax.TypeRange, "Incomplete tls block", "Give both cert_file and key_file, or leave both to the environment.")
	}
	return &TLSPart{CertFile: valueOf(one(cert, asNonBlank)), KeyFile: valueOf(one(key, asNonBlank))}
}
