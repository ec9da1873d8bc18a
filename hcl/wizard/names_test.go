package wizard_test

import (
	"fmt"
	"strings"
	"testing"

	"mcpdb/compiler"
	"mcpdb/db/oracle/exporttest"
	"mcpdb/hcl"
)

// lockedTools imports a config, locks it from an export of Oracle's dictionary, and
// lists the tools that the compiler makes, each with its description if that is the config's.
func lockedTools(t *testing.T, e *exporttest.Export, pb2 string) (tools []string) {
	t.Helper()
	project, _ := newFolders(t).imported("s.pb2", pb2)
	if _, diags := compiler.Lock(t.Context(), project, e.Write(t)); diags.HasErrors() {
		t.Fatal(diags.Errs())
	}
	plans, diags := compiler.Resolve(project)
	if diags.HasErrors() {
		t.Fatal(diags.Errs())
	}
	for _, tool := range plans[0].Server.Tools {
		if strings.HasPrefix(tool.Description, "=") {
			tool.Name += tool.Description
		}
		tools = append(tools, tool.Name)
	}
	return tools
}

// entries writes a list whose items are each some FIELD=value, with * for the index.
func entries(items ...string) string {
	var pb2 strings.Builder
	for i, item := range items {
		for setting := range strings.SplitSeq(item, ", ") {
			pb2.WriteString(strings.Replace(setting, "*", fmt.Sprint(i), 1) + "\n")
		}
	}
	return pb2.String()
}

func keyed(e *exporttest.Export, table string, columns ...string) {
	e.Table(table, append([]string{"ID NUMBER(9) NOT NULL"}, columns...)...)
	e.Key(table+"_PK", "P", table, "ID")
}

func TestOracleToolsKeepTheirNames(t *testing.T) {
	e := exporttest.New("HR")
	keyed(e, "Pay Slips")
	e.Routine("PAY.RUN")
	e.Sequence("BADGE")
	e.Owner = "APP"
	e.Synonym("PUBLIC", "TICKET", "HR.BADGE")
	keyed(e, "A$B", "CODE NUMBER", "DAY DATE")
	e.Key("AB_UK", "U", "A$B", "CODE")
	e.Index("LIST", "A$B", "DAY")
	keyed(e, "A#B", "PARENT NUMBER(9)")
	e.ForeignKey("AB_FK", "A$B_PK", "A#B", "PARENT")
	e.View("TOTALS", "select 1 from dual", "N NUMBER")
	for _, view := range []string{"DV", "BARE_DV"} {
		e.View(view, "select json {'_id': id} from a$b", "DATA JSON")
		e.Add("ALL_JSON_DUALITY_VIEWS", exporttest.Row{
			"VIEW_NAME": view, "JSON_COLUMN_NAME": "DATA", "ROOT_TABLE_OWNER": "APP", "ROOT_TABLE_NAME": "A$B", "ALLOW_UPDATE": "true",
		})
	}
	e.Routine("SHOP.QUOTE", "A IN DATE")["OVERLOAD"] = "1"
	e.Routine("SHOP.QUOTE", "A IN NUMBER")["OVERLOAD"] = "2"
	e.Routine("A_B.GET_BY_PK")
	e.Sequence("JOB")

	equal(t, []string{
		"_1st", "__top_ten__", "a_b_ab_fk=fk", "a_b_ab_uk=uk", "a_b_get_by_pk", "a_b_get_by_pk_2=second", "a_b_get_by_pk_3", "a_b_insert", "a_b_list=ix",
		"bare_dv_doc_get_all", "bare_dv_doc_get_by_id", "dv_doc_get_all=all", "dv_doc_get_by_id", "dv_doc_update=update",
		"hr___pay_slips___get_by_pk=slip", "hr_pay_run", "job_nextval", "job_nextval_2=job", "shop_quote_overload1", "shop_quote_overload2=two", "ticket_nextval",
	}, lockedTools(t, e, oracleLogin+entries(
		"TABLE_USER_*=APP, TABLE_NAME_*=A$B, TABLE_MCP_CRUD_*=R, TABLE_MCP_DESC_*_UK_AB_UK==uk, TABLE_MCP_DESC_*_IX_LIST==ix, TABLE_MCP_DESC_*_FK_AB_FK==fk",
		"TABLE_USER_*=APP, TABLE_NAME_*=A#B, TABLE_MCP_CRUD_*=cr, TABLE_MCP_DESC_*_PK==second",
		"TABLE_USER_*=HR, TABLE_NAME_*=Pay Slips, TABLE_MCP_CRUD_*=R, TABLE_MCP_DESC_*_PK==slip",
		"TABLE_USER_*=APP, TABLE_NAME_*=TOTALS, TABLE_MCP_DESC_*_PK==none",
		"TABLE_USER_*=APP, TABLE_NAME_*=DV, TABLE_MCP_DESC_*_DOC_GET_ALL==all, TABLE_MCP_DESC_*_DOC_UPD==update, TABLE_MCP_DESC_*_DOC_DEL==forbidden",
		"TABLE_USER_*=APP, TABLE_NAME_*=BARE_DV, TABLE_MCP_CRUD_*=R",
		"PROC_USER_*=APP, PROC_PACKAGE_*=SHOP, PROC_NAME_*=QUOTE, PROC_OVERLOAD_*=1",
		"PROC_USER_*=APP, PROC_PACKAGE_*=SHOP, PROC_NAME_*=QUOTE, PROC_OVERLOAD_*=2, PROC_MCP_DESC_*==two",
		"PROC_USER_*=HR, PROC_PACKAGE_*=PAY, PROC_NAME_*=RUN",
		"PROC_USER_*=APP, PROC_PACKAGE_*=A_B, PROC_NAME_*=GET_BY_PK",
		"SEQUENCE_USER_*=APP, SEQUENCE_NAME_*=JOB, SEQUENCE_MCP_DESC_*==job",
		"SEQUENCE_USER_*=PUBLIC, SEQUENCE_NAME_*=TICKET",
		"SQL_FILENAME_*=job-nextval.sql, SQL_TEXT_*=select 1 as n from dual",
		"SQL_FILENAME_*=1st.sql, SQL_TEXT_*=select 1 as n from dual",
		"SQL_FILENAME_*=Top Ten.sql, SQL_TEXT_*=select 1 as n from dual",
	)))
}

func TestNamesHoldWhenTheServerRunsAsAnotherUser(t *testing.T) {
	e := exporttest.New("APP")
	keyed(e, "T", "DAY DATE")
	e.Index("T_DAY", "T", "DAY")
	e.Routine("P")
	e.Sequence("S")
	e.Owner = "RUNNER"
	keyed(e, "LOG")

	equal(t, []string{"p", "runner_log_get_by_pk", "s_nextval", "t_get_by_pk=one", "t_t_day"},
		lockedTools(t, e, oracleLogin+"DAO_CONNECTION_NAME=jdbc:oracle:thin:runner/x@//db/PDB\n"+entries(
			"TABLE_USER_*=APP, TABLE_NAME_*=T, TABLE_MCP_CRUD_*=R, TABLE_MCP_DESC_*_PK==one",
			"TABLE_USER_*=RUNNER, TABLE_NAME_*=LOG, TABLE_MCP_CRUD_*=R",
			"PROC_USER_*=APP, PROC_NAME_*=P",
			"SEQUENCE_USER_*=APP, SEQUENCE_NAME_*=S",
		)))
}

func TestAMisspeltToolThatIsToBeOffStaysAnError(t *testing.T) {
	e := exporttest.New("APP")
	keyed(e, "T")
	dir := t.TempDir()
	write(t, dir, "s.hcl", `database "d" { url = "oracle://app@db/PDB" }
		server "s" {
			database = database.d
			table "t" {
				keyed_only = true
				tool "t_get_by_kp" { enabled = false }
			}
		}`)
	project, _ := hcl.Load(dir)
	if _, diags := compiler.Lock(t.Context(), project, e.Write(t)); diags.HasErrors() {
		t.Fatal(diags)
	}
	plans, diags := compiler.Resolve(project)
	equal(t, 0, len(plans))
	contains(t, diags.Error(), `Did you mean "t_get_by_pk"?`)
}

func TestPostgresNames(t *testing.T) {
	server, report := importOne(t, postgresLogin+entries(
		"TABLE_USER_*=public, TABLE_NAME_*=Order, TABLE_MCP_DESC_*_PK=One.",
		"PROC_USER_*=public, PROC_NAME_*=pay, PROC_OVERLOAD_*=2",
	))
	table, routine := server.Tables[0], server.Routines[0]
	equal(t, []string{`public."Order"`, "order_get_by_pk", "public.pay", "pay_overload2"},
		[]string{table.Name.Value, table.Overrides[0].Generated.Value, routine.Name.Value, routine.ToolName.Value})
	contains(t, fmt.Sprint(report.Review), "Add its signature")
}
