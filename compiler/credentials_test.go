package compiler_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"mcpdb/compiler"
	"mcpdb/hcl"
	"mcpdb/runtime/postgres"
)

// These tests set variables that every database reads, so they run alone.

func writeSecret(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// keepsSecret looks for the end of a password, which no escaping changes.
func keepsSecret(t *testing.T, password string, outputs ...string) {
	t.Helper()
	if all := strings.Join(outputs, "\n"); strings.Contains(all, password[len(password)-12:]) {
		t.Errorf("the password is in:\n%s", all)
	}
}

func TestO3Password(t *testing.T) {
	d := newPostgres(t, journal)
	p := d.serve(journalTools).plan
	p.Server.Database.PasswordEnv = "DB_PASS"
	wrong := "wrong" + d.pg.Password

	t.Setenv("DB_PASS", d.pg.Password)
	start(t, p).gives("journal_list", `{}`, `[]`)

	t.Setenv("DB_PASS", wrong)
	c := start(t, p)
	got := c.fails("journal_list", `{}`, "database-error", "28P01 invalid_password")
	contains(t, c.log.String(), "put the password in DB_PASS")
	keepsSecret(t, wrong, got.Text, got.Audit, c.log.String())

	d.password = wrong
	_, problems := d.compile(journalTools)
	contains(t, problems, "password authentication failed")
	keepsSecret(t, wrong, problems)
}

func TestO3PasswordFile(t *testing.T) {
	d := newPostgres(t, journal)
	p := d.serve(journalTools).plan
	p.Server.Database.PasswordEnv = "DB_PASS"
	file := filepath.Join(t.TempDir(), "password")
	writeSecret(t, file, d.pg.Password+"\n")
	t.Setenv("DB_PASS", "")
	t.Setenv("DB_PASS_FILE", file)
	c := start(t, p)
	c.gives("journal_list", `{}`, `[]`)

	const rotated = " rotated-0123456789 "
	d.exec(`alter role current_user password '` + rotated + `'`)
	d.query(`select pg_terminate_backend(pid, 20000) ` + otherBackends)
	c.fails("journal_list", `{}`, "database-error", "28P01")
	if err := os.Remove(file); err != nil {
		t.Fatal(err)
	}
	c.fails("journal_list", `{}`, "database-error", "settings are wrong")
	writeSecret(t, file, rotated+"\r\n")
	c.gives("journal_list", `{}`, `[]`)
	keepsSecret(t, d.pg.Password, c.log.String())

	t.Setenv("DB_PASS", rotated)
	if _, err := postgres.Open(p.Server); err == nil || !strings.Contains(err.Error(), "both DB_PASS and DB_PASS_FILE") {
		t.Errorf("with both set, starting gave %v", err)
	}
}

func TestO3AddressVariables(t *testing.T) {
	staging, production := newPostgres(t, journal), newPostgres(t, journal+`insert into journal (entry) values ('live');`)
	p := staging.serve(journalTools).plan
	t.Setenv(p.Server.Database.PasswordEnv, production.pg.Password)
	const live = `[{"id":1,"entry":"live"}]`

	t.Setenv("MCPDB_DATABASE_URL", production.url)
	start(t, p).gives("journal_list", `{}`, live)

	address, err := url.Parse(production.url)
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("MCPDB_DATABASE_URL", staging.url+"?dbname="+staging.pg.Name)
	t.Setenv("MCPDBWIZARD_DB_HOST", address.Hostname())
	t.Setenv("MCPDBWIZARD_DB_PORT", address.Port())
	t.Setenv("MCPDBWIZARD_DB_NAME", production.pg.Name)
	t.Setenv("MCPDBWIZARD_DB_USER", production.pg.Role)
	start(t, p).gives("journal_list", `{}`, live)
}

func TestO3SeveralDatabases(t *testing.T) {
	one, two := newPostgres(t, journal), newPostgres(t, journal+`insert into journal (entry) values ('two');`)
	t.Setenv("DB_PASS", one.pg.Password)
	t.Setenv("TWO_PASS", two.pg.Password)
	dir := t.TempDir()
	writeSecret(t, filepath.Join(dir, "main.hcl"), `database "one" { url = "`+one.url+`" }
		database "two" {
			url          = "`+two.url+`"
			password_env = "TWO_PASS"
		}
		server "one" {
			database = database.one
			`+journalTools+`}
		server "two" {
			database = database.two
			`+journalTools+"}\n")
	project, diags := hcl.Load(dir)
	if !diags.HasErrors() {
		_, diags = compiler.Lock(t.Context(), project, "")
	}
	if diags.HasErrors() {
		t.Fatal(printed(t, project, diags))
	}
	plans, diags := compiler.Resolve(project)
	if diags.HasErrors() {
		t.Fatal(printed(t, project, diags))
	}
	start(t, plans[0]).gives("journal_list", `{}`, `[]`)
	start(t, plans[1]).gives("journal_list", `{}`, `[{"id":1,"entry":"two"}]`)

	lock, err := os.ReadFile(filepath.Join(dir, "one.lock.json"))
	if err != nil {
		t.Fatal(err)
	}
	keepsSecret(t, one.pg.Password, string(lock))

	t.Setenv("MCPDB_DATABASE_URL", one.url)
	for _, p := range plans {
		if _, err := postgres.Open(p.Server); err == nil || !strings.Contains(err.Error(), "give each its own url_env") {
			t.Errorf("with one address for two databases, starting %s gave %v", p.Server.Name, err)
		}
	}
}
