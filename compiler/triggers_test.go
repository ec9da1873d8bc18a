package compiler_test

import (
	"testing"

	"mcpdb/compiler"
)

func TestWriteThatATriggerTakesOverIsNoFailure(t *testing.T) {
	t.Parallel()
	const schema = `create table t (id integer primary key, n integer); insert into t values (1, 0); create table diverted (id integer);`
	onBothEngines(t, schema, func(t *testing.T, d *database) {
		d.exec(map[string]string{
			"postgres": `create function divert() returns trigger language plpgsql as $$ begin insert into diverted values (1); return null; end $$;
				create trigger divert before insert or update or delete on t for each row execute function divert()`,
			"sqlite": `create trigger a before insert on t begin insert into diverted values (1); select raise(ignore); end;
				create trigger b before update on t begin insert into diverted values (1); select raise(ignore); end;
				create trigger c before delete on t begin insert into diverted values (1); select raise(ignore); end;`,
		}[d.engine])
		c := d.serve(tableBlock("t", allOperations))
		for tool, arguments := range map[string]string{"t_insert": `{"row":{"id":2}}`, "t_update": `{"row":{"id":1,"n":1}}`, "t_delete": `{"id":1}`} {
			got := c.call(tool, arguments)
			contains(t, got.Outcome+got.Text, `ok{"executed":true,"rowCount":0,"note":"A trigger`)
		}
		d.holds(`select count(*) from diverted`, "3")
		c.gives("t_update", `{"row":{"id":9,"n":1}}`, `{"updated":false}`)
		c.gives("t_delete", `{"id":9}`, `{"deleted":false}`)
	})
}

func TestColumnThatATriggerFillsIsOptional(t *testing.T) {
	t.Parallel()
	d := newPostgres(t, `create table t (name text, slug text not null);
		create function fill() returns trigger language plpgsql as $$ begin if new.slug is null then new.slug = lower(new.name); end if; return new; end $$;
		create trigger fill before insert on t for each row execute function fill()`)
	d.serve(`table "t" { operations = ["read", "create"] }`).gives("t_insert", `{"row":{"name":"A"}}`, `{"name":"A","slug":"a"}`)
}

func TestLockFileFollowsCodeThatWasNotSelected(t *testing.T) {
	t.Parallel()
	changes := func(d *database, body string, edits ...string) {
		locked := func() string {
			project, _ := d.project(body)
			files, diags := compiler.Lock(t.Context(), project, "")
			if diags.HasErrors() {
				t.Fatal(diags)
			}
			return readFile(t, project.Dir+"/"+files[0])
		}
		before := locked()
		for _, edit := range edits {
			d.exec(edit)
			after := locked()
			if after == before {
				t.Errorf("the lock file does not show: %s", edit)
			}
			before = after
		}
	}
	changes(newPostgres(t, `create schema core; create table core.t (id int, who text);
		create view core.v0 as select * from core.t where who = 'a'; create view v1 as select * from core.v0;
		create table ev (id int) partition by range (id); create table ev1 partition of ev for values from (0) to (9);
		create function pass() returns trigger language plpgsql as 'begin return new; end'`),
		`table "all" { for_each = ["v1", "ev"] }`,
		`create or replace view core.v0 as select * from core.t`,
		`alter table core.t enable row level security`,
		`create policy p on core.t using (who = 'a')`,
		`alter policy p on core.t using (true)`,
		`create trigger g after insert on core.t for each row execute function pass()`,
		`create trigger g after insert on ev1 for each row execute function pass()`,
		`create rule r as on update to ev do also delete from core.t`)
	changes(newSQLite(t, `create table t (id integer); create view v0 as select * from t where id = 1; create view v1 as select * from v0`),
		`table "v1" {}`,
		`drop view v0; create view v0 as select * from t`,
		`create trigger g after insert on t begin select 1; end`)
}
