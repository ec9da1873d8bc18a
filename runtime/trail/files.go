package trail

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"time"
)

const (
	day        = 24 * time.Hour
	nameLayout = "2006-01-02T150405.000Z"
)

var ownName = regexp.MustCompile(`^(.{22})-[0-9a-f]{8}\.jsonl$`)

// End returns the time by which a file was last written: the end of the UTC day
// in its name. It reports false for a name that no trail gives its files.
func End(name string) (time.Time, bool) {
	match := ownName.FindStringSubmatch(name)
	if match == nil {
		return time.Time{}, false
	}
	began, err := time.Parse(nameLayout, match[1])
	return began.Truncate(day).Add(day), err == nil
}

// files writes whole lines to one file after another.
type files struct {
	dir      string
	maxBytes int64

	file    *os.File // nil if the next write must start one
	name    string
	day     time.Time
	size    int64
	checked int64 // the Unix time at which file was last known to be in its place
	unsynced
}

// unsynced are the files that may hold what is not yet on the disk.
type unsynced struct {
	open    *os.File
	retired []*os.File
}

// write returns how much of lines is stored, which always ends a line.
func (f *files) write(lines []byte, now time.Time) (done int, err error) {
	for done < len(lines) {
		rest := lines[done:]
		first := bytes.IndexByte(rest, '\n') + 1
		if !f.usable(now) || f.size > 0 && f.size+int64(first) > f.maxBytes {
			if err := f.rotate(now); err != nil {
				return done, err
			}
		}
		if room := max(f.maxBytes-f.size, int64(first)); room < int64(len(rest)) {
			rest = wholeLines(rest[:room])
		}
		n, err := f.file.Write(rest)
		whole := len(wholeLines(rest[:n]))
		done, f.size, f.open = done+whole, f.size+int64(whole), f.file
		if err != nil {
			f.takeBack(n - whole)
			return done, err
		}
	}
	return done, nil
}

func wholeLines(text []byte) []byte { return text[:bytes.LastIndexByte(text, '\n')+1] }

// usable notices a file that was moved or deleted, which would swallow records
// without an error.
func (f *files) usable(now time.Time) bool {
	if f.file == nil {
		return false
	}
	if now.Unix() == f.checked {
		return true
	}
	f.checked = now.Unix()
	opened, err := f.file.Stat()
	named, namedErr := os.Stat(f.file.Name())
	return err == nil && namedErr == nil && os.SameFile(opened, named) && now.Truncate(day).Equal(f.day)
}

// takeBack removes the part of a line that a full disk left. Failing that, it
// leaves the file, so that the part spoils no other line.
func (f *files) takeBack(n int) {
	if n == 0 {
		return
	}
	if info, err := f.file.Stat(); err != nil || f.file.Truncate(info.Size()-int64(n)) != nil {
		f.retire()
	}
}

func (f *files) rotate(now time.Time) (err error) {
	f.retire()
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return err
	}
	var unique [4]byte
	rand.Read(unique[:])
	name := fmt.Sprintf("%s-%x.jsonl", now.UTC().Format(nameLayout), unique)
	if f.file, err = os.OpenFile(filepath.Join(f.dir, name), os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_EXCL, 0o600); err == nil {
		f.name, f.day, f.size, f.checked = name, now.Truncate(day), 0, now.Unix()
	}
	return err
}

func (f *files) retire() {
	if f.file == nil {
		return
	}
	if f.size == 0 {
		_ = os.Remove(f.file.Name()) // it holds no record, so it may as well stay
	}
	f.retired, f.file, f.open = append(f.retired, f.file), nil, nil
}

// takeUnsynced hands over the slow work, to be done while writing goes on.
func (f *files) takeUnsynced() (taken unsynced) {
	taken, f.unsynced = f.unsynced, unsynced{}
	return taken
}

func (u unsynced) sync() (err error) {
	if u.open != nil {
		err = u.open.Sync()
	}
	for _, file := range u.retired {
		err = errors.Join(err, file.Sync(), file.Close())
	}
	return err
}
