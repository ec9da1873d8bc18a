package server

import (
	"bytes"
	"path/filepath"
	"sync"
	"testing"

	"mcpdb/runtime/source"
	"mcpdb/runtime/sqlite"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// newFixture serves a few tools on SQLite, and returns its stderr too.
func newFixture(t testing.TB, change func(*tool.Server)) (*Server, *lockedBuffer) {
	t.Helper()
	w, stderr := newWebFixture(t, change)
	return w.server, stderr
}

// newWebFixture is the same over HTTP, with those variables.
func newWebFixture(t testing.TB, change func(*tool.Server), environ ...string) (*web, *lockedBuffer) {
	t.Helper()
	stderr := new(lockedBuffer)
	setup, err := newSetup(fixtureDefinition(t, change), nil, environ, "0", newLog(stderr))
	if err != nil {
		t.Fatal(err)
	}
	s, err := setup.start(sqlite.Open, stderr)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		s.Close()
		if err := s.trail.Close(); err != nil {
			t.Error(err)
		}
	})
	return setup.web, stderr
}

func fixtureDefinition(t testing.TB, change func(*tool.Server)) *tool.Server {
	t.Helper()
	file := filepath.Join(t.TempDir(), "fixture.db")
	if err := sqlite.Create(file, `create table notes (id integer primary key, body text);
		insert into notes values (1, 'plain'), (2, 'quote " slash \ <tag> é 😀' || char(1, 10, 8232)), (9007199254740993, null);`); err != nil {
		t.Fatal(err)
	}
	integer, text := &value.Type{Kind: value.Integer, Bits: 64}, &value.Type{Kind: value.Text}
	note := []tool.Column{{Name: "id", Type: integer}, {Name: "body", Type: text}}
	definition := &tool.Server{
		Name: "fixture", Version: "1",
		Database: source.Source{URL: "sqlite:" + file, URLEnv: "FIXTURE_URL"},
		Pool:     tool.Pool{MaxSize: 2, MaxWait: 5000},
		Limits:   tool.Limits{MaxRows: 2, MaxResultBytes: 1 << 20, MaxRequestBytes: 1 << 16, Timeout: 30000},
		Tools: []*tool.Tool{
			{Name: "all", Description: "All <notes>.", Effect: tool.Read, Shape: tool.Rows, Columns: note, SQL: tool.SQL{{Text: "select * from notes order by id"}}},
			{
				Name: "echo", Effect: tool.Read, Shape: tool.Rows, Columns: []tool.Column{{Name: "v", Type: &value.Type{Kind: value.JSON}}},
				Params: []value.Field{{Name: "v", Type: &value.Type{Kind: value.JSON}}}, SQL: tool.SQL{{Text: "select ", Bind: "v", End: " as v"}},
			},
			{
				Name: "get", Effect: tool.Read, Shape: tool.OneRow, Columns: note,
				Params: []value.Field{{Name: "id", Type: integer, Required: true}}, SQL: tool.SQL{{Text: "select * from notes where id = ", Bind: "id"}},
			},
			{Name: "touch", Effect: tool.Write, Shape: tool.Executed, SQL: tool.SQL{{Text: "update notes set body = body"}}},
		},
	}
	if change != nil {
		change(definition)
	}
	return definition
}

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
