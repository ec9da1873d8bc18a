package compiler_test

import (
	"cmp"
	"context"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"strings"
	"sync"
	"testing"

	gocmp "github.com/google/go-cmp/cmp"

	"mcpdb/runtime/oracle"
	"mcpdb/runtime/source"
)

// The live tests need the address and password of a DBA account, on an Oracle 23 or
// later that can be thrown away. They install the context package, and give each
// test an account of its own.
const (
	oracleURLEnv      = "MCPDB_TEST_ORACLE_URL"
	oraclePasswordEnv = "MCPDB_TEST_ORACLE_PASSWORD"
)

var (
	portableText    = regexp.MustCompile(`\btext\b`)
	namedConstraint = regexp.MustCompile(`constraint "[^"]*"`)
)

var oracleAdmin = sync.OnceValues(func() (*sql.DB, error) {
	admin, err := oracle.Connect(context.Background(), source.Source{URL: os.Getenv(oracleURLEnv), URLEnv: oracleURLEnv, PasswordEnv: oraclePasswordEnv})
	if err != nil {
		return nil, err
	}
	install, err := os.ReadFile("../db/mcp-context/install.sql")
	return admin, cmp.Or(err, runOracleScript(context.Background(), admin, string(install)))
})

// newOracle makes an account that owns the schema.
func newOracle(t testing.TB, schema string) *database {
	t.Helper()
	d := newOracleAccount(t)
	d.administer(`grant create table, create view, create procedure, create type, create sequence, create synonym,
		  create trigger, unlimited tablespace to ACCOUNT;
		grant execute on mcpdbwizard.mcpdbwizard_ctx to ACCOUNT;`)
	d.exec(schema)
	return d
}

// administer runs a script as the DBA, with the name of d's account in the place of ACCOUNT.
func (d *database) administer(script string) {
	d.t.Helper()
	admin, _ := oracleAdmin() // it has worked already
	must(d.t, runOracleScript(d.t.Context(), admin, strings.ReplaceAll(script, "ACCOUNT", d.query(`select user from dual`))))
}

// newOracleAccount makes one that can only log on.
func newOracleAccount(t testing.TB) *database {
	t.Helper()
	if os.Getenv(oracleURLEnv) == "" {
		t.Skipf(`no live Oracle: set %s and %s, or run the task "test-oracle"`, oracleURLEnv, oraclePasswordEnv)
	}
	admin, err := oracleAdmin()
	must(t, err)
	address, err := url.Parse(os.Getenv(oracleURLEnv))
	must(t, err)
	user := "T_" + rand.Text()[:16]
	address.User = url.User(user)
	d := &database{t: t, engine: "oracle", url: address.String(), password: "p@:/ 1a" + rand.Text()[:16]}
	must(t, runOracleScript(t.Context(), admin, fmt.Sprintf(`create user %[1]s identified by "%[2]s";
		grant create session to %[1]s;`, user, d.password)))
	must(t, os.Setenv(user, d.password)) //nolint:usetesting // t.Setenv forbids t.Parallel
	d.oracle, err = oracle.Connect(t.Context(), source.Source{URL: d.url, URLEnv: user + "_URL", PasswordEnv: user})
	must(t, err)
	t.Cleanup(func() {
		if err := cmp.Or(d.oracle.Close(), runOracleScript(context.Background(), admin, "drop user "+user+" cascade")); err != nil {
			t.Log("the account is left behind:", err)
		}
	})
	return d
}

var (
	scriptNoise = regexp.MustCompile(`^(?:\s+|--.*|(?:whenever|set|prompt|undefine) .*)*`)
	startsUnit  = regexp.MustCompile(`^(?:declare|begin|create (?:or replace )?(?:package|function|procedure|type|trigger))\b`)
)

// oracleStatements splits a script as SQL*Plus does: PL/SQL ends at a line with a
// slash, and SQL at a semicolon.
func oracleStatements(script string) (statements []string) {
	for {
		if script = script[len(scriptNoise.FindString(script)):]; script == "" {
			return statements
		}
		end := ";"
		if startsUnit.MatchString(script) {
			end = "\n/\n"
		}
		var statement string
		statement, script, _ = strings.Cut(script, end)
		statements = append(statements, statement)
	}
}

func TestOracleStatements(t *testing.T) {
	got := oracleStatements("-- a; b\nset define off\n\ncreate table t (n number); begin\n  null;\nend;\n/\ndrop table t\n")
	if diff := gocmp.Diff([]string{"create table t (n number)", "begin\n  null;\nend;", "drop table t\n"}, got); diff != "" {
		t.Errorf("statements (-want +got):\n%s", diff)
	}
}

func runOracleScript(ctx context.Context, db *sql.DB, script string) error {
	for _, statement := range oracleStatements(script) {
		// The other engines allow a second index on the same columns.
		if _, err := db.ExecContext(ctx, statement); err != nil && !strings.Contains(err.Error(), "ORA-01408") {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

// oracleRows gives NULL as "".
func oracleRows(ctx context.Context, db *sql.DB, query string) (all [][]string, err error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, rows.Err(), rows.Close()) }()
	columns, err := rows.Columns()
	for err == nil && rows.Next() {
		cells, row := make([]any, len(columns)), make([]string, len(columns))
		for i := range cells {
			cells[i] = new(sql.NullString)
		}
		err = rows.Scan(cells...)
		for i, cell := range cells {
			row[i] = cell.(*sql.NullString).String
		}
		all = append(all, row)
	}
	return all, err
}
