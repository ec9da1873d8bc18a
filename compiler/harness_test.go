package compiler_test

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/compiler"
	"mcpdb/compiler/plan"
	"mcpdb/db/postgres/pgtest"
	"mcpdb/hcl"
	"mcpdb/runtime/engine"
	"mcpdb/runtime/link"
	"mcpdb/runtime/oracle"
	"mcpdb/runtime/postgres"
	"mcpdb/runtime/server"
	"mcpdb/runtime/source"
	"mcpdb/runtime/sqlite"
)

// The tests of this package take a schema and a config through lock and resolve,
// and call the tools of the plan on a real database. They skip only the Go
// compiler, which the scripts in the root's testdata cover.

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// database is a throwaway database of either engine.
type database struct {
	t        testing.TB
	engine   string
	url      string
	pg       *pgtest.Database // nil but on PostgreSQL
	oracle   *sql.DB          // nil but on Oracle
	password string
	// pool is the inside of the pool block, if there is to be one.
	pool string
}

func newPostgres(t testing.TB, schema string) *database {
	t.Helper()
	return onPostgres(t, pgtest.New(t, schema))
}

func onPostgres(t testing.TB, pg *pgtest.Database) *database {
	return &database{t: t, engine: "postgres", url: pg.URL, pg: pg, password: pg.Password}
}

func newSQLite(t testing.TB, schema string) *database {
	t.Helper()
	d := &database{t: t, engine: "sqlite", url: "sqlite:" + filepath.Join(t.TempDir(), "test.db")}
	d.exec(schema)
	return d
}

// onBothEngines runs a test on a schema that both understand.
func onBothEngines(t *testing.T, schema string, test func(*testing.T, *database)) {
	t.Run("postgres", func(t *testing.T) { t.Parallel(); test(t, newPostgres(t, schema)) })
	t.Run("sqlite", func(t *testing.T) { t.Parallel(); test(t, newSQLite(t, schema)) })
}

// onEveryEngine adds Oracle, if there is one, for a test that needs no dates or empty strings.
func onEveryEngine(t *testing.T, schema string, test func(*testing.T, *database)) {
	onBothEngines(t, schema, test)
	t.Run("oracle", func(t *testing.T) { t.Parallel(); test(t, newOracle(t, schema)) })
}

// exec runs a script behind the server's back.
func (d *database) exec(script string) {
	d.t.Helper()
	var err error
	switch {
	case d.pg != nil:
		err = d.pg.Exec(d.t.Context(), script)
	case d.oracle != nil:
		err = runOracleScript(d.t.Context(), d.oracle, portableText.ReplaceAllString(script, "varchar2(400)"))
	default:
		err = sqlite.Create(strings.TrimPrefix(d.url, "sqlite:"), script)
	}
	if err != nil {
		d.t.Fatalf("%v\n%s", err, script)
	}
}

// query reads behind the server's back: rows joined by ";" and columns by "|".
// NULL is "NULL" on PostgreSQL and "" on SQLite.
func (d *database) query(sql string) string {
	d.t.Helper()
	rows, err := d.rows(sql)
	if err != nil {
		d.t.Fatalf("%v\n%s", err, sql)
	}
	lines := make([]string, len(rows))
	for i, row := range rows {
		lines[i] = strings.Join(row, "|")
	}
	return strings.Join(lines, ";")
}

func (d *database) rows(sql string) ([][]string, error) {
	if d.pg != nil {
		return d.pg.Query(d.t.Context(), sql)
	}
	if d.oracle != nil {
		return oracleRows(d.t.Context(), d.oracle, sql)
	}
	conn, err := sqlite.Connect(source.Source{URL: d.url}, true)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.Query(sql)
}

var passwords atomic.Int64

// project writes a project whose one server, "test", has the given body.
func (d *database) project(body string) (*hcl.Project, hcl.Diagnostics) {
	d.t.Helper()
	settings := fmt.Sprintf("url = %q\npool {\n%s\n}\n", d.url, d.pool)
	if d.password != "" {
		// A variable of its own lets the test run beside others, which t.Setenv would forbid.
		name := fmt.Sprint("TEST_PASSWORD_", passwords.Add(1))
		if err := os.Setenv(name, d.password); err != nil {
			d.t.Fatal(err)
		}
		settings += fmt.Sprintf("password_env = %q\n", name)
	}
	dir := d.t.TempDir()
	config := "server \"test\" {\ndatabase = database.main\n" + body + "\n}\ndatabase \"main\" {\n" + settings + "}\n"
	if err := os.WriteFile(filepath.Join(dir, "test.hcl"), []byte(config), 0o600); err != nil {
		d.t.Fatal(err)
	}
	return hcl.Load(dir)
}

// compile locks and resolves a server. If that fails, it returns what a user would read.
func (d *database) compile(body string) (p *plan.Plan, problems string) {
	d.t.Helper()
	project, diags := d.project(body)
	if !diags.HasErrors() {
		_, diags = compiler.Lock(d.t.Context(), project, "")
	}
	if !diags.HasErrors() {
		var plans []*plan.Plan
		if plans, diags = compiler.Resolve(project); !diags.HasErrors() {
			return plans[0], ""
		}
	}
	return nil, printed(d.t, project, diags)
}

func printed(t testing.TB, project *hcl.Project, diags hcl.Diagnostics) string {
	t.Helper()
	var text strings.Builder
	if err := project.WriteDiagnostics(&text, diags); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// refuses checks that a server does not build, for a reason that holds each of wanted.
func (d *database) refuses(body string, wanted ...string) {
	d.t.Helper()
	p, problems := d.compile(body)
	if p != nil {
		d.t.Errorf("this was accepted:\n%s", body)
		return
	}
	contains(d.t, problems, wanted...)
}

func contains(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// serve compiles a server and starts it.
func (d *database) serve(body string) *client {
	d.t.Helper()
	p, problems := d.compile(body)
	if p == nil {
		d.t.Fatal(problems)
	}
	return start(d.t, p)
}

func start(t testing.TB, p *plan.Plan) *client {
	t.Helper()
	log := new(syncBuffer)
	s, err := server.New(p.Server, map[string]engine.Open{"postgres": postgres.Open, "sqlite": sqlite.Open, "oracle": oracle.Open}[p.Engine], log)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return &client{t: t, plan: p, server: s, log: log, grant: link.Grant{Tools: []string{"*"}, ContextFromURL: p.Server.Contexts}}
}

// client calls a server as the gateway does.
type client struct {
	t      testing.TB
	plan   *plan.Plan
	server *server.Server
	log    *syncBuffer // the server's stderr
	grant  link.Grant
	query  string // of the URL
}

// at returns a client of the same server whose URL has the given query string.
func (c *client) at(query string) *client {
	other := *c
	other.query = query
	return &other
}

// answer is a tool's result, and its audit record.
type answer struct {
	Text       string
	Truncated  string // the second block
	Structured string
	IsError    bool
	Outcome    string
	Audit      string
}

var mcpHeader = link.Header{
	{Name: "Content-Type", Value: "application/json"},
	{Name: "Accept", Value: "application/json, text/event-stream"},
}

func (c *client) post(ctx context.Context, body string) *link.Reply {
	reply := new(link.Reply)
	c.server.Handle(ctx, &link.Request{
		Method: http.MethodPost, Header: mcpHeader, Query: c.query, Body: []byte(body),
		Caller: link.Caller{Account: "tester", Grant: c.grant},
	}, reply)
	return reply
}

func callBody(tool, arguments string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, arguments)
}

func (c *client) call(tool, arguments string) answer {
	c.t.Helper()
	return c.callUntil(c.t.Context(), tool, arguments)
}

// callUntil may be used from any goroutine.
func (c *client) callUntil(ctx context.Context, tool, arguments string) answer {
	c.t.Helper()
	reply := c.post(ctx, callBody(tool, arguments))
	var response struct {
		Result struct {
			Content []struct {
				Text string `json:"text"`
			} `json:"content"`
			Structured jsontext.Value `json:"structuredContent"`
			IsError    bool           `json:"isError"`
		} `json:"result"`
	}
	var record struct {
		Outcome string `json:"outcome"`
	}
	result := &response.Result
	if json.Unmarshal(reply.Body, &response) != nil || len(result.Content) == 0 || json.Unmarshal(reply.Audit, &record) != nil {
		c.t.Errorf("%s %.200s gave no result, or not one audit record: %.500s\n%s", tool, arguments, reply.Body, reply.Audit)
		return answer{IsError: true}
	}
	a := answer{Text: result.Content[0].Text, Structured: string(result.Structured), IsError: result.IsError, Outcome: record.Outcome, Audit: string(reply.Audit)}
	if a.IsError && c.plan.Engine == "oracle" { // which folds names to upper case
		a.Text = namedConstraint.ReplaceAllStringFunc(a.Text, strings.ToLower)
	}
	if len(result.Content) > 1 {
		a.Truncated = result.Content[1].Text
	}
	if !a.IsError && !jsontext.Value(a.Text).IsValid(jsontext.AllowDuplicateNames(true)) {
		c.t.Errorf("%s %.200s gave text that is not JSON: %.500s", tool, arguments, a.Text)
	}
	return a
}

// gives checks that a call succeeds with exactly this text, and nothing cut.
func (c *client) gives(tool, arguments, want string) {
	c.t.Helper()
	if got := c.call(tool, arguments); got.IsError || got.Text != want || got.Truncated != "" {
		c.t.Errorf("%s %s\n got: %s %s\nwant: %s", tool, arguments, got.Text, got.Truncated, want)
	}
}

// fails checks that a call is a tool error with this outcome, whose text holds each of wanted.
func (c *client) fails(tool, arguments, outcome string, wanted ...string) answer {
	c.t.Helper()
	got := c.call(tool, arguments)
	if !got.IsError || got.Outcome != outcome {
		c.t.Errorf("%s %.200s\n got: %s: %s\nwant: an error with outcome %s", tool, arguments, got.Outcome, got.Text, outcome)
		return got
	}
	contains(c.t, got.Text, wanted...)
	return got
}

// listedTool is one entry of tools/list.
type listedTool struct {
	Name         string         `json:"name"`
	Description  string         `json:"description"`
	InputSchema  jsontext.Value `json:"inputSchema"`
	OutputSchema jsontext.Value `json:"outputSchema"`
	Annotations  jsontext.Value `json:"annotations"`
}

func (c *client) tools() []listedTool {
	c.t.Helper()
	var response struct {
		Result struct {
			Tools []listedTool `json:"tools"`
		} `json:"result"`
	}
	if err := json.Unmarshal(c.post(c.t.Context(), `{"jsonrpc":"2.0","id":1,"method":"tools/list"}`).Body, &response); err != nil {
		c.t.Fatal(err)
	}
	return response.Result.Tools
}

func (c *client) tool(name string) listedTool {
	c.t.Helper()
	for _, t := range c.tools() {
		if t.Name == name {
			return t
		}
	}
	c.t.Fatalf("no tool %s among %s", name, c.toolNames())
	return listedTool{}
}

// toolNames lists the tools, with spaces between them.
func (c *client) toolNames() string {
	var names []string
	for _, t := range c.tools() {
		names = append(names, t.Name)
	}
	return strings.Join(names, " ")
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
