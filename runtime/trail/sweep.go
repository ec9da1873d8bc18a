package trail

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// sweep deletes the trail's files that are too old, and then the oldest of too
// many, short of the current one. It spares all that no trail wrote.
func sweep(options Options, current string, log *slog.Logger) {
	entries, err := os.ReadDir(options.Dir)
	if err != nil {
		log.Warn("cannot look for old audit files", "cause", err)
	}
	var files []fs.FileInfo
	var total int64
	for _, entry := range entries {
		if _, ours := End(entry.Name()); !ours || !entry.Type().IsRegular() {
			continue
		}
		if info, err := entry.Info(); err == nil { // or another process has just deleted it
			files, total = append(files, info), total+info.Size()
		}
	}
	slices.SortStableFunc(files, func(a, b fs.FileInfo) int { return a.ModTime().Compare(b.ModTime()) })

	for _, file := range files {
		end, _ := End(file.Name())
		expired := time.Since(end) > options.Retention
		crowded := options.MaxTotalBytes > 0 && total > options.MaxTotalBytes
		if !expired && (!crowded || file.Name() == current) {
			continue
		}
		if err := os.Remove(filepath.Join(options.Dir, file.Name())); err != nil && !errors.Is(err, fs.ErrNotExist) {
			log.Warn("cannot delete an old audit file", "cause", err)
			continue
		}
		total -= file.Size()
		if expired {
			log.Info("deleted an audit file that was past its retention", "file", file.Name())
		} else {
			log.Warn("deleted an audit file early, to keep the trail within its size", "file", file.Name(), "max_bytes", options.MaxTotalBytes)
		}
	}
}
