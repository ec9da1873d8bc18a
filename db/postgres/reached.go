package postgres

import (
	"cmp"
	"slices"

	"mcpdb/db"
)

// relation is a table, view or sequence, with the code that using it sets off. Trees are in pg_node_tree's text.
type relation struct {
	OID     int64  `json:"oid"`
	Schema  string `json:"schema"`
	Name    string `json:"name"`
	Kind    string `json:"kind"`
	Invoker bool   `json:"invoker"`
	// Builtin relations may be read by everyone.
	Builtin bool        `json:"builtin"`
	Columns []attribute `json:"columns"`
	Hooks   []hook      `json:"hooks"`
}

type attribute struct {
	Number int64  `json:"number"`
	Name   string `json:"name"`
	// Fixed columns cannot be changed even by one who may update them.
	Fixed   bool   `json:"fixed"`
	InKey   bool   `json:"in_key"`
	Default string `json:"default"`
}

// hook is a view's definition, or a rule, policy, constraint, index or trigger.
type hook struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	// Events has the bit of each privilege whose use sets it off.
	Events   int64    `json:"events"`
	Instead  bool     `json:"instead"`
	Tree     string   `json:"tree"`
	Function int64    `json:"function"`
	Roles    []string `json:"roles"`
}

// privilegeBits are those of requiredPerms in a parse tree.
var privilegeBits = map[db.Privilege]int64{db.Insert: 1, db.Select: 2, db.Update: 4, db.Delete: 8}

const relationsQuery = `
select c.oid::int8 as oid, n.nspname as schema, c.relname as name, c.relkind as kind,
  coalesce((select option_value::bool from pg_options_to_table(c.reloptions) where option_name = 'security_invoker'), false) as invoker,
  n.nspname in ('pg_catalog', 'information_schema') and has_table_privilege('public', c.oid, 'select') as builtin,
  array(select json_build_object('number', a.attnum, 'name', a.attname, 'fixed', a.attgenerated <> '',
      'in_key', exists (select from pg_constraint k where k.conrelid = c.oid and k.contype = 'p' and a.attnum = any (k.conkey)),
      'default', coalesce(d.adbin::text, t.typdefaultbin::text))
    from pg_attribute a join pg_type t on t.oid = a.atttypid left join pg_attrdef d on d.adrelid = c.oid and d.adnum = a.attnum
    where a.attrelid = c.oid and not a.attisdropped order by a.attnum) as columns,
  array(select json_build_object('kind', case ev_type when '1' then 'view' else 'rule' end, 'name', rulename, 'instead', is_instead,
        'events', case ev_type when '1' then 2 when '2' then 4 when '3' then 1 else 8 end, 'tree', concat(ev_action, ev_qual))
      from pg_rewrite where ev_class = c.oid and ev_enabled <> 'D' and c.relkind <> 'm'
    union all select json_build_object('kind', 'policy', 'name', polname, 'tree', concat(polqual, polwithcheck),
        'events', case polcmd when 'a' then 1 when 'r' then 2 when 'w' then 4 when 'd' then 8 else 15 end,
        'roles', array(select rolname from pg_roles where oid = any (polroles) order by 1))
      from pg_policy where polrelid = c.oid and c.relrowsecurity
    union all select json_build_object('kind', 'constraint', 'name', conname, 'events', 5, 'tree', conbin::text)
      from pg_constraint where conrelid = c.oid and contype = 'c'
    union all select json_build_object('kind', 'domain constraint', 'name', conname, 'events', 5, 'tree', conbin::text)
      from pg_constraint where contype = 'c' and contypid in (select atttypid from pg_attribute where attrelid = c.oid and c.relkind <> 'v')
    union all select json_build_object('kind', 'index', 'name', relname, 'events', 5, 'tree', concat(indexprs, indpred))
      from pg_index join pg_class i on i.oid = indexrelid where indrelid = c.oid and (indexprs is not null or indpred is not null)
    union all select json_build_object('kind', 'trigger', 'name', tgname, 'instead', tgtype & 64 <> 0, 'function', tgfoid::int8, 'tree', tgqual::text,
        'events', (tgtype & 4) / 4 + (tgtype & 8) + (tgtype & 16) / 4)
      from (select c.oid union select relid from pg_partition_tree(c.oid) where c.relkind = 'p') parts (oid)
      join pg_trigger on tgrelid = parts.oid and not tgisinternal and tgenabled in ('O', 'A')) as hooks
from pg_class c join pg_namespace n on n.oid = c.relnamespace `

const (
	relationByOID   = relationsQuery + `where c.oid = $1`
	relationsByName = relationsQuery + `join json_to_recordset($1) w (schema name, name name) on (w.schema, w.name) = (n.nspname, c.relname)`
)

func (r *relation) fullName() db.Name { return db.Name{Schema: r.Schema, Name: r.Name} }

// ownColumns leaves out system columns.
func (r *relation) ownColumns() []attribute {
	return slices.DeleteFunc(slices.Clone(r.Columns), func(a attribute) bool { return a.Number < 0 })
}

// need asks for a privilege on the columns with those numbers, of which 0 is the whole row.
func (r *relation) need(privilege db.Privilege, numbers []int64) db.Need {
	if r.Kind == "S" {
		return db.Need{Right: privilege.On(db.KindSequence, r.fullName())}
	}
	need, own := db.Need{Right: privilege.On(db.KindTable, r.fullName())}, r.ownColumns()
	if privilege == db.Delete || slices.Contains(numbers, 0) || !slices.ContainsFunc(own, func(a attribute) bool { return !slices.Contains(numbers, a.Number) }) {
		return need
	}
	for _, a := range r.Columns {
		if slices.Contains(numbers, a.Number) {
			need.Columns = append(need.Columns, a.Name)
		}
	}
	if need.Columns == nil { // as for count(*), or FOR UPDATE
		fixed := slices.IndexFunc(own, func(a attribute) bool { return a.Fixed && privilege == db.Update })
		inKey := slices.IndexFunc(own, func(a attribute) bool { return a.InKey })
		need.Columns, need.AnyColumn = []string{own[max(0, cmp.Or(fixed+1, inKey+1)-1)].Name}, true
	}
	return need
}

// function is a function or procedure.
type function struct {
	OID       int64  `json:"oid"`
	Schema    string `json:"schema"`
	Name      string `json:"name"`
	Signature string `json:"signature"`
	Language  string `json:"language"`
	Definer   bool   `json:"definer"`
	// Supplied functions are PostgreSQL's or an extension's. Public ones may be called by everyone.
	Supplied bool `json:"supplied"`
	Public   bool `json:"public"`
	// Source is the text of the body, unless it was stored as a Tree.
	Source string `json:"source"`
	Tree   string `json:"tree"`
	// Defaults is the tree of its parameters' defaults.
	Defaults      string   `json:"defaults"`
	SearchPath    string   `json:"search_path"`
	ArgumentNames []string `json:"argument_names"`
	ArgumentTypes []string `json:"argument_types"`
}

const functionsQuery = `
select p.oid::int8 as oid, n.nspname as schema, p.proname as name, oidvectortypes(p.proargtypes) as signature, l.lanname as language,
  p.prosecdef as definer, has_function_privilege('public', p.oid, 'execute') as public,
  n.nspname in ('pg_catalog', 'information_schema')
    or exists (select from pg_depend d where d.classid = 'pg_proc'::regclass and d.objid = p.oid and d.deptype in ('e', 'i')) as supplied,
  p.prosrc as source, to_jsonb(p) ->> 'prosqlbody' as tree, p.proargdefaults::text as defaults,
  (select option_value from pg_options_to_table(p.proconfig) where option_name = 'search_path') as search_path,
  p.proargnames as argument_names,
  array(select format_type(type, null) from unnest(coalesce(p.proallargtypes, p.proargtypes::oid[])) with ordinality a (type, n) order by n) as argument_types
from pg_proc p join pg_namespace n on n.oid = p.pronamespace join pg_language l on l.oid = p.prolang `

const (
	functionByOID   = functionsQuery + `where p.oid = $1`
	functionsByName = functionsQuery + `join json_to_recordset($1) w (schema name, name name, signature text)
		on (w.schema, w.name, coalesce(w.signature, '')) = (n.nspname, p.proname, oidvectortypes(p.proargtypes))`
)

func (f *function) execute() db.Right {
	return db.Right{Privilege: db.Execute, Kind: db.KindRoutine, Schema: f.Schema, Name: f.Name, Signature: f.Signature}
}

func (f *function) String() string { return f.Schema + "." + f.Name }
