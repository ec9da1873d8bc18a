package hcl

import (
	"time"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Gateway configures the TLS front. Its paths are absolute.
type Gateway struct {
	Range    Range
	Listen   string   // host:port
	Hosts    []string // further names that callers use
	StateDir string
	Releases []*Release
}

// Release is one built folder that a gateway serves.
type Release struct {
	Name  Text
	Path  string
	Trust []string // public key files
}

// Account is a caller of the gateway.
type Account struct {
	Name   Text
	Tokens []*Token
	Grants []*Grant

	source *hclsyntax.Block
}

// Token is the public half of a bearer token.
type Token struct {
	ID      Text
	SHA256  [32]byte  // of the secret: the text after the dot
	Expires time.Time // zero for never
}

// Grant opens one server to an account.
type Grant struct {
	Server         Text
	Tools          []Text // patterns for [path.Match]
	ReadOnly       bool
	Context        map[string]Text // fixed values, by upper-case name
	ContextFromURL []Text          // upper case
}
