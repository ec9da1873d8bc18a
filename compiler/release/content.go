package release

import (
	"fmt"
	"os"
	"slices"
)

// ReadFile returns a file of the release, if it still holds the manifest's bytes.
func (r *Release) ReadFile(path string) ([]byte, error) {
	content, err := readFile(os.DirFS(r.Dir), path, maxContentBytes)
	if err == nil && !slices.Contains(r.Manifest.Files, describe(path, content)) {
		err = fmt.Errorf("%s differs from the manifest; %s", path, rebuildHint)
	}
	if err != nil {
		return nil, fmt.Errorf("release %s: %w", r.Dir, err)
	}
	return content, nil
}
