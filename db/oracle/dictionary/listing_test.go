package dictionary_test

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"slices"
	"strings"
	"testing"

	"mcpdb/db"
	"mcpdb/db/oracle/dictionary"
	"mcpdb/db/oracle/exporttest"
)

// withUsers is a server that also answers for ALL_USERS, of which SYS is Oracle's own.
type withUsers struct{ *server }

func (s withUsers) Connect(context.Context) (driver.Conn, error) { return s, nil }

func (s withUsers) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if strings.Contains(query, "all_users where oracle_maintained = :b1") && args[0].Value == "N" {
		return &rows{1, [][]driver.Value{{"APP"}, {"HR"}}}, nil
	}
	return s.server.QueryContext(ctx, query, args)
}

func TestLiveListing(t *testing.T) {
	e := exporttest.New("APP")
	e.Table("ORDERS", "ID NUMBER")
	e.Routine("BILLING.CHARGE")
	e.Owner = "HR"
	e.Sequence("BADGES")
	e.Owner = "SYS"
	e.Table("DUAL", "DUMMY VARCHAR2(1)")

	pool := sql.OpenDB(withUsers{&server{export: e, asked: map[string]int{}}})
	conn := must(pool.Conn(t.Context()))
	t.Cleanup(func() { _, _ = conn.Close(), pool.Close() })
	var got []db.Name
	for _, item := range must(dictionary.List(t.Context(), must(dictionary.OpenLive(t.Context(), conn)))) {
		got = append(got, item.Name)
	}
	want := []db.Name{{Schema: "APP", Package: "BILLING", Name: "CHARGE"}, {Schema: "APP", Name: "ORDERS"}, {Schema: "HR", Name: "BADGES"}}
	if !slices.Equal(got, want) {
		t.Errorf("listed %v, want %v", got, want)
	}
}
