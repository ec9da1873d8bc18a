//go:build unix

package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"mcpdb/db/postgres/pgtest"
)

const notesProject = `
database "notes" {
  url          = "postgres://notes@localhost/notes"
  url_env      = "NOTES_URL"
  password_env = "NOTES_PASS"
}
server "notes" {
  database = database.notes
  table "memos" {}
}`

// releasedNotes is a locked project of one PostgreSQL server, with a key. prepare may add to it.
func releasedNotes(t *testing.T, prepare func(*workspace)) *workspace {
	d := pgtest.New(t, "create table memos (id serial primary key, body text, at timestamptz default now())")
	w := &workspace{t, t.TempDir(), append(os.Environ(), "NOTES_URL="+d.URL, "NOTES_PASS="+d.Password)}
	w.write("notes.hcl", notesProject)
	prepare(w)
	w.run("mcpdb", "keygen", "release")
	w.run("mcpdb", "build", "--key", "release.key", "--revision", "4f2a9c1")
	return w
}

func succeed(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// fingerprints gives the mode and digest of everything under dir.
func fingerprints(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	succeed(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil {
			content, _ := os.ReadFile(path) // a folder has none
			found[strings.TrimPrefix(path, dir)] = fmt.Sprintf("%s %x", info.Mode(), sha256.Sum256(content))
		}
		return err
	}))
	return found
}

// Only the last step compiles from nothing, since that takes a minute. The step before it
// covers what a rebuild cannot: the signatures, the manifest and the files' modes.
func TestBuildsAreReproducible(t *testing.T) {
	if testing.Short() {
		t.Skip("it compiles with empty caches")
	}
	needsCC(t)
	t.Parallel()
	first := releasedNotes(t, func(w *workspace) {
		succeed(t, os.CopyFS(w.dir, os.DirFS("examples/hotel/oracle")))
		w.run("mcpdb", "lock", "--from", "dictionary")
	})

	home, err := os.MkdirTemp("", "another user ") //nolint:usetesting // no other user could enter t.TempDir
	succeed(t, err)
	t.Cleanup(func() { first.run("sh", "-c", `chmod -R u+w "$0" && rm -r "$0"`, home) })
	second := &workspace{t, filepath.Join(home, "project"), slices.Concat(os.Environ(), []string{
		"TZ=Pacific/Kiritimati", "LC_ALL=C", "GOFLAGS=-tags=other -ldflags=-X=main.x=y", "GOAMD64=v3", "GOOS=plan9", "CGO_ENABLED=0", "CGO_CFLAGS=-O0 -g",
	})}
	succeed(t, os.CopyFS(second.dir, os.DirFS(first.dir)))
	second.run("sh", "-ec", "rm -r dist; umask 077; mcpdb build --key release.key --revision 4f2a9c1")
	if diff := cmp.Diff(fingerprints(t, filepath.Join(first.dir, "dist")), fingerprints(t, filepath.Join(second.dir, "dist"))); diff != "" {
		t.Errorf("two builds differ (-first +second):\n%s", diff)
	}

	second.write("other-cc", "echo 'another cc 1.0'")
	otherCC := second.command("mcpdb", "verify", "dist", "--trust", "release.pub", "--rebuild")
	otherCC.Env = append(otherCC.Environ(), "CC=sh other-cc")
	if out, err := otherCC.CombinedOutput(); err == nil || !strings.Contains(string(out), `the one here is "another cc 1.0"`) {
		t.Errorf("with another C compiler: %v\n%s", err, out)
	}

	// The stranger has a go env file, no cache and no key. Their modules come from this user's downloads.
	proxy := httptest.NewServer(http.FileServer(http.Dir(filepath.Join(first.run("go", "env", "GOMODCACHE"), "cache", "download"))))
	defer proxy.Close()
	second.write("../goenv", "GOPROXY="+proxy.URL+"\nGOSUMDB=off\nGOFLAGS=-race\nGOEXPERIMENT=nogreenteagc\n")
	second.run("sh", "-ec", `rm release.key; cp "$(command -v mcpdb)" ..; mkdir ../tmp`)
	rebuild := second.command("sh", "-c", "umask 027; ../mcpdb verify dist --trust release.pub --rebuild")
	rebuild.Env = []string{
		"PATH=" + filepath.Join(first.run("go", "env", "GOROOT"), "bin") + ":" + os.Getenv("PATH"), "CC=" + os.Getenv("CC"),
		"HOME=" + home, "TMPDIR=" + filepath.Join(home, "tmp"), "GOENV=" + filepath.Join(home, "goenv"), "TZ=America/St_Johns",
	}
	if os.Getuid() == 0 { // no one else can become another user
		const nobody = 65534
		second.run("chown", "-R", fmt.Sprint(nobody), home)
		rebuild.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	}
	if out, err := rebuild.CombinedOutput(); err != nil || !strings.Contains(string(out), "compiles to the same bytes") {
		t.Errorf("verify --rebuild: %v\n%s", err, out)
	}
	if left, _ := os.ReadDir(filepath.Join(home, "tmp")); len(left) > 0 {
		t.Errorf("the rebuild left %v", left)
	}
}

func lockNotes(w *workspace) { w.run("mcpdb", "lock") }

func TestKilledBuildLeavesAValidRelease(t *testing.T) {
	t.Parallel()
	w := releasedNotes(t, lockNotes)
	w.env = append(w.env, "TMPDIR="+t.TempDir())
	killed := 0
	for i, sign := range []string{"", "notes/src", ".built", "notes/notes", "site", "manifest.json", "manifest.sigstore.json"} {
		pattern := filepath.Join(w.dir, ".dist.staging-*", "release", sign)
		earlier, _ := filepath.Glob(pattern)
		build := w.command("mcpdb", "build", "--key", "release.key", "--revision", fmt.Sprint("attempt", i))
		build.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		succeed(t, build.Start())
		ended := make(chan error, 1)
		go func() { ended <- build.Wait() }()
		for len(ended) == 0 {
			if now, _ := filepath.Glob(pattern); len(now) > 0 && !slices.Equal(now, earlier) {
				_ = syscall.Kill(-build.Process.Pid, syscall.SIGKILL) // it may just have ended
				break
			}
			time.Sleep(time.Millisecond)
		}
		if <-ended != nil {
			killed++
		}
		w.run("mcpdb", "verify", "dist", "--trust", "release.pub")
	}
	w.run("mcpdb", "build", "--key", "release.key")
	if left, _ := filepath.Glob(filepath.Join(w.dir, ".dist*")); killed == 0 || left != nil {
		t.Errorf("%d builds were killed, and the next one left %v", killed, left)
	}
}

func TestCosignVerifiesARelease(t *testing.T) {
	if _, err := exec.LookPath("cosign"); err != nil {
		pgtest.Missing(t, "cosign", "micromamba install cosign")
	}
	t.Parallel()
	w := releasedNotes(t, lockNotes)
	w.env = append(w.env, "HOME="+t.TempDir())
	w.run("mcpdb", "keygen", "other")
	shown := blocks(t, "docs/releases.md", "sh")
	line := shown[slices.IndexFunc(shown, func(block string) bool { return strings.HasPrefix(block, "cosign") })]
	for file, command := range map[string]string{
		"dist/notes/notes":   strings.ReplaceAll(line, "shop", "notes"),
		"dist/manifest.json": strings.NewReplacer("shop/shop.sigstore", "manifest.sigstore", "shop/shop", "manifest.json").Replace(line),
	} {
		w.run("sh", "-ec", command)
		if w.command("sh", "-ec", strings.Replace(command, "release.pub", "other.pub", 1)).Run() == nil {
			t.Errorf("cosign accepts %s under another key", file)
		}
		w.write(file, read(t, filepath.Join(w.dir, file))+" ")
		if w.command("sh", "-ec", command).Run() == nil {
			t.Errorf("cosign accepts a changed %s", file)
		}
	}

	var bundle struct {
		Envelope struct {
			Payload string `json:"payload"`
		} `json:"dsseEnvelope"`
	}
	succeed(t, json.Unmarshal([]byte(read(t, filepath.Join(w.dir, "dist/notes/notes.sigstore.json"))), &bundle))
	if payload, _ := base64.StdEncoding.DecodeString(bundle.Envelope.Payload); !bytes.Contains(payload, []byte(`"revision":"4f2a9c1"`)) {
		t.Errorf("the provenance lacks the revision: %s", payload)
	}
}
