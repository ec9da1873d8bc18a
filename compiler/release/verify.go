package release

import (
	"bytes"
	"crypto/ecdsa"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// Verify checks that a trusted key signed the manifest and each binary in dir,
// and that dir holds the manifest's files and no others.
//
// The files can still change afterwards: run a binary through [Release.CopyBinary].
func Verify(dir string, trust []*ecdsa.PublicKey) (*Release, error) {
	r, err := verify(dir, trust)
	if err != nil {
		return nil, fmt.Errorf("release %s: %w", dir, err)
	}
	return r, nil
}

func verify(dir string, trust []*ecdsa.PublicKey) (*Release, error) {
	fsys := os.DirFS(dir)
	var signer *ecdsa.PublicKey
	r, err := open(dir, func(manifest File) (err error) {
		signer, err = checkSignature(fsys, manifestBundle, manifest, trust)
		return err
	})
	if err != nil {
		return nil, err
	}
	r.Signer = signer
	found, err := listFiles(fsys)
	if err != nil {
		return nil, err
	}
	if differences := compareFiles(r.Manifest.filesByPath(), found); differences != nil {
		return nil, fmt.Errorf("its files differ from the signed manifest; %s:%w", rebuildHint, differences)
	}
	for _, server := range r.Manifest.Servers {
		if _, err := checkSignature(fsys, server.bundle(), found[server.Binary], trust); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// CompareRebuilt lists how r differs from dir, an unsealed build whose manifest would be m.
func (r *Release) CompareRebuilt(dir string, m Manifest) (Differences, error) {
	rebuilt, err := listFiles(os.DirFS(dir))
	if err != nil {
		return nil, err
	}
	released := r.Manifest.filesByPath()
	for _, server := range r.Manifest.Servers {
		delete(released, server.bundle()) // only the key's holder can make it again
	}
	differences := compareFiles(rebuilt, released)

	// What a gateway is told of the servers must follow from the project too.
	claimed, err := marshalFile(Manifest{Servers: r.Manifest.Servers})
	if err != nil {
		return nil, err
	}
	derived, err := marshalFile(Manifest{Servers: m.Servers})
	if !bytes.Equal(claimed, derived) {
		differences = append(differences, Difference{"changed", ManifestFile})
	}
	return differences, err
}

// Difference is a file of a release that is not as it should be.
type Difference struct {
	// Kind is "changed", "missing", "extra" or "link", which includes special files.
	Kind string `json:"kind"`
	Path string `json:"path"`
}

// Differences is an error, with a line for each file.
type Differences []Difference

// Error quotes the paths, since an extra file's name is anyone's choice.
func (differences Differences) Error() string {
	var text strings.Builder
	for _, d := range differences {
		if d.Kind == "link" {
			fmt.Fprintf(&text, "\n  refused: %q is a link or special file", d.Path)
		} else {
			fmt.Fprintf(&text, "\n  %s: %q", d.Kind, d.Path)
		}
	}
	return text.String()
}

func compareFiles(expected, found map[string]File) (differences Differences) {
	for _, path := range slices.Sorted(maps.Keys(expected)) {
		if file, ok := found[path]; !ok {
			differences = append(differences, Difference{"missing", path})
		} else if file != expected[path] && file.SHA256 != "" {
			differences = append(differences, Difference{"changed", path})
		}
	}
	for _, path := range slices.Sorted(maps.Keys(found)) {
		if _, ok := expected[path]; found[path].SHA256 == "" {
			differences = append(differences, Difference{"link", path})
		} else if !ok {
			differences = append(differences, Difference{"extra", path})
		}
	}
	return differences
}
