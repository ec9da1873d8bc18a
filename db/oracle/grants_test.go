package oracle

import (
	"slices"
	"strings"
	"testing"

	"mcpdb/db"
)

func described(reach db.Reach) string {
	var rights []string
	for _, need := range reach.Needs {
		rights = append(rights, strings.ReplaceAll(Engine{}.Describe(need.Right, need.Columns), `"`, ""))
	}
	slices.Sort(rights)
	return strings.Join(slices.Compact(rights), "; ")
}

func TestNeedsOfCuratedSQL(t *testing.T) {
	c := &db.Catalog{Schema: "APP", Tables: []*db.Table{{
		Object:  db.Object{Schema: "HR", Name: "EMP", Aliases: []db.Name{{Name: "STAFF"}}},
		Columns: []db.Column{{Name: "ID", Default: `"HR"."EMP_ID"."NEXTVAL"`}},
	}}}
	for sql, want := range map[string]string{
		`select extract(year from d), x, y from a, hr."b" j join staff using (id) where 'from no' = z order by x, y`:                                              "read on APP.A; read on HR.EMP; read on HR.b",
		`with w as (select 1 from dual), v as (select * from a) select * from w, v, table(f(1))`:                                                                  "read on APP.A",
		`select (select max(n) from a), m from (select m from b) q, c`:                                                                                            "read on APP.A; read on APP.B; read on APP.C",
		`with w as (select 1 from a), r (n) as (select 1 from w union all select n from r) search depth first by n set o, v as (select 1 from r) select * from v`: "read on APP.A",
		`begin insert into a values (1) returning n into x; insert into b values (json_value(j, '$' returning number)); end;`:                                     "insert on APP.A; insert on APP.B; select on APP.A",
		`select n from a for update`:                                                    "select on APP.A",
		`insert into staff (n) select s.nextval from a`:                                 "insert on HR.EMP; read on APP.A; select on APP.S; select on HR.EMP_ID",
		`update a set n = 1, m = 2 where id = :id`:                                      "select on APP.A; update on APP.A",
		`begin delete from a; delete hr.b where 1 = 1; select 1 into n from dual; end;`: "delete on APP.A; delete on HR.B; select on APP.A; select on HR.B",
		`merge into a using b on (a.i = b.i) when matched then update set n = 1, m = 2`: "select on APP.A; select on APP.B; update on APP.A",
	} {
		if got := described(Engine{}.Needs(c, db.Use{Query: &db.Query{Name: "q", SQL: db.Text(sql)}})); got != want {
			t.Errorf("%s\n got %s\nwant %s", sql, got, want)
		}
	}
}

func TestAnInsertThatGivesItsRowNeedsSelect(t *testing.T) {
	table := db.Name{Schema: "APP", Name: "T"}
	use := db.Use{Needs: []db.Need{{Right: db.Insert.On(db.KindTable, table)}, {Right: db.Select.On(db.KindTable, table)}}}
	if got, want := described(Engine{}.Needs(&db.Catalog{}, use)), "insert on APP.T; select on APP.T"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestInvokerRightsAreUnknown(t *testing.T) {
	for definition, want := range map[db.Text]int{"procedure p is": 0, "procedure p AUTHID\n current_user is": 1, "": 1} {
		r := &db.Routine{Object: db.Object{Schema: "APP", Name: "P"}, Definition: definition}
		if reach := (Engine{}).Needs(&db.Catalog{}, db.Use{Routine: r}); len(reach.Unknown) != want || described(reach) != "execute on APP.P" {
			t.Errorf("%q: %+v", definition, reach)
		}
	}
}

func TestScriptRefusesWhatSQLPlusWouldMisread(t *testing.T) {
	grants := []db.Grant{{Right: read.On(db.KindTable, db.Name{Schema: "APP", Name: "T\n/\nhost id"})}}
	if _, err := (Engine{}).Script("AGENT", grants, func(db.Grant) string { return "" }); err == nil {
		t.Error("a name with a line break was written")
	}
}
