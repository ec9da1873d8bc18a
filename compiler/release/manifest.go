// Package release signs a built folder and verifies it again.
//
// [Seal] writes the manifest and the signatures; [Verify] checks them and every
// file's digest. Equal files and an equal key give equal bytes. [Stage] replaces
// an earlier release in one step.
package release

import "mcpdb/compiler/plan"

// Format is the version of the manifest that this package writes.
const Format = 1

// The names that a release uses for itself.
const (
	ManifestFile = "manifest.json"
	BundleSuffix = ".sigstore.json"
	SiteDir      = "site"

	manifestBundle = "manifest" + BundleSuffix
)

// Manifest describes a release and lists the digest of every file in it, other
// than itself and its own signature.
type Manifest struct {
	Format  int      `json:"format"`
	Build   Build    `json:"build"`
	Servers []Server `json:"servers"`
	Files   []File   `json:"files"`
}

// Build records what went into the binaries besides the project.
type Build struct {
	// Mcpdb is the version of the program that made the release.
	Mcpdb string `json:"mcpdb,omitzero"`
	// Revision names the project's commit, if the build was told.
	Revision string `json:"revision,omitzero"`
	// Runtime is the SHA-256 of the runtime source that was compiled in.
	Runtime string `json:"runtime_sha256"`
	Go      string `json:"go"`
	// CC is the C compiler's version, if a server needed one.
	CC     string `json:"cc,omitzero"`
	Target string `json:"target"` // os/arch
	// Link is the revision of the gateway's protocol that the binaries speak.
	Link int `json:"link"`
}

// Server is what a gateway must know to run one binary.
type Server struct {
	Name   string `json:"name"`
	Owner  string `json:"owner,omitzero"`
	Engine string `json:"engine"`
	// Binary and Plan are paths in the release, with forward slashes.
	Binary string `json:"binary"`
	Plan   string `json:"plan"`
	// Env lists the only variables that the binary needs.
	Env             []string `json:"env"`
	Contexts        []string `json:"contexts,omitempty"`
	Tools           []string `json:"tools"`
	MaxRequestBytes int      `json:"max_request_bytes"`
	// Targets says what each tool works on, for the labels of metrics.
	Targets []plan.Target `json:"targets,omitempty"`
}

func (s *Server) bundle() string { return s.Binary + BundleSuffix }

// File is one file of a release.
type File struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}
