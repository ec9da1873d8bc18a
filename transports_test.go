package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"mcpdb/db/postgres/pgtest"
)

// serve starts a program, and returns what it prints for the first group of ready.
// The program must stop cleanly on SIGTERM when the test ends.
func (w *workspace) serve(ready, program string, args ...string) string {
	w.t.Helper()
	said, _ := w.launch(w.command(program, args...))
	return await(w.t, said, ready)
}

// launch starts a command, which must stop cleanly on SIGTERM: at stop, or when the test ends.
func (w *workspace) launch(command *exec.Cmd) (said func() string, stop func()) {
	w.t.Helper()
	log := filepath.Join(w.t.TempDir(), "log")
	file, err := os.Create(log)
	if err != nil {
		w.t.Fatal(err)
	}
	command.Stdout, command.Stderr = file, file
	if err := command.Start(); err != nil {
		w.t.Fatal(err)
	}
	said = func() string { return read(w.t, log) }
	stop = sync.OnceFunc(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		if err := command.Wait(); err != nil || file.Close() != nil || w.t.Failed() {
			w.t.Errorf("%s ended with %v, having said:\n%.5000s", command.Args[0], err, said())
		}
	})
	w.t.Cleanup(stop)
	return said, stop
}

// await returns the first group of a pattern, once a program has ended a line with it.
func await(t testing.TB, said func() string, pattern string) string {
	t.Helper()
	var match []string
	eventually(t, "the program said "+pattern, func() bool {
		match = regexp.MustCompile(pattern + "\n").FindStringSubmatch(said())
		return match != nil
	})
	return match[1]
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("it never happened that %s", what)
		}
	}
}

const (
	legacy = "2025-06-18"
	modern = "2026-07-28"
)

// transport makes a call, and returns the reply's JSON. It cancels the call if ctx ends.
type transport func(ctx context.Context, tool, arguments string) string

func request(id int, revision, tool, arguments string) string {
	meta := ""
	if revision == modern {
		meta = `,"_meta":{"io.modelcontextprotocol/protocolVersion":"` + modern + `","io.modelcontextprotocol/clientCapabilities":{}}`
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s%s}}`, id, tool, arguments, meta)
}

const handshake = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"` + legacy + `","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

// overStdio also returns the server's process id.
func (w *workspace) overStdio(binary, revision string) (transport, int) {
	w.t.Helper()
	command := w.command(binary)
	in, _ := command.StdinPipe()
	out, _ := command.StdoutPipe()
	if err := command.Start(); err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() {
		if err := in.Close(); err != nil || command.Wait() != nil {
			w.t.Errorf("the server did not exit 0 at the end of its input")
		}
	})
	lines, id := bufio.NewReader(out), 0
	if revision == legacy {
		fmt.Fprint(in, handshake)
		_, _ = lines.ReadString('\n')
	}
	return func(ctx context.Context, tool, arguments string) string {
		id++
		fmt.Fprintln(in, request(id, revision, tool, arguments))
		cancel := fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id)
		defer context.AfterFunc(ctx, func() { fmt.Fprintln(in, cancel) })()
		line, _ := lines.ReadString('\n')
		return line
	}, command.Process.Pid
}

// overHTTP takes the SDK's path, and not the short one, if it is given an unusual accept.
func overHTTP(client *http.Client, url, token, revision, accept string) transport {
	return func(ctx context.Context, tool, arguments string) string {
		post, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(request(1, revision, tool, arguments)))
		post.Header = http.Header{
			"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream" + accept}, "Authorization": {"Bearer " + token},
			"Mcp-Protocol-Version": {revision}, "Mcp-Method": {"tools/call"}, "Mcp-Name": {tool},
		}
		response, err := client.Do(post)
		if err != nil {
			return err.Error()
		}
		defer response.Body.Close() //nolint:errcheck // it has been read
		body, _ := io.ReadAll(response.Body)
		return string(body)
	}
}

// texts returns the blocks of a reply, or the reply if it has none.
func texts(reply string) string {
	var response struct {
		Result struct {
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
		} `json:"result"`
	}
	if json.Unmarshal([]byte(reply), &response) != nil || response.Result.Content == nil {
		return reply
	}
	var blocks []string
	for _, block := range response.Result.Content {
		blocks = append(blocks, block.Text)
	}
	return strings.Join(blocks, "\n")
}

const transportsSchema = `
create table wide (id int8 primary key, amount numeric, at timestamp, zoned timestamptz, day date);
insert into wide values (9007199254740993, 12345678901234567890.123456789, '2026-03-08 02:30:00.000001', '2026-07-01 12:00+05:45', '2026-07-01');
create function chatty() returns int language plpgsql as $$ begin raise notice 'hello'; perform pg_sleep(0.1); return 1; end $$;`

const transportsConfig = `
database "main" { url = "postgres://nobody@127.0.0.1:1/overridden" }
server "plain" {
  database = database.main
  table "wide" {}
  routine "chatty" {}
  query "sleep" { sql = "select pg_sleep(25) as slept" }
  query "many" { sql = "select n, md5(n::text) as digest from (select generate_series(1, 50000000) as n) s" }
  query "fat" { sql = "select repeat(md5(n::text), 10000) as digest from (select generate_series(1, 50000000) as n) s" }
}
server "pinned" {
  database = database.main
  context "CUSTOMER" {}
  query "who" { sql = "select :context.CUSTOMER as bound, current_setting('mcp.customer') as setting" }
}
gateway {
  listen = "127.0.0.1:0"
  release "main" {
    path  = "dist"
    trust = ["k.pub"]
  }
}
account "fixed" {
  grant "plain" { tools = ["*"] }
  grant "pinned" {
    tools   = ["*"]
    context = { CUSTOMER = "from the grant" }
  }
}
account "portal" {
  grant "pinned" {
    tools            = ["*"]
    context_from_url = ["CUSTOMER"]
  }
}`

// deployment is transportsConfig, built and running.
type deployment struct {
	*workspace
	database        *pgtest.Database
	gateway, direct string // URLs
	token, portal   string // of the two accounts
	http1, http2    *http.Client
}

func deploy(t testing.TB) *deployment {
	t.Helper()
	w, d := newWorkspace(t, transportsSchema)
	w.env = append(w.env, "TZ=America/Chicago")
	w.write("main.hcl", transportsConfig)
	w.run("sh", "-ec", "mcpdb lock; mcpdb keygen k; mcpdb build --key k.key")
	s := &deployment{workspace: w, database: d, token: w.run("mcpdb", "token", "new", "fixed"), portal: w.run("mcpdb", "token", "new", "portal")}
	s.gateway = w.serve(`Serving (\S+)/mcp/\w+\n(?:.*\n)*Clients must trust .*`, "mcpdb", "gateway")
	s.direct = w.serve(`url=(\S+)`, "dist/plain/plain", "http", "0")
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM([]byte(read(t, filepath.Join(w.dir, ".mcpdb/ca.pem"))))
	newClient := func(http2 bool) *http.Client {
		client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots}, ForceAttemptHTTP2: http2}}
		t.Cleanup(client.CloseIdleConnections)
		return client
	}
	s.http1, s.http2 = newClient(false), newClient(true)
	return s
}

// transports returns every way to call the server "plain".
func (s *deployment) transports(revision string) map[string]transport {
	stdio, _ := s.overStdio("dist/plain/plain", revision)
	return map[string]transport{
		"stdio":         stdio,
		"http":          overHTTP(s.http1, s.direct, "", revision, ""),
		"http-sdk":      overHTTP(s.http1, s.direct, "", revision, ", text/plain"),
		"gateway":       overHTTP(s.http1, s.gateway+"/mcp/plain", s.token, revision, ""),
		"gateway-sdk":   overHTTP(s.http1, s.gateway+"/mcp/plain", s.token, revision, ", text/plain"),
		"gateway-http2": overHTTP(s.http2, s.gateway+"/mcp/plain", s.token, revision, ""),
	}
}

// TestTransports calls the same built binaries in every way that a client can.
func TestTransports(t *testing.T) {
	t.Parallel()
	s := deploy(t)
	w, d, http1, gateway, token, portal := s.workspace, s.database, s.http1, s.gateway, s.token, s.portal
	for _, revision := range []string{legacy, modern} {
		for name, call := range s.transports(revision) {
			t.Run("V1, V3 and O5 on "+name+", "+revision, func(t *testing.T) {
				cancelsInDatabase(t, d, call)
				keepsValues(t, call)
			})
		}
	}
	t.Run("O4", func(t *testing.T) { answersBeforeExit(t, w) })
	t.Run("50 million rows", func(t *testing.T) { staysSmall(t, w) })
	t.Run("context sources", func(t *testing.T) {
		const who = `[{"bound":"%[1]s","setting":"%[1]s"}]`
		alone := w.serve(`url=(\S+)`, "dist/pinned/pinned", "http", "0")
		unset, _ := w.overStdio("dist/pinned/pinned", legacy)
		set, _ := (&workspace{t, w.dir, append(w.env, "MCP_CONTEXT_CUSTOMER=from the environment")}).overStdio("dist/pinned/pinned", modern)
		for _, tt := range []struct {
			call transport
			want string
		}{
			{overHTTP(http1, gateway+"/mcp/pinned", token, modern, ""), fmt.Sprintf(who, "from the grant")},
			{overHTTP(http1, gateway+"/mcp/pinned?customer=other", token, modern, ""), "which this caller's credential decides"},
			{overHTTP(http1, gateway+"/mcp/pinned?Customer=a+%26+%C3%A9", portal, legacy, ""), fmt.Sprintf(who, "a & é")},
			{overHTTP(http1, gateway+"/mcp/pinned", portal, legacy, ""), "This server requires CUSTOMER from the connection URL"},
			{overHTTP(http1, gateway+"/mcp/plain", portal, legacy, ""), `"error":"forbidden"`},
			{overHTTP(http1, gateway+"/mcp/pinned", token+"x", legacy, ""), `"error":"bad-token"`},
			{overHTTP(http1, alone+"?customer=b", "", legacy, ", text/plain"), fmt.Sprintf(who, "b")},
			{set, fmt.Sprintf(who, "from the environment")},
			{unset, "Set MCP_CONTEXT_CUSTOMER"},
		} {
			if got := texts(tt.call(t.Context(), "who", "{}")); !strings.Contains(got, tt.want) {
				t.Errorf("got %s, want %s", got, tt.want)
			}
		}
	})
}

func keepsValues(t *testing.T, call transport) {
	const row = `{"id":9007199254740993,"amount":12345678901234567890.123456789,"at":"2026-03-08T02:30:00.000001","zoned":"2026-07-01T06:15:00Z","day":"2026-07-01"}`
	for _, key := range []string{`9007199254740993`, `"9007199254740993"`} {
		if got := texts(call(t.Context(), "wide_get_by_pk", `{"id":`+key+`}`)); got != row {
			t.Errorf("key %s gave %s", key, got)
		}
	}
	if got := texts(call(t.Context(), "wide_get_by_pk", `{"id":9007199254740996}`)); !strings.Contains(got, "Send it as a string") || strings.Contains(got, "9007") {
		t.Errorf("a key that may have been rounded gave %s", got)
	}
}

// cancelsInDatabase relies on the statement's sleeping for longer than [eventually] waits.
func cancelsInDatabase(t *testing.T, d *pgtest.Database, call transport) {
	sleeping := func() bool {
		rows, err := d.Query(t.Context(), `select 1 from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'`)
		return err != nil || len(rows) > 0
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	reply := make(chan string, 1)
	go func() { reply <- call(ctx, "sleep", "{}") }()
	eventually(t, "the statement runs", sleeping)
	cancel()
	eventually(t, "the statement stops", func() bool { return !sleeping() })
	if got := <-reply; strings.Contains(got, "slept") {
		t.Errorf("a cancelled call gave %s", got)
	}
}

func answersBeforeExit(t *testing.T, w *workspace) {
	w.write("input", handshake+request(1, legacy, "chatty", "{}")+"\n")
	lines := strings.Split(w.run("sh", "-ec", "dist/plain/plain < input"), "\n")
	if len(lines) != 2 || !strings.HasPrefix(lines[0], `{"jsonrpc":"2.0","id":0,`) || texts(lines[1]) != `{"result":1}` {
		t.Errorf("stdout holds:\n%s", strings.Join(lines, "\n"))
	}
}

func staysSmall(t *testing.T, w *workspace) {
	call, pid := w.overStdio("dist/plain/plain", modern)
	for tool, want := range map[string]string{"many": `{"truncated":true,"rows":1000,`, "fat": `{"truncated":true,"rows":3,`} {
		if _, note, _ := strings.Cut(texts(call(t.Context(), tool, "{}")), "\n"); !strings.HasPrefix(note, want) {
			t.Errorf("%s ends with %.200s, want %s", tool, note, want)
		}
	}
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		t.Log("peak memory is read only on Linux")
		return
	}
	peak, _ := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+) kB`).FindSubmatch(status)[1]))
	if t.Logf("peak memory: %d MB", peak/1000); peak > 100_000 {
		t.Errorf("the server took %d kB", peak)
	}
}
