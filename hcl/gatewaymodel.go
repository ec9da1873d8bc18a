package hcl

import (
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Gateway configures the TLS front. Its paths are absolute.
type Gateway struct {
	Range       Range
	Listen      string   // host:port
	AdminListen string   // host:port, or "" for none
	PublicURL   string   // scheme and host, with no slash at the end; "" if not given
	Hosts       []string // further names that callers use
	Origins     []string // further web pages that may call; "*" is all
	StateDir    string
	TLS         TLS
	Site        Site
	Limits      GatewayLimits
	Drain       Drain
	Audit       Audit
	Traces      Traces
	Releases    []*Release
}

// TLS says where the certificate comes from. The zero value means a local CA.
type TLS struct {
	CertFile, KeyFile string
	ACME              *ACME
	Off               bool
	BehindProxy       bool // only with Off
}

// ACME has a CA issue the certificate.
type ACME struct {
	Domains    []string
	Email      string
	CA         string // the directory's URL; "" for Let's Encrypt
	CARoot     string // a PEM file to check the CA's own TLS against
	HTTPListen string // host:port for HTTP-01 challenges, or ""
}

// Site serves the releases' review sites, with no authentication.
type Site struct {
	Listen      string // host:port, or "" to serve none
	BehindProxy bool
}

// GatewayLimits bounds what all clients together can hold. Zero means the default.
type GatewayLimits struct {
	MaxConnections   int
	MaxInFlightBytes int
}

// Drain times a gateway's stop.
type Drain struct {
	Delay   *time.Duration // from failing readiness to closing the listener; nil for the default
	Timeout time.Duration  // for running calls; zero for the default
}

// Audit configures the trail. Zero means the default.
type Audit struct {
	Retention    time.Duration
	Stdout       bool
	OTLP         string // a collector's base URL
	MaxFileBytes int
	Continue     bool // on_failure = "continue"
}

// Traces configures tracing, which is off without OTLP.
type Traces struct {
	OTLP   string
	Sample float64 // from 0 to 1
}

// Release is one built folder that a gateway serves.
type Release struct {
	Name    Text
	Path    string
	Trust   []string           // public key files
	Servers *Located[[]string] // the servers to run; nil means all
	Env     *Located[[]string] // the variables that they may get; nil means those they ask for
	Digest  string             // the manifest's SHA-256 in lower-case hex, or "" for any
}

// Account is a caller of the gateway.
type Account struct {
	Name   Text
	Tokens []*Token
	JWT    *JWT // nil without a jwt block
	Grants []*Grant

	source *hclsyntax.Block
}

// Token is the public half of a bearer token.
type Token struct {
	ID      Text
	SHA256  [32]byte  // of the secret: the text after the dot
	Expires time.Time // zero for never
}

// JWT says which of an issuer's tokens stand for an account.
type JWT struct {
	Range         Range
	Issuer        string
	Audience      string
	JWKSURL       string
	PublicKeyFile string            // absolute
	Scopes        []string          // sorted; all are needed
	Claims        map[string]string // all must match
}

// Grant opens one server to an account.
type Grant struct {
	Range             Range
	Server            Text
	Tools             []Text // patterns for [path.Match]
	ReadOnly          bool
	Rate              float64         // requests a second; zero for no limit
	Burst             int             // zero for the default
	Context           map[string]Text // fixed values, by upper-case name
	ContextFromClaims map[string]Text // claim names, by upper-case context name
	ContextFromURL    []Text          // upper case
}
