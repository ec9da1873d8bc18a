package postgres

import (
	"context"
	"fmt"

	"mcpdb/db"
	pg "mcpdb/runtime/postgres"
	"mcpdb/runtime/source"
)

// listingQuery leaves out what extensions installed, partitions, the sequences that
// number a table's own column, and the functions that only a trigger can call.
const listingQuery = `
with schemas as (
  select oid, nspname, case when not has_schema_privilege(oid, 'USAGE') then array['` + db.SchemaUsage + `'] end as lacks
  from pg_namespace where nspname !~ '^pg_' and nspname <> 'information_schema'
), owned as (
  select classid, objid from pg_depend
  where deptype = 'e' or deptype = 'i' and classid = 'pg_proc'::regclass
     or deptype in ('a', 'i') and classid = 'pg_class'::regclass and refclassid = 'pg_class'::regclass and refobjsubid > 0
)
select n.nspname as schema, c.relname as name, case c.relkind when 'S' then 'sequence' else 'table' end as block,
  case c.relkind when 'S' then 'sequence' when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as kind,
  n.nspname = current_schema() and pg_table_is_visible(c.oid) as visible, null as signature, false as only_reads,
  n.lacks || case c.relkind when 'S' then case when not has_sequence_privilege(c.oid, 'USAGE, UPDATE') then array['USAGE'] end
    else array_remove(array[
      case when not has_any_column_privilege(c.oid, 'SELECT') then 'SELECT' end,
      case when not has_table_privilege(c.oid, 'INSERT') then 'INSERT' end,
      case when not has_table_privilege(c.oid, 'UPDATE') then 'UPDATE' end,
      case when not has_table_privilege(c.oid, 'DELETE') then 'DELETE' end], null) end as lacks,
  case when c.relkind <> 'S' and not has_table_privilege(c.oid, 'SELECT') then array(
    select a.attname from pg_attribute a
    where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped and not has_column_privilege(c.oid, a.attnum, 'SELECT')) end as unreadable
from pg_class c join schemas n on n.oid = c.relnamespace
where c.relkind in ('r', 'p', 'f', 'v', 'm', 'S') and not c.relispartition
  and c.oid not in (select objid from owned where classid = 'pg_class'::regclass)
union all
select n.nspname, p.proname, 'routine', case p.prokind when 'p' then 'procedure' else 'function' end,
  n.nspname = current_schema() and not exists (select from pg_proc other
    where other.proname = p.proname and other.pronamespace <> p.pronamespace and pg_function_is_visible(other.oid)) and pg_function_is_visible(p.oid),
  case when exists (select from pg_proc other where other.proname = p.proname and other.pronamespace = p.pronamespace and other.oid <> p.oid)
    then coalesce(nullif(oidvectortypes(p.proargtypes), ''), '()') end,
  p.provolatile <> 'v', n.lacks || case when not has_function_privilege(p.oid, 'EXECUTE') then array['EXECUTE'] end, null
from pg_proc p join schemas n on n.oid = p.pronamespace
where p.prorettype not in ('trigger'::regtype, 'event_trigger'::regtype)
  and p.oid not in (select objid from owned where classid = 'pg_proc'::regclass)`

// List implements [db.Lister].
func (Engine) List(ctx context.Context, src source.Source) ([]db.Listed, error) {
	conn, err := pg.Connect(ctx, src, "mcpdb catalog")
	if err != nil {
		return nil, err
	}
	defer conn.Close(ctx) //nolint:errcheck // nothing was written
	listed, err := pg.Select[db.Listed](ctx, conn, listingQuery)
	if err != nil {
		return nil, fmt.Errorf("list the catalog: %w", err)
	}
	return listed, nil
}
