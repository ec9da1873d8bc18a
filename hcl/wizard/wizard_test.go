package wizard_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"mcpdb/compiler"
	"mcpdb/hcl"
	"mcpdb/hcl/wizard"
)

const (
	oracleLogin   = "MCP_SERVER=YES\nHOSTNAME=db\nORACLE_SID=/PDB\nUSER=app\nDAO_POOL=YES\n"
	postgresLogin = "MCP_SERVER=YES\nDAO_CONNECTION_NAME=jdbc:postgresql://db/shop?user=app\nDAO_POOL=YES\n"
)

// folders is a project, and a folder of configs to import into it.
type folders struct {
	t                testing.TB
	configs, project string
}

func newFolders(t testing.TB) *folders { return &folders{t, t.TempDir(), t.TempDir()} }

func read(t testing.TB, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t testing.TB, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// try imports configs, given as names and texts in turn.
func (f *folders) try(configs ...string) (*wizard.Report, error) {
	f.t.Helper()
	var paths []string
	for i := 0; i < len(configs); i += 2 {
		paths = append(paths, write(f.t, f.configs, configs[i], configs[i+1]))
	}
	project, _ := hcl.Load(f.project)
	before, _ := os.ReadDir(f.project)
	report, err := wizard.Import(project, paths, "")
	if after, _ := os.ReadDir(f.project); err != nil && len(after) != len(before) {
		f.t.Errorf("a failed import left %v", after)
	}
	return report, err
}

// check sees that the project is valid and in the standard layout.
func (f *folders) check() *hcl.Project {
	f.t.Helper()
	project, diags := hcl.Load(f.project)
	if diags = append(diags, compiler.Validate(project)...); diags.HasErrors() {
		f.t.Fatal(diags.Errs())
	}
	if changed, err := hcl.Format(f.project, false); err != nil || changed != nil {
		f.t.Fatalf("fmt would change %v: %v", changed, err)
	}
	return project
}

func (f *folders) imported(configs ...string) (*hcl.Project, *wizard.Report) {
	f.t.Helper()
	report, err := f.try(configs...)
	if err != nil {
		f.t.Fatal(err)
	}
	return f.check(), report
}

func importOne(t testing.TB, pb2 string) (*hcl.Server, wizard.Server) {
	t.Helper()
	project, report := newFolders(t).imported("s.pb2", pb2)
	return project.Servers[0], report.Servers[0]
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func contains(t testing.TB, text string, wanted ...string) {
	t.Helper()
	for _, part := range wanted {
		if !strings.Contains(text, part) {
			t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

func inUTF16(text string) string {
	raw := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = append(raw, byte(unit), byte(unit>>8))
	}
	return string(raw)
}

func TestEveryFormOfAConfigGivesTheSameHCL(t *testing.T) {
	pb2, json, sql := read(t, "testdata/library.pb2"), read(t, "testdata/library.json"), read(t, "testdata/branch_loans.sql")
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, form := range map[string][3]string{
		"pb2":                {"library.pb2", pb2, sql},
		"json":               {"library.json", json, sql},
		"pb2 from Windows":   {"library.PB2", "\ufeff" + crlf(strings.Replace(pb2, `\u00FC`, "ü", 1)), "\ufeff" + crlf(sql)},
		"json from Windows":  {"library.JSON", "\ufeff" + crlf(json), crlf(sql)},
		"pb2 in UTF-16":      {"library.pb2", inUTF16(pb2), inUTF16(sql)},
		"json in UTF-16":     {"library.json", inUTF16(json), sql},
		"Latin-1":            {"library.pb2", strings.Replace(pb2, `\u00FC`, "\xfc", 1), sql},
		"carriage returns":   {"library.pb2", strings.ReplaceAll(pb2, "\n", "\r"), sql},
		"no last line end":   {"library.pb2", strings.TrimSpace(pb2), sql},
		"other separators":   {"library.pb2", strings.NewReplacer("PORT=", "  PORT : ", "\nUSER=", "\nUSER\t", "=YES", "=YES  ").Replace(pb2), sql},
		"a key on two lines": {"library.pb2", strings.Replace(pb2, "TABLE_NAME_1", "TABLE_\\\n  NAME_1", 1), sql},
		"the last wins":      {"library.pb2", "TABLE_MCP_CRUD_0=CRUD\n" + pb2, sql},
		"a comment's \\":     {"library.pb2", strings.Replace(pb2, "UINAME=Metal", "! does not go on \\", 1), sql},
		"a wide gap":         {"library.pb2", strings.NewReplacer("PROC_USER_2", "PROC_USER_900", "PROC_NAME_2", "PROC_NAME_900").Replace(pb2), sql},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFolders(t)
			write(t, f.configs, "branch_loans.sql", form[2])
			f.imported(form[0], form[1])
			equal(t, read(t, "testdata/library.hcl"), read(t, f.project, "library.hcl"))
		})
	}
}

func TestMistakesNameTheirLine(t *testing.T) {
	const table = "TABLE_USER_0=APP\nTABLE_NAME_0=T\n"
	for _, tt := range []struct{ file, text, want string }{
		{"s.txt", oracleLogin, "s.txt: an MCPDBWizard config is a .pb2 or .json file"},
		{"s.pb2", "", "s.pb2 line 1: this is not an MCPDBWizard config"},
		{"s.pb2", "\n\nPK\x03\x04\x00", "line 3: this is not text"},
		{"s.json", `{"name": "left-pad", "dependencies": {}}`, "line 1: this is not an MCPDBWizard config"},
		{"s.json", "\n[1]", "line 2: an MCPDBWizard config has an object here"},
		{"s.json", "{\n\"user\": \"a\",\n\"tables\": [{\"na", "line 3: the JSON ends early"},
		{"s.json", "", "line 1: the JSON ends early"},
		{"s.json", "{\n\"user\": \"a\",\n}", "line 2: this is not valid JSON"},
		{"s.json", "{}\n{}", "line 2: this is not valid JSON"},
		{"s.json", "{\"user\": \"a\",\n\"user\": \"b\"}", "line 2: this key is given twice"},
		{"s.json", "{\"tables\": [{\"name\": \"T\",\n\"mcpCrud\": [\"R\"]}]}", `line 2: "mcpCrud" must be a string`},
		{"s.json", "{\"tables\": [{\"index\": 1},\n{\"index\": 1.0}]}", "line 2: an earlier item"},
		{"s.json", `{"tables": [{"index": 0.5}]}`, `"index" must be a whole number`},
		{"s.json", strings.Repeat("[", 1<<20), "line 1: this is not valid JSON"},
		{"s.pb2", strings.Repeat("#", 16<<20+1), "larger than 16 MiB"},
		{"s.pb2", oracleLogin + "SQL_TEXT_0=select \\\n  a, \\", "line 7: the last line ends in \\"},
		{"s.pb2", oracleLogin + `MCP_INSTRUCTIONS=caf\u00`, `line 6: this is not KEY=value, or it has a \u`},
		{"s.pb2", oracleLogin + "TABLE_USER_0=APP\nTABLE_NA", "line 6: this table has no name"},
		{"s.pb2", oracleLogin + "SQL_FILENAME_0=a.sql\nSQL_TEXT_0=select 'a", `line 7: the SQL of "a.sql" seems to be cut off`},
		{"s.pb2", oracleLogin + "SQL_TEXT_0=select 1", "line 6: this statement has no file name"},
		{"s.pb2", oracleLogin + "SQL_FILENAME_0=a.sql\nSQL_TEXT_0=delete from t", "line 7: the file ends in this setting"},
		{"s.pb2", oracleLogin + table + "TABLE_MCP_CR", "line 8: the file ends in this setting"},
		{"s.pb2", oracleLogin + "SQL_FILENAME_0=a.sql\nSQL_TEXT_0=delete from t\nSQL_CREATE_CLASS_0=N", "line 8: SQL_CREATE_CLASS_0 says whether"},
		{"s.pb2", oracleLogin + "MCP_SERVER=NO", "line 6: MCP_SERVER is not YES"},
		{"s.pb2", "MCP_SERVER=YES\nUSER=app", "neither DAO_CONNECTION_NAME nor both HOSTNAME and ORACLE_SID"},
		{"s.pb2", oracleLogin + "USER=", "has no USER"},
		{"s.pb2", oracleLogin + "PORT=x", "line 6: PORT must be a whole number from 1 to 65535"},
		{"s.pb2", oracleLogin + "DAO_POOL_ON_RETURN=ROLLBACK", "line 6: DAO_POOL_ON_RETURN is ROLLBACK, so no change was kept"},
		{"s.pb2", oracleLogin + "DAO_POOL=NO\nCOMMIT_CONNECTIONS=NO", "line 7: COMMIT_CONNECTIONS is not YES"},
		{"s.pb2", oracleLogin + "MCP_HTTP_TOKEN=YES\nMCP_OAUTH=YES", "line 7: MCP_OAUTH and MCP_HTTP_TOKEN are both YES"},
		{"s.pb2", oracleLogin + "MCP_CONTEXT_PARAM_1=a\nMCP_CONTEXT_PARAM_2=A", "line 7: the context parameter A is declared twice"},
		{"s.pb2", oracleLogin + "MCP_CONTEXT_PARAM_1=a b", "line 6: a context parameter's name"},
		{"s.pb2", oracleLogin + table + "TABLE_MCP_CRUD_0=READ", "line 8: TABLE_MCP_CRUD_0 must hold only the letters"},
		{"site.pb2", oracleLogin, `"site" is reserved`},
		{".s.pb2", oracleLogin, "a project skips a file"},
	} {
		_, err := newFolders(t).try(tt.file, tt.text)
		contains(t, fmt.Sprint(err), tt.want)
	}
}

func TestImportIsAllOrNothing(t *testing.T) {
	f := newFolders(t)
	_, err := f.try("good.pb2", oracleLogin, "bad.pb2", oracleLogin+"DAO_POOL_MAX_SIZE=0\nPROC_NAME_0=P", "worse.json", "{")
	contains(t, fmt.Sprint(err), "bad.pb2 line 6", "bad.pb2 line 7", "worse.json line 1")
	_, err = f.try("a.pb2", oracleLogin, "A.pb2", oracleLogin)
	contains(t, fmt.Sprint(err), `has a server "A" too`)

	const mine = "database \"d\" { url = \"sqlite:d.db\" }\nserver \"taken\" { database = database.d }\n"
	write(t, f.project, "mine.hcl", mine)
	_, err = f.try("good.pb2", oracleLogin, "mine.pb2", oracleLogin, "taken.pb2", oracleLogin)
	contains(t, fmt.Sprint(err), "mine.hcl exists, and is never overwritten", `mine.hcl has a server "taken" too`)
	equal(t, mine, read(t, f.project, "mine.hcl"))
}

func TestReportNamesWhatDidNotCarryOver(t *testing.T) {
	f := newFolders(t)
	write(t, f.configs, "stray.sql", "select 1 from dual")
	project, report := f.imported("my-shop.pb2", oracleLogin+`DAO_POOL=NO
SQL_FILE_DIRECTORY=.
TABLE_COLOUR_0=red
MCP_HTTPS=yes
TABLE_USER_1=MCPDBWIZARD
TABLE_NAME_1=SECRETS
SQL_FILENAME_0=reset.sql
SQL_TEXT_0=truncate table t
SQL_FILENAME_1=rows.sql
SQL_TEXT_1=select 1 from dual
SQL_TURN_CURSORS_INTO_RECORDS_1=NO
OTHER_OBJECTS=NO
SEQUENCE_USER_0=HR
SEQUENCE_NAME_0=A_NAME_THAT_GOES_ON_AND_ON_AND_ON_FOR_FAR_TOO_MANY_LETTERS
`)
	s := report.Servers[0]
	contains(t, fmt.Sprint(s.Review), "line 8: The key TABLE_COLOUR_0 is unknown", "line 9: MCP_HTTPS is taken as off", "OTHER_OBJECTS was off", "over 64 characters")
	contains(t, fmt.Sprint(s.LeftOut), `"stray.sql": the config does not list it`, "line 11: table \"mcpdbwizard.secrets\"", "the tool reset: TRUNCATE is DDL", `line 16: Statement "rows.sql"`)
	contains(t, fmt.Sprint(s.Changed), `"my-shop" is now "my_shop"`, "max_size is 1")
	server := project.Server("my_shop")
	equal(t, []int{0, 0, 1, 1}, []int{len(server.Tables), len(server.Queries), len(server.Sequences), server.Database.Pool.MaxSize})

	_, unlettered := importOne(t, oracleLogin+"TABLE_USER_0=APP\nTABLE_NAME_0=T\n")
	contains(t, fmt.Sprint(unlettered.Review), `line 7: table "t" has no CRUD letters`)

	const query = "WEB_SERVICES=NO\nSQL_FILENAME_0=q.sql\nSQL_TEXT_0=select 1\n"
	onOracle, _ := importOne(t, oracleLogin+query)
	onPostgres, _ := importOne(t, postgresLogin+query)
	equal(t, []int{0, 1}, []int{len(onOracle.Queries), len(onPostgres.Queries)})
}

func TestSQLFilesAreConfined(t *testing.T) {
	f := newFolders(t)
	outside := write(t, t.TempDir(), "outside.sql", "select 'secret'")
	write(t, f.configs, "key.pem", "select 'secret'")
	write(t, f.configs, "big.sql", strings.Repeat(" ", 1<<20+1))
	write(t, f.configs, "latin.sql", "select '\xfc'")
	if err := os.Symlink(outside, filepath.Join(f.configs, "link.sql")); err != nil {
		t.Fatal(err)
	}
	relative, _ := filepath.Rel(f.configs, outside)
	for name, want := range map[string]string{
		outside: "not the plain name of a .sql file", relative: "not the plain name", "key.pem": "not the plain name",
		"link.sql": "not a regular file", "big.sql": "larger than 1 MiB", "latin.sql": "not UTF-8", "lost.sql": "copy it beside the config",
	} {
		_, err := f.try("s.pb2", postgresLogin+"SQL_FILENAME_0="+name+"\n")
		contains(t, fmt.Sprint(err), "s.pb2 line 4", want)
	}

	project, _ := f.imported("s.pb2", postgresLogin+"SQL_FILENAME_0=outside.sql\nSQL_FILE_DIRECTORY="+filepath.Dir(outside)+"\n")
	equal(t, "select 'secret'", project.Servers[0].Queries[0].SQL.Value)
}

func manyTables(n int) string {
	var pb2 strings.Builder
	pb2.WriteString(oracleLogin)
	for i := range n {
		fmt.Fprintf(&pb2, "TABLE_USER_%d=APP\nTABLE_NAME_%[1]d=T%[1]d\nTABLE_MCP_DESC_%[1]d_PK=One row of table %[1]d.\n", i)
	}
	return pb2.String()
}

func BenchmarkImport(b *testing.B) {
	for _, n := range []int{500, 5000} {
		b.Run(fmt.Sprint(n, " tables"), func(b *testing.B) {
			config := write(b, b.TempDir(), "s.pb2", manyTables(n))
			for b.Loop() {
				if _, err := wizard.Import(&hcl.Project{Dir: b.TempDir()}, []string{config}, ""); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
