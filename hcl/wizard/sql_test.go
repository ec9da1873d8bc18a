package wizard_test

import (
	"fmt"
	"strings"
	"testing"
	"unicode/utf16"
)

// escaped writes text as Java saves a value.
func escaped(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		fmt.Fprintf(&out, `\u%04X`, unit)
	}
	return out.String()
}

func TestCuratedSQL(t *testing.T) {
	const pg, ora = postgresLogin, oracleLogin
	for _, tt := range []struct{ login, sql, want, params string }{
		{pg, "select ?, ?;\n/\n", "select :ParamParam1, :ParamParam2", "ParamParam1 string, ParamParam2 string"},
		{pg, "select ? /* String */ /* end */", "select :ParamString /* end */", "ParamString string"},
		{pg, "select upper(?) /* City */, ? /* n number */, ? /* City */", "select upper(:ParamCity), :Paramn, :ParamCity", "ParamCity string, Paramn number"},
		{pg, "select ?, ? /* B */", "select :ParamParam1, :ParamB", "ParamParam1 string, ParamB string"},
		{pg, "select ?\n/* Late */", "select :ParamParam1\n/* Late */", "ParamParam1 string"},
		{pg, "select ? -- /* No */\n, 1", "select :ParamParam1 -- /* No */\n, 1", "ParamParam1 string"},
		{pg, "select ? /* Id INTEGER */", "select :ParamId /* Id INTEGER */", "ParamId string"},
		{pg, "select ? /* B long raw */, ? /* T java.sql.Timestamp */, ? /* D Date */", "select :ParamB, :ParamT, :ParamD", "ParamB bytes, ParamT timestamp, ParamD date"},
		{pg, "select ? /* a */, ? /* A */, ? /* first-name */", "select :Parama, :ParamA_2, :Paramfirst_name", "Parama string, ParamA_2 string, Paramfirst_name string"},
		{pg, "select 1-?/*A*/-1, ?/*B*/::int, x[1:?], x[?:2] where?and true", "select 1-:ParamA -1, :ParamB::int, x[1: :ParamParam3], x[:ParamParam4:2] where :ParamParam5 and true",
			"ParamA string, ParamB string, ParamParam3 string, ParamParam4 string, ParamParam5 string"},
		{pg, "select ? /* a /* b */ c */", "select :Parama /* a /* b */ c */", "Parama string"},
		{pg, "select &a, &&b, '&c', 'R&D', '?', $$?$$, \"?\" /* ? */ -- ?", "select :Parama, :Paramb, :Paramc, 'R&D', '?', $$?$$, \"?\" /* ? */ -- ?", "Parama string, Paramb string, Paramc string"},
		{pg, "select f&m, f & m, a&&b, a && b, j ?? 'k', j ??| ks", "select f&m, f & m, a&&b, a && b, j ? 'k', j ?| ks", ""},
		{pg, "select v <-> ? /* V VECTOR */", "select v <-> cast(:ParamV as vector)", "ParamV list(number)"},
		{pg, "select 'a\n\n  b\n \nSQL\n${x} %{y} \\'", "select 'a\n\n  b\n \nSQL\n${x} %{y} \\'", ""},
		{pg, "select 'a\n\n\t${b}\n \n'", "select 'a\n\n\t${b}\n \n'", ""},
		{pg, "with t as (select 1) select * from t", "with t as (select 1) select * from t", ""},
		{pg, "with t as (delete from a returning 1) table t", "with t as (delete from a returning 1) table t", "writes"},
		{pg, "call p()", "call p()", "writes"},
		{pg, "select nextval('s')", "select nextval('s')", "writes"},
		{pg, "select 1 from t for share", "select 1 from t for share", "writes"},
		{ora, "select q'[?]', ? /* D DATE */, ? /* X XMLTYPE */ from dual", "select q'[?]', :ParamD, xmltype(:ParamX) from dual", "ParamD timestamp, ParamX string"},
		{ora, "begin\n  p(? /* A */);\nend;\n/", "begin\n  p(:ParamA);\nend;", "ParamA string, writes"},
		{ora, "CALL p(?);", "begin p(:ParamParam1); end;", "ParamParam1 string, writes"},
		{ora, "/* why */ call p() -- now", "/* why */ begin p() -- now\n; end;", "writes"},
		{ora, "merge into t using dual on (a = &1)", "merge into t using dual on (a = :Param1)", "Param1 string, writes"},
	} {
		server, report := importOne(t, tt.login+"SQL_FILENAME_0=q.sql\nSQL_TEXT_0="+escaped(tt.sql)+"\n")
		if len(server.Queries) == 0 {
			t.Errorf("%s was left out: %v", tt.sql, report.LeftOut)
			continue
		}
		query := server.Queries[0]
		var params []string
		for _, p := range query.Params {
			params = append(params, p.Name.Value+" "+p.Type.Value.String())
		}
		if query.Writes {
			params = append(params, "writes")
		}
		equal(t, []string{tt.want, tt.params}, []string{strings.TrimSpace(query.SQL.Value), strings.Join(params, ", ")})
	}
}

func TestSQLThatCannotBeAQueryIsLeftOut(t *testing.T) {
	for sql, want := range map[string]string{
		"select 1 from dual; select 2 from dual": "more than one statement",
		"begin p; commit; end;":                  "COMMIT acts on the transaction",
		"begin ? := f; end;":                     "a bind only carries a value in",
		"select :context.X from dual":            "a :name of its own",
		"select ? /* F BFILE */ from dual":       "cannot bind a BFILE",
		";":                                      "it is empty",
	} {
		server, report := importOne(t, oracleLogin+"SQL_FILENAME_0=q.sql\nSQL_TEXT_0="+sql+"\nSQL_FILENAME_1=Q.sql\nSQL_TEXT_1=select 1 from dual\n")
		contains(t, fmt.Sprint(report.LeftOut), want)
		// Its name stays taken.
		equal(t, []string{"q_2"}, []string{server.Queries[len(server.Queries)-1].Name.Value})
		equal(t, 1, len(server.Queries))
	}
}
