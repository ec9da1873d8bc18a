package site

import "mcpdb/compiler/plan"

// Review is what a site shows.
type Review struct {
	Plans []*plan.Plan
	// Provenance is nil unless the site is part of a release.
	Provenance *Provenance
}

// Provenance says how a release was built and signed. It cannot give the manifest's
// digest, since the manifest gives the site's.
type Provenance struct {
	Go       string // the toolchain's version
	CC       string // the C compiler's version, if one was used
	Target   string // os/arch
	Runtime  string // SHA-256 of the runtime's source, in hex
	Revision string // of the project, if the build was told
	Key      string // SHA-256 of the public key in PKIX DER, in hex
	Binaries []Binary
}

// Binary is one compiled server.
type Binary struct {
	Server string
	Path   string // in the release, with forward slashes
	SHA256 string // in hex
}

// Render returns the site's files by slash-separated path.
func (r Review) Render() (map[string][]byte, error) { return Render(r.Plans) }
