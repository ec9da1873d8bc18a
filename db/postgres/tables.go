package postgres

import (
	"mcpdb/db"
	pg "mcpdb/runtime/postgres"
)

// columnNames is the names of a relation's columns, in the order of an array of their numbers.
func columnNames(relation, numbers string) string {
	return `array(select a.attname from unnest(` + numbers + `) with ordinality k (attnum, n)
	              join pg_attribute a on a.attrelid = ` + relation + ` and a.attnum = k.attnum order by k.n)`
}

// wanted is the objects that $1 lists.
const wanted = `(select distinct * from json_to_recordset($1) as w (oid oid, visible bool)) wanted`

var tablesQuery = `
select n.nspname as schema, c.relname as name, wanted.visible, obj_description(c.oid, 'pg_class') as comment,
  case c.relkind when 'v' then 'view' when 'm' then 'materialized view' else 'table' end as kind,
  c.relkind <> 'p' and exists (select from pg_inherits where inhparent = c.oid) as inherited,
  pg_relation_is_updatable(c.oid, true) & 8 = 0 as read_only,
  c.reloptions::text like '%check_option=%' as check_option, c.relrowsecurity as row_security,
  case when c.relkind in ('v', 'm') then string_to_array(pg_get_viewdef(c.oid, true), chr(10)) end as definition,
  array(select json_build_object(
      'name', a.attname, 'oid', a.atttypid::int8, 'modifier', a.atttypmod, 'dimensions', a.attndims,
      'not_null', a.attnotnull or t.typnotnull, 'comment', col_description(c.oid, a.attnum),
      'default', case when a.attidentity <> '' then 'identity' else coalesce(pg_get_expr(d.adbin, c.oid), pg_get_expr(t.typdefaultbin, 0)) end,
      'generated', a.attidentity = 'a' or a.attgenerated <> '' or c.relkind = 'v'
                   and pg_relation_is_updatable(c.oid, false) & 8 <> 0 and not pg_column_is_updatable(c.oid, a.attnum, true))
    from pg_attribute a join pg_type t on t.oid = a.atttypid
    left join pg_attrdef d on d.adrelid = c.oid and d.adnum = a.attnum
    where a.attrelid = c.oid and a.attnum > 0 and not a.attisdropped order by a.attnum) as attributes,
  (select ` + columnNames("c.oid", "p.conkey") + ` from pg_constraint p where p.conrelid = c.oid and p.contype = 'p') as primary_key,
  array(select json_build_object(
      'name', ic.relname, 'columns', ` + columnNames("c.oid", "(i.indkey::int2[])[0:i.indnkeyatts - 1]") + `,
      'constraint', exists (select from pg_constraint u where u.conrelid = c.oid and u.conindid = ic.oid and u.contype = 'u'),
      'unique', i.indisunique, 'partial', i.indpred is not null)
    from pg_index i join pg_class ic on ic.oid = i.indexrelid join pg_am am on am.oid = ic.relam
    where i.indrelid = c.oid and i.indisvalid and not i.indisprimary and i.indexprs is null and am.amname in ('btree', 'hash')
    order by ic.relname) as indexes,
  array(select json_build_object('name', ic.relname, 'definition', string_to_array(pg_get_indexdef(ic.oid, 0, true), chr(10)))
    from pg_index i join pg_class ic on ic.oid = i.indexrelid
    where i.indrelid = c.oid and (i.indisexclusion or i.indisunique and i.indexprs is not null) order by ic.relname) as other_keys,
  array(select json_build_object(
      'name', f.conname, 'columns', ` + columnNames("c.oid", "f.conkey") + `,
      'parent_schema', pn.nspname, 'parent', p.relname, 'references', ` + columnNames("p.oid", "f.confkey") + `)
    from pg_constraint f join pg_class p on p.oid = f.confrelid join pg_namespace pn on pn.oid = p.relnamespace
    where f.conrelid = c.oid and f.contype = 'f'
      -- A key into a partitioned table has a copy for each partition.
      and not exists (select from pg_constraint whole where whole.oid = f.conparentid and whole.conrelid = c.oid)
    order by f.conname) as foreign_keys,
  cascades.list as cascades,
  array(select json_build_object('name', g.tgname,
      'definition', string_to_array(pg_get_triggerdef(g.oid, true) || chr(10) || rtrim(pg_get_functiondef(g.tgfoid), chr(10)), chr(10)))
    from pg_trigger g -- not a join, for which the planner would read every trigger for each table
    where g.tgrelid = any (c.oid || array(select relid::oid from pg_partition_tree(c.oid) where c.relkind = 'p'))
      and not g.tgisinternal and g.tgenabled <> 'D'
      and (g.tgrelid = c.oid or coalesce(to_jsonb(g) ->> 'tgparentid', '0') = '0') -- not a partition's copy
    order by g.tgname, g.tgrelid::regclass::text collate "C")
  || array(select json_build_object('name', w.rulename, 'definition', string_to_array(pg_get_ruledef(w.oid, true), chr(10)))
    from pg_rewrite w where w.ev_class = c.oid and w.ev_type <> '1' and w.ev_enabled <> 'D' order by w.rulename) as triggers,
  array(select json_build_object('name', y.polname, 'definition', string_to_array(concat_ws(chr(10),
      'as ' || case when y.polpermissive then 'permissive' else 'restrictive' end,
      'for ' || case y.polcmd when 'r' then 'select' when 'a' then 'insert' when 'w' then 'update' when 'd' then 'delete' else 'all' end,
      'to ' || (select string_agg(name, ', ' order by name)
                from (select case when r = 0 then 'public' else r::regrole::text end from unnest(y.polroles) r) roles (name)),
      'using (' || pg_get_expr(y.polqual, c.oid) || ')', 'with check (' || pg_get_expr(y.polwithcheck, c.oid) || ')'), chr(10)))
    from pg_policy y where y.polrelid = c.oid order by y.polname) as policies
from ` + wanted + `
join pg_class c on c.oid = wanted.oid join pg_namespace n on n.oid = c.relnamespace
-- Joined, not a subquery for each table, because no index leads from a table to the keys into it.
left join (
  select f.confrelid, json_agg(json_build_object('table', f.conrelid::regclass::text, 'key', f.conname,
      'action', event || case action when 'c' then ' cascade' when 'n' then ' set null' else ' set default' end)
      order by f.conrelid::regclass::text collate "C", f.conname, event) as list
  from pg_constraint f, lateral (values ('on delete', f.confdeltype), ('on update', f.confupdtype)) actions (event, action)
  where f.contype = 'f' and f.conparentid = 0 and action in ('c', 'n', 'd') group by f.confrelid
) cascades on cascades.confrelid = c.oid
order by n.nspname, c.relname`

type tableRow struct {
	db.Table
	Attributes []struct {
		db.Column
		pg.TypeID
		Dimensions int `json:"dimensions"`
	} `json:"attributes"`
}

func (in *inspector) readTables(tables []found) error {
	rows, err := pg.Select[tableRow](in.ctx, in.conn, tablesQuery, asJSON(tables))
	if err != nil {
		return err
	}
	for _, row := range rows {
		for _, a := range row.Attributes {
			if a.Type, err = in.typeName(a.TypeID, a.Dimensions); err != nil {
				return err
			}
			row.Columns = append(row.Columns, a.Column)
		}
		if row.Inherited {
			dropKeys(&row.Table)
		}
		in.catalog.Tables = append(in.catalog.Tables, &row.Table)
	}
	return nil
}

// dropKeys leaves each key of a table as a plain index, whose lookup gives every row that matches.
func dropKeys(t *db.Table) {
	for i := range t.Indexes {
		t.Indexes[i].Unique = false
	}
	if t.PrimaryKey != nil {
		t.Indexes, t.PrimaryKey = append(t.Indexes, db.Index{Name: "by_pk", Columns: t.PrimaryKey, Constraint: true}), nil
	}
}

const sequencesQuery = `
select n.nspname as schema, c.relname as name, 'sequence' as kind, wanted.visible,
       obj_description(c.oid, 'pg_class') as comment, s.seqtypid::int8 as oid, -1 as modifier
from ` + wanted + `
join pg_class c on c.oid = wanted.oid join pg_namespace n on n.oid = c.relnamespace join pg_sequence s on s.seqrelid = c.oid
order by n.nspname, c.relname`

func (in *inspector) readSequences(sequences []found) error {
	rows, err := pg.Select[struct {
		db.Sequence
		pg.TypeID
	}](in.ctx, in.conn, sequencesQuery, asJSON(sequences))
	if err != nil {
		return err
	}
	for _, row := range rows {
		if row.Type, err = in.typeName(row.TypeID, 0); err != nil {
			return err
		}
		in.catalog.Sequences = append(in.catalog.Sequences, &row.Sequence)
	}
	return nil
}
