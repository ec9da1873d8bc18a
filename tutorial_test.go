package main

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpdb/db/postgres/pgtest"
)

const tutorialSchema = `
	create table customers (id int generated always as identity primary key, name text not null);
	create table orders (id int generated always as identity primary key, customer_id int references customers,
	                     placed_on date not null, total numeric(9,2) not null, card_number text);
	insert into customers (name) values ('Acme'), ('Smith & Son');
	insert into orders (customer_id, placed_on, total, card_number) values (1, '2026-07-01', 10.50, '4111');`

// terminal is a command that keeps running, and what it has printed.
type terminal struct {
	t    testing.TB
	log  string
	seen int
	stop func()
}

func (w *workspace) inTerminal(script string) *terminal {
	w.t.Helper()
	term := &terminal{t: w.t, log: filepath.Join(w.t.TempDir(), "log")}
	command := w.command("sh", "-c", "exec "+strings.TrimSpace(script)+" >"+term.log+" 2>&1")
	if err := errors.Join(os.WriteFile(term.log, nil, 0o600), command.Start()); err != nil {
		w.t.Fatal(err)
	}
	term.stop = sync.OnceFunc(func() {
		_ = command.Process.Signal(syscall.SIGTERM)
		if err := command.Wait(); err != nil || w.t.Failed() {
			w.t.Errorf("%s ended with %v, having said:\n%s", script, err, read(w.t, term.log))
		}
	})
	w.t.Cleanup(term.stop)
	return term
}

// expect waits for output after that of the last call, and returns its last group.
func (term *terminal) expect(pattern string) string {
	term.t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		text := read(term.t, term.log)[term.seen:]
		if match := regexp.MustCompile(pattern).FindStringSubmatchIndex(text); match != nil {
			term.seen += match[1]
			return text[match[len(match)-2]:match[len(match)-1]]
		}
	}
	term.t.Fatalf("it never printed %s", pattern)
	return ""
}

// edit saves a file as many editors do: under another name, which then replaces it.
func (w *workspace) edit(name, old, replacement string) {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	text := read(w.t, path)
	if !strings.Contains(text, old) {
		w.t.Fatalf("%s has no %q:\n%s", name, old, text)
	}
	if err := errors.Join(os.WriteFile(path+".tmp", []byte(strings.Replace(text, old, replacement, 1)), 0o600), os.Rename(path+".tmp", path)); err != nil {
		w.t.Fatal(err)
	}
}

// configuredClient does with .mcp.json what Claude Code does, in an environment of the given variables.
type configuredClient struct {
	t       testing.TB
	session *mcp.ClientSession
}

type withHeaders struct {
	headers map[string]string
	next    http.RoundTripper
}

func (h withHeaders) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	for name, value := range h.headers {
		request.Header.Set(name, value)
	}
	return h.next.RoundTrip(request)
}

func (w *workspace) configuredClient(env map[string]string) configuredClient {
	w.t.Helper()
	var config struct {
		Servers map[string]struct {
			URL     string            `json:"url"`
			Headers map[string]string `json:"headers"`
		} `json:"mcpServers"`
	}
	text := os.Expand(read(w.t, filepath.Join(w.dir, ".mcp.json")), func(name string) string { return env[name] })
	if err := json.Unmarshal([]byte(text), &config); err != nil {
		w.t.Fatal(err)
	}
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: x509.NewCertPool()}, DisableKeepAlives: true}
	if file := env["NODE_EXTRA_CA_CERTS"]; file != "" {
		transport.TLSClientConfig.RootCAs.AppendCertsFromPEM([]byte(read(w.t, file)))
	}
	server := config.Servers["shop"]
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(w.t.Context(),
		&mcp.StreamableClientTransport{Endpoint: server.URL, HTTPClient: &http.Client{Transport: withHeaders{server.Headers, transport}}}, nil)
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { _ = session.Close() })
	return configuredClient{w.t, session}
}

func (c configuredClient) gives(tool, arguments, want string) {
	c.t.Helper()
	result, err := c.session.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: jsontext.Value(arguments)})
	if err != nil {
		c.t.Fatalf("%s: %v", tool, err)
	}
	if got := result.Content[0].(*mcp.TextContent).Text; got != want {
		c.t.Errorf("%s gave %s, want %s", tool, got, want)
	}
}

func (c configuredClient) firstDescription() string {
	c.t.Helper()
	listed, err := c.session.ListTools(c.t.Context(), nil)
	if err != nil {
		c.t.Fatal(err)
	}
	return listed.Tools[0].Description
}

func freePort(t testing.TB) string {
	t.Helper()
	port, err := pgtest.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	return strconv.Itoa(port)
}

// The tutorial's commands and edits, on 400 tables. Only the ports differ.
func TestTutorial(t *testing.T) {
	t.Parallel()
	w, d := newWorkspace(t, tutorialSchema)
	for batch := range 4 {
		if err := d.Exec(t.Context(), fmt.Sprintf(`do $$ begin for i in 1..100 loop
			execute format('create table other_%d_%%s (id int primary key, customer_id int references customers)', i); end loop; end $$`, batch)); err != nil {
			t.Fatal(err)
		}
	}
	steps, edits := blocks(t, "docs/tutorial.md", "sh"), blocks(t, "docs/tutorial.md", "terraform")
	if len(steps) != 8 || len(edits) != 2 {
		t.Fatal("the tutorial has other steps than this test follows")
	}
	const order, sales = `{"id":1,"customer_id":1,"placed_on":"2026-07-01","total":10.50`, `[{"placed_on":"2026-07-01","sales":10.50}]`
	w.run("sh", "-ec", strings.Join(steps[:3], ""))

	port := freePort(t)
	dev := w.inTerminal(strings.TrimSpace(steps[3]) + " --port " + port)
	env := map[string]string{"MCPDB_TOKEN": dev.expect(`export MCPDB_TOKEN=(\S+)\n`)}
	dev.expect(`Ready with 5 tools`)
	if said, err := w.command("mcpdb", "dev", "--port", port).CombinedOutput(); err == nil || !strings.Contains(string(said), "give --port") {
		t.Errorf("a second dev on that port ended with %v: %s", err, said)
	}
	w.edit("shop.hcl", "table \"orders\" {\n", "table \"orders\" {\n"+edits[0])
	dev.expect(`Ready with 5 tools`)
	w.edit("shop.hcl", "database.shop\n", "database.shop\n"+edits[1])
	dev.expect(`Ready with 6 tools`)
	w.run("sh", "-ec", steps[4])
	w.edit(".mcp.json", "8480", port)
	client := w.configuredClient(env)
	client.gives("orders_get_by_pk", `{"id":1}`, order+"}")
	client.gives("sales_since", `{"day":"2026-07-01"}`, sales)
	dev.stop()

	w.edit("gateway.hcl", "8443", freePort(t))
	output := strings.Split(w.run("sh", "-ec", steps[5]), "\n")
	if called := output[len(output)-2]; called != "["+order+"}]" {
		t.Errorf("mcpdb call gave %s", called)
	}
	w.inTerminal(steps[6]).expect(`Serving https`)
	env = map[string]string{"MCPDB_TOKEN": output[len(output)-1], "NODE_EXTRA_CA_CERTS": w.run("sh", "-ec", steps[7]+"printenv NODE_EXTRA_CA_CERTS")}
	w.configuredClient(env).gives("sales_since", `{"day":"2026-07-01"}`, sales)

	// The other pages' commands work in the same project.
	for _, page := range []string{"docs/catalog.md", "docs/clients.md"} {
		w.run("sh", "-ec", strings.Join(blocks(t, page, "sh"), ""))
	}
}

func TestDev(t *testing.T) {
	t.Parallel()
	w, _ := newWorkspace(t, tutorialSchema)
	scratch := t.TempDir()
	w.env = append(w.env, "TMPDIR="+scratch)
	w.write("shop.hcl", `
		database "shop" { url = "postgres://app@db/shop" }
		server "shop" {
			database = database.shop
			context "CUSTOMER" {}
			query "me" {
				description = file("text/me.md")
				sql         = "select id from customers where name = :context.CUSTOMER"
			}
		}`)

	// It waits out a project that is broken from the start, and sees into a new folder.
	dev := w.inTerminal("mcpdb dev --port 0")
	dev.expect(`(?s)cannot read "text/me.md".*Nothing is served yet`)
	if err := os.Mkdir(filepath.Join(w.dir, "text"), 0o755); err != nil {
		t.Fatal(err)
	}
	w.write("text/me.md", "First.")
	site := dev.expect(`Review site: (\S+)\n`)
	env := map[string]string{"MCPDB_TOKEN": dev.expect(`export MCPDB_TOKEN=(\S+)\n`), "MCP_CONTEXT_CUSTOMER": "Smith%20%26%20Son"}
	w.run("sh", "-ec", dev.expect(`(mcpdb client .*)#`)+" > .mcp.json")
	dev.expect(`Ready`)
	serves := func(description string) {
		t.Helper()
		client := w.configuredClient(env)
		client.gives("me", `{}`, `[{"id":2}]`)
		if got := client.firstDescription(); !strings.HasPrefix(got, description) {
			t.Fatalf("the description is %q, want %q", got, description)
		}
	}
	serves("First.")

	// Neither broken HCL nor SQL that the database refuses stops the server.
	w.edit("shop.hcl", "description =", "descriptiom =")
	dev.expect(`(?s)Did you mean "description".*last good build is still served`)
	w.edit("shop.hcl", "descriptiom =", "description =")
	dev.expect(`Ready`)
	w.edit("shop.hcl", "from customers", "from custmers")
	dev.expect(`(?s)"custmers" does not exist.*last good build is still served`)
	serves("First.")

	w.edit("shop.hcl", "from custmers", "from customers")
	dev.expect(`Ready`)
	w.edit("text/me.md", "First.", "Second.")
	t.Log("a saved description was served after", dev.expect(`Ready with 1 tool, in (.*)\n`))
	serves("Second.")
	if page := fetchPage(t, site); !strings.Contains(page, "shop") {
		t.Errorf("the review site is:\n%s", page)
	}

	dev.stop()
	left, _ := os.ReadDir(scratch)
	if _, err := os.Stat(filepath.Join(w.dir, "dist")); len(left) > 0 || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("it left %v behind, or made dist/", left)
	}
}

func fetchPage(t *testing.T, address string) string {
	t.Helper()
	response, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close() //nolint:errcheck // it has been read
	page, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode != http.StatusOK {
		t.Fatalf("%s: %s, %v", address, response.Status, err)
	}
	return string(page)
}
