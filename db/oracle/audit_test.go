//go:build cgo

package oracle

import (
	"database/sql"
	"database/sql/driver"
	"strings"
	"testing"
	"time"

	"github.com/godror/godror"
	"github.com/google/go-cmp/cmp"

	"mcpdb/db"
	"mcpdb/db/oracle/oracletest"
)

// audited answers each query from the rows of the view that it reads first, and refuses the SQL that holds "GONE".
func audited(t *testing.T, views map[string][]string, gone string, request db.AuditRequest) (*db.Audit, []oracletest.Sent) {
	t.Helper()
	stand := oracletest.New(t)
	stand.Respond = func(sent oracletest.Sent) (reply oracletest.Reply) {
		if strings.HasPrefix(sent.SQL, oracletest.Parse) {
			if strings.Contains(sent.SQL, gone) {
				reply.Err = oracletest.Error{Number: 942, Text: "table or view does not exist"}
			}
			return reply
		}
		list, rest, _ := strings.Cut(sent.SQL, " from sys.")
		for range strings.SplitSeq(list, ",") {
			reply.Columns = append(reply.Columns, oracletest.Column{Name: "C", Type: "VARCHAR2"})
		}
		for _, row := range views[strings.Fields(rest)[0]] {
			var cells []driver.Value
			for cell := range strings.SplitSeq(row, "|") {
				cells = append(cells, cell)
			}
			reply.Rows = append(reply.Rows, cells)
		}
		return reply
	}
	var params godror.ConnectionParams
	params.StandaloneConnection, params.Timezone = godror.Bool(true), time.UTC
	pool := sql.OpenDB(stand.Connector(params))
	defer pool.Close() //nolint:errcheck // the stand-in reports a session left open
	result, err := audit(t.Context(), pool, request)
	if err != nil {
		t.Fatal(err)
	}
	return result, stand.Log()
}

func TestAuditParsesAndReadsPrivileges(t *testing.T) {
	table := db.Name{Schema: "APP", Name: "T"}
	got, log := audited(t, map[string][]string{
		"dual":          {"AGENT"},
		"all_tab_privs": {"AGENT|APP|T|SELECT|TABLE", "READER|APP|S|SELECT|SEQUENCE", "PUBLIC|APP|P|EXECUTE|PACKAGE"},
		"all_col_privs": {"AGENT|APP|T|UPDATE|NOTE"},
		"session_privs": {"CREATE SESSION"},
		"session_roles": {"READER"},
	}, "GONE", db.AuditRequest{Statements: []string{"delete from T where ID = :b1", "select 1 from GONE"}, Contexts: true})
	want := &db.Audit{
		Account:  "AGENT",
		Refusals: map[int]db.Refusal{1: {Message: "ORA-00942: table or view does not exist", Denied: true}},
		Held: []db.Held{
			{Right: db.Select.On(db.KindTable, table)},
			{Right: read.On(db.KindTable, table), Unremarkable: true},
			{Right: db.Select.On(db.KindSequence, db.Name{Schema: "APP", Name: "S"})},
			{Right: db.Execute.On(db.KindRoutine, db.Name{Schema: "APP", Name: "P"}), Public: true},
			{Right: db.Update.On(db.KindTable, table), Columns: []string{"NOTE"}, Partial: true},
			{Right: db.Right{Privilege: "create session"}},
		},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("audit (-want +got):\n%s", diff)
	}
	for _, sent := range log {
		if !strings.HasPrefix(sent.SQL, oracletest.Parse) && !strings.Contains(sent.SQL, " from sys.") {
			t.Errorf("this was run: %s", sent.SQL)
		}
	}
}

func TestAuditFindsTooMuch(t *testing.T) {
	needed := db.Grant{Right: read.On(db.KindTable, db.Name{Schema: "APP", Name: "T"})}
	for _, tt := range []struct {
		view, row string
		want      []db.FindingKind
		holds     bool
	}{
		{"session_roles", "DBA", []db.FindingKind{db.Superuser}, false},
		{"session_roles", "RESOURCE", []db.FindingKind{db.PowerfulRole}, false},
		{"session_privs", "EXEMPT ACCESS POLICY", []db.FindingKind{db.BypassesPolicies}, false},
		{"session_privs", "SELECT ANY TABLE", nil, true},
		{"user_objects", "T", []db.FindingKind{db.Owner}, false},
		{"dual", "APP", nil, true},
		{"user_role_privs", "DORMANT", []db.FindingKind{db.PowerfulRole}, false},
		{"user_tab_privs_recd", "APP.T", []db.FindingKind{db.ExcessPrivilege}, false},
		{"all_tab_privs_recd", "SELECT", nil, true},
		{"all_tab_privs_recd", "INSERT", nil, false},
	} {
		views := map[string][]string{"dual": {"AGENT"}}
		views[tt.view] = []string{tt.row}
		got, _ := audited(t, views, "MCPDBWIZARD_CTX", db.AuditRequest{Grants: []db.Grant{needed}, Contexts: true})
		var kinds []db.FindingKind
		for _, f := range got.Findings {
			kinds = append(kinds, f.Kind)
		}
		holds := len(got.Held) > 0 && got.Held[len(got.Held)-1].Right == needed.Right
		if want := append([]db.FindingKind{db.NoContextPackage}, tt.want...); !cmp.Equal(want, kinds) || holds != tt.holds {
			t.Errorf("with %s, found %v and holds is %t", tt.row, kinds, holds)
		}
	}
}

func TestAuditReadsSchemaPrivileges(t *testing.T) {
	own, other := read.On(db.KindTable, db.Name{Schema: "APP", Name: "T"}), read.On(db.KindTable, db.Name{Schema: "HR", Name: "T"})
	request := db.AuditRequest{Grants: []db.Grant{{Right: own}, {Right: other}}}
	views := map[string][]string{"dual": {"AGENT"}, "session_schema_privs": {"SELECT ANY TABLE|APP"}}
	if got, _ := audited(t, views, "GONE", request); got.Held != nil {
		t.Errorf("a release without the view was asked for it: %v", got.Held)
	}
	views["all_views"] = []string{"SESSION_SCHEMA_PRIVS"}
	got, _ := audited(t, views, "GONE", request)
	want := []db.Held{{Right: db.Right{Privilege: `select any table on schema "APP"`}}, {Right: own, Unremarkable: true}}
	if diff := cmp.Diff(want, got.Held); diff != "" {
		t.Errorf("held (-want +got):\n%s", diff)
	}
}
