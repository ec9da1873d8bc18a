package compiler_test

import (
	"fmt"
	"strings"
	"testing"

	"mcpdb/compiler"
)

// queryBlock writes a query. Each of params is a name, a type and any further settings, parted by ";".
func queryBlock(name, sql string, params ...string) string {
	block := fmt.Sprintf("query %q {\nsql = %q\nwrites = %t\n", name, sql, strings.HasPrefix(sql, "insert"))
	for _, param := range params {
		name, settings, _ := strings.Cut(param, " ")
		block += fmt.Sprintf("param %q {\ntype = %s\n}\n", name, strings.ReplaceAll(settings, ";", "\n"))
	}
	return block + "}\n"
}

const staysSchema = `create table stays (id integer primary key, city varchar(10)); insert into stays values (1, 'Oslo'), (2, 'Rome')`

func TestQueryCases(t *testing.T) {
	t.Parallel()
	runCases(t, map[string]func(*testing.T){
		"Q1": func(t *testing.T) {
			c := newPostgres(t, "").serve(
				queryBlock("q", `select :n::int as n, ':x' as a, $q$:y$q$ as b, '{"k":1}'::jsonb ? 'k' as c /* :z? */`, "n integer") +
					queryBlock("more", `select E'\':x' as ":y", (array[:n, 2, 3])[1:n] as s, make_interval(days := n) as i /* /* :a */ :b */ from (select 2 as n) t; -- :c`, "n integer"))
			c.gives("q", `{"n":7}`, `[{"n":7,"a":":x","b":":y","c":true}]`)
			c.gives("more", `{"n":7}`, `[{"_y":"':x","s":[7,2],"i":"P2D"}]`)
			c = newSQLite(t, "").serve(queryBlock("q", "select :n + :n as [:x], ':y?' as `:z` -- :w", "n integer"))
			c.gives("q", `{"n":7}`, `[{"_x":14,"_z":":y?"}]`)
		},
		"Q2": func(t *testing.T) {
			onBothEngines(t, staysSchema, func(_ *testing.T, d *database) {
				c := d.serve(queryBlock("q", "select id from stays where :city is null or city = :city order by id", "city string; optional = true") +
					queryBlock("from", "select id from stays where (:id is null or id >= :id) and coalesce(:all, true)", "id integer; optional = true", "all boolean; optional = true"))
				c.gives("q", `{}`, `[{"id":1},{"id":2}]`)
				c.gives("q", `{"city":null}`, `[{"id":1},{"id":2}]`)
				c.gives("q", `{"city":"Rome"}`, `[{"id":2}]`)
				c.gives("q", `{"city":"' or ''='"}`, `[]`)
				c.gives("from", `{"id":2}`, `[{"id":2}]`)
				c.gives("from", `{"all":false}`, `[]`)
			})
		},
		"Q3": func(t *testing.T) {
			onBothEngines(t, staysSchema, func(t *testing.T, d *database) {
				for _, sql := range []string{`select a.id, b.id from stays a, stays b`, `select * from stays a, stays b`, `select id, city as "ID" from stays`} {
					project, _ := d.project(queryBlock("q", sql))
					files, diags := compiler.Lock(t.Context(), project, "")
					if contains(t, printed(t, project, diags), "Error: ", `"id"`, "alias"); files != nil {
						t.Errorf("%s was locked", sql)
					}
				}
			})
		},
		"Q4": func(t *testing.T) {
			// Reading on past the cap would divide by zero, or never end.
			for d, sql := range map[*database]string{
				newPostgres(t, ""): `/* x */ with s as (select generate_series(1,1000000000) as n) select n + 0 / (1002 - n) as n from s`,
				newSQLite(t, ""):   `/* x */ with recursive s (n) as (select 1 union all select n + 1 from s) select n from s`,
			} {
				got := d.serve(queryBlock("q", sql)).call("q", `{}`)
				if !strings.HasSuffix(got.Text, `,{"n":1000}]`) || got.Truncated != `{"truncated":true,"rows":1000,"reason":"there are more than 1000 rows"}` {
					t.Errorf("%s gave %.80s... %s", d.engine, got.Text, got.Truncated)
				}
			}
		},
	})
}

func TestBindsTakeTheTypeThatTheSQLNeeds(t *testing.T) {
	t.Parallel()
	d := newPostgres(t, `create extension citext; create type mood as enum ('ok', 'sad');
		create table t (id int primary key, mood mood, key uuid, email citext, cash money, doc json, grid text[]);
		insert into t values (1, 'ok', 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', 'Ann@x.io', 2.5, null, '{{a},{b}}');
		create function twice(n int) returns int language sql as 'select n * 2'`)
	const one = `[{"id":1}]`
	tests := []struct {
		sql             string
		params          []string
		arguments, want string
	}{
		{"select grid from t", nil, `{}`, `[{"grid":[["a"],["b"]]}]`},
		{"select id from t where mood = :m", []string{"m string"}, `{"m":"ok"}`, one},
		{"select id from t where :m is null or mood = :m", []string{"m string"}, `{"m":"ok"}`, one},
		{"select id from t where key = :k", []string{"k string"}, `{"k":"A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11"}`, one},
		{"select id from t where email = :e", []string{"e string"}, `{"e":"ann@X.IO"}`, one},
		{"select id from t where mood = any(:m)", []string{"m list(string)"}, `{"m":["sad","ok"]}`, one},
		{"select id from t where email = any(:e)", []string{"e list(string)"}, `{"e":["ANN@x.io"]}`, one},
		{"select id from t where id = any(:ids)", []string{"ids list(integer)"}, `{"ids":[1,5000000000]}`, one},
		{"select abs(:x) as x, twice(:n) as n", []string{"x number", "n integer"}, `{"x":-0.12345678901234567891,"n":1}`, `[{"x":0.12345678901234567891,"n":2}]`},
		{"select id from t where cash = :c", []string{"c number"}, `{"c":2.5}`, one},
		{"select id from t where id < :n", []string{"n number"}, `{"n":1.4}`, one},
		{"select twice(:n) as n, :x / 2 as half", []string{"n integer", "x number"}, `{"n":2,"x":1}`, `[{"n":4,"half":0.50000000000000000000}]`},
		{"select twice(:n) as n, :a + :b as sum from t where mood = :m", []string{"n integer", "a integer", "b integer", "m string"}, `{"n":2,"a":1,"b":2,"m":"ok"}`, `[{"n":4,"sum":3}]`},
		{"select to_jsonb(:s) as s from t where mood = :m", []string{"s string", "m string"}, `{"s":"x","m":"ok"}`, `[{"s":"x"}]`},
		{"select :day + :n as day from t where id < :id", []string{"day date", "n integer", "id integer"}, `{"day":"2026-01-31","n":1,"id":5000000000}`, `[{"day":"2026-02-01"}]`},
		{"select :day + :span::interval as at", []string{"day date", "span string"}, `{"day":"2026-01-31","span":"PT1H"}`, `[{"at":"2026-01-31T01:00:00"}]`},
		{"select :j ->> 'a' as a", []string{"j json"}, `{"j":{"a":"b"}}`, `[{"a":"b"}]`},
		{"insert into t (id, doc) values (:id, :j) returning doc", []string{"id integer", "j json"}, `{"id":2,"j":{"z":1,"a":2}}`, `[{"doc":{"z":1,"a":2}}]`},
		{"select unnest(:words) as word", []string{"words list(string)"}, `{"words":["a,b",null]}`, `[{"word":"a,b"},{"word":null}]`},
	}
	var body string
	for i, tt := range tests {
		body += queryBlock(fmt.Sprint("q", i), tt.sql, tt.params...)
	}
	c := d.serve(body)
	for i, tt := range tests {
		c.gives(fmt.Sprint("q", i), tt.arguments, tt.want)
	}
	c.fails("q1", `{"m":"glad"}`, "invalid-arguments", `one of "ok", "sad"`)
	c.fails("q3", `{"k":"a0ee"}`, "invalid-arguments", "a UUID")
	c.fails("q11", `{"n":5000000000,"x":1}`, "invalid-arguments", "to 2147483647")
	checkPortable(c)
	d.refuses(queryBlock("q", "select twice(:n), moood from t", "n integer"), `column "moood" does not exist`)
}

func TestParamTypes(t *testing.T) {
	onBothEngines(t, "", func(_ *testing.T, d *database) {
		values := map[string]string{
			"string": `"é"`, "integer": "9007199254740993", "number": "1.25", "date": `"2026-01-02"`, "bytes": `"AP8="`,
			"boolean": "true", "timestamp": `"2026-01-02T03:04:05.5"`, "timestamptz": `"2026-01-02T03:04:05Z"`, "json": `{"a":[1.10]}`,
		}
		var body string
		for name := range values {
			// SQLite gives an expression no type, so the value goes through a column.
			d.exec(fmt.Sprintf(`create table "of_%s" (v %s)`, name, strings.NewReplacer("string", "text", "integer", "bigint", "number", "numeric",
				"bytes", map[string]string{"postgres": "bytea", "sqlite": "blob"}[d.engine]).Replace(name)))
			body += queryBlock(name, "insert into of_"+name+" values (:v) returning v", "v "+name) + queryBlock("read_"+name, "select v from of_"+name+" where :v is not null", "v "+name)
			if d.pg != nil {
				body += queryBlock("list_"+name, "select :v as v", "v list("+name+")")
			}
		}
		c := d.serve(body)
		for name, v := range values {
			c.gives(name, `{"v":`+v+`}`, `[{"v":`+v+`}]`)
			c.gives("read_"+name, `{"v":`+v+`}`, `[{"v":`+v+`}]`)
			if d.pg != nil {
				c.gives("list_"+name, `{"v":[`+v+`,null]}`, `[{"v":[`+v+`,null]}]`)
			}
		}
		checkPortable(c)
	})
}

func TestParamSettings(t *testing.T) {
	onBothEngines(t, staysSchema, func(t *testing.T, d *database) {
		c := d.serve(queryBlock("q", "select :n as n, :size as size, :day as day, :step as step, :big as big",
			`n integer; min = 1; max = 5; default = 2; description = "How many"`, `size string; enum = ["S", "M"]; optional = true`,
			`day date; min = "2026-01-01"; optional = true`, `step number; enum = [0.5, 1]; optional = true`, `big integer; default = 9007199254740996`) +
			queryBlock("add", "insert into stays values (:id, 'Bern')", "id integer"))
		c.gives("q", `{"n":null}`, `[{"n":2,"size":null,"day":null,"step":null,"big":9007199254740996}]`)
		c.gives("q", `{"n":5,"size":"M","day":"2026-01-01","step":"0.5","big":1}`, `[{"n":5,"size":"M","day":"2026-01-01","step":0.5,"big":1}]`)
		c.gives("add", `{"id":3}`, `{"executed":true,"rowCount":1}`)
		for arguments, want := range map[string]string{
			`{"n":0}`: "from 1 to 5", `{"n":"6"}`: "from 1 to 5", `{"size":"m"}`: `one of "S", "M"`, `{"day":"2025-12-31"}`: "at least 2026-01-01",
			`{"day":"-infinity"}`: "at least 2026-01-01", `{"step":2}`: "one of 0.5, 1", `{"step":"NaN"}`: "one of 0.5, 1",
		} {
			c.fails("q", arguments, "invalid-arguments", want)
		}
		contains(t, string(c.tool("q").InputSchema), `"n":{"type":"integer","description":"How many. A whole number, from 1 to 5. Default: 2.","minimum":1,"maximum":5}`)
		checkPortable(c)

		for param, want := range map[string]string{
			`v integer; default = "x"`:        `The default of "v" must be a whole number`,
			`v integer; default = 9; max = 5`: "at most 5",
			`v integer; min = 1.5`:            `In the min of "v", a value must be a whole number`,
			`v integer; min = 2; max = 1`:     "above its max",
			`v integer; enum = [9]; max = 5`:  "at most 5",
			`v string; min = "a"`:             "min and max are for numbers",
			`v json; enum = [1]`:              "cannot have an enum",
			`v date; max = "soon"`:            "must be a date",
		} {
			d.refuses(queryBlock("q", "select :v as v", param), want)
		}
	})
	t.Run("lists", func(t *testing.T) {
		t.Parallel()
		c := newPostgres(t, "").serve(queryBlock("q", "select :v as v", "v list(integer); max = 5; default = [1, 2]"))
		c.gives("q", `{}`, `[{"v":[1,2]}]`)
		c.fails("q", `{"v":[1,6]}`, "invalid-arguments", `"v[1]" must be a whole number, at most 5`)
		newSQLite(t, "").refuses(queryBlock("q", "select :v as v", "v list(integer)"), "json_each")
	})
}

func TestQueriesRefused(t *testing.T) {
	onBothEngines(t, staysSchema, func(_ *testing.T, d *database) {
		d.refuses(queryBlock("q", "select citty from stays"), "test.hcl line 4", "The database refuses the SQL", "citty")
		d.refuses(queryBlock("q", "select :citty as c", "city string"), `The SQL has no :city. Did you mean "citty"?`, `param "citty" { type = "string" }`)
		d.refuses(queryBlock("q", "select $1 as c"), "write :name")
		d.refuses(queryBlock("q", "select 'open as c"), "never closed")
		d.refuses(queryBlock("q", "delete from stays"), "writes = true")
		if d.pg != nil {
			d.refuses(queryBlock("q", "select row(1, 2) as r"), `The column "r" of q`, "anonymous record")
		}
	})
}

func TestQueryOutlivesItsLock(t *testing.T) {
	onBothEngines(t, staysSchema, func(_ *testing.T, d *database) {
		c := d.serve(queryBlock("q", "select * from stays where id = 1"))
		c.gives("q", `{}`, `[{"id":1,"city":"Oslo"}]`)
		d.exec(`alter table stays add column secret text default 'new'`)
		c.gives("q", `{}`, `[{"id":1,"city":"Oslo"}]`)
		d.exec(`alter table stays drop column city`)
		c.fails("q", `{}`, "error", `no longer gives the column "city"`)
	})
}

func TestBackslashIsRefusedWhereItWouldEscape(t *testing.T) {
	t.Parallel()
	d := newPostgres(t, `alter role current_user set standard_conforming_strings = off`)
	d.refuses(`query "q" { sql = "select 'a\\' as a, ' as b" }`, "never closed")
	d.refuses(`query "q" { sql = "select 'a\\n' as a" }`, "standard_conforming_strings is off")
	d.serve(`query "q" { sql = "select 'a' as a" }`).gives("q", `{}`, `[{"a":"a"}]`)
}

func TestReadIsToldOfItsCap(t *testing.T) {
	t.Parallel()
	onBothEngines(t, staysSchema, func(t *testing.T, d *database) {
		for sql, added := range map[string]string{
			"select id from stays order by id":                         " limit 2",
			"with s as (select id from stays limit 5) select * from s": " limit 2",
			"select id from stays union select 3 order by 1":           " limit 2",
			"select id from stays order by id limit 5":                 "",
			"select 1 as id union all values (2), (3)":                 "",
		} {
			c := d.serve("limits { max_rows = 1 }\n" + queryBlock("q", sql+"; -- done"))
			if got := c.plan.Server.Tools[0].SQL.String(); got != sql+added {
				t.Errorf("%s is sent as %s", sql, got)
			}
			c.cuts("q", `{}`, `[{"id":1}]`, "more than one row")
		}
	})
}
