package compiler_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpdb/compiler"
	"mcpdb/compiler/diff"
	"mcpdb/compiler/plan"
	"mcpdb/db"
	"mcpdb/db/postgres"
	"mcpdb/hcl"
)

// agent is a new role with no privilege, not even PUBLIC's, and a locked project that connects as it.
type agent struct {
	*database
	role    string
	project *hcl.Project
	plans   []*plan.Plan
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newAgent has the owner lock a server with that body.
func newAgent(t *testing.T, schema, body string) *agent {
	t.Helper()
	owner := newPostgres(t, schema)
	a := &agent{database: owner, role: owner.pg.Role + "_agent"}
	a.admin(`create role AGENT login password $$` + owner.password + `$$; revoke all on database ` + owner.pg.Name + ` from public;
		revoke all on schema public from public; grant all on schema public to ` + owner.pg.Role + `; revoke all on all routines in schema public from public`)
	project, diags := owner.project(body)
	_, more := compiler.Lock(t.Context(), project, "")
	if diags = append(diags, more...); diags.HasErrors() {
		t.Fatal(printed(t, project, diags))
	}
	project.Servers[0].Database.URL.Value = strings.Replace(owner.url, owner.pg.Role, a.role, 1)
	if a.plans, diags = compiler.Resolve(project); diags.HasErrors() {
		t.Fatal(printed(t, project, diags))
	}
	a.project = project
	return a
}

func (a *agent) admin(script string) {
	a.t.Helper()
	must(a.t, a.pg.ExecAdmin(a.t.Context(), strings.ReplaceAll(script, "AGENT", a.role)))
}

// grant runs the script of "mcpdb grants".
func (a *agent) grant() (*compiler.Privileges, string) {
	a.t.Helper()
	privileges, err := compiler.Grants(a.project, a.plans, "")
	must(a.t, err)
	script, err := privileges.Script()
	must(a.t, err)
	a.admin(script)
	return privileges, script
}

// findings runs "mcpdb check", and gives a line for each finding.
func (a *agent) findings() (lines string, passed bool) {
	a.t.Helper()
	results, err := compiler.Check(a.t.Context(), a.project, a.plans)
	must(a.t, err)
	for _, f := range results[0].Findings {
		lines += fmt.Sprintf("%s: %s\n", f.Kind, strings.ReplaceAll(f.Message, a.role, "AGENT"))
	}
	return lines, results[0].Passed()
}

// failures makes the calls, each a tool's name and arguments, and returns the errors by tool.
func (a *agent) failures(t *testing.T, calls []string) map[string]string {
	c, failed := start(t, a.plans[0]), map[string]string{}
	defer c.server.Close()
	if len(a.plans[0].Server.Contexts) > 0 {
		c = c.at("CUSTOMER=acme")
	}
	for _, call := range calls {
		name, arguments, _ := strings.Cut(call, " ")
		if answer := c.call(name, arguments); answer.IsError {
			failed[name] = answer.Text
		}
	}
	return failed
}

// prove shows that the grants are enough for the calls, which cover every tool, and that
// without any one of them, or of their columns, check says so and some call is denied.
// reset puts the data back between rounds.
func (a *agent) prove(t *testing.T, reset string, calls ...string) {
	for _, tool := range a.plans[0].Server.Tools {
		if !slices.ContainsFunc(calls, func(call string) bool { return strings.HasPrefix(call, tool.Name+" ") }) {
			t.Errorf("%s is not called", tool.Name)
		}
	}
	privileges, script := a.grant()
	if failed := a.failures(t, calls); len(failed) > 0 {
		t.Fatalf("%q\n%s", failed, script)
	}
	if found, passed := a.findings(); found != "" || !passed {
		t.Fatalf("check finds:\n%s\n%s", found, script)
	}
	drift, diags := compiler.CheckLocks(t.Context(), a.project, "")
	if diags.HasErrors() || drift[0].Drifts != nil {
		t.Errorf("the role sees drift from the owner's lock file: %v %s", drift, printed(t, a.project, diags))
	}

	for _, g := range privileges.Grants {
		parts := [][]string{nil}
		if len(g.Columns) > 0 {
			parts = slices.Collect(slices.Chunk(g.Columns, 1))
		}
		for _, columns := range parts {
			privilege := postgres.Engine{}.Describe(g.Right, columns)
			a.admin(reset + "; revoke " + privilege + " from AGENT")
			found, passed := a.findings()
			if passed || strings.Count(found, "AGENT lacks "+privilege) != 1 || strings.Count(found, "lacks") != 1 {
				t.Errorf("without %s, check finds:\n%s", privilege, found)
			}
			needing := slices.DeleteFunc(slices.Clone(calls), func(call string) bool {
				return g.Tools != nil && !slices.Contains(g.Tools, strings.Fields(call)[0])
			})
			if failed := a.failures(t, needing); len(failed) == 0 {
				t.Errorf("no tool needs %s", privilege)
			} else if g.Kind != db.KindDatabase && !slices.ContainsFunc(slices.Collect(maps.Values(failed)), denied.MatchString) {
				t.Errorf("without %s, tools fail for other reasons: %q", privilege, failed)
			}
			a.admin("grant " + privilege + " to AGENT")
		}
	}
}

var denied = regexp.MustCompile(`42501|42P01`)

func hotelAgent(t *testing.T, server string) *agent {
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join("..", "examples", "hotel", "postgres", name))
		must(t, err)
		return string(text)
	}
	_, body, _ := strings.Cut(read(server+".hcl"), "= database.hotel\n")
	body, _, _ = strings.Cut(body, "\n}\n")
	return newAgent(t, read("schema.sql"), body)
}

var hotelReads = []string{
	`hotels_get_by_pk {"id":1}`, `hotels_list {}`, `hotels_by_name {"name":"Fjellstua"}`, `hotels_by_city {"city":"Lisbon"}`, `hotels_rooms {"id":1}`,
	`rooms_get_by_pk {"hotel_id":1,"number":101}`, `rooms_list {}`, `rooms_room_bookings {"hotel_id":1,"number":101}`,
	`bookings_get_by_pk {"id":1}`, `bookings_list {}`, `bookings_payments {"id":1}`, `payments_get_by_pk {"id":1}`, `payments_list {}`,
	`free_rooms {"city":"Lisbon","arrival":"2027-05-03"}`,
}

func TestGrantsAreJustEnoughForTheHotel(t *testing.T) {
	t.Parallel()
	t.Run("customer", func(t *testing.T) {
		t.Parallel()
		hotelAgent(t, "customer").prove(t, "delete from bookings where id > 3", append(slices.Clone(hotelReads),
			`my_balance_list {}`, `my_stays {}`, `book_room {"hotel":2,"room":1,"first_night":"2027-07-01","length":2}`, `cancel_booking {"id":4}`)...)
	})
	t.Run("staff", func(t *testing.T) {
		t.Parallel()
		const row = `"customer":"acme","hotel_id":2,"room_number":1,"arrival":"2027-07-01","nights":2,"note":"n","booked_at":"2027-01-01T00:00:00Z"`
		hotelAgent(t, "staff").prove(t, "select", append(slices.Clone(hotelReads),
			`customers_get_by_pk {"id":"acme"}`, `customers_list {}`, `customers_bookings {"id":"acme"}`, `invoice_number_nextval {}`,
			`bookings_insert {"row":{`+row+`}}`, `bookings_update {"row":{"id":1,`+row+`}}`, `bookings_delete {"id":4}`,
			`payments_insert {"row":{"booking_id":1,"amount":1,"paid_on":"2027-01-01"}}`)...)
	})
}

func TestGrantsCoverPinsAndGuards(t *testing.T) {
	t.Parallel()
	newAgent(t, `
		create table accounts (id int primary key, holder text not null, secret text);
		create table cards (id serial primary key, account int not null constraint owner references accounts, secret text);
		create table charges (id int primary key, card int not null constraint card references cards, refund int constraint refund references accounts, memo text);
		insert into accounts values (1, 'acme'); insert into cards (account) values (1); insert into charges values (1, 1)`, `
		context "CUSTOMER" {}
		table "accounts" {
			pin   = { holder = context.CUSTOMER }
			hide  = ["holder"]
			tools = ["accounts_list"]
		}
		table "cards" {
			pin_through = "owner"
			operations  = ["create"]
			hide        = ["secret"]
		}
		table "charges" {
			pin_through = "card"
			operations  = ["update", "delete"]
		}`).prove(t, "select", `accounts_list {}`, `cards_insert {"row":{"account":1}}`, `charges_update {"row":{"id":1,"card":1,"refund":1,"memo":"m"}}`,
		`charges_update {"row":{"id":1,"memo":"n"}}`, `charges_delete {"id":2}`)
}

func TestGrantsFollowTheDatabasesOwnCode(t *testing.T) {
	t.Parallel()
	a := newAgent(t, `
		create schema kinds; create type kinds.size as enum ('s', 'l');
		create schema "Odd "" --
x"; create table "Odd "" --
x"."a;b" ("c )" int, ":relid" int, d int);
		create table log (id bigserial, what text, who text default current_user, secret text);
		create table members (name text, active bool, secret text);
		create table prices (item text primary key, price int, cost int);
		create table vault (n int);
		create table counted (id int primary key, n int);
		create sequence ticket;
		create function double(n int) returns int language sql immutable as 'select $1 * 2';
		create function positive(n int) returns bool language sql immutable as 'select n > 0';
		create function note() returns trigger language plpgsql as $$ begin insert into log (what) values (tg_op || new.title); return new; end $$;
		create table docs (id serial primary key, title text, pages int check (positive(pages)));
		create function folded(t text) returns text language plpgsql immutable as 'begin return lower(t); end';
		create index on docs (folded(title));
		create trigger note before insert on docs for each row execute function note();
		alter table docs enable row level security;
		create policy members on docs using (exists (select from members where active));
		create view doubled as select item, double(price) as twice from prices;
		create function peek() returns bigint language sql security definer as 'select count(n) from public.vault';
		create table stock (item text, n int, place text, secret text);
		create procedure restock(item_name text, inout total int) language plpgsql as $$
		<<top>> declare
			r record;
			seen timestamp with time zone := now();
			cheapest prices.price%type;
			amounts constant int[] := array[1, 2];
		begin
			select min(price) into strict cheapest from prices where item <> item_name;
			for r in select item from prices loop
				if (select count(*) from counted) >= 0 then
					update stock set n = stock.n + amounts[1] + coalesce(cheapest, 0) where stock.item = r.item;
				end if;
			end loop;
			total := nextval('ticket');
			perform peek();
		exception when unique_violation then raise;
		end $$;
		create function sized(s kinds.size) returns int language plpgsql as $$ declare n int; begin call restock('x', n); return n; end $$;
		insert into members values ('m', true); insert into prices values ('x', 1, 1)`, `
		table "docs" { operations = ["create"] }
		table "doubled" {}
		routine "sized" {}
		query "odd" { sql = "select \"c )\" as c, \":relid\" as r from \"Odd \"\" --\nx\".\"a;b\"" }`)
	a.prove(t, "delete from docs", `docs_insert {"row":{"title":"t","pages":1}}`, `docs_insert {"row":{"id":-1,"title":"t","pages":1}}`, `doubled_list {}`, `sized {"s":"l"}`, `odd {}`)
}

func TestGrantsFollowDefaultsOfRoutinesAndChecksOfDomains(t *testing.T) {
	t.Parallel()
	a := newAgent(t, `
		create function usual() returns int language plpgsql as 'begin return 5; end';
		create function pay(amount int default usual()) returns int language sql security definer as 'select amount';
		create function valid(code text) returns bool language plpgsql as 'begin return true; end';
		create domain iban as text check (valid(value)); create table t (code iban)`,
		`routine "pay" {}`+"\n"+`table "t" { operations = ["create"] }`)
	a.prove(t, "truncate t", `pay {}`, `t_insert {"row":{"code":"x"}}`)
}

func TestGrantsFollowCuratedWrites(t *testing.T) {
	t.Parallel()
	newAgent(t, `
		create table stock (item text primary key, n int, cost int); create table moved (item text, n int, secret text);
		create table queue (id int primary key, job text, secret text); create table history (at date, row_data text, secret text);
		create function keep() returns trigger language plpgsql as $$ begin insert into history (row_data) select row(old.*)::text; return old; end $$;
		create trigger keep before delete on queue for each row execute function keep();
		insert into queue values (1)`, `
		query "put" {
			sql    = "insert into stock (item, n) values (:item, 1) on conflict (item) do update set n = stock.n + 1"
			writes = true
			param "item" { type = "string" }
		}
		query "take" {
			sql    = "with gone as (delete from queue returning job) insert into moved (item) select job from gone"
			writes = true
		}`).prove(t, "insert into queue values (1) on conflict do nothing", `put {"item":"x"}`, `take {}`)
}

func TestGrantsFollowInvokerViews(t *testing.T) {
	t.Parallel()
	if newPostgres(t, "").query("select current_setting('server_version_num')::int < 150000") == "t" {
		t.Skip("security_invoker is new in PostgreSQL 15")
	}
	newAgent(t, `
		create table base (id serial, name text, gone bool default false, secret text);
		create view live with (security_invoker) as select name from base where not gone;
		create table other (a int, b int);
		create view inside with (security_invoker) as select a from other;
		create view outside as select a from inside;
		create table third (a int, b int);
		create function total() returns bigint language sql begin atomic select sum(a) from third; end`, `
		table "live" { operations = ["read", "create"] }
		table "outside" {}
		routine "total" {}`).prove(t, "select", `live_list {}`, `live_insert {"row":{"name":"n"}}`, `outside_list {}`, `total {}`)
}

func TestGrantsSayWhatCannotBeKnown(t *testing.T) {
	t.Parallel()
	a := newAgent(t, `
		create table t (id int); create table staff (id int); create table spare (id int);
		alter table t enable row level security;
		create policy p on t to pg_monitor using (id in (select id from staff));
		create function dynamic(name text) returns void language plpgsql as $$ begin
			execute 'delete from ' || name;
			create temp table scratch (n int);
			insert into scratch values (nextval(name));
		end $$`, `
		table "t" {}
		routine "dynamic" {}`)
	privileges, script := a.grant()
	want := []compiler.Unknown{
		{Reason: "A member of pg_monitor also needs select on public.staff, for a policy.", Tools: []string{"t_list"}},
		{Reason: "The body of public.dynamic has a statement at line 4 that cannot be prepared by itself (42P01).", Tools: []string{"dynamic"}},
		{Reason: "The body of public.dynamic uses CREATE at line 3.", Tools: []string{"dynamic"}},
		{Reason: "The body of public.dynamic uses EXECUTE at line 2.", Tools: []string{"dynamic"}},
	}
	if diff := cmp.Diff(want, privileges.Unknown); diff != "" {
		t.Errorf("unknown (-want +got):\n%s", diff)
	}
	contains(t, script, "THIS MAY NOT BE ENOUGH", "uses EXECUTE at line 2. Tools: dynamic.")

	a.admin("grant delete on spare to AGENT")
	found, passed := a.findings()
	contains(t, found, "unknown_needs: dynamic may need more", "excess_privilege: AGENT has delete on table public.spare")
	if !passed {
		t.Error("a privilege that the unknown code may need fails the check")
	}
}

func TestCheckReports(t *testing.T) {
	t.Parallel()
	a := newAgent(t, `
		create table t (id int primary key, name text, secret text); alter table t enable row level security;
		create table spare (id int); create sequence s;
		create function backdoor() returns int language sql security definer as 'select 1'`, `table "t" { hide = ["secret"] }`)
	a.grant()
	tests := []struct {
		change, undo, want string
		passes             bool
	}{
		{"grant select (secret) on t to AGENT", "revoke select (secret) on t from AGENT", "excess_privilege: AGENT has select (secret) on table public.t,", false},
		{"grant select on t to AGENT", "revoke select on t from AGENT; grant select (id, name) on t to AGENT", "AGENT has select (secret) on table public.t,", false},
		{"grant truncate on spare to AGENT", "revoke all on spare from AGENT", "AGENT has truncate on table public.spare,", false},
		{"grant update on s to AGENT", "revoke all on s from AGENT", "AGENT has update on sequence public.s,", false},
		{"grant create on schema public to AGENT", "revoke create on schema public from AGENT", "AGENT has create on schema public,", false},
		{"grant execute on function backdoor to AGENT", "revoke all on function backdoor from AGENT", "AGENT has execute on routine public.backdoor(),", false},
		{"grant execute on function pg_ls_dir(text) to AGENT", "revoke all on function pg_ls_dir(text) from AGENT", "AGENT has execute on routine pg_catalog.pg_ls_dir(text),", false},
		{"grant execute on function backdoor to public", "revoke all on function backdoor from public", "public_privilege: Every account, through PUBLIC, has execute on routine public.backdoor()", true},
		{"grant select on spare to public", "revoke all on spare from public", "PUBLIC, has select on table public.spare,", true},
		{"grant select (id) on t to AGENT with grant option", "revoke grant option for select (id) on t from AGENT", "AGENT can pass on its privileges on public.t,", false},
		{"alter role AGENT superuser", "alter role AGENT nosuperuser", "superuser: AGENT is a superuser", false},
		{"alter role AGENT createrole", "alter role AGENT nocreaterole", "powerful_role: AGENT has CREATEROLE", false},
		{"grant pg_read_server_files to AGENT", "revoke pg_read_server_files from AGENT", "AGENT is a member of pg_read_server_files", false},
		{"alter role AGENT bypassrls", "alter role AGENT nobypassrls", "bypasses_row_security: AGENT has BYPASSRLS, so the policies of public.t do", false},
		{"alter table spare owner to AGENT", "alter table spare owner to " + a.pg.Role, "owner: AGENT owns public.spare,", false},
		{"alter table t rename name to title", "alter table t rename title to name", `refused_statement: The database refuses the SQL of t_get_by_pk, t_list: column "name" does not exist (42703)`, false},
		{"alter role AGENT nologin", "alter role AGENT login", "unreachable: ", false},
		{"grant " + a.pg.Role + " to AGENT", "revoke " + a.pg.Role + " from AGENT", "bypasses_row_security: AGENT is not held to the policies of public.t", false},
	}
	for _, tt := range tests {
		a.admin(tt.change)
		if found, passed := a.findings(); !strings.Contains(found, tt.want) || passed != tt.passes {
			t.Errorf("after %s, passed is %t, and want %q in:\n%s", tt.change, passed, tt.want, found)
		}
		a.admin(tt.undo)
		if found, _ := a.findings(); found != "" {
			t.Fatalf("after %s:\n%s", tt.undo, found)
		}
	}
}

func TestLockAndCheckRunNothing(t *testing.T) {
	t.Parallel()
	onBothEngines(t, "create table t (id integer primary key); insert into t values (1)", func(t *testing.T, d *database) {
		sql, more := "with x as (select 1) delete from t", ""
		if d.pg != nil {
			// Planning would call the immutable function, and a rollback would not hide that from the sequence.
			d.exec(`create sequence s; create function tick() returns bigint language sql immutable as $$ select nextval('s') $$;
				create function wipe() returns void language plpgsql as $$ begin delete from t where id < tick() + 9; end $$`)
			sql, more = "with d as (delete from t where id < tick() + 9 returning id) select id from d", `routine "wipe" {}`
		}
		project, _ := d.project(fmt.Sprintf("table \"t\" { operations = [\"delete\"] }\nquery \"q\" {\nsql = %q\nwrites = true\n}\n%s", sql, more))
		compiler.Lock(t.Context(), project, "")
		plans, diags := compiler.Resolve(project)
		if diags.HasErrors() {
			t.Fatal(printed(t, project, diags))
		}
		compiler.CheckLocks(t.Context(), project, "")
		results, err := compiler.Check(t.Context(), project, plans)
		must(t, err)
		if results[0].Statements < 2 || d.query("select id from t") != "1" || d.pg != nil && d.query("select is_called from s") != "f" {
			t.Errorf("something ran, or nothing was prepared: %+v", results[0])
		}
	})
}

func TestCheckPreparesEveryVariant(t *testing.T) {
	t.Parallel()
	onBothEngines(t, `create table p (id integer primary key, who text, name text);
		create table c (id integer primary key, who text, p integer references p, n integer default 1)`, func(t *testing.T, d *database) {
		project, _ := d.project(`context "WHO" {}
			table "all" {
				for_each   = ["p", "c"]
				pin        = { who = context.WHO }
				operations = ["read", "create", "update"]
			}
			query "q" { sql = "select n from c where who = :context.WHO" }`)
		compiler.Lock(t.Context(), project, "")
		plans, _ := compiler.Resolve(project)
		refused := func() (tools []string) {
			results, err := compiler.Check(t.Context(), project, plans)
			must(t, err)
			if results[0].Statements <= len(plans[0].Server.Tools) {
				t.Errorf("only %d statements were prepared", results[0].Statements)
			}
			for _, f := range results[0].Findings {
				if f.Kind == db.RefusedStatement {
					tools = append(tools, f.Tools...)
				}
			}
			return tools
		}
		if tools := refused(); tools != nil {
			t.Errorf("%v are refused", tools)
		}
		d.exec("alter table c drop column n")
		contains(t, strings.Join(refused(), " ")+" ", "c_insert ", "c_update ", "c_list ", "q ")
	})
}

func TestPreparingWritesNothing(t *testing.T) {
	t.Parallel()
	d := newPostgres(t, `create table log (n int);
		create function logged(n int) returns bool language sql as 'insert into log values (n) returning true';
		create domain noisy as int`)
	project, _ := d.project(`query "q" { sql = "select cardinality('{1}'::noisy[]) as n" }`)
	compiler.Lock(t.Context(), project, "")
	plans, _ := compiler.Resolve(project)
	d.exec("alter domain noisy add check (logged(value))")
	compiler.CheckLocks(t.Context(), project, "")
	_, err := compiler.Check(t.Context(), project, plans)
	must(t, err)
	if n := d.query("select count(*) from log"); n != "0" {
		t.Errorf("the domain's check wrote %s rows", n)
	}
}

func TestCheckWarnsOfAViewThatBypassesPolicies(t *testing.T) {
	t.Parallel()
	a := newAgent(t, `create table t (id int); alter table t enable row level security;
		create view inner_view as select id from t; create view v as select id from inner_view`, `table "v" {}`)
	a.grant()
	found, passed := a.findings()
	if contains(t, found, "bypasses_row_security: AGENT reads public.t through the view public.inner_view,"); !passed {
		t.Error("a view that may filter by itself fails the check")
	}
	a.admin("alter table t force row level security")
	if found, _ := a.findings(); found != "" {
		t.Errorf("with FORCE, check finds:\n%s", found)
	}
}

func TestEditedNeedsShowInADiffAndAddNoSQL(t *testing.T) {
	t.Parallel()
	a := newAgent(t, "create table t (id int); create function g(n int) returns int language sql as 'select n'", `query "q" { sql = "select g(id) from t" }`)
	file := filepath.Join(a.project.Dir, db.LockFile(a.plans[0].Server.Name))
	locked, err := os.ReadFile(file)
	must(t, err)
	for _, tt := range []struct {
		old, new string
		refused  bool
	}{
		{`"name": "t"`, `"name": "salaries"`, false},
		{`"privilege": "select"`, `"privilege": "all"`, true},
		{`"kind": "table"`, `"kind": "all tables in schema"`, true},
		{`"signature": "integer"`, `"signature": "integer) to public; --"`, true},
	} {
		must(t, os.WriteFile(file, []byte(strings.Replace(string(locked), tt.old, tt.new, 1)), 0o600))
		plans, _ := compiler.Resolve(a.project)
		if report := diff.NewReport(&plan.Snapshot{Plans: a.plans}, &plan.Snapshot{Plans: plans}); report.Wider != 1 {
			t.Errorf("%s is not one wider change:\n%s", tt.new, report.Text())
		}
		privileges, err := compiler.Grants(a.project, plans, "")
		must(t, err)
		if script, err := privileges.Script(); (err != nil) != tt.refused {
			t.Errorf("%s: error %v, for:\n%s", tt.new, err, script)
		}
	}
}
