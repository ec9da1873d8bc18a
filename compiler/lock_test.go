package compiler_test

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpdb/compiler"
	"mcpdb/hcl"
)

var updateGolden = flag.Bool("update", false, "rewrite the golden files")

func matchesGolden(t *testing.T, path, got string) {
	t.Helper()
	if *updateGolden {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; if that is right, run the test with -update (-want +got):\n%s", path, diff)
	}
}

// lockOf returns the lock file of a server.
func lockOf(d *database, body string) string {
	d.t.Helper()
	project, diags := d.project(body)
	if !diags.HasErrors() {
		_, diags = compiler.Lock(d.t.Context(), project, "")
	}
	lock, err := os.ReadFile(filepath.Join(project.Dir, "test.lock.json"))
	if err != nil {
		d.t.Fatal(printed(d.t, project, diags))
	}
	return string(lock)
}

// withLock gives a project the lock file.
func withLock(t *testing.T, project *hcl.Project, lock string) *hcl.Project {
	t.Helper()
	if err := os.WriteFile(filepath.Join(project.Dir, "test.lock.json"), []byte(lock), 0o600); err != nil {
		t.Fatal(err)
	}
	return project
}

// lockedFixture is a schema, and blocks that select it.
type lockedFixture struct {
	open   func(testing.TB, string) *database
	schema string
	// unrelated objects, made first, shift the numbers that the database gives the schema's.
	unrelated string
	blocks    []string
}

var lockedFixtures = map[string]lockedFixture{
	"postgres": {
		open: newPostgres,
		schema: describedSchema + `;
			alter table orders add column proof bytea default '\x5c41', add column due interval default '1 day 2 hours',
			  add column since timestamptz default '2026-01-02 03:04+00', add column path text default E'a\\b';
			create table lines (order_id int references orders on delete cascade, n int, primary key (order_id, n));
			create view owed as select c.email, sum(o.total) as total from customers c join orders o on o.customer = c.id group by c.email;
			create function touch() returns trigger language plpgsql as E'\nbegin\n  new.placed := now();\n  return new;\nend\n';
			create trigger touched before update on orders for each row execute function touch();
			alter table orders enable row level security;
			create policy unpaid on orders for update using (state = 'open')`,
		unrelated: `create table unrelated (id serial primary key);
			alter role current_user set timezone = 'Asia/Tokyo'; alter role current_user set datestyle = 'German';
			alter role current_user set intervalstyle = 'iso_8601'; alter role current_user set bytea_output = 'escape';
			alter role current_user set quote_all_identifiers = on; alter role current_user set standard_conforming_strings = off;`,
		blocks: []string{
			writableTable("orders"), `table "customers" {}`, `table "lines" {}`, `table "owed" {}`, `sequence "invoice_no" {}`,
			`routine "pay" {}`, `routine "home_of" {}`, `routine "open_orders" {}`,
			queryBlock("in_state", "select id, tags\nfrom orders\nwhere state = :state", "state string"),
			queryBlock("tagged", "select id from orders where tags && :tags", "tags list(string)"),
		},
	},
	"sqlite": {
		open: newSQLite,
		schema: lendingLibrary + `
create table loans (isbn text references books on delete cascade, day DATE not null default current_date, fee decimal(4, 2), primary key (isbn, day));
create table tags (name text primary key, uses int) strict;
create trigger lent after insert on loans
begin
  update tags set uses = uses + 1;
end;`,
		unrelated: `create table unrelated (id integer primary key);`,
		blocks: []string{
			writableTable("authors"), `table "books" {}`, `table "loans" {}`, `table "tags" {}`, `table "cities" {}`,
			queryBlock("busy", "select day, count(*) as loans\nfrom loans\nwhere day >= :since\ngroup by day", "since date"),
		},
	},
}

func TestLockFiles(t *testing.T) {
	t.Parallel()
	for engine, f := range lockedFixtures {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			lock := lockOf(f.open(t, f.schema), strings.Join(f.blocks, "\n"))
			matchesGolden(t, "testdata/"+engine+".lock.json", lock)
			reversed := slices.Clone(f.blocks)
			slices.Reverse(reversed)
			if diff := cmp.Diff(lock, lockOf(f.open(t, f.unrelated+f.schema), strings.Join(reversed, "\n"))); diff != "" {
				t.Errorf("another database with the same schema gives another lock file:\n%s", diff)
			}
		})
	}
}

// offline returns a fixture's project with the given blocks, and its golden lock file. It needs no database.
func offline(t *testing.T, engine string, blocks ...string) (*hcl.Project, string) {
	t.Helper()
	url := map[string]string{"postgres": "postgres://app@db.invalid/shop", "sqlite": "sqlite:absent.db"}[engine]
	project, diags := (&database{t: t, url: url}).project(strings.Join(blocks, "\n"))
	lock, err := os.ReadFile("testdata/" + engine + ".lock.json")
	if err != nil || diags.HasErrors() {
		t.Fatal(err, diags)
	}
	return project, string(lock)
}

func TestLockFileSurvivesWindows(t *testing.T) {
	t.Parallel()
	project, lock := offline(t, "postgres", lockedFixtures["postgres"].blocks...)
	want, _ := compiler.Resolve(withLock(t, project, lock))
	got, diags := compiler.Resolve(withLock(t, project, "\ufeff"+strings.ReplaceAll(lock, "\n", "\r\n")))
	if diff := cmp.Diff(want, got); diff != "" || len(got) != 1 {
		t.Errorf("with a byte order mark and CRLF: %v\n%s", diags, diff)
	}
}

func TestUnusableLockFiles(t *testing.T) {
	t.Parallel()
	project, lock := offline(t, "postgres", lockedFixtures["postgres"].blocks...)
	_, other := offline(t, "sqlite")
	edited := func(from, to string) string { return strings.Replace(lock, from, to, 1) }
	for name, tt := range map[string]struct{ lock, want string }{
		"empty":          {"", "is damaged"},
		"cut short":      {lock[:len(lock)/2], "is damaged"},
		"merge conflict": {edited(`  "tables"`, "<<<<<<< HEAD\n"+`  "tables"`), "is damaged at line 5"},
		"unknown member": {edited(`"tables"`, `"tabels"`), "is damaged at line 5"},
		"unknown kind":   {edited(`"kind": "integer"`, `"kind": "whole"`), `type "bigint"`},
		"missing type":   {edited(`"bigint": {`, `"huge": {`), `type "bigint"`},
		"missing column": {edited(`"primary_key": ["id"]`, `"primary_key": ["di"]`), "a key of public.customers"},
		"newer":          {`{"added": true, "format": 2}`, "has format 2, and this mcpdb reads up to 1. Upgrade mcpdb."},
		"other engine":   {other, "is for sqlite, and the server now uses postgres"},
	} {
		t.Run(name, func(t *testing.T) {
			plans, diags := compiler.Resolve(withLock(t, project, tt.lock))
			if contains(t, printed(t, project, diags), "Error: ", "test.lock.json", tt.want); plans != nil {
				t.Error("there are plans")
			}
		})
	}
}

func TestStaleLockFiles(t *testing.T) {
	t.Parallel()
	const sql = "select id, tags\nfrom orders\nwhere state = :state"
	for block, want := range map[string]string{
		`table "refunds" {}`:                                   "does not have the table refunds",
		`routine "pay" { signature = "int" }`:                  "does not have the routine pay",
		`sequence "order_no" {}`:                               "does not have the sequence order_no",
		queryBlock("new", "select 1"):                          "does not have the query new",
		queryBlock("in_state", sql+" limit 1", "state string"): "have changed since it was locked",
		queryBlock("in_state", sql, "state integer"):           "have changed since it was locked",
	} {
		project, lock := offline(t, "postgres", block)
		contains(t, printed(t, project, compiler.Validate(project)), "Warning: No lock file")
		_, diags := compiler.Resolve(withLock(t, project, lock))
		contains(t, printed(t, project, diags), "Error: Lock file is out of date", want, `Run "mcpdb lock".`)
		if diags := compiler.Validate(project); diags.HasErrors() || len(diags) == 0 {
			t.Errorf("want only a warning from Validate, got %v", diags)
		}
	}
}

// Each value of a lock file is damaged in turn. The file must then be refused, or make a server that starts.
func TestDamagedLockFilesCauseNoPanic(t *testing.T) {
	t.Parallel()
	member := regexp.MustCompile(`"\w+": ("[^"]*"|\d+|\[[^\[\]{}]*\]|\{[^\[\]{}]*\})`)
	for engine, f := range lockedFixtures {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			project, lock := offline(t, engine, f.blocks...)
			refused := 0
			for _, at := range member.FindAllStringSubmatchIndex(lock, -1) {
				wrong := map[byte]string{'"': `"array"`, '[': "[null]", '{': `{"kind": "text", "elem": {"fields": [{}]}}`}[lock[at[2]]]
				if wrong == "" {
					wrong = "-1"
				}
				for _, damage := range []string{"null", wrong} {
					plans, diags := compiler.Resolve(withLock(t, project, lock[:at[2]]+damage+lock[at[3]:]))
					if diags.HasErrors() {
						refused++
					} else {
						start(t, plans[0]).tools()
					}
				}
			}
			if refused == 0 {
				t.Error("no damage was noticed")
			}
		})
	}
}
