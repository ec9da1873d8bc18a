package oracle

import (
	"database/sql"
	"slices"
	"strings"

	"mcpdb/db"
)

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
	grantable := a.list(`select owner || '.' || table_name from sys.user_tab_privs_recd where grantable = 'YES'
		union select owner || '.' || table_name from sys.user_col_privs_recd where grantable = 'YES' order by 1`)
	if len(grantable) > 0 {
		a.Report(db.ExcessPrivilege, "can pass on its privileges on %s, which it holds WITH GRANT OPTION", db.Some(grantable))
	}
}

var powerfulRoles = []string{
	"DBA", "PDB_DBA", "RESOURCE", "DB_DEVELOPER_ROLE", "SELECT_CATALOG_ROLE", "EXECUTE_CATALOG_ROLE", "SCHEDULER_ADMIN",
	"EXP_FULL_DATABASE", "IMP_FULL_DATABASE", "DATAPUMP_EXP_FULL_DATABASE", "DATAPUMP_IMP_FULL_DATABASE",
}

// readPowers reads what no grant on an object shows: roles, system and schema privileges,
// and ownership. It returns those privileges, as GRANT writes them.
func (a *auditor) readPowers() []db.Privilege {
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
	// What these give cannot be seen until they are set.
	for _, role := range a.list(`select granted_role from sys.user_role_privs minus select role from sys.session_roles order by 1`) {
		if !isDBA {
			a.Report(db.PowerfulRole, "can SET ROLE %s", role)
		}
	}
	powers := a.schemaPrivileges()
	for _, privilege := range privileges {
		powers = append(powers, db.Privilege(strings.ToLower(privilege)))
	}
	for _, power := range powers {
		bypasses := strings.HasPrefix(string(power), "exempt access policy") || strings.HasPrefix(string(power), "exempt redaction policy")
		if bypasses {
			a.Report(db.BypassesPolicies, "has %s", strings.ToUpper(string(power)))
		}
		// SET CONTAINER comes with the role CONNECT.
		a.Held = append(a.Held, db.Held{Right: db.Right{Privilege: power}, Unremarkable: bypasses || power == "set container"})
	}
	for i := range a.Held {
		a.Held[i].Unremarkable = a.Held[i].Unremarkable || isDBA
	}
	owned := a.list(`select distinct object_name from sys.user_objects
		where object_type in ('TABLE', 'VIEW', 'MATERIALIZED VIEW', 'SEQUENCE', 'PACKAGE', 'PROCEDURE', 'FUNCTION', 'TYPE') order by 1`)
	if len(owned) > 0 {
		a.Report(db.Owner, "owns %s, and can alter or drop what it owns", db.Some(owned))
	}
	return powers
}

// schemaPrivileges reads those that release 23 added, such as SELECT ANY TABLE ON SCHEMA.
func (a *auditor) schemaPrivileges() (held []db.Privilege) {
	if len(a.list(`select view_name from sys.all_views where owner = 'SYS' and view_name = 'SESSION_SCHEMA_PRIVS'`)) == 0 {
		return nil
	}
	for _, row := range a.rows(`select privilege, "SCHEMA" from sys.session_schema_privs order by 2, 1`, 2) {
		held = append(held, onSchema(db.Privilege(strings.ToLower(row[0])), row[1]))
	}
	return held
}

func onSchema(p db.Privilege, schema string) db.Privilege {
	return p + db.Privilege(" on schema "+delimited(schema))
}

// readImplied adds the needed rights that the account has with no grant in [toAccount]:
// as the owner, through one of its powers, or because Oracle gives them to everyone.
func (a *auditor) readImplied(grants []db.Grant, powers []db.Privilege) {
	held := map[db.Right]bool{}
	for _, h := range a.Held {
		held[h.Right] = !h.Partial || held[h.Right]
	}
	for _, g := range grants {
		gives := func(p db.Privilege) bool {
			onAny := p + db.Privilege(" any "+strings.Replace(g.Kind, db.KindRoutine, db.KindProcedure, 1))
			return slices.Contains(powers, onAny) || slices.Contains(powers, onSchema(onAny, g.Schema)) || a.isPublic(p, g.FullName())
		}
		if g.Name != "" && !held[g.Right] && (g.Schema == a.Account || gives(g.Privilege) || g.Privilege == read && gives(db.Select)) {
			a.Held = append(a.Held, db.Held{Right: g.Right, Unremarkable: true})
		}
	}
}

func (a *auditor) isPublic(p db.Privilege, object db.Name) bool {
	return slices.Contains(a.list(`select privilege from sys.all_tab_privs_recd where grantee = 'PUBLIC' and owner = :b1 and table_name = :b2`,
		sql.Named("b1", object.Schema), sql.Named("b2", object.Name)), strings.ToUpper(string(p)))
}
