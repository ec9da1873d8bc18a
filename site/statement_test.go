package site

import (
	"html"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"mcpdb/runtime/tool"
)

// spell writes each option as [when: text|otherwise].
func spell(pieces []piece) (text string) {
	for _, p := range pieces {
		if o := p.option; o != nil {
			text += "[" + strings.TrimPrefix(o.when+": ", ": ") + spell(o.pieces) + strings.TrimSuffix("|"+o.otherwise, "|") + "]"
		}
		text += p.text
	}
	return text
}

func TestOptionsAreMadeClear(t *testing.T) {
	cursor := tool.Fragment{When: "cursor", Text: "id > ", Bind: "cursor.0"}
	set := func(column string) tool.Fragment {
		return tool.Fragment{When: "row." + column, Text: column + " = ", Bind: "row." + column}
	}
	for want, sql := range map[string]tool.SQL{
		"select a\nfrom t\n[where id > :cursor.0]\norder by (select 1 from u)": {
			{Text: "select a from t"}, {Text: " where ", Parts: tool.SQL{cursor}}, {Text: " order by (select 1 from u)"},
		},
		"delete from \"a where b\"\nwhere k = :k and [id > :cursor.0]": {
			{Text: `delete from "a where b"`}, {Text: " where ", Join: " and ", Parts: tool.SQL{{Text: "k = ", Bind: "k"}, cursor}},
		},
		"[if any of these is given: update t\nset [a = :row.a], [b = :row.b]|select 1]": {
			{Text: "update t set ", Join: ", ", Parts: tool.SQL{set("a"), set("b")}, Else: "select 1"},
		},
		`(["A"], [if row.b is given: c], [:row.a|default])`: {{Text: "(", Join: ", ", End: ")", Parts: tool.SQL{
			{When: "row.a", Text: `"A"`}, {When: "row.b", Text: "c"}, {When: "row.a", Bind: "row.a", Else: "default"},
		}}},
		"begin\n  [l := :a;]\nend;": {{Text: "begin"}, {When: "a", Text: "\n  l := ", Bind: "a", End: ";\n"}, {Text: "end;"}},
		"[if row.a is of another type: a = :row.a][if any of a, b is set: x]": {
			{WhenMisfit: "row.a", Text: "a = ", Bind: "row.a"}, {WhenAny: []string{"a", "b"}, Text: "x"},
		},
	} {
		if got := spell(showStatement(&tool.Tool{}, sql, true).pieces); got != want {
			t.Errorf("got  %q\nwant %q", got, want)
		}
	}
}

// A new line in an author's SQL could make a commented-out filter look alive.
func TestAnAuthorsLinesAreKept(t *testing.T) {
	const sql = "select * from t -- where owner = me"
	pieces := showStatement(&tool.Tool{}, tool.SQL{{Text: sql}}, false).pieces
	if last := pieces[len(pieces)-1]; spell(pieces) != sql || last != (piece{text: " t -- where owner = me"}) {
		t.Errorf("got %+v", pieces)
	}
}

func TestPageShowsTheStatementThatRuns(t *testing.T) {
	words := rapid.SampledFrom([]string{"", "a", "select ", " from t", "('", "<b>", "x\ny", " -- c "})
	var fragments func(depth int) *rapid.Generator[tool.Fragment]
	fragments = func(depth int) *rapid.Generator[tool.Fragment] {
		return rapid.Custom(func(t *rapid.T) tool.Fragment {
			names := rapid.SampledFrom([]string{"", "p", "q"})
			f := tool.Fragment{When: names.Draw(t, "when"), Bind: names.Draw(t, "bind"), Text: "." + words.Draw(t, "text"), End: words.Draw(t, "end") + "."}
			if depth > 0 {
				f.Parts, f.Join, f.Else = rapid.SliceOfN(fragments(depth-1), 0, 3).Draw(t, "parts"), words.Draw(t, "join"), words.Draw(t, "else")
			}
			return f
		})
	}
	rapid.Check(t, func(t *rapid.T) {
		sql := tool.SQL(rapid.SliceOfN(fragments(2), 1, 3).Draw(t, "sql"))
		var page strings.Builder
		if err := pieces(showStatement(&tool.Tool{}, sql, false).pieces).Render(t.Context(), &page); err != nil {
			t.Fatal(err)
		}
		if got := html.UnescapeString(tagPattern.ReplaceAllString(page.String(), "")); got != sql.String() {
			t.Fatalf("the page shows %q, want %q", got, sql.String())
		}
	})
}
