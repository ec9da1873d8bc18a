package compiler_test

import "testing"

// After a failover, a name can lead to a standby for a while.
func TestWriteLeavesAReadOnlyDatabase(t *testing.T) {
	t.Parallel()
	d := newPostgres(t, journal)
	c := d.serve(journalTools + `query "doze" { sql = "select pg_sleep(0.1)::text" }`)
	d.query(`alter role ` + d.pg.Role + ` set default_transaction_read_only = on`)
	for _, call := range []pendingCall{c.launch("doze", `{}`), c.launch("doze", `{}`), c.launch("doze", `{}`)} { // fills the pool
		call.ends("ok")
	}
	d.query(`alter role ` + d.pg.Role + ` reset default_transaction_read_only`)

	c.fails("journal_insert", `{"row":{}}`, "database-error", "25006")
	c.gives("journal_insert", `{"row":{}}`, `{"id":1,"entry":null}`)
}
