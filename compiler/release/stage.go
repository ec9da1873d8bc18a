package release

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Staging is a release in the making. Until Commit, the earlier one is untouched.
type Staging struct {
	Dir string // empty at first; build and seal here

	out         string
	replaceable func(dir string) error
	scratch     *Scratch
}

// Stage prepares to replace out, which must be absent, empty or a release and
// nothing more. Defer Discard.
func Stage(out string) (*Staging, error) { return StageFolder(out, checkReplaceable) }

// StageFolder is [Stage] for any folder that replaceable does not object to.
func StageFolder(out string, replaceable func(dir string) error) (*Staging, error) {
	out, err := filepath.Abs(out)
	if err != nil {
		return nil, err
	}
	if target, err := filepath.EvalSymlinks(out); err == nil {
		out = target // a link keeps pointing at the release
	}
	if err := replaceable(out); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(filepath.Dir(out), 0o755); err != nil {
		return nil, err
	}
	scratch, err := NewScratch(filepath.Dir(out), "."+filepath.Base(out)+".staging-")
	if err != nil {
		return nil, err
	}
	s := &Staging{Dir: filepath.Join(scratch.Dir, "release"), out: out, replaceable: replaceable, scratch: scratch}
	if err := os.Mkdir(s.Dir, 0o755); err != nil {
		s.Discard()
		return nil, err
	}
	return s, nil
}

// Commit puts Dir in the place of the earlier release, readable by everyone.
func (s *Staging) Commit() error {
	defer s.Discard()
	if err := makeReadable(s.Dir); err != nil {
		return err
	}
	// Again, since a build is long enough for someone to save a file there.
	if err := s.replaceable(s.out); err != nil {
		return err
	}
	// With a folder always there, first and later builds end the same way.
	if err := os.MkdirAll(s.out, 0o755); err != nil {
		return err
	}
	err := exchange(s.Dir, s.out)
	if errors.Is(err, errors.ErrUnsupported) {
		err = replaceInTwoSteps(s.Dir, s.out)
	}
	if err != nil {
		return fmt.Errorf("replace %s: %w", s.out, err)
	}
	return nil
}

// replaceInTwoSteps leaves nothing at out for a moment.
func replaceInTwoSteps(staged, out string) error {
	earlier := staged + ".earlier"
	if err := os.Rename(out, earlier); err != nil {
		return err
	}
	if err := os.Rename(staged, out); err != nil {
		return errors.Join(err, os.Rename(earlier, out))
	}
	return nil
}

// Discard removes what was staged. After Commit it does nothing.
func (s *Staging) Discard() {
	_ = s.scratch.Remove() // what stays, the next build removes
}

// checkReplaceable refuses a folder that holds anything a build did not write.
func checkReplaceable(out string) error {
	entries, err := os.ReadDir(out)
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(entries) == 0 {
		return nil
	} else if err != nil {
		return fmt.Errorf("%w; choose another output folder", err)
	}
	r, err := Open(out)
	if errors.Is(err, errNewerFormat) {
		return err
	} else if err != nil {
		return fmt.Errorf("%s is not empty and is not a release, so a build will not replace it; choose another output folder, or empty it", out)
	}
	own := map[string]bool{ManifestFile: true, manifestBundle: true}
	for _, file := range r.Manifest.Files {
		top, _, _ := strings.Cut(file.Path, "/")
		own[top] = true
	}
	var foreign []string
	for _, entry := range entries {
		if !own[entry.Name()] {
			foreign = append(foreign, entry.Name())
		}
	}
	if len(foreign) > 0 {
		return fmt.Errorf("%s holds %q besides its release, so a build will not replace it; move that away, or choose another output folder", out, foreign)
	}
	return nil
}

// makeReadable undoes the umask: a gateway often runs as another user.
func makeReadable(dir string) error {
	return filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		if info.Mode()&0o100 != 0 {
			return os.Chmod(path, 0o755)
		}
		return os.Chmod(path, 0o644)
	})
}
