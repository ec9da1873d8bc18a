package wizard_test

import (
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"pgregory.net/rapid"
)

// FuzzImport checks that any file is either refused, or gives a valid project.
func FuzzImport(f *testing.F) {
	f.Add(strings.ReplaceAll(read(f, "testdata/library.pb2"), "SQL_FILENAME_2", "#"), false)
	f.Add(strings.ReplaceAll(read(f, "testdata/library.json"), `"branch_loans.sql"`, `"a.sql", "sql": "select &x"`), true)
	f.Add(oracleLogin+"SQL_FILENAME_0=q.sql\nSQL_TEXT_0=call p(? /* A DATE */, '&b', q'[?]')\n/\n", false)
	f.Add(oracleLogin+"PROC_USER_0=A\nPROC_PACKAGE_0=b\"\nPROC_NAME_0=C D\nPROC_OVERLOAD_0=2\n", false)
	f.Fuzz(func(t *testing.T, config string, isJSON bool) {
		name := "s.pb2"
		if isJSON {
			name = "s.json"
		}
		folders := newFolders(t)
		if _, err := folders.try(name, config); err == nil {
			folders.check()
		} else if strings.Contains(err.Error(), "would not load") {
			t.Error("this mistake should have had a line:", err)
		}
	})
}

// checkTextStaysText passes text through a description, the instructions and a string in SQL.
func checkTextStaysText(t testing.TB, text string) {
	t.Helper()
	text = "<" + text + ">"
	sql := "select '" + strings.ReplaceAll(text, "'", "''") + "'\nfrom t"
	server, _ := importOne(t, postgresLogin+"MCP_INSTRUCTIONS="+escaped(text)+"\nSQL_FILENAME_0=q.sql\nSQL_MCP_DESC_0="+escaped(text)+"\nSQL_TEXT_0="+escaped(sql)+"\n")
	asLoaded := func(text string) string {
		return norm.NFC.String(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	}
	query := server.Queries[0]
	equal(t, []string{asLoaded(text), asLoaded(text), asLoaded(sql)}, []string{server.Instructions, query.Description.Value, strings.TrimSuffix(query.SQL.Value, "\n")})
}

func FuzzTextStaysText(f *testing.F) {
	for _, text := range []string{`${file("a.txt")}`, "%{ if true }", "$${a} $$${b} %%{c} $$", "\" }\nserver \"x\" {", "\nSQL\n", `\n \`, "📚\u2028\x7f", "\n \n\t\n"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if utf8.ValidString(text) && !strings.Contains(text, "\x00") {
			checkTextStaysText(t, text)
		}
	})
}

func TestTextStaysText(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"$", "$", "%", "{", "{", "}", "~", `"`, `\`, "\n", " ", "\t", "\u00a0", "SQL", "'", "?", "#", "a"}))
	for seed := range 150 {
		checkTextStaysText(t, strings.Join(pieces.Example(seed), ""))
	}
}

// Whatever the SQL, it is refused with its line, left out, or a valid query.
func TestAnySQLGivesAValidProject(t *testing.T) {
	pieces := rapid.SliceOfN(rapid.SampledFrom([]string{
		"?", "?", "&", "&a", "'&b'", "/* A */", "/* a DATE */", "/**/", "/*", "*/", "--", "\n", " ", "'x'", ":", "::", "[", "]", "(", ")", "-", "/", ";", "a", "1", " end",
	}), 0, 8)
	starts := []string{postgresLogin + "SQL_TEXT_0=select ", oracleLogin + "SQL_TEXT_0=select ", oracleLogin + "SQL_TEXT_0=call", oracleLogin + "SQL_TEXT_0=begin "}
	queries := 0
	for seed := range 400 {
		f := newFolders(t)
		sql := strings.Join(pieces.Example(seed), "")
		if _, err := f.try("s.pb2", starts[seed%len(starts)]+escaped(sql)+"\nSQL_FILENAME_0=q.sql\n"); err == nil {
			queries += len(f.check().Servers[0].Queries)
		} else {
			contains(t, err.Error(), "is never closed")
		}
	}
	if queries < 100 {
		t.Errorf("only %d statements became queries", queries)
	}
}
