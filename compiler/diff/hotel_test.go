package diff_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpdb/compiler"
	"mcpdb/compiler/plan"
	"mcpdb/db/postgres/pgtest"
	"mcpdb/hcl"
	"mcpdb/runtime/sqlite"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

// hotel is the hotel example on one engine, with a database to lock it against.
type hotel struct {
	engine, example string
	pg              *pgtest.Database
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newHotel(t *testing.T, engine string) *hotel {
	t.Helper()
	h := &hotel{engine: engine, example: filepath.Join("..", "..", "examples", "hotel", engine)}
	schema := h.read("schema.sql")
	switch engine {
	case "postgres":
		h.pg = pgtest.New(t, schema)
		t.Setenv("MCPDB_DATABASE_URL", h.pg.URL)
		t.Setenv("DB_PASS", h.pg.Password)
	case "sqlite":
		file := filepath.Join(t.TempDir(), "hotel.db")
		if err := sqlite.Create(file, schema); err != nil {
			t.Fatal(err)
		}
		t.Setenv("MCPDB_DATABASE_URL", "sqlite:"+file)
	}
	return h
}

func (h *hotel) read(file string) string {
	return string(must(os.ReadFile(filepath.Join(h.example, file))))
}

func onEveryEngine(t *testing.T, test func(*testing.T, *hotel)) {
	for _, engine := range []string{"sqlite", "postgres", "oracle"} {
		t.Run(engine, func(t *testing.T) { test(t, newHotel(t, engine)) })
	}
}

// edit replaces the first old in a file of the example.
type edit struct{ file, old, new string }

func writeFile(t testing.TB, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// try locks and resolves an edited copy of the example.
func (h *hotel) try(t *testing.T, edits ...edit) (*plan.Snapshot, hcl.Diagnostics) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(h.example)); err != nil {
		t.Fatal(err)
	}
	for _, e := range edits {
		file := filepath.Join(dir, e.file)
		text := string(must(os.ReadFile(file)))
		if !strings.Contains(text, e.old) {
			t.Fatalf("%s has no %q", e.file, e.old)
		}
		writeFile(t, file, strings.Replace(text, e.old, e.new, 1))
	}
	project, diags := hcl.Load(dir)
	if !diags.HasErrors() {
		export := map[string]string{"oracle": filepath.Join(dir, "dictionary")}[h.engine]
		_, diags = compiler.Lock(t.Context(), project, export)
	}
	if diags.HasErrors() {
		return nil, diags
	}
	plans, diags := compiler.Resolve(project)
	if diags.HasErrors() {
		return nil, diags
	}
	return &plan.Snapshot{Plans: plans, Access: compiler.Access(project, plans)}, nil
}

func (h *hotel) snapshot(t *testing.T, edits ...edit) *plan.Snapshot {
	t.Helper()
	snapshot, diags := h.try(t, edits...)
	if diags != nil {
		t.Fatal(diags)
	}
	return snapshot
}

// said lists the changes other than those of wording, each with its direction.
func said(changes []plan.Change) (lines []string) {
	for _, c := range changes {
		if c.Kind != plan.ProseChange {
			lines = append(lines, string(c.Direction)+": "+strings.TrimPrefix(c.Place.Account+": ", ": ")+c.Summary)
		}
	}
	return lines
}

func widens(changes []plan.Change) bool {
	return len(changes) > 0 && changes[0].Direction == plan.Wider
}
