package oracle

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpdb/db"
	executor "mcpdb/runtime/oracle"
	"mcpdb/runtime/source"
)

// auditTimeout bounds a whole audit. The driver needs a deadline to limit each round trip.
const auditTimeout = 10 * time.Minute

// Placeholder implements [db.Auditor].
func (Engine) Placeholder() string { return ":b" }

// Audit implements [db.Auditor].
func (Engine) Audit(ctx context.Context, src source.Source, request db.AuditRequest) (*db.Audit, error) {
	pool, err := executor.Connect(ctx, src)
	if err != nil {
		return nil, err
	}
	defer pool.Close() //nolint:errcheck // nothing was written
	return audit(ctx, pool, request)
}

// auditor asks one session. After the first error every view looks empty.
type auditor struct {
	*db.Audit
	ctx  context.Context
	conn *sql.Conn
	err  error
}

func audit(ctx context.Context, pool *sql.DB, request db.AuditRequest) (*db.Audit, error) {
	ctx, cancel := context.WithTimeout(ctx, auditTimeout)
	defer cancel()
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close() //nolint:errcheck // nothing was written
	a := &auditor{Audit: &db.Audit{Refusals: map[int]db.Refusal{}}, ctx: ctx, conn: conn}
	a.Account = strings.Join(a.list(`select user from sys.dual`), "")
	for i, statement := range request.Statements {
		if refusal := a.parse(statement); refusal != nil {
			a.Refusals[i] = *refusal
		}
	}
	if request.Contexts && a.parse("begin "+contextPackage.String()+".clear_all; end;") != nil {
		a.Report(db.NoContextPackage, `cannot use %s, which sets the context; a DBA must run install.sql and then grant.sql, which "mcpdb oracle-scripts DIR" writes`, contextPackage)
	}
	a.readObjectPrivileges()
	a.readPowers(request.Grants)
	return a.Audit, a.err
}

func (a *auditor) parse(statement string) (refusal *db.Refusal) {
	if a.err == nil {
		refusal, a.err = parseOnly(a.ctx, a.conn, statement)
	}
	return refusal
}

func (a *auditor) rows(query string, width int) (records [][]string) {
	if a.err != nil {
		return nil
	}
	rows, err := a.conn.QueryContext(a.ctx, query)
	if err != nil {
		a.err = fmt.Errorf("read the account's privileges: %w", err)
		return nil
	}
	for a.err == nil && rows.Next() {
		record, targets := make([]string, width), make([]any, width)
		for i := range record {
			targets[i] = &record[i]
		}
		records, a.err = append(records, record), rows.Scan(targets...)
	}
	a.err = errors.Join(a.err, rows.Err(), rows.Close())
	return records
}

func (a *auditor) list(query string) []string { return slices.Concat(a.rows(query, 1)...) }

// toAccount leaves out the many thousands of grants that Oracle makes to PUBLIC.
const toAccount = ` where (grantee = user or grantee in (select role from sys.session_roles)
  or grantee = 'PUBLIC' and table_schema not in (select username from sys.all_users where oracle_maintained = 'Y'))`

func (a *auditor) readObjectPrivileges() {
	hold := func(row []string, kind string, columns ...string) {
		right := db.Privilege(strings.ToLower(row[3])).On(kind, db.Name{Schema: row[1], Name: row[2]})
		a.Held = append(a.Held, db.Held{Right: right, Columns: columns, Partial: columns != nil, Public: row[0] == "PUBLIC"})
		if right.Privilege == db.Select && kind == db.KindTable {
			a.Held = append(a.Held, db.Held{Right: read.On(kind, right.FullName()), Unremarkable: true})
		}
	}
	for _, row := range a.rows(`select grantee, table_schema, table_name, privilege, type from sys.all_tab_privs`+toAccount+` and type <> 'USER'`, 5) {
		switch {
		case row[3] == "EXECUTE":
			hold(row, db.KindRoutine)
		case row[4] == "SEQUENCE":
			hold(row, db.KindSequence)
		default:
			hold(row, db.KindTable)
		}
	}
	for _, row := range a.rows(`select grantee, table_schema, table_name, privilege, column_name from sys.all_col_privs`+toAccount, 5) {
		hold(row, db.KindTable, row[4])
	}
}

var powerfulRoles = []string{
	"DBA", "PDB_DBA", "RESOURCE", "DB_DEVELOPER_ROLE", "SELECT_CATALOG_ROLE", "EXECUTE_CATALOG_ROLE", "SCHEDULER_ADMIN",
	"EXP_FULL_DATABASE", "IMP_FULL_DATABASE", "DATAPUMP_EXP_FULL_DATABASE", "DATAPUMP_IMP_FULL_DATABASE",
}

// readPowers reads what no grant on an object shows: roles, system privileges and ownership.
func (a *auditor) readPowers(grants []db.Grant) {
	roles, privileges := a.list(`select role from sys.session_roles order by 1`), a.list(`select privilege from sys.session_privs order by 1`)
	isDBA := slices.Contains(roles, "DBA") || slices.Contains(privileges, "SYSDBA")
	if isDBA {
		a.Report(db.Superuser, "is a DBA, so no privilege holds it back")
	}
	for _, role := range roles {
		if !isDBA && slices.Contains(powerfulRoles, role) {
			a.Report(db.PowerfulRole, "has the role %s", role)
		}
	}
	for _, privilege := range privileges {
		bypasses := privilege == "EXEMPT ACCESS POLICY" || privilege == "EXEMPT REDACTION POLICY"
		if bypasses {
			a.Report(db.BypassesPolicies, "has %s", privilege)
		}
		// SET CONTAINER comes with the role CONNECT.
		a.Held = append(a.Held, db.Held{Right: db.Right{Privilege: db.Privilege(strings.ToLower(privilege))}, Unremarkable: isDBA || bypasses || privilege == "SET CONTAINER"})
	}
	for i := range a.Held {
		a.Held[i].Unremarkable = a.Held[i].Unremarkable || isDBA
	}
	owned := a.list(`select distinct object_name from sys.user_objects
		where object_type in ('TABLE', 'VIEW', 'MATERIALIZED VIEW', 'SEQUENCE', 'PACKAGE', 'PROCEDURE', 'FUNCTION', 'TYPE') order by 1`)
	if len(owned) > 0 {
		a.Report(db.Owner, "owns %s, and can alter or drop what it owns", db.Some(owned))
	}
	for _, g := range grants {
		kind := strings.Replace(g.Kind, db.KindRoutine, db.KindProcedure, 1)
		hasAny := func(p db.Privilege) bool { return slices.Contains(privileges, strings.ToUpper(string(p)+" any "+kind)) }
		if g.Schema == a.Account || hasAny(g.Privilege) || g.Privilege == read && hasAny(db.Select) {
			a.Held = append(a.Held, db.Held{Right: g.Right, Unremarkable: true})
		}
	}
}
