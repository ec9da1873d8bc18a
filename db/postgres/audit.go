package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"

	"mcpdb/db"
	pg "mcpdb/runtime/postgres"
	"mcpdb/runtime/source"
)

// Placeholder implements [db.Auditor].
func (Engine) Placeholder() string { return "$" }

const insufficientPrivilege = "42501"

// Audit implements [db.Auditor]. Preparing a statement checks only its schemas' privileges, so the rest are asked for.
func (e Engine) Audit(ctx context.Context, src source.Source, request db.AuditRequest) (*db.Audit, error) {
	account, needs, err := e.Login(src, false)
	if err != nil {
		return nil, err
	}
	conn, err := pg.Connect(ctx, src, "mcpdb check")
	if err != nil {
		if strings.Contains(err.Error(), insufficientPrivilege) {
			err = fmt.Errorf("%w; %s lacks %s", err, account, e.Describe(needs[0].Right, nil))
		}
		return nil, err
	}
	defer conn.Close(ctx) //nolint:errcheck // nothing was written
	in := &inspector{ctx: ctx, conn: conn}
	audit := &db.Audit{Refusals: map[int]db.Refusal{}}
	for i, sql := range request.Statements {
		_, err := in.describe(sql)
		if refused, ok := errors.AsType[*pgconn.PgError](err); ok && !conn.IsClosed() {
			audit.Refusals[i] = db.Refusal{Message: fmt.Sprintf("%s (%s)", refused.Message, refused.Code), Denied: refused.Code == insufficientPrivilege}
		} else if err != nil {
			return nil, err
		}
	}
	err = in.qualified(func() (err error) {
		if audit.Held, err = pg.Select[db.Held](ctx, conn, heldQuery, asJSON(request.Grants)); err != nil {
			return err
		}
		return in.readPowers(audit, request.Grants)
	})
	if err != nil {
		return nil, fmt.Errorf("read the account's privileges: %w", err)
	}
	// It has connected, whatever name a pooler gives the database.
	audit.Held = append(audit.Held, db.Held{Right: needs[0].Right})
	return audit, nil
}

// heldQuery lists the account's rights on all but PostgreSQL's own objects, and on those among the grants in $1.
// It goes by OID, since looking up a name would need the schema.
const heldQuery = `
with asked as (select * from json_to_recordset($1) as g (schema name, name name)),
schemas as (select oid, nspname, nspowner, nspname !~ '^pg_' and nspname <> 'information_schema' as ordinary,
                   has_schema_privilege(oid, 'usage') as usable from pg_namespace),
relations as (
  select c.oid, n.nspname, c.relname, c.relkind, pg_has_role(c.relowner, 'member') or not n.usable
    or exists (select from pg_depend d where d.classid = 'pg_class'::regclass and d.objid = c.oid and d.deptype = 'e') as unremarkable
  from pg_class c join schemas n on n.oid = c.relnamespace
  where c.relkind in ('r', 'p', 'f', 'v', 'm', 'S') and (n.ordinary or (n.nspname, c.relname) in (select * from asked)))
select privilege, 'table' as kind, nspname as schema, relname as name, '' as signature, columns, partial, public, unremarkable
from relations r, unnest('{select,insert,update,references}'::text[]) privilege, lateral (
  select array_agg(attname order by attnum) filter (where held and (attnum > 0 or not has_table_privilege(r.oid, privilege))) as columns,
         bool_or(attnum > 0 and not held) as partial,
         bool_and(not held or has_column_privilege('public', r.oid, attnum, privilege)) as public
  from pg_attribute, has_column_privilege(r.oid, attnum, privilege) held where attrelid = r.oid and not attisdropped) a
where case when relkind <> 'S' then has_any_column_privilege(r.oid, privilege) end
union all
select privilege, 'table', nspname, relname, '', null, false, has_table_privilege('public', oid, privilege), unremarkable
from relations, unnest('{delete,truncate,trigger}'::text[]) privilege where case when relkind <> 'S' then has_table_privilege(oid, privilege) end
union all
select privilege, 'sequence', nspname, relname, '', null, false, has_sequence_privilege('public', oid, privilege), unremarkable
from relations, unnest('{usage,select,update}'::text[]) privilege where case when relkind = 'S' then has_sequence_privilege(oid, privilege) end
union all
select 'execute', 'routine', nspname, proname, oidvectortypes(proargtypes), null, false, public,
       pg_has_role(proowner, 'member') or not usable or public and (not prosecdef or prorettype = 'trigger'::regtype)
from pg_proc p join schemas n on n.oid = pronamespace, has_function_privilege('public', p.oid, 'execute') public
where has_function_privilege(p.oid, 'execute') and (ordinary or not public or (nspname, proname) in (select * from asked))
union all
select privilege, 'schema', '', nspname, '', null, false, has_schema_privilege('public', oid, privilege), privilege = 'usage' or pg_has_role(nspowner, 'member')
from schemas, unnest('{usage,create}'::text[]) privilege where has_schema_privilege(oid, privilege) and (ordinary or privilege = 'usage')
union all
select 'create', 'database', '', datname, '', null, false, has_database_privilege('public', oid, 'create'), pg_has_role(datdba, 'member')
from pg_database where datname = current_database() and has_database_privilege(oid, 'create')`

var powersQuery = `
select current_user as account, me.rolsuper as superuser,
  array(select format('%s%s', case when r.oid = me.oid then 'has ' else format('is a member of %I, which has ', r.rolname) end, attribute)
    from pg_roles r, lateral (values ('SUPERUSER', r.rolsuper), ('CREATEROLE', r.rolcreaterole), ('CREATEDB', r.rolcreatedb),
      ('REPLICATION', r.rolreplication), ('BYPASSRLS', r.rolbypassrls and r.oid <> me.oid)) a (attribute, has)
    where has and pg_has_role(r.oid, 'member')
    union all select format(case when rolname ~ '^pg_' then 'is a member of %I' else 'can SET ROLE to %I, whose privileges it does not inherit' end, rolname)
    from pg_roles r where pg_has_role(r.oid, 'member') and rolname <> 'pg_database_owner' and (rolname ~ '^pg_' or not pg_has_role(r.oid, 'usage'))
    order by 1) as roles,
  me.rolbypassrls as bypasses,
  array(select distinct label from (
    select oid::regclass::text, relowner, relacl from pg_class
    union all select c.oid::regclass::text, relowner, attacl from pg_attribute join pg_class c on c.oid = attrelid where attacl is not null
    union all select oid::regprocedure::text, proowner, proacl from pg_proc where proacl is not null
    union all select format('the schema %I', nspname), nspowner, nspacl from pg_namespace) o (label, owner, acl), aclexplode(acl)
    where case when is_grantable and grantee <> owner then pg_has_role(grantee, 'member') end order by 1) as grantable,
  array(select c.oid::regclass::text from pg_class c join pg_namespace n on n.oid = c.relnamespace
    where c.relrowsecurity and not row_security_active(c.oid)
      and (n.nspname, c.relname) in (select * from json_to_recordset($1) as g (schema name, name name)) order by 1) as unfiltered,
  array(with recursive used (oid) as (
      select c.oid from pg_class c join pg_namespace n on n.oid = c.relnamespace
      where (n.nspname, c.relname) in (select * from json_to_recordset($1) as g (schema name, name name))
      union select d.refobjid from used join pg_rewrite w on w.ev_class = used.oid
      join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = w.oid and d.refclassid = 'pg_class'::regclass)
    select format('%s through the view %s', tables, c.oid::regclass) from used join pg_class c using (oid), lateral ` + unfilteredTables + ` u (tables)
    where tables is not null order by 1) as through_views,
  array(select label from (
    select 1, format('the database %I', datname), datdba from pg_database where datname = current_database()
    union all select 2, format('the schema %I', nspname), nspowner from pg_namespace where nspname !~ '^pg_'
    union all select 3, oid::regclass::text, relowner from pg_class where relkind in ('r', 'p', 'f', 'v', 'm', 'S') and relpersistence <> 't'
    union all select 4, oid::regprocedure::text, proowner from pg_proc) o (rank, label, owner)
    where pg_has_role(owner, 'member') and not me.rolsuper order by rank, label) as owned
from pg_roles me where me.rolname = current_user`

func (in *inspector) readPowers(audit *db.Audit, grants []db.Grant) error {
	rows, err := pg.Select[struct {
		Account      string   `json:"account"`
		Superuser    bool     `json:"superuser"`
		Bypasses     bool     `json:"bypasses"`
		Roles        []string `json:"roles"`
		Unfiltered   []string `json:"unfiltered"`
		ThroughViews []string `json:"through_views"`
		Grantable    []string `json:"grantable"`
		Owned        []string `json:"owned"`
	}](in.ctx, in.conn, powersQuery, asJSON(grants))
	if err != nil {
		return err
	}
	powers := rows[0]
	audit.Account = powers.Account
	if powers.Superuser {
		audit.Report(db.Superuser, "is a superuser, so no privilege or policy holds it back")
		return nil
	}
	for _, role := range powers.Roles {
		audit.Report(db.PowerfulRole, "%s", role)
	}
	if len(powers.Owned) > 0 {
		audit.Report(db.Owner, "owns %s, and can alter or drop what it owns", db.Some(powers.Owned))
	}
	if len(powers.Grantable) > 0 {
		audit.Report(db.ExcessPrivilege, "can pass on its privileges on %s, which it holds WITH GRANT OPTION", db.Some(powers.Grantable))
	}
	if powers.Bypasses {
		audit.Report(db.BypassesPolicies, "has BYPASSRLS, so the policies of %s do not apply to it", cmp.Or(db.Some(powers.Unfiltered), "all tables"))
	} else if len(powers.Unfiltered) > 0 {
		audit.Report(db.BypassesPolicies, "is not held to the policies of %s, being the owner; use another account, or FORCE ROW LEVEL SECURITY", db.Some(powers.Unfiltered))
	}
	for _, read := range powers.ThroughViews { // which may do its own filtering
		audit.Warn(db.BypassesPolicies, "reads %s, whose owner is not held to the policies; unless the view filters by itself, make it security_invoker", read)
	}
	return nil
}
