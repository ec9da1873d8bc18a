package release

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
)

// listFiles describes every file in a release but the manifest and its
// signature, by path. A link or special file is not opened, and has no digest.
func listFiles(fsys fs.FS) (map[string]File, error) {
	files := map[string]File{}
	err := fs.WalkDir(fsys, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || path == ManifestFile || path == manifestBundle {
			return err
		}
		if !entry.Type().IsRegular() {
			files[path] = File{Path: path}
			return nil
		}
		files[path], err = copyFile(io.Discard, fsys, path)
		return err
	})
	return files, err
}

// Describe gives the size and digest of the file at path in the release dir.
func Describe(dir, path string) (File, error) { return copyFile(io.Discard, os.DirFS(dir), path) }

// copyFile copies a file to w and describes the very bytes that it copied.
func copyFile(w io.Writer, fsys fs.FS, path string) (File, error) {
	if err := checkRegular(fsys, path); err != nil {
		return File{}, err
	}
	file, err := fsys.Open(path)
	if err != nil {
		return File{}, err
	}
	defer file.Close() //nolint:errcheck // only read
	hash := sha256.New()
	size, err := io.Copy(io.MultiWriter(w, hash), file)
	return File{Path: path, Size: size, SHA256: hex.EncodeToString(hash.Sum(nil))}, err
}

// Bounds on the files that are read into memory, as listed in docs/limits.md.
// The first two are read before anything says that they can be trusted.
const (
	maxBundleBytes   = 1 << 20
	maxManifestBytes = 16 << 20
	maxContentBytes  = 256 << 20
)

func readFile(fsys fs.FS, path string, limit int64) ([]byte, error) {
	if err := checkRegular(fsys, path); err != nil {
		return nil, err
	}
	if info, err := fs.Stat(fsys, path); err == nil && info.Size() > limit {
		return nil, fmt.Errorf("%q is larger than %d MiB; %s", path, limit>>20, rebuildHint)
	}
	return fs.ReadFile(fsys, path)
}

// checkRegular comes before opening, which follows a link and blocks on a pipe.
func checkRegular(fsys fs.FS, path string) error {
	info, err := fs.Lstat(fsys, path)
	if err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%q is a link or special file, and a release holds only regular files; %s", path, rebuildHint)
	}
	return err
}

func describe(path string, content []byte) File {
	sum := sha256.Sum256(content)
	return File{Path: path, Size: int64(len(content)), SHA256: hex.EncodeToString(sum[:])}
}

// createFile fills a file that must not exist yet, and removes it on failure.
func createFile(name string, mode fs.FileMode, fill func(*os.File) error) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	if err := errors.Join(fill(file), file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}
