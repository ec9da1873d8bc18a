package site

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// Every file of a site has one of these stamps near its start.
const (
	previewStamp = "mcpdb review site, unsigned"
	releaseStamp = "mcpdb review site, part of a release"
	stampWithin  = 256 // bytes
)

func (r Review) stamp() string {
	if r.Provenance != nil {
		return releaseStamp
	}
	return previewStamp
}

// Replaceable refuses a folder that holds anything but the files of a site, and
// a site that a release's signature covers. The folder need not exist.
func Replaceable(dir string) error {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%w; choose another output folder", err)
	}
	for _, entry := range entries {
		var start []byte
		if entry.Type().IsRegular() {
			if start, err = readStart(filepath.Join(dir, entry.Name())); err != nil {
				return err
			}
		}
		switch {
		case entry.Name() == ".DS_Store": // left by looking at the folder on a Mac
		case bytes.Contains(start, []byte(releaseStamp)):
			return fmt.Errorf("%s is the site of a signed release, which would no longer verify; choose another output folder", dir)
		case !bytes.Contains(start, []byte(previewStamp)):
			return fmt.Errorf("%s holds %q, which is no part of a review site, so it will not be replaced; choose another output folder, or empty it", dir, entry.Name())
		}
	}
	return nil
}

func readStart(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close() //nolint:errcheck // it is only read
	return io.ReadAll(io.LimitReader(file, stampWithin))
}
