package postgres

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"mcpdb/db"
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

// followed holds for an object in the schemas of $1, and for one whose schema and name are both among the words of $2.
func followed(namespace, name string) string {
	const words = `(select json_array_elements_text($2))`
	return `(` + namespace + ` in ` + inSchemas("$1") + ` or ` + name + `::text in ` + words + ` and ` + namespace + ` in (
    select oid from pg_namespace where nspname::text in ` + words + ` and nspname !~ '^pg_' and nspname <> 'information_schema'))`
}

// unfilteredTables lists the tables whose policies do not bind the view c, which reads them as its owner.
const unfilteredTables = `(
  select string_agg(distinct t.oid::regclass::text collate "C", ', ')
  from pg_rewrite w join pg_depend d on d.classid = 'pg_rewrite'::regclass and d.objid = w.oid and d.refclassid = 'pg_class'::regclass
  join pg_class t on t.oid = d.refobjid and t.relrowsecurity join pg_roles owner on owner.oid = c.relowner
  where w.ev_class = c.oid and w.ev_type = '1'
    and not exists (select from pg_options_to_table(c.reloptions) where case option_name when 'security_invoker' then option_value::bool end)
    and (owner.rolsuper or owner.rolbypassrls or pg_has_role(owner.oid, t.relowner, 'usage') and not t.relforcerowsecurity))`

var otherRoutinesQuery = `
select p.oid::regprocedure::text as name, pg_get_functiondef(p.oid) as code from pg_proc p
where ` + followed("p.pronamespace", "p.proname") + ` and p.prokind in ('f', 'p') and p.oid not in (select oid from json_to_recordset($3) as selected (oid oid))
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
  when 'rule' then concat(pg_get_ruledef(items.oid), c.reloptions, ` + unfilteredTables + `)
  when 'trigger' then pg_get_triggerdef(items.oid)
  else concat(c.relforcerowsecurity, (
    select json_agg(json_build_array(polname, polcmd, polpermissive, pg_get_expr(polqual, polrelid), pg_get_expr(polwithcheck, polrelid),
                                     array(select r::regrole::text collate "C" from unnest(polroles) r order by 1)) order by polname)
    from pg_policy where polrelid = c.oid)) end) text (code)
where ` + followed("c.relnamespace", "c.relname") + ` and not c.relispartition
  and not exists (select from pg_depend d where d.classid = 'pg_class'::regclass and d.objid = c.oid and d.deptype = 'e')`

// readDigests notes the code that was not selected but may run all the same: all that is in
// the selected objects' schemas and, from other schemas, what their code names, to any depth.
// It goes by words, since neither pg_depend nor an account without privileges can see into a body.
func (in *inspector) readDigests(routines []overload, searchPath string) error {
	read := func(schemas, words []string) (otherRoutines, otherCode []namedCode, err error) {
		if otherRoutines, err = pg.Select[namedCode](in.ctx, in.conn, otherRoutinesQuery, asJSON(schemas), asJSON(words), asJSON(routines)); err == nil {
			otherCode, err = pg.Select[namedCode](in.ctx, in.conn, otherCodeQuery, asJSON(schemas), asJSON(words))
		}
		return otherRoutines, otherCode, err
	}
	schemas, words := selectedText(in.catalog)
	words.add(searchPath)
	for known := 0; known < len(words); {
		known = len(words)
		otherRoutines, otherCode, err := read(nil, words.list())
		if err != nil {
			return err
		}
		for _, named := range slices.Concat(otherRoutines, otherCode) {
			words.add(named.Code)
		}
	}
	otherRoutines, otherCode, err := read(schemas, words.list())
	in.catalog.OtherRoutines, in.catalog.OtherCode = digests(otherRoutines), digests(otherCode)
	return err
}

type namedCode struct {
	Name string `json:"name"`
	Code string `json:"code"`
}

func digests(code []namedCode) map[string]string {
	byName := map[string]string{}
	for _, named := range code {
		byName[named.Name] = db.Digest(db.Text(named.Code))
	}
	return byName
}

// selectedText returns the schemas of what c selects, and the words of its names and code.
func selectedText(c *db.Catalog) (schemas []string, words wordSet) {
	schemas, words = []string{c.Schema}, wordSet{c.Schema: true}
	for _, t := range c.Tables {
		schemas, words[t.Schema], words[t.Name] = append(schemas, t.Schema), true, true
		for _, column := range t.Columns {
			words.add(column.Default)
		}
		for _, trigger := range t.Triggers {
			words.add(string(trigger.Definition))
		}
	}
	for _, r := range c.Routines {
		schemas = append(schemas, r.Schema)
		words.add(string(r.Definition))
	}
	for _, q := range c.Queries {
		words.add(string(q.SQL))
	}
	slices.Sort(schemas)
	return slices.Compact(schemas), words
}

// wordSet holds whatever could be a name in some code, even in a string that it may EXECUTE.
type wordSet map[string]bool

var (
	plainName  = regexp.MustCompile(`[\w$[:^ascii:]]+`)
	quotedName = regexp.MustCompile(`"(?:[^"\n]|"")+"`)
)

func (s wordSet) add(code string) {
	for _, name := range plainName.FindAllString(code, -1) {
		s[name], s[strings.ToLower(name)] = true, true
	}
	for _, name := range quotedName.FindAllString(code, -1) {
		s[strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)] = true
	}
}

func (s wordSet) list() []string { return slices.Collect(maps.Keys(s)) }
