package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/db/postgres/pgtest"
	"mcpdb/site/browsertest"
)

var screenshot = flag.String("screenshot", "", "have TestSiteOfAPullRequest write the README's picture to this file")

// lockedHotel is the PostgreSQL example, locked against a database of its own.
func lockedHotel(t *testing.T) *workspace {
	t.Helper()
	example := filepath.Join("examples", "hotel", "postgres")
	w, _ := newWorkspace(t, read(t, filepath.Join(example, "schema.sql")))
	if err := os.CopyFS(w.dir, os.DirFS(example)); err != nil {
		t.Fatal(err)
	}
	w.run("mcpdb", "lock")
	return w
}

func TestSiteOfAPullRequest(t *testing.T) {
	t.Parallel()
	b, w, base := browsertest.New(t), lockedHotel(t), t.TempDir()
	if err := os.CopyFS(base, os.DirFS(w.dir)); err != nil {
		t.Fatal(err)
	}
	edit := func(file, from, to string) {
		w.write(file, strings.Replace(read(t, filepath.Join(w.dir, file)), from, to, 1))
	}
	edit("customer.hcl", `["read", "delete"]`, `["read", "update", "delete"]`)
	edit("customer.hcl", "Cancel one booking.", "Cancel one booking, at once.")
	edit("staff.hcl", `["read", "create"]`, `["read"]`)
	w.run("mcpdb", "site", "--out", "review", "--base", base)

	b.Open(filepath.Join(w.dir, "review", "index.html"))
	for _, want := range []string{"3 changes widen access", "Can change bookings update, delete", "acme_assistant as acme"} {
		if got := b.Text("main"); !strings.Contains(got, want) {
			t.Errorf("the overview does not say %q. It says:\n%s", want, got)
		}
	}
	if *screenshot != "" {
		browsertest.Run(b, chromedp.EmulateViewport(1200, 950))
		if err := os.WriteFile(*screenshot, browsertest.Run(b, chromedp.CaptureScreenshot()), 0o644); err != nil {
			t.Fatal(err)
		}
	}

	// A reviewer follows the first widening to its SQL.
	b.Click(".notice li a")
	b.Click(".change:target dt div:last-child a")
	b.Click(".summary a[href$=bookings_update]")
	b.Wait(`document.querySelector(".tool:target")`)
	if got, want := b.Text(".tool:target"), "where id = :row.id and bookings.customer = :context.CUSTOMER"; !strings.Contains(got, want) {
		t.Errorf("the new tool's SQL lacks %q:\n%s", want, got)
	}
}

// TestSiteOfARelease holds the site to its word, against the binaries beside it.
func TestSiteOfARelease(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("openssl"); err != nil {
		pgtest.Missing(t, "OpenSSL", `run "apt install openssl"`)
	}
	w := lockedHotel(t)
	w.run("mcpdb", "keygen", "release")
	w.run("mcpdb", "build", "--key", "release.key")
	page := func(name string) string { return read(t, filepath.Join(w.dir, "dist", "site", name)) }
	commands := func(page string) (lines []string) {
		for _, match := range regexp.MustCompile(`(?s)class="command"><pre><code>(.*?)</code>`).FindAllStringSubmatch(page, -1) {
			lines = append(lines, html.UnescapeString(match[1]))
		}
		return lines
	}

	// Each tool has an example, which gets as far as the database.
	pages, _ := filepath.Glob(filepath.Join(w.dir, "dist", "site", "server-*-*.html"))
	if len(pages) == 0 {
		t.Fatal("the site has no page of an object")
	}
	for _, file := range pages {
		text := read(t, file)
		calls := commands(text)
		if tools := strings.Count(text, `class="card tool"`); len(calls) != tools || tools == 0 {
			t.Errorf("%s has %d examples of %d tools", file, len(calls), tools)
		}
		for _, call := range calls {
			// Made-up values may break a foreign key.
			if out, err := w.command("sh", "-c", call).CombinedOutput(); err != nil && !regexp.MustCompile(`23503|is not free`).Match(out) {
				t.Errorf("%s: %v\n%s", call, err, out)
			}
		}
	}

	binary := filepath.Join(w.dir, "dist", "hotel_staff", "hotel_staff")
	list := jsontext.Value(w.run(binary, "--list-tools"))
	if err := list.Compact(); err != nil {
		t.Fatal(err)
	}
	size := len(list[strings.IndexByte(string(list), '[') : strings.LastIndexByte(string(list), ']')+1])
	if want := fmt.Sprintf("<b>%d,%03d bytes</b>", size/1000, size%1000); !strings.Contains(page("server-hotel_staff.html"), want) {
		t.Errorf("the site does not give the size of the server's tool list, %s", want)
	}

	// The slow or foreign commands of the page have tests of their own.
	provenance := page("provenance.html")
	if digest := fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, binary)))); !strings.Contains(provenance, digest) {
		t.Errorf("the site does not give the binary's digest, %s", digest)
	}
	for _, command := range commands(provenance) {
		if strings.HasPrefix(command, "cosign") || strings.HasSuffix(command, "--rebuild") {
			continue
		}
		if out := w.run("sh", "-c", command); strings.HasPrefix(command, "openssl") && !strings.Contains(provenance, "<code>"+strings.Fields(out)[0]+"</code>") {
			t.Errorf("%s gives %s, which is not the key on the page", command, out)
		}
	}

	if out, _ := w.command("mcpdb", "site", "--out", "dist/site").CombinedOutput(); !strings.Contains(string(out), "site of a signed release") {
		t.Errorf("mcpdb site did not refuse to replace a release's site: %s", out)
	}
	w.run("mcpdb", "site", "--out", "review", "--base", "dist")
	if overview := read(t, filepath.Join(w.dir, "review", "index.html")); !strings.Contains(overview, "No server has changed") {
		t.Errorf("a project differs from its own release:\n%s", overview)
	}
}
