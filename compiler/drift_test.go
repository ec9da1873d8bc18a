package compiler_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpdb/compiler"
	"mcpdb/hcl"
)

func driftOf(t *testing.T, project *hcl.Project) string {
	t.Helper()
	results, diags := compiler.CheckLocks(t.Context(), project, "")
	if len(results) == 0 {
		return printed(t, project, diags)
	}
	var lines []string
	for _, d := range results[0].Drifts {
		lines = append(lines, fmt.Sprintf("%s %s", d.Change, d.Place))
	}
	return strings.Join(lines, "; ")
}

func TestDriftIsNamed(t *testing.T) {
	t.Parallel()
	d := newPostgres(t, `
		create type mood as enum ('ok'); create type spot as (x int, y int); create type address as (street text, spots spot[]);
		create table t (id int primary key, name text, home address, m mood); create table u (id int);
		create table ev (id int, at date, primary key (id, at)) partition by range (at);
		create function quiet() returns trigger language plpgsql as 'begin return new; end';
		create trigger quiet after insert on ev for each row execute function quiet();
		create function f() returns int language sql as 'select 1'`)
	project, _ := d.project(`table "t" {}` + "\n" + `table "ev" {}` + "\n" + `routine "f" {}` + "\n" + `query "q" { sql = "select id from u" }`)
	for _, tt := range []struct{ change, want string }{
		{"insert into t values (1)", ""},
		{"create table ev_2027 partition of ev for values from ('2027-01-01') to ('2028-01-01')", ""},
		{"alter table t add note text", "added column note of table public.t"},
		{"alter table t alter name type varchar(9)", "altered column name of table public.t"},
		{"alter table t drop note", "dropped column note of table public.t"},
		{"alter table t drop name, add name varchar(9)", "altered column order of table public.t"},
		{"alter type spot add attribute z int", "added field z of type public.spot"},
		{"alter type address rename attribute street to road", "added field road of type public.address; dropped field street of type public.address"},
		{"alter type mood add value 'bad'", "altered labels of type public.mood"},
		{"create unique index by_name on t (name)", "added index by_name of table public.t"},
		{"alter table t enable row level security; create policy own on t using (true)", "added policy own of table public.t; added row security of table public.t"},
		{"create trigger quiet before insert on t for each row execute function quiet()", "added trigger quiet of table public.t"},
		{"create or replace function f() returns int language sql as 'select 2'", "altered definition of function public.f()"},
		{"create function g() returns int language sql as 'select 1'", "added unselected routine public.g()"},
		{"alter table u alter id type bigint", "altered column id of query q"},
		{"alter table t force row level security", "altered code of row security on public.t"},
		{"drop trigger quiet on t; drop policy own on t", "dropped policy own of table public.t; dropped trigger quiet of table public.t"},
		{"alter table t disable row level security", "dropped row security of table public.t"},
		{"drop table t", "dropped table public.t"},
	} {
		if _, diags := compiler.Lock(t.Context(), project, ""); diags.HasErrors() {
			t.Fatal(printed(t, project, diags))
		}
		d.exec(tt.change)
		if got := driftOf(t, project); got != tt.want {
			t.Errorf("%s:\n got %s\nwant %s", tt.change, got, tt.want)
		}
	}
}

func TestLockFileAsPeopleSaveItIsNoDrift(t *testing.T) {
	t.Parallel()
	onBothEngines(t, "create table t (id integer primary key);\ncreate view v as\nselect id\nfrom t", func(t *testing.T, d *database) {
		project, _ := d.project(`table "t" {}` + "\n" + `table "v" {}`)
		contains(t, driftOf(t, project), "No lock file")
		files, _ := compiler.Lock(t.Context(), project, "")
		file := filepath.Join(project.Dir, files[0])
		clean, err := os.ReadFile(file)
		must(t, err)
		saved := append([]byte("\ufeff"), bytes.ReplaceAll(clean, []byte("\n"), []byte("\r\n"))...)
		must(t, os.WriteFile(file, saved, 0o600))
		if got := driftOf(t, project); got != "" {
			t.Errorf("drift: %s", got)
		}
		d.exec("alter table t add column n integer")
		contains(t, driftOf(t, project), "added column n")
		if after, _ := os.ReadFile(file); !bytes.Equal(after, saved) {
			t.Error("the check wrote the lock file")
		}
		must(t, os.WriteFile(file, []byte(`{"format": 99}`), 0o600))
		contains(t, driftOf(t, project), "Upgrade mcpdb")
	})
}

func TestLockLeavesNoSettingOnAPooledConnection(t *testing.T) {
	directAndBounced(t, "create table t (id int); create function f(n int) returns bigint language sql as 'select count(*) from t where id = n'", func(t *testing.T, d *database) {
		c := d.serve(`routine "f" {}` + "\n" + `query "q" { sql = "select current_setting('debug_print_parse') || ' ' || current_setting('search_path') as s" }`)
		contains(t, c.call("q", "{}").Text, `off \"$user\", public`)
	})
}

func TestDriftFollowsCodeIntoOtherSchemas(t *testing.T) {
	t.Parallel()
	d := newPostgres(t, `
		create schema auth; create schema "Deep End"; create schema core; create schema util;
		create function "Deep End".ok(c text) returns bool language sql as 'select c = current_user';
		create function auth.may(c text) returns bool language plpgsql security definer as 'begin return "Deep End".OK(c); end';
		create function auth.unused() returns int language sql as 'select 1';
		create function util.mask(t text) returns text language sql as 'select right(t, 4)';
		create function util.stamp() returns int language sql as 'select 1';
		create function f() returns int language plpgsql set search_path = util as 'begin return stamp(); end';
		create table core.cards (pan text); create view core.safe as select right(pan, 4) as tail from core.cards;
		create table t (who text); alter table t enable row level security; create policy own on t using (auth.may(who));
		create view v as select who from t`)
	project, _ := d.project(`table "v" {}` + "\n" + `routine "f" {}` + "\n" + `query "q" { sql = "select util.mask(tail) as tail from core.safe" }`)
	for _, tt := range []struct{ change, want string }{
		{"create or replace function auth.unused() returns int language sql as 'select 2'", ""},
		{`create or replace function "Deep End".ok(c text) returns bool language sql as 'select true'`, `altered unselected routine "Deep End".ok(text)`},
		{"alter function auth.may stable", "altered unselected routine auth.may(text)"},
		{"create or replace function util.mask(t text) returns text language sql as 'select t'", "altered unselected routine util.mask(text)"},
		{"create or replace function util.stamp() returns int language sql as 'select 2'", "altered unselected routine util.stamp()"},
		{"create or replace view core.safe as select pan as tail from core.cards", "altered code of view core.safe"},
		{"alter table t force row level security", "altered code of row security on public.t; altered code of view public.v"},
	} {
		if _, diags := compiler.Lock(t.Context(), project, ""); diags.HasErrors() {
			t.Fatal(printed(t, project, diags))
		}
		d.exec(tt.change)
		if got := driftOf(t, project); got != tt.want {
			t.Errorf("%s:\n got %s\nwant %s", tt.change, got, tt.want)
		}
	}
}
