package release

import (
	"crypto/ecdsa"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
)

const rebuildHint = `copy the release afresh, or run "mcpdb build" again`

var errNewerFormat = errors.New("upgrade mcpdb")

// Release is a sealed folder.
type Release struct {
	Dir      string
	Manifest Manifest
	Digest   string // SHA-256 of the manifest's file, in hex
	// Signer is the trusted key that signed the manifest. It is nil after [Open].
	Signer *ecdsa.PublicKey
}

// Open reads a release's manifest and checks no signature. It is for one's own
// build; use [Verify] for any other.
func Open(dir string) (*Release, error) {
	r, err := open(dir, func(File) error { return nil })
	if err != nil {
		return nil, fmt.Errorf("release %s: %w", dir, err)
	}
	return r, nil
}

// open reads the manifest once, and parses it only if accept does not object.
func open(dir string, accept func(manifest File) error) (*Release, error) {
	text, err := readFile(os.DirFS(dir), ManifestFile, maxManifestBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf(`there is no %s; check the path, or run "mcpdb build"`, ManifestFile)
	} else if err != nil {
		return nil, err
	}
	file := describe(ManifestFile, text)
	if err := accept(file); err != nil {
		return nil, err
	}
	r := &Release{Dir: dir, Digest: file.SHA256}
	if err := r.Manifest.parse(text); err != nil {
		return nil, err
	}
	return r, nil
}

func (m *Manifest) parse(text []byte) error {
	// The format comes first, since a newer one may not fit the struct.
	var head struct {
		Format int `json:"format"`
	}
	if json.Unmarshal(text, &head) != nil || head.Format < 1 {
		return fmt.Errorf("%s is not an mcpdb manifest; %s", ManifestFile, rebuildHint)
	}
	if head.Format > Format {
		return fmt.Errorf("%s has format %d, and this mcpdb reads up to %d; %w", ManifestFile, head.Format, Format, errNewerFormat)
	}
	if err := json.Unmarshal(text, m); err != nil {
		return fmt.Errorf("%s: %w", ManifestFile, err)
	}
	for _, file := range m.Files {
		if _, err := filepath.Localize(file.Path); err != nil {
			return fmt.Errorf("%s lists %q, which is not a path inside the release", ManifestFile, file.Path)
		}
	}
	return checkServers(m.Servers, m.filesByPath())
}

func (m *Manifest) filesByPath() map[string]File {
	files := make(map[string]File, len(m.Files))
	for _, file := range m.Files {
		files[file.Path] = file
	}
	return files
}

// checkServers checks that each server has its files, and a name of its own that
// can serve as a file's.
func checkServers(servers []Server, files map[string]File) error {
	seen := map[string]bool{}
	for _, server := range servers {
		if !filepath.IsLocal(server.Name) || filepath.Base(server.Name) != server.Name || seen[server.Name] {
			return fmt.Errorf("the server name %q is repeated or not a plain name", server.Name)
		}
		seen[server.Name] = true
		for _, path := range []string{server.Binary, server.Plan} {
			if _, ok := files[path]; !ok {
				return fmt.Errorf("server %q needs %q, which is not a file of the release", server.Name, path)
			}
		}
	}
	return nil
}

// Server returns the server of that name, or nil.
func (r *Release) Server(name string) *Server {
	i := slices.IndexFunc(r.Manifest.Servers, func(s Server) bool { return s.Name == name })
	if i < 0 {
		return nil
	}
	return &r.Manifest.Servers[i]
}

// CopyBinary copies s's binary to the new file dst, which only its owner may
// run. It hashes what it copies: dst holds the manifest's bytes or does not exist.
func (r *Release) CopyBinary(s *Server, dst string) error {
	err := createFile(dst, 0o500, func(file *os.File) error {
		copied, err := copyFile(file, os.DirFS(r.Dir), s.Binary)
		if err == nil && !slices.Contains(r.Manifest.Files, copied) {
			return fmt.Errorf("%s differs from the manifest; %s", s.Binary, rebuildHint)
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("release %s: %w", r.Dir, err)
	}
	return nil
}
