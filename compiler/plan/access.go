package plan

import "time"

// Snapshot is all that a release or a project allows, at one time.
type Snapshot struct {
	// Plans is sorted by server name.
	Plans []*Plan `json:"plans"`
	// Runtime is the SHA-256 of the runtime in a release's binaries. A project has none.
	Runtime string `json:"runtime_sha256,omitzero"`
	// Access is nil for a release, which holds no accounts.
	Access *Access `json:"access,omitzero"`
}

// Access is who may call what, and through which gateway. It holds no secret.
type Access struct {
	// Gateway is nil in a project without that block.
	Gateway  *Gateway  `json:"gateway,omitzero"`
	Accounts []Account `json:"accounts,omitempty"`
}

// Settings holds what a block says besides its typed fields, under names such as
// "audit.retention". A setting that is left at its default is absent.
type Settings map[string]string

// Gateway says how a gateway is exposed, and what it will run.
type Gateway struct {
	Listen string `json:"listen"`
	// AdminListen and SiteListen take no token. Each is empty if it is off.
	AdminListen string   `json:"admin_listen,omitzero"`
	SiteListen  string   `json:"site_listen,omitzero"`
	Hosts       []string `json:"hosts,omitempty"`
	Origins     []string `json:"origins,omitempty"`
	// TLS is "local CA", "files", "ACME" or "off".
	TLS      string    `json:"tls"`
	Releases []Release `json:"releases"`
	Other    Settings  `json:"other,omitempty"`
}

// Release is a folder that a gateway serves.
type Release struct {
	Name string `json:"name"`
	// Path is as the config spells it, as are all paths here.
	Path  string      `json:"path"`
	Trust []PublicKey `json:"trust"`
	// Servers and Env are nil where the release may have any.
	Servers *[]string `json:"servers,omitzero"`
	Env     *[]string `json:"env,omitzero"`
	Digest  string    `json:"digest,omitzero"`
	Other   Settings  `json:"other,omitempty"`
}

// PublicKey is a file of a key that is trusted.
type PublicKey struct {
	File string `json:"file"`
	// Fingerprint is the key's SHA-256 in hex. It is empty if the project does not hold the key.
	Fingerprint string `json:"fingerprint,omitzero"`
}

// Account is a caller of the gateway.
type Account struct {
	Name   string   `json:"name"`
	Tokens []Token  `json:"tokens,omitempty"`
	JWT    *JWT     `json:"jwt,omitzero"`
	Grants []Grant  `json:"grants,omitempty"`
	Other  Settings `json:"other,omitempty"`
}

// Token is a bearer token.
type Token struct {
	ID string `json:"id"`
	// Expires is zero for never.
	Expires time.Time `json:"expires,omitzero"`
	// Seal differs when the secret does. It is not the config's hash, and is never shown.
	Seal  string   `json:"-"`
	Other Settings `json:"other,omitempty"`
}

// JWT says which of an issuer's tokens stand for an account.
type JWT struct {
	Issuer    string     `json:"issuer"`
	Audience  string     `json:"audience"`
	JWKSURL   string     `json:"jwks_url,omitzero"`
	PublicKey *PublicKey `json:"public_key,omitzero"`
	// A token needs all of Scopes and Claims.
	Scopes []string          `json:"scopes,omitempty"`
	Claims map[string]string `json:"claims,omitempty"`
	Other  Settings          `json:"other,omitempty"`
}

// Grant opens one server to an account.
type Grant struct {
	Server   string   `json:"server"`
	Patterns []string `json:"patterns"`
	// Tools are those that Patterns and ReadOnly allow, sorted. They are not known
	// if the server is Elsewhere: built by another project.
	Tools     []string `json:"tools"`
	Elsewhere bool     `json:"elsewhere,omitzero"`
	ReadOnly  bool     `json:"read_only,omitzero"`
	// Rate is in requests a second, and zero for no limit. Burst is zero for the default.
	Rate  float64 `json:"rate,omitzero"`
	Burst int     `json:"burst,omitzero"`
	// Pins is sorted by context.
	Pins  []Pin    `json:"pins,omitempty"`
	Other Settings `json:"other,omitempty"`
}

// Pin says where a context's value comes from.
type Pin struct {
	Context string    `json:"context"`
	Source  PinSource `json:"source"`
	// Value is the value that the grant fixes, or the name of the claim.
	Value string `json:"value,omitzero"`
}

// PinSource is what decides a context's value.
type PinSource string

// The sources of a pin.
const (
	FromGrant PinSource = "grant"
	FromClaim PinSource = "claim"
	FromURL   PinSource = "url" // the caller may choose any value
)
