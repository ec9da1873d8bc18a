//go:build unix

package trail

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%.2000s", what, diff)
	}
}

// open's log may be read once the trail is closed.
func open(t *testing.T, options Options) (*Trail, *bytes.Buffer) {
	t.Helper()
	log := new(bytes.Buffer)
	trail, err := Open(options, slog.New(slog.NewTextHandler(log, nil)))
	check(t, err)
	return trail, log
}

func names(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func contents(dir string) (texts []string) {
	for _, name := range names(dir) {
		text, _ := os.ReadFile(filepath.Join(dir, name))
		texts = append(texts, string(text))
	}
	return texts
}

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// block puts a file where the folder was, and lets the trail notice.
func block(t *testing.T, dir string) (unblock func()) {
	check(t, os.RemoveAll(dir))
	check(t, os.WriteFile(dir, nil, 0o600))
	pass(time.Second)
	return func() {
		check(t, os.Remove(dir))
		pass(time.Second)
	}
}

func TestTrailsShareAFolderAndWriteBeforeReturning(t *testing.T) {
	dir := t.TempDir()
	const maxBytes = 1000
	first, _ := open(t, Options{Dir: dir, MaxFileBytes: maxBytes})
	second, _ := open(t, Options{Dir: dir, MaxFileBytes: maxBytes})
	var wg sync.WaitGroup
	for writer, trail := range slices.Repeat([]*Trail{first, second}, 8) {
		wg.Go(func() {
			for n := range 50 {
				line := fmt.Sprintf("[%d,%d]\n", writer, n)
				trail.Append([]byte(line))
				wantEqual(t, "copies of "+line, 1, strings.Count(strings.Join(contents(dir), "|"), line))
			}
		})
	}
	wg.Wait()
	check(t, first.Close())
	check(t, second.Close())
	wantEqual(t, "stats", Stats{Written: 400}, first.Stats())
	for _, text := range contents(dir) {
		if len(text) > maxBytes || !strings.HasSuffix(text, "\n") {
			t.Errorf("a file holds %q", text)
		}
	}
}

// In a synctest bubble, time starts at midnight UTC on 2000-01-01.
func TestRotation(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(day - 5*time.Millisecond)
		trail, _ := open(t, Options{Dir: dir, MaxFileBytes: 10})
		for _, line := range []string{"1234\n", "6789\n", "a\n", "longer than a file\n", "b\n", "c\n"} {
			trail.Append([]byte(line))
			time.Sleep(time.Millisecond)
		}
		check(t, trail.Close())
	})
	wantEqual(t, "files", []string{"1234\n6789\n", "a\n", "longer than a file\n", "b\n", "c\n"}, contents(dir))
	if last := names(dir)[4]; !strings.HasPrefix(last, "2000-01-02T000000.000Z-") {
		t.Errorf("the file after midnight is %s", last)
	}
}

func TestUnusedTrailLeavesNoFile(t *testing.T) {
	dir := t.TempDir()
	trail, _ := open(t, Options{Dir: dir})
	check(t, trail.Close())
	wantEqual(t, "files", nil, names(dir))
}

func TestRetentionDeletesOnlyItsOwnOldFiles(t *testing.T) {
	dir := t.TempDir()
	const expired, expiring = "1999-10-01T235959.000Z-0123abcd.jsonl", "1999-10-03T000000.000Z-0123abcd.jsonl"
	const link = "1990-01-02T000000.000Z-0123abcd.jsonl"
	kept := []string{"1990-01-01.jsonl", "1990-01-01T000000.000Z-0123abcd.jsonl.gz", link, "copy of " + expired, "notes.txt"}
	check(t, os.Symlink("notes.txt", filepath.Join(dir, link)))
	for _, name := range append(kept, expired, expiring) {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte("x\n"), 0o600))
	}
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(day - time.Minute)
		trail, _ := open(t, Options{Dir: dir})
		pass(time.Second)
		wantEqual(t, "files left", []bool{false, true}, []bool{slices.Contains(names(dir), expired), slices.Contains(names(dir), expiring)})
		pass(time.Hour)
		check(t, trail.Close())
	})
	wantEqual(t, "files", kept, names(dir))
}

func TestTotalCapDeletesTheOldest(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		trail, log := open(t, Options{Dir: dir, MaxFileBytes: 2, MaxTotalBytes: 6})
		for n := range 5 {
			pass(time.Second)
			trail.Append(fmt.Appendln(nil, n))
		}
		pass(time.Second)
		check(t, trail.Close())
		wantEqual(t, "warnings", 2, strings.Count(log.String(), "deleted an audit file early"))
	})
	wantEqual(t, "files", []string{"2\n", "3\n", "4\n"}, contents(dir))
}

func TestMovedFileIsReplaced(t *testing.T) {
	dir, archive := t.TempDir(), t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		trail, _ := open(t, Options{Dir: dir})
		trail.Append([]byte("before\n"))
		check(t, os.Rename(filepath.Join(dir, names(dir)[0]), filepath.Join(archive, "old")))
		pass(time.Second)
		trail.Append([]byte("after\n"))
		check(t, trail.Close())
	})
	wantEqual(t, "files", []string{"before\n", "after\n"}, append(contents(archive), contents(dir)...))
}

// A limit on the size of files cuts a write short, just as a full disk does.
func TestFullDiskLosesAndTearsNothing(t *testing.T) {
	var usual syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	defer syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual) //nolint:errcheck // in case the test ends early
	const room = 4 << 20                                  // more than "go test" writes
	dir, filler := t.TempDir(), strings.Repeat("x", room-10)+"\n"
	synctest.Test(t, func(t *testing.T) {
		trail, log := open(t, Options{Dir: dir})
		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: room, Max: usual.Max}))
		trail.Append([]byte(filler))
		wantEqual(t, "refusing with room left", false, trail.Refusing())
		trail.Append([]byte("fits\ndoes not fit\n"))
		trail.Append([]byte("was running\n"))
		pass(45 * time.Second)
		wantEqual(t, "refusing", true, trail.Refusing())
		wantEqual(t, "stats", Stats{Written: 2, Pending: 2}, trail.Stats())
		wantEqual(t, "files", []string{filler + "fits\n"}, contents(dir))

		check(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))
		pass(time.Second)
		wantEqual(t, "refusing with room again", false, trail.Refusing())
		wantEqual(t, "stats", Stats{Written: 4}, trail.Stats())
		check(t, trail.Close())
		wantEqual(t, "files", []string{filler + "fits\ndoes not fit\nwas running\n"}, contents(dir))
		wantEqual(t, "alarms", 2, strings.Count(log.String(), `level=ERROR msg="cannot write the audit trail: new calls are refused`))
	})
}

func TestLossIsBoundedCountedAndRecorded(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "audit")
	line := []byte(strings.Repeat("x", 1<<20-1) + "\n")
	synctest.Test(t, func(t *testing.T) {
		trail, _ := open(t, Options{Dir: dir, Continue: true})
		unblock := block(t, dir)
		for range 10 {
			trail.AppendRefusal(line)
		}
		wantEqual(t, "after a flood of refusals", Stats{Pending: 8, Dropped: 2}, trail.Stats())
		for range 60 {
			trail.Append(line)
		}
		wantEqual(t, "after calls", Stats{Pending: 64, Dropped: 6}, trail.Stats())
		wantEqual(t, "refusing", false, trail.Refusing())
		unblock()
		wantEqual(t, "in the end", Stats{Written: 65, Dropped: 6}, trail.Stats())
		if err := trail.Close(); err == nil || !strings.Contains(err.Error(), "6 lost") {
			t.Errorf("Close returned %v", err)
		}
	})
	const gap = `"event":"records-lost","outcome":"error","detail":"records lost while the trail could not be written: 6"}` + "\n"
	wantEqual(t, "ends with the gap", true, strings.HasSuffix(contents(dir)[0], gap))
}

func TestCloseLogsWhatItCannotWrite(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "audit")
	synctest.Test(t, func(t *testing.T) {
		trail, log := open(t, Options{Dir: dir})
		block(t, dir)
		trail.Append([]byte("precious\n"))
		if err := trail.Close(); err == nil || !strings.Contains(log.String(), "record=precious") {
			t.Errorf("Close returned %v, and logged\n%s", err, log)
		}
	})
}

func TestFailuresAmidCallsLoseNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "audit")
	synctest.Test(t, func(t *testing.T) {
		trail, _ := open(t, Options{Dir: dir})
		unblock := block(t, dir)
		var want []string
		var wg sync.WaitGroup
		for n := range 600 {
			line := fmt.Sprintf("%03d", n)
			want = append(want, line)
			wg.Go(func() {
				time.Sleep(time.Duration(n%3) * time.Second) // as the trail retries
				trail.Append([]byte(line + "\n"))
			})
		}
		pass(time.Second)
		unblock()
		wg.Wait()
		wantEqual(t, "lines", want, slices.Sorted(strings.FieldsSeq(strings.Join(contents(dir), ""))))
		check(t, trail.Close())
	})
}

func TestFromEnvironment(t *testing.T) {
	read := func(variables map[string]string) (Settings, error) {
		return FromEnvironment(func(name string) string { return variables[name] })
	}
	got, err := read(nil)
	check(t, err)
	wantEqual(t, "defaults", Settings{MaxBytes: 8192, Files: Options{Retention: 90 * day, MaxFileBytes: 1 << 20, MaxTotalBytes: 512 << 20}}, got)

	got, err = read(map[string]string{
		levelVariable: " VALUES\r", maxBytesVariable: "0", dirVariable: "audit", totalVariable: "0", segmentVariable: "10",
		retentionVariable: "0", failureVariable: "continue",
	})
	check(t, err)
	wantEqual(t, "all set", Settings{Values: true, Files: Options{Dir: "audit", Retention: forever, MaxFileBytes: 10, Continue: true}}, got)

	_, err = read(map[string]string{levelVariable: "all", retentionVariable: "-1", totalVariable: "100"})
	wantEqual(t, "mistakes", `MCP_AUDIT_LEVEL must be names or values, not "all"
MCP_AUDIT_RETENTION_DAYS must be a whole number from 0 to 36500, not "-1"
MCP_AUDIT_FILE_MAX_BYTES (100) must be at least MCP_AUDIT_FILE_SEGMENT_BYTES (1048576)`, fmt.Sprint(err))
}
