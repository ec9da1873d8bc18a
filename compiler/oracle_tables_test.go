package compiler_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"mcpdb/compiler"
	"mcpdb/compiler/plan"
	"mcpdb/db/plsqltest"
	"mcpdb/hcl"
	"mcpdb/runtime/tool"
)

// oracleTables is a project, already locked, with every shape of table, query and document tool.
const oracleTables = "testdata/oracle_tables"

// resolveOracleTables resolves that project, with pairs of old and new text replaced in its config.
func resolveOracleTables(t *testing.T, edits ...string) (plans []*plan.Plan, problems string) {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(oracleTables)); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(dir, "shop.hcl")
	config, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(strings.NewReplacer(edits...).Replace(string(config))), 0o600); err != nil {
		t.Fatal(err)
	}
	project, diags := hcl.Load(dir)
	if !diags.HasErrors() {
		plans, diags = compiler.Resolve(project)
	}
	for _, diag := range diags {
		problems += diag.Detail + "\n"
	}
	return plans, problems
}

func oracleTablePlans(t *testing.T) []*plan.Plan {
	t.Helper()
	plans, problems := resolveOracleTables(t)
	if plans == nil {
		t.Fatal(problems)
	}
	return plans
}

// omitting is a caller who gives nothing that is optional.
type omitting struct{}

func (omitting) Applies(*tool.Fragment) bool { return false }

func (omitting) AppendPlaceholder(dst []byte, f *tool.Fragment) []byte {
	return append(append(dst, ':'), f.Bind...)
}

func TestOracleTableSQL(t *testing.T) {
	for _, p := range oracleTablePlans(t) {
		t.Run(p.Server.Name, func(t *testing.T) {
			var got strings.Builder
			for _, warning := range p.Warnings {
				fmt.Fprintf(&got, "-- Warning: %s\n", warning)
			}
			for _, made := range p.Server.Tools {
				fmt.Fprintf(&got, "\n-- %s: %s; columns: %d\n", made.Name, made.Shape, len(made.Columns))
				for _, guard := range made.Guards {
					fmt.Fprintf(&got, "%s\n-- must find no row, for %s. Then:\n", guard.SQL, guard.Constraint)
				}
				fmt.Fprintln(&got, made.SQL)
				if least := string(made.SQL.Append(nil, omitting{})); least != made.SQL.String() {
					fmt.Fprintf(&got, "-- with nothing optional:\n%s\n", least)
				}
			}
			path := filepath.Join(oracleTables, p.Server.Name+".golden.sql")
			if *updateGolden {
				if err := os.WriteFile(path, []byte(got.String()), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got.String()); diff != "" {
				t.Errorf("SQL mismatch (-want +got); if it is meant, run with -update:\n%s", diff)
			}
		})
	}
}

func TestOracleTableSQLParses(t *testing.T) {
	var statements []plsqltest.Statement
	for _, p := range oracleTablePlans(t) {
		for _, made := range p.Server.Tools {
			statements = append(statements, plsqltest.Statements(made)...)
		}
	}
	plsqltest.Check(t, statements...)
}

func TestOracleTablesRefuse(t *testing.T) {
	const view, pin = `table "codes_dv" {`, `pin        = { customer = context.CUSTOMER }`
	const viewBlock = view + ` operations = ["read", "update"] }`
	for _, tt := range []struct {
		name  string
		edits []string
		want  []string
	}{
		{"an object column", []string{`hide       = ["address"]`, ""}, []string{"holds an object or a collection", `hide = ["ADDRESS"]`}},
		{"a pin on a LOB", []string{`pin_through = "lines_order_fk"`, "pin = { note = context.CUSTOMER }"}, []string{"CLOB, which the database cannot compare"}},
		{"a list", []string{`"below" { type = "integer" }`, `"below" { type = "list(integer)" }`}, []string{"cannot bind a list(integer)", "JSON_TABLE"}},
		{"a block that does not say it writes", []string{"/\"\n    writes = true", `/"`}, []string{`"touch" uses a PL/SQL block`, "writes = true"}},
		{"hide on documents", []string{viewBlock, view + ` hide = ["data"] }`}, []string{"CODES_DV holds whole documents, so hide cannot apply"}},
		{"columns on documents", []string{viewBlock, view + ` columns = ["data"] }`}, []string{"so columns cannot apply"}},
		{"a pin on documents", []string{viewBlock, "context \"CUSTOMER\" {}\n" + view + pin + "}"}, []string{"so pin cannot apply"}},
		{"pin_through on documents", []string{viewBlock, "context \"CUSTOMER\" {}\n" + view + ` pin_through = "fk" }`}, []string{"so pin_through cannot apply"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			plans, problems := resolveOracleTables(t, tt.edits...)
			if plans != nil {
				t.Error("Resolve() gave plans")
			}
			contains(t, problems, tt.want...)
		})
	}
}

func TestSchemasOfRowsWithUnknownMembers(t *testing.T) {
	var tools []*tool.Tool
	for _, p := range oracleTablePlans(t) {
		tools = append(tools, p.Server.Tools...)
	}
	const objects = `{"type":"object","properties":{"rows":{"type":"array","items":{"type":"object"}}}}`
	for name, want := range map[string]string{
		"undescribed":             objects,
		"orders_dv_doc_get_all":   objects,
		"orders_dv_doc_get_by_id": `{"type":"object"}`,
	} {
		made := tools[slices.IndexFunc(tools, func(made *tool.Tool) bool { return made.Name == name })]
		if got, err := json.Marshal(made.ResultSchema()); err != nil || string(got) != want {
			t.Errorf("the result schema of %s is %s, %v; want %s", name, got, err, want)
		}
	}
}
