package postgres

import (
	"slices"

	pg "mcpdb/runtime/postgres"
)

// inSchemas is the schemas that a parameter lists, and those of whatever their views read.
func inSchemas(list string) string {
	return `(
  with recursive reached (oid) as (
    select oid from pg_namespace where nspname in (select json_array_elements_text(` + list + `))
    union
    select reads.relnamespace from reached
    join pg_class v on v.relnamespace = reached.oid and v.relkind in ('v', 'm')
    join pg_rewrite w on w.ev_class = v.oid
    join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = w.oid and d.refclassid = 'pg_class'::regclass
    join pg_class reads on reads.oid = d.refobjid)
  select oid from reached where oid::regnamespace::text not in ('pg_catalog', 'information_schema'))`
}

var otherRoutinesQuery = `
select p.oid::regprocedure::text as name, pg_get_functiondef(p.oid) as code from pg_proc p
where p.pronamespace in ` + inSchemas("$2") + ` and p.prokind in ('f', 'p') and p.oid not in (select oid from ` + wanted + `)
  and not exists (select from pg_depend d where d.classid = 'pg_proc'::regclass and d.objid = p.oid and d.deptype in ('e', 'i'))`

// otherCodeQuery covers the selected tables too. It sees options that their text lacks,
// such as security_invoker, and a table's digests stay as they are when it is deselected.
var otherCodeQuery = `
select what || c.oid::regclass::text as name, code from pg_class c join (
  select ev_class, case ev_type when '1' then 'view ' else 'rule ' || quote_ident(rulename) || ' on ' end, oid, 'rule' from pg_rewrite
  union all select tgrelid, 'trigger ' || quote_ident(tgname) || ' on ', oid, 'trigger' from pg_trigger where not tgisinternal
  union all select oid, 'row security on ', oid, 'policies' from pg_class where relrowsecurity
) items (relation, what, oid, kind) on items.relation = c.oid,
lateral (select case kind
  when 'rule' then pg_get_ruledef(items.oid) || coalesce(c.reloptions::text, '')
  when 'trigger' then pg_get_triggerdef(items.oid)
  else concat(c.relforcerowsecurity, (
    select json_agg(json_build_array(polname, polcmd, polpermissive, pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid),
                                     array(select r::regrole::text collate "C" from unnest(polroles) r order by 1)) order by polname)
    from pg_policy where polrelid = c.oid)) end) text (code)
where c.relnamespace in ` + inSchemas("$1") + ` and not c.relispartition
  and not exists (select from pg_depend d where d.classid = 'pg_class'::regclass and d.objid = c.oid and d.deptype = 'e')`

// readDigests notes the code that was not selected but may run all the same.
func (in *inspector) readDigests(routines []overload) (err error) {
	schemas := []string{in.catalog.Schema}
	for _, t := range in.catalog.Tables {
		schemas = append(schemas, t.Schema)
	}
	for _, r := range in.catalog.Routines {
		schemas = append(schemas, r.Schema)
	}
	slices.Sort(schemas)
	list := asJSON(slices.Compact(schemas))
	if in.catalog.OtherRoutines, err = in.digests(otherRoutinesQuery, asJSON(routines), list); err == nil {
		in.catalog.OtherCode, err = in.digests(otherCodeQuery, list)
	}
	return err
}

func (in *inspector) digests(query string, args ...string) (map[string]string, error) {
	rows, err := pg.Select[struct {
		Name   string `json:"name"`
		Digest string `json:"digest"`
	}](in.ctx, in.conn, `select name, encode(sha256(convert_to(code, 'UTF8')), 'hex') as digest from (`+query+`) listed`, args...)
	digests := map[string]string{}
	for _, row := range rows {
		digests[row.Name] = row.Digest
	}
	return digests, err
}
