package compiler_test

import "testing"

func TestAuditArgs(t *testing.T) {
	d := newSQLite(t, `create table notes (id integer primary key, topic text, body text, secret text)`)
	const table = `
		table "notes" {
			operations = ["read", "create"]
			hide       = ["secret"]
		}`
	c := d.serve(`audit_args = ["id", "topic"]` + table)
	contains(t, c.call("notes_insert", `{"row":{"id":7,"topic":"tax","body":"private"}}`).Audit, `"args":["row"],"values":{"row.id":7,"row.topic":"tax"},`)
	contains(t, c.call("notes_get_by_pk", `{"id":7}`).Audit, `"values":{"id":7},`)
	d.refuses(`audit_args = ["topik", "secret"]`+table, `has an argument "topik"`, `Did you mean "topic"?`, `has an argument "secret"`)
}
