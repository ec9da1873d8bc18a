//go:build unix

package main

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"mcpdb/db/postgres/pgtest"
	"mcpdb/gateway"
)

const operatedConfig = `
database "shop" { url = "postgres://app@localhost/shop" }
server "shop" {
  database     = database.shop
  instructions = "first"
  table "visits" { operations = ["read", "create"] }
}
gateway {
  listen       = "127.0.0.1:0"
  admin_listen = "127.0.0.1:0"
  tls { off = true }
  drain { delay = "0s" }
  release "main" {
    path  = "dist"
    trust = ["release.pub"]
  }
}
account "support" {
  grant "shop" { tools = ["*"] }
}
account "reader" {
  grant "shop" {
    tools     = ["*"]
    read_only = true
  }
}
`

// operated is a project with two releases, "first" and "second". dist links to one of them.
type operated struct {
	*workspace
	database *pgtest.Database
	token    string
}

func TestOperating(t *testing.T) {
	w, d := newWorkspace(t, "create table visits (id integer generated always as identity primary key, note text)")
	w.write("main.hcl", operatedConfig)
	w.run("sh", "-ec", "mcpdb lock; mcpdb keygen release; mcpdb build --key release.key --out first")
	w.edit("main.hcl", `"first"`, `"second"`)
	w.run("mcpdb", "build", "--key", "release.key", "--out", "second")
	token := w.run("mcpdb", "token", "new", "support")
	for _, story := range []struct {
		name string
		tell func(*operated, *testing.T)
	}{
		{"twenty reloads under load", (*operated).reloadsUnderLoad},
		{"revocation while all else is broken", (*operated).revokes},
		{"killed server, killed gateway", (*operated).outlivesKills},
		{"two gateways behind nginx", (*operated).restartsBehindNginx},
		{"bad input", (*operated).refusesBadInput},
		{"the manual", (*operated).followsManual},
	} {
		t.Run(story.name, func(t *testing.T) {
			o := &operated{&workspace{t, w.dir, append(slices.Clip(w.env), "MCPDB_STATE_DIR="+t.TempDir())}, d, token}
			o.release("first")
			if err := d.Exec(t.Context(), "truncate visits"); err != nil {
				t.Fatal(err)
			}
			story.tell(o, t)
		})
	}
}

func (o *operated) release(name string) {
	o.t.Helper()
	next := filepath.Join(o.dir, "next")
	if err := os.Symlink(name, next); err != nil || os.Rename(next, filepath.Join(o.dir, "dist")) != nil {
		o.t.Fatal("cannot link to the release:", err)
	}
}

func (o *operated) startGateway(variables ...string) (url string, process *os.Process, stop func()) {
	o.t.Helper()
	command := o.command("mcpdb", "gateway")
	command.Env = slices.Concat(command.Env, variables)
	said, stop := o.launch(command)
	return await(o.t, said, `Serving (\S+)`), command.Process, stop
}

// settled returns the status once nothing is stale.
func (o *operated) settled() gateway.Status {
	o.t.Helper()
	var all map[string][]gateway.Status
	if err := json.Unmarshal([]byte(o.run("mcpdb", "status", "--json", "--wait", "1m")), &all); err != nil {
		o.t.Fatal(err)
	}
	return all["gateways"][0]
}

// load stores visits from several clients at once, and fails the test if one call fails.
type load struct {
	served atomic.Int64
	stop   func()
}

func (o *operated) startLoad(url string) *load {
	var l load
	var stopped atomic.Bool
	var clients sync.WaitGroup
	for i := range 4 {
		client := &http.Client{Transport: &http.Transport{}}
		call := overHTTP(client, url, o.token, []string{legacy, modern}[i%2], "")
		clients.Go(func() {
			defer client.CloseIdleConnections()
			for !stopped.Load() {
				if reply := call(o.t.Context(), "visits_insert", `{"row":{"note":"hello"}}`); !strings.Contains(texts(reply), `"note":"hello"`) {
					o.t.Errorf("a call failed: %s", reply)
					return
				}
				l.served.Add(1)
			}
		})
	}
	l.stop = func() {
		stopped.Store(true)
		clients.Wait()
	}
	o.t.Cleanup(l.stop)
	return &l
}

func (l *load) awaitMore(t *testing.T, calls int64) {
	t.Helper()
	goal := l.served.Load() + calls
	eventually(t, "more calls are served", func() bool { return l.served.Load() >= goal })
}

// wantAccounted checks that the database and the trail each have every served call once.
func (o *operated) wantAccounted(l *load) {
	o.t.Helper()
	rows, err := o.database.Query(o.t.Context(), "select count(*) from visits")
	if err != nil {
		o.t.Fatal(err)
	}
	records := o.run("mcpdb", "audit", "--json", "--tool", "visits_insert")
	served := l.served.Load()
	got := fmt.Sprint(rows[0][0], " rows, ", strings.Count(records, "\n")+1, " records, ", strings.Count(records, `"outcome":"ok"`), " ok")
	if o.t.Logf("%d calls: %s", served, got); got != fmt.Sprintf("%d rows, %[1]d records, %[1]d ok", served) {
		o.t.Error("those differ")
	}
}

func (o *operated) reloadsUnderLoad(t *testing.T) {
	url, process, stop := o.startGateway()
	l := o.startLoad(url)
	children := map[int]bool{o.settled().Releases[0].Servers[0].PID: true}
	for i := range 20 {
		o.release([]string{"second", "first"}[i%2])
		if i >= 2 { // the first two are left for the gateway to notice
			_ = process.Signal(syscall.SIGHUP)
		}
		children[o.settled().Releases[0].Servers[0].PID] = true
		l.awaitMore(t, 10)
	}
	if len(children) != 21 {
		t.Errorf("%d processes served, want 21", len(children))
	}

	// A build takes the place of the folder that is being served.
	o.run("mcpdb", "build", "--key", "release.key", "--revision", "abc123")
	if revision := o.settled().Releases[0].Revision; revision != "abc123" {
		t.Errorf("revision %q is served after a build", revision)
	}
	l.stop()
	stop()
	o.wantAccounted(l)
}

func (o *operated) revokes(t *testing.T) {
	tokens := []string{o.run("mcpdb", "token", "new", "reader"), o.run("mcpdb", "token", "new", "reader"), o.run("mcpdb", "token", "new", "reader")}
	url, _, _ := o.startGateway()
	l := o.startLoad(url)
	defer l.stop()
	o.release("nowhere")
	o.write("other.hcl", "server {")
	defer os.Remove(filepath.Join(o.dir, "other.hcl")) //nolint:errcheck // the next story would fail

	var took []time.Duration
	for _, token := range tokens {
		call := overHTTP(http.DefaultClient, url, token, modern, "")
		mustHold(t, call(t.Context(), "visits_list", `{"limit":1}`), `"result"`)
		o.run("mcpdb", "token", "revoke", token)
		start := time.Now()
		eventually(t, "the token is refused", func() bool { return strings.Contains(call(t.Context(), "visits_list", `{"limit":1}`), "bad-token") })
		took = append(took, time.Since(start))
	}
	if t.Log("revocations took", took); slices.Min(took) > 2*time.Second { // a busy machine may delay some
		t.Error("that is over 2 s")
	}
	l.awaitMore(t, 10)
	status := o.command("mcpdb", "status")
	out, _ := status.Output()
	mustHold(t, fmt.Sprint(status.ProcessState, string(out)), "exit status 1", "Stale: the config does not load", "other.hcl line 1", `Stale: release "main" still runs`)
}

// hasEnded is true of a zombie too, which only the machine's first process can clear.
func hasEnded(pid int) bool {
	stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return syscall.Kill(pid, 0) != nil || strings.Contains(string(stat), ") Z ")
}

func (o *operated) outlivesKills(t *testing.T) {
	command := o.command("mcpdb", "gateway")
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	kill := sync.OnceFunc(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	defer kill()
	first := o.settled().Releases[0].Servers[0]
	if err := syscall.Kill(first.PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	var second gateway.ServerStatus
	eventually(t, "the server is back", func() bool {
		second = o.settled().Releases[0].Servers[0]
		return second.PID != first.PID
	})
	mustHold(t, overHTTP(http.DefaultClient, second.URL, o.token, modern, "")(t.Context(), "visits_insert", `{"row":{"note":"back"}}`), "back")

	kill()
	eventually(t, "the server has ended too", func() bool { return hasEnded(second.PID) })
	out, _ := o.command("mcpdb", "status").CombinedOutput()
	mustHold(t, string(out), "no gateway is running")
}

// balancerConfig repeats no request that a gateway may have got: that is nginx's default for POST.
const balancerConfig = `
daemon off;
master_process off;
pid nginx.pid;
events {}
http {
  access_log off;
  client_body_temp_path temp;
  fastcgi_temp_path temp;
  proxy_temp_path temp;
  scgi_temp_path temp;
  uwsgi_temp_path temp;
  upstream gateways {
    server %s max_fails=0;
    server %s max_fails=0;
    keepalive 2;
  }
  server {
    listen %s;
    location / {
      proxy_pass http://gateways;
      proxy_http_version 1.1;
      proxy_set_header Connection "";
      proxy_set_header Host $host;
    }
  }
}
`

func (o *operated) restartsBehindNginx(t *testing.T) {
	nginx, err := exec.LookPath("nginx")
	if err != nil {
		nginx = "/usr/sbin/nginx" // Debian's, on root's PATH only
	}
	needsPrograms(t, "apt-get install nginx-light", nginx)
	addresses, front, prefix := []string{loopbackAddress(t), loopbackAddress(t)}, loopbackAddress(t), t.TempDir()
	stops := make([]func(), len(addresses))
	for i, address := range addresses {
		_, _, stops[i] = o.startGateway("MCPDB_LISTEN=" + address)
	}
	(&workspace{t: t, dir: prefix}).write("nginx.conf", fmt.Sprintf(balancerConfig, addresses[0], addresses[1], front))
	o.launch(o.command(nginx, "-e", "stderr", "-p", prefix, "-c", "nginx.conf"))
	url := "http://" + front + "/mcp/shop"
	eventually(t, "nginx answers", func() bool {
		return strings.Contains(overHTTP(http.DefaultClient, url, o.token, modern, "")(t.Context(), "visits_list", "{}"), `"result"`)
	})

	l := o.startLoad(url)
	for i, address := range addresses { // each goes, so that for a time all calls are the other's
		l.awaitMore(t, 200)
		stops[i]()
		l.awaitMore(t, 50)
		_, _, stops[i] = o.startGateway("MCPDB_LISTEN=" + address)
	}
	l.awaitMore(t, 200)
	l.stop()
	if running := strings.Count(o.run("mcpdb", "status"), "Everything is up to date."); running != 2 {
		t.Errorf("status shows %d gateways, want 2", running)
	}
	o.wantAccounted(l)
}

// A read-only account tries to write.
func (o *operated) refusesBadInput(t *testing.T) {
	token := o.run("mcpdb", "token", "new", "reader")
	url, _, _ := o.startGateway()
	write := request(1, modern, "visits_insert", `{"row":{"note":"forged"}}`)
	tries := []struct {
		name, body string
		header     http.Header
		want       string
	}{
		{"plainly", write, nil, "visits_insert"},
		{"with forged headers", write, http.Header{"X-Mcpdb-Account": {"support"}, "Mcp-Account": {"support"}, "Mcp-Grant": {"*"}}, "visits_insert"},
		{"under another Mcp-Name", write, http.Header{"Mcp-Name": {"visits_list"}}, "400 "},
		{"with a repeated key", strings.Replace(write, `"name":`, `"name":"visits_list","name":`, 1), http.Header{"Mcp-Name": {"visits_list"}}, "400 "},
		{"in a batch", "[" + request(2, legacy, "visits_list", "{}") + "," + write + "]", http.Header{"Mcp-Protocol-Version": {"2025-03-26"}}, "400 "},
		{"in too large a body", write + strings.Repeat(" ", 1<<20), nil, "413 "},
	}
	for _, try := range tries {
		post, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(try.body))
		post.Header = http.Header{
			"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}, "Authorization": {"Bearer " + token},
			"Mcp-Protocol-Version": {modern}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {"visits_insert"}, "Expect": {"100-continue"},
		}
		maps.Copy(post.Header, try.header)
		response, err := http.DefaultClient.Do(post)
		if err != nil {
			t.Fatal(try.name, err)
		}
		body, _ := io.ReadAll(response.Body)
		_ = response.Body.Close()
		mustHold(t, fmt.Sprint(try.name, ": ", response.StatusCode, " ", string(body)), try.want, `"error"`)
	}
	records := o.run("mcpdb", "audit", "--json", "--account", "reader")
	_, secret, _ := strings.Cut(token, ".")
	if strings.Count(records, "\n")+1 != len(tries) || strings.Contains(records, `"outcome":"ok"`) || strings.Contains(records, secret) {
		t.Errorf("want %d refusals and no secret, got:\n%s", len(tries), records)
	}
	if rows, err := o.database.Query(t.Context(), "select note from visits"); err != nil || len(rows) > 0 {
		t.Errorf("stored %v (%v)", rows, err)
	}
}

// followsManual runs the commands that the pages show, beside a running gateway.
func (o *operated) followsManual(t *testing.T) {
	const adopted = "k3f9a2.0123456789abcdefghij.klmnop"
	o.write("token.txt", "\uFEFFBearer "+adopted+"\r\n")
	url, _, _ := o.startGateway()
	var answers []string
	for _, block := range slices.Concat(blocks(t, "docs/gateway.md", "sh"), blocks(t, "docs/operating.md", "sh")) {
		for line := range strings.Lines(block) {
			if strings.HasPrefix(line, "mcpdb gateway") {
				continue
			}
			if o.run("sh", "-ec", line); strings.Contains(line, "adopt") || strings.Contains(line, "revoke") {
				o.settled()
				answers = append(answers, overHTTP(http.DefaultClient, url, adopted, modern, "")(t.Context(), "visits_list", "{}"))
			}
		}
	}
	if len(answers) != 2 || !strings.Contains(answers[0], `"result"`) || !strings.Contains(answers[1], "bad-token") {
		t.Errorf("the adopted token must work until it is revoked, but got %q", answers)
	}
}
