package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"mcpdb/compiler"
	"mcpdb/db/plsqltest"
)

func liveOracle(t *testing.T) *database {
	t.Helper()
	t.Parallel()
	return newOracle(t, readFile(t, "testdata/oracle_live.sql"))
}

// This one needs no database.
func TestOracleScriptsParse(t *testing.T) {
	t.Parallel()
	var units []plsqltest.Statement
	for _, path := range []string{"../db/mcp-context/install.sql", "../db/mcp-context/uninstall.sql", "testdata/oracle_live.sql"} {
		for _, statement := range oracleStatements(readFile(t, path)) {
			if startsUnit.MatchString(statement) {
				units = append(units, plsqltest.Statement{Name: path, SQL: statement})
			}
		}
	}
	if len(units) != 10 {
		t.Errorf("the scripts hold %d units of PL/SQL, want 10", len(units))
	}
	plsqltest.Parse(t, units...)
}

func TestLiveOracleTypes(t *testing.T) {
	d := liveOracle(t)
	c := d.serve(tableBlock("kinds", allOperations))
	for i, tt := range []struct{ column, in, out, stored string }{
		{"wide", `12345678901234567890.123456789012345678`, ``, `wide = 12345678901234567890.123456789012345678`},
		{"money", `"-0.50"`, `-0.5`, `money = -0.5`},
		{"real32", `1.5`, ``, `real32 = 1.5f`},
		{"real64", `"-Infinity"`, ``, `real64 = -binary_double_infinity`},
		{"code", `"DE "`, ``, `code = 'DE'`},
		{"national", `"日本語"`, ``, `national = unistr('\65E5\672C\8A9E')`},
		{"moment", `"2026-03-08"`, `"2026-03-08T00:00:00"`, `moment = date '2026-03-08'`},
		{"precise", `"2026-03-08T02:30:00.000000001"`, ``, `precise = timestamp '2026-03-08 02:30:00.000000001'`},
		{"zoned", `"2026-07-01T12:00:00+05:45"`, `"2026-07-01T06:15:00Z"`, `zoned = timestamp '2026-07-01 06:15:00 +00:00'`},
		{"localised", `"2026-07-01T06:15:00Z"`, ``, `localised = timestamp '2026-07-01 06:15:00 +00:00'`},
		{"months", `"P-1Y-6M"`, ``, `months = interval '-1-6' year to month`},
		{"days", `"P2DT3H0.5S"`, ``, `days = interval '2 03:00:00.5' day to second`},
		{"octets", `"AP8="`, ``, `octets = hextoraw('00FF')`},
		{"story", `"` + strings.Repeat("é", 40000) + `"`, ``, `length(story) = 40000`},
		{"picture", `"` + strings.Repeat("AAAA", 20000) + `"`, ``, `length(picture) = 60000`},
		{"flag", `false`, ``, `not flag`},
		{"doc", `{"n":9007199254740993}`, ``, `json_value(doc, '$.n' returning number) = 9007199254740993`},
		{"embedding", `[1,-2,0.5]`, ``, `vector_dimension_count(embedding) = 3`},
	} {
		if tt.out == "" {
			tt.out = tt.in
		}
		key, want := fmt.Sprintf(`{"id":%d}`, i), fmt.Sprintf(`"%s":%s,`, tt.column, tt.out)
		contains(t, c.call("kinds_insert", fmt.Sprintf(`{"row":{"id":%d,"%s":%s}}`, i, tt.column, tt.in)).Text, want)
		row := c.call("kinds_get_by_pk", key).Text
		contains(t, row, want)
		contains(t, c.call("kinds_update", `{"row":`+row+`}`).Text, `"updated":true`)
		c.gives("kinds_get_by_pk", key, row)
		d.holds(fmt.Sprintf(`select count(*) from kinds where id = %d and %s`, i, tt.stored), "1")
	}
	contains(t, c.call("kinds_insert", `{"row":{"id":99,"markup":"<a>b</a>"}}`).Text, `<a>b</a>`)
	c.fails("kinds_update", `{"row":{"id":99,"code":""}}`, "invalid-arguments", `"row.code"`)
}

func TestLiveOracleRoutines(t *testing.T) {
	d := liveOracle(t)
	c := d.serve(`routine "all" { for_each = [for name in ["mix", "step", "echo", "long_story", "cursors", "counting", "refuse"] : "shop.${name}"] }
		routine "shop.kind" { overload = 2 }
		sequence "tickets" {}
		table "squads" {}`)
	c.gives("shop_mix", `{"b":5}`, `{"result":15}`)
	c.gives("shop_mix", `{"clear":["a"]}`, `{"result":null}`)
	c.gives("shop_kind_overload2", `{"p_word":"1"}`, `{"result":"word"}`)
	c.gives("shop_step", `{"n":1}`, `{"n":2,"said":"ok"}`)
	const nested = `{"p_lines":[{"item":"tea","due":"2026-07-01T09:30:00","paid":false,"spot":{"x":1.5,"tag":null}},{"item":null,"due":null,"paid":null,"spot":null}],` +
		`"p_prices":{"a":1,"b":null},"p_points":[null,{"x":2,"tag":"é"}],"p_words":null,"p_team":{"id":1,"name":"x"}}`
	c.gives("shop_echo", nested, nested)
	story := strings.Repeat("x", 40000)
	c.gives("shop_long_story", `{"p":"`+story+`"}`, `{"result":"`+story+story+`"}`)
	c.gives("shop_cursors", `{}`, `{"opened":[{"a":1,"d":"2026-07-01T00:00:00"}],"unopened":[]}`)
	c.gives("shop_counting", `{"n":2}`, `{"result":["1","2"]}`)
	c.gives("tickets_nextval", `{}`, `{"nextval":41}`)
	c.fails("shop_refuse", `{}`, "database-error", "Not today", "ORA-20001")
	c.gives("squads_list", `{}`, `[]`)
}

func TestLiveOracleDualityView(t *testing.T) {
	c := liveOracle(t).serve(tableBlock("teams_dv", allOperations))
	c.gives("teams_dv_doc_insert", `{"document":{"_id":1,"name":"red"}}`, `{"inserted":true}`)
	read := c.call("teams_dv_doc_get_by_id", `{"docId":1}`).Text
	contains(t, read, `"name":"red"`, `"etag"`)
	c.gives("teams_dv_doc_update", `{"document":`+strings.Replace(read, "red", "blue", 1)+`}`, `{"updated":true}`)
	c.fails("teams_dv_doc_update", `{"document":`+strings.Replace(read, "red", "green", 1)+`}`, "document-changed", "etag mismatch")
	contains(t, c.call("teams_dv_doc_get_all", `{}`).Text, `"name":"blue"`)
	c.gives("teams_dv_doc_delete", `{"docId":1}`, `{"deleted":true}`)
}

func TestLiveOracleContext(t *testing.T) {
	d := liveOracle(t)
	d.pool = "max_size = 1"
	c := d.serve(customerContext + `routine "shop.remember" { scope = "database" }`)
	c.at("customer=ann").gives("shop_remember", `{"p":"of ann"}`, `{"result":"ann:"}`)
	c.at("customer=bob").gives("shop_remember", `{"p":"of bob"}`, `{"result":"bob:"}`)

	d.administer(`revoke execute on mcpdbwizard.mcpdbwizard_ctx from ACCOUNT`)
	c.at("customer=ann").fails("shop_remember", `{"p":"x"}`, "database-error", "install.sql", "grant.sql")
	d.administer(`grant execute on mcpdbwizard.mcpdbwizard_ctx to ACCOUNT`)
	c.at("customer=ann").gives("shop_remember", `{"p":"x"}`, `{"result":"ann:"}`)
}

func TestLiveOracleStopsARead(t *testing.T) {
	c := liveOracle(t).serve(`limits { timeout = "2s" }
		query "endless" { sql = "select count(*) as n from all_objects a, all_objects b, all_objects c" }
		table "teams" {}`)
	c.fails("endless", `{}`, "timeout")
	c.gives("teams_list", `{}`, `[]`)
}

func TestLiveOracleCatalog(t *testing.T) {
	d := liveOracle(t)
	l := d.list("", "teams*", "tickets", "shop.*")
	contains(t, outline(l), "teams_get_by_pk", "teams_dv_doc_get_all", "tickets: tickets_nextval", "shop.mix: shop_mix", "shop_kind_overload2")
	blocksMakeTheirTools(t, l, d.mustCompile)

	reader := newOracleAccount(t)
	owner := strings.ToLower(d.query(`select user from dual`))
	reader.administer("grant read on " + owner + ".teams to ACCOUNT")
	if got := outline(reader.list("", owner+".*")); !strings.HasPrefix(got, owner+".teams: ") || strings.Count(got, "\n") != 1 {
		t.Errorf("an account that may read one table sees:\n%s", got)
	}
}

// The owner locks a server, and an account that starts with nothing runs it.
func TestLiveOracleGrantsAndCheck(t *testing.T) {
	owner, account := liveOracle(t), newOracleAccount(t)
	owner.exec(`create table notes (id number(9) default tickets.nextval primary key, customer varchar2(20) not null, note varchar2(20));
		create table log (id number(9) primary key);`)
	project, diags := owner.project(customerContext + `
		table "notes" {
			operations = ["read", "create", "update", "delete"]
			pin        = { customer = context.CUSTOMER }
		}
		table "log" {
			operations = ["create"]
			scope      = "shared"
		}
		routine "shop.echo" { scope = "shared" }`)
	_, more := compiler.Lock(t.Context(), project, "")
	asAccount, _ := account.project("")
	project.Servers[0].Database = asAccount.Databases[0]
	plans, yetMore := compiler.Resolve(project)
	if diags = append(append(diags, more...), yetMore...); diags.HasErrors() {
		t.Fatal(printed(t, project, diags))
	}
	a := &agent{database: account, role: account.query(`select user from dual`), project: project, plans: plans}
	finds := func(wanted ...string) {
		t.Helper()
		found, passed := a.findings()
		if contains(t, found, wanted...); passed != (len(wanted) == 0) {
			t.Errorf("passed is %t, with:\n%s", passed, found)
		}
	}
	finds("missing_grant: AGENT lacks delete on", "missing_context_package")

	privileges, err := compiler.Grants(project, plans, "")
	must(t, err)
	script, err := privileges.Script()
	must(t, err)
	account.administer(script)
	finds()
	owner.holds(`select count(*) from log`, "0") // so no statement was run
	if failed := a.failures(t, []string{
		`notes_insert {"row":{"note":"a"}}`, `notes_list {}`, `notes_update {"row":{"id":41,"note":"b"}}`, `notes_delete {"id":41}`, `log_insert {"row":{"id":1}}`,
		`shop_echo {"p_lines":[],"p_prices":{},"p_points":[],"p_words":[],"p_team":{"id":1}}`,
	}); len(failed) > 0 {
		t.Errorf("%q\n%s", failed, script)
	}

	schema := owner.query(`select user from dual`)
	account.administer(fmt.Sprintf(`grant select on %[1]s.kinds to ACCOUNT with grant option; grant delete any table on schema %[1]s to ACCOUNT;
		grant resource to ACCOUNT; alter user ACCOUNT default role none;`, schema))
	finds(`has select on "`+schema+`"."KINDS"`, "WITH GRANT OPTION", "has delete any table on schema", "can SET ROLE RESOURCE")
	owner.exec(`alter table notes drop column note`)
	finds("refused_statement", "ORA-00904")
}
