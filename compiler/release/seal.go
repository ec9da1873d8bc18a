package release

import (
	"crypto/ecdsa"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Seal makes a release of dir, which holds the binaries and plans that m names.
// It signs each binary, fills in m's Format and Files, and writes and signs m.
func Seal(dir string, m Manifest, key *ecdsa.PrivateKey) (*Release, error) {
	r, err := seal(dir, m, key)
	if err != nil {
		return nil, fmt.Errorf("sign release: %w", err)
	}
	return r, nil
}

func seal(dir string, m Manifest, key *ecdsa.PrivateKey) (*Release, error) {
	files, err := listFiles(os.DirFS(dir))
	if err != nil {
		return nil, err
	}
	if err := checkServers(m.Servers, files); err != nil {
		return nil, err
	}
	write := func(path string, content []byte) (File, error) {
		return describe(path, content), os.WriteFile(filepath.Join(dir, path), content, 0o644)
	}
	attest := func(path string, subject File, servers ...Server) (File, error) {
		text, err := sign(provenance(subject, m.Build, servers, files), key)
		if err != nil {
			return File{}, err
		}
		return write(path, text)
	}

	for _, server := range m.Servers {
		if files[server.bundle()], err = attest(server.bundle(), files[server.Binary], server); err != nil {
			return nil, err
		}
	}
	m.Format = Format
	m.Files = slices.SortedFunc(maps.Values(files), func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	text, err := marshalFile(m)
	if err != nil {
		return nil, err
	}
	manifest, err := write(ManifestFile, text)
	if err != nil {
		return nil, err
	}
	if _, err := attest(manifestBundle, manifest, m.Servers...); err != nil {
		return nil, err
	}
	return &Release{Dir: dir, Manifest: m, Digest: manifest.SHA256, Signer: &key.PublicKey}, nil
}

func marshalFile[T bundle | Manifest](v T) ([]byte, error) {
	text, err := json.Marshal(v, jsontext.WithIndent("  "))
	return append(text, '\n'), err
}
