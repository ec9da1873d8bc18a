//go:build unix

package gateway

import (
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"mcpdb/compiler/release"
	"mcpdb/hcl"
	"mcpdb/runtime/link"
)

const (
	bearer    = "Bearer a1.secret"
	bodyLimit = 1024
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual[T any](t testing.TB, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantText(t testing.TB, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%q is not in:\n%s", part, got)
		}
	}
}

func eventually(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !happened(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}

func text(value string) hcl.Text { return hcl.Text{Value: value} }

func newProject(dir string) *hcl.Project {
	return &hcl.Project{
		Dir: dir,
		Gateway: &hcl.Gateway{
			Listen:   "127.0.0.1:0",
			StateDir: filepath.Join(dir, ".mcpdb"),
			Releases: []*hcl.Release{releaseBlock(dir, "main")},
		},
		Accounts: []*hcl.Account{{
			Name: text("app"),
			Tokens: []*hcl.Token{
				{ID: text("a1"), SHA256: hashSecret("secret"), Expires: time.Now().Add(time.Hour)},
				{ID: text("old"), SHA256: hashSecret("secret"), Expires: time.Now().Add(-time.Second)},
			},
			Grants: []*hcl.Grant{{
				Server: text("shop"), Tools: []hcl.Text{text("orders_*")}, ReadOnly: true,
				Context: map[string]hcl.Text{"CUSTOMER": text("SUZY")}, ContextFromURL: []hcl.Text{text("REGION")},
			}},
		}},
	}
}

func releaseBlock(dir, name string) *hcl.Release {
	return &hcl.Release{Name: text(name), Path: filepath.Join(dir, name), Trust: []string{filepath.Join(dir, name+".pub")}}
}

func newManifest(servers ...string) release.Manifest {
	m := release.Manifest{Build: release.Build{Target: runtime.GOOS + "/" + runtime.GOARCH, Link: link.Version}}
	for _, name := range servers {
		m.Servers = append(m.Servers, release.Server{
			Name: name, Owner: "alice", Binary: name + "/" + name, Plan: name + "/plan.json",
			Env: []string{"SHOP_PASS"}, Contexts: []string{"REGION", "CUSTOMER"}, Tools: []string{"orders_list"},
			MaxRequestBytes: bodyLimit,
		})
	}
	return m
}

// fixture is a project on disk and, after start, its gateway and a client.
type fixture struct {
	testing.TB
	*Gateway
	project  *hcl.Project
	versions map[string]string // of each server
	client   *http.Client
	log      logBuffer
}

func newFixture(t testing.TB, m release.Manifest) *fixture {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	f := &fixture{TB: t, project: newProject(dir), versions: map[string]string{}}
	f.seal("main", m)
	return f
}

func startShop(t testing.TB) *fixture {
	t.Helper()
	f := newFixture(t, newManifest("shop"))
	f.start()
	return f
}

func (f *fixture) path(name string) string { return filepath.Join(f.project.Dir, name) }

func (f *fixture) read(name string) []byte {
	f.Helper()
	content, err := os.ReadFile(name)
	check(f, err)
	return content
}

func (f *fixture) write(name, content string) {
	f.Helper()
	check(f, os.MkdirAll(filepath.Dir(f.path(name)), 0o755))
	check(f, os.WriteFile(f.path(name), []byte(content), 0o644))
}

// seal makes or replaces a release, with a key of its own. Its binaries are scripts
// that run this test's, and differ only by f.versions.
func (f *fixture) seal(name string, m release.Manifest) {
	f.Helper()
	self, err := os.Executable()
	check(f, err)
	check(f, os.RemoveAll(f.path(name)))
	for _, s := range m.Servers {
		f.write(name+"/"+s.Binary, fmt.Sprintf("#!/bin/sh\nexec %q \"$0\" %q \"$@\"\n", self, f.versions[s.Name]))
		f.write(name+"/"+s.Plan, `{"server":{"audit_args":["customer_id"]}}`)
	}
	f.write(name+"/site/index.html", "<p>the site of "+name)
	if f.glob(name+".key") == nil {
		check(f, release.GenerateKey(f.path(name)))
	}
	key, err := release.ParsePrivateKey(f.read(f.path(name + ".key")))
	check(f, err)
	_, err = release.Seal(f.path(name), m, key)
	check(f, err)
}

// reload gives the gateway a new project, as change makes it.
func (f *fixture) reload(change func(*hcl.Project)) error {
	f.project = newProject(f.project.Dir)
	if change != nil {
		change(f.project)
	}
	return f.Reload(f.Context(), f.project)
}

func (f *fixture) logger() *slog.Logger { return slog.New(slog.NewTextHandler(&f.log, nil)) }

func (f *fixture) start() {
	f.Helper()
	// The gateway must outlive the context that bounds its start.
	ctx, cancel := context.WithCancel(f.Context())
	defer cancel()
	g, err := Start(ctx, f.project, f.logger())
	check(f, err)
	f.Gateway, f.client = g, f.newClient(g.CAFile(), false)
	f.Cleanup(func() { _ = g.Shutdown(f.Context()) })
}

func (f *fixture) newClient(caFile string, http2 bool) *http.Client {
	roots := x509.NewCertPool()
	if caFile != "" {
		roots.AppendCertsFromPEM(f.read(caFile))
	}
	return &http.Client{Transport: &http.Transport{
		TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: http2, MaxIdleConnsPerHost: 64,
	}}
}

func (f *fixture) request(target, body string) *http.Request {
	f.Helper()
	req, err := http.NewRequestWithContext(f.Context(), http.MethodPost, f.URL()+target, strings.NewReader(body))
	check(f, err)
	req.Header.Set("Authorization", bearer)
	return req
}

type response struct {
	status int // zero if the request failed; body then says why
	proto  string
	header http.Header
	body   string
}

func (f *fixture) send(req *http.Request) response {
	resp, err := f.client.Do(req)
	if err != nil {
		return response{body: err.Error()}
	}
	defer resp.Body.Close() //nolint:errcheck // only read
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return response{body: err.Error()}
	}
	return response{resp.StatusCode, resp.Proto, resp.Header, string(body)}
}

func (f *fixture) post(target string) response { return f.send(f.request(target, "{}")) }

// get sends no token.
func (f *fixture) get(url string) response {
	f.Helper()
	req, err := http.NewRequestWithContext(f.Context(), http.MethodGet, url, nil)
	check(f, err)
	return f.send(req)
}

func (f *fixture) echo(req *http.Request) (e echo) {
	f.Helper()
	resp := f.send(req)
	if resp.status != http.StatusOK {
		f.Fatalf("got %d %s", resp.status, resp.body)
	}
	check(f, json.Unmarshal([]byte(resp.body), &e))
	return e
}

// startWaitingCall returns once a call that waits for proceedFile is in the server.
func (f *fixture) startWaitingCall(ctx context.Context) <-chan response {
	f.Helper()
	req, result := f.request("/mcp/shop?wait", "{}").WithContext(ctx), make(chan response, 1)
	go func() { result <- f.send(req) }()
	f.awaitLog("call is waiting")
	return result
}

func (f *fixture) awaitLog(part string) {
	f.Helper()
	eventually(f, "the log says "+part, func() bool { return strings.Contains(f.log.String(), part) })
}

func (f *fixture) anyServerAlive() bool {
	lock := flock.New(f.path(aliveFile))
	free, err := lock.TryLock()
	check(f, err)
	check(f, lock.Unlock())
	return !free
}

func (f *fixture) glob(pattern string) []string {
	matches, err := filepath.Glob(f.path(pattern))
	check(f, err)
	return matches
}

func (f *fixture) wantNothingLeft() {
	f.Helper()
	wantEqual(f, "a server is alive", false, f.anyServerAlive())
	wantEqual(f, "private copies", nil, f.glob(".mcpdb/run-*"))
}

type record struct {
	Values  map[string]string `json:"values"`
	Event   string            `json:"event"`
	Subject string            `json:"subject"`
	Reason  string            `json:"reason"`
	Detail  string            `json:"detail"`
	Account string            `json:"account"`
	TokenID string            `json:"token_id"`
	Server  string            `json:"server"`
	Release string            `json:"release"`
	Tool    string            `json:"tool"`
	Outcome string            `json:"outcome"`
	Args    []string          `json:"args"`
	Context map[string]string `json:"context"`
	Status  int               `json:"status"`
}

// records returns those of requests.
func (f *fixture) records() []record { return f.events("") }

func (f *fixture) events(event string) (records []record) {
	f.Helper()
	for _, file := range f.glob(".mcpdb/audit/*.jsonl") {
		for line := range bytes.Lines(f.read(file)) {
			var r record
			check(f, json.Unmarshal(line, &r))
			if r.Event == event {
				records = append(records, r)
			}
		}
	}
	return records
}

func (f *fixture) digest() string { return f.Status().Releases[0].Digest }

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

// stopNow shuts down an idle gateway without the wait for balancers.
func (f *fixture) stopNow() {
	f.Helper()
	eventually(f, "no request is being handled", func() bool { return f.requests.Load() == 0 })
	ctx, cancel := context.WithCancel(f.Context())
	cancel()
	check(f, f.Shutdown(ctx))
}
