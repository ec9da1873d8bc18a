package postgres

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"mcpdb/db"
	pg "mcpdb/runtime/postgres"
	"mcpdb/runtime/source"
)

// tracer follows statements into the views, policies, defaults, triggers and routines
// that they set off, and notes what those need of the account. Its first error stops it.
type tracer struct {
	parser
	err       error
	relations map[int64]*relation
	functions map[int64]*function
	bodies    map[bodyKey]*parsed

	// These are for the statement in hand.
	needs   map[string]db.Need
	unknown map[string]bool
	visited map[string]bool
}

type bodyKey struct {
	function int64
	rowType  string
}

// place says on whose behalf a tree is read.
type place struct {
	via   string
	roles []string
	// asOwner says that tables are read with their view's privileges. Routines never are.
	asOwner bool
	// byName says that names are looked up when it runs, which needs their schemas.
	byName bool
}

var sequencePrivileges = map[string]db.Privilege{"nextval": db.Usage, "currval": db.Usage, "setval": db.Update}

// Trace implements [db.Tracer].
func (Engine) Trace(ctx context.Context, src source.Source, c *db.Catalog, selection db.Selection) error {
	conn, err := pg.Connect(ctx, src, "mcpdb lock")
	if err != nil {
		return err
	}
	defer conn.Close(ctx) //nolint:errcheck // nothing was written
	in := &inspector{ctx: ctx, conn: conn}
	t := &tracer{parser: parser{ctx: ctx, conn: conn}, relations: map[int64]*relation{}, functions: map[int64]*function{}, bodies: map[bodyKey]*parsed{}}
	path, err := in.labels(`select pg_catalog.current_setting('search_path') as label`)
	if err == nil {
		t.searchPath = path[0]
		err = in.qualified(func() error {
			names, err := in.labels(`select distinct proname as label from pg_proc where pronamespace <> 'pg_catalog'::regnamespace or proacl is not null`)
			t.routineNames, t.err = map[string]bool{}, err
			for _, name := range slices.AppendSeq(names, maps.Keys(sequencePrivileges)) {
				t.routineNames[name] = true
			}
			t.traceCatalog(c, selection)
			return t.err
		})
	}
	if err != nil {
		return fmt.Errorf("read what the selected code needs: %w", err)
	}
	return nil
}

func (t *tracer) traceCatalog(c *db.Catalog, selection db.Selection) {
	c.Reach = map[string]db.Reach{}
	record := func(key string, trace func()) {
		t.needs, t.unknown, t.visited = map[string]db.Need{}, map[string]bool{}, map[string]bool{}
		trace()
		reach := db.Reach{Unknown: slices.Sorted(maps.Keys(t.unknown))}
		for _, order := range slices.Sorted(maps.Keys(t.needs)) {
			reach.Needs = append(reach.Needs, t.needs[order])
		}
		if len(reach.Needs)+len(reach.Unknown) > 0 {
			c.Reach[key] = reach
		}
	}

	tables, routines := make([]db.Name, len(c.Tables)), make([]db.Right, len(c.Routines))
	for i, table := range c.Tables {
		tables[i] = table.FullName()
	}
	for i, r := range c.Routines {
		routines[i] = executeRight(r)
	}
	relations, functions := load[relation](t, relationsByName, asJSON(tables)), load[function](t, functionsByName, asJSON(routines))
	for _, r := range relations {
		t.relations[r.OID] = r
	}
	for _, r := range relations {
		for privilege := range privilegeBits {
			record(privilege.On(db.KindTable, r.fullName()).ReachKey(), func() { t.setOff(r, privilege, []int64{0}, place{}) })
		}
	}
	for _, f := range functions {
		routine := db.Routine{Object: db.Object{Schema: f.Schema, Name: f.Name}, Signature: f.Signature}
		record(routine.ReachKey(), func() { t.enter(f, "", place{}) })
	}
	statements := map[string]db.Statement{}
	for _, statement := range selection.Queries {
		statements[statement.Name] = statement
	}
	for _, q := range c.Queries {
		statement := statements[q.Name]
		statement.Binds = q.Binds
		record(q.ReachKey(), func() {
			t.follow(t.body(&function{Source: statement.SQL(Engine{}).Numbered("$")}, ""), "The query "+q.Name, place{byName: true})
		})
	}
}

func load[T any](t *tracer, query, argument string) (rows []*T) {
	if t.err == nil {
		rows, t.err = pg.Select[*T](t.ctx, t.conn, query, argument)
	}
	return rows
}

// byOID reads each object once. One that is not there looks empty.
func byOID[T any](t *tracer, known map[int64]*T, query string, oid int64) *T {
	if known[oid] == nil {
		known[oid] = append(load[T](t, query, strconv.FormatInt(oid, 10)), new(T))[0]
	}
	return known[oid]
}

func (t *tracer) relation(oid int64) *relation { return byOID(t, t.relations, relationByOID, oid) }
func (t *tracer) function(oid int64) *function { return byOID(t, t.functions, functionByOID, oid) }

func (t *tracer) body(f *function, rowType string) *parsed {
	key := bodyKey{f.OID, rowType}
	if t.err == nil && (t.bodies[key] == nil || f.OID == 0) {
		t.bodies[key], t.err = t.parse(f, rowType)
	}
	return cmp.Or(t.bodies[key], new(parsed))
}

// first reports whether the statement in hand has yet to come this way, since code may call itself.
func (t *tracer) first(way string) bool {
	seen := t.visited[way]
	t.visited[way] = true
	return !seen
}

func (t *tracer) add(need db.Need, at place) {
	need.Via, need.Roles = at.via, at.roles
	if need.Kind == db.KindSchema {
		need.Via = ""
	}
	t.needs[fmt.Sprintf("%q %q %#v", need.Schema, need.Name, need)] = need
}

func (t *tracer) lookUp(schema string, at place) {
	if at.byName && schema != "pg_catalog" && schema != "information_schema" {
		t.add(db.Need{Right: db.OnSchema(schema)}, at)
	}
}

// walk notes what one tree needs.
func (t *tracer) walk(tree *node, at place) {
	for n := range tree.all() {
		if required := n.number("requiredPerms"); required != 0 {
			for privilege, bit := range privilegeBits {
				if required&bit != 0 {
					t.use(t.relation(n.number("relid")), privilege, columnsOf(n, privilege), at)
				}
			}
		}
		for _, field := range []string{"funcid", "opfuncid", "aggfnoid", "winfnoid"} {
			if oid := n.number(field); oid != 0 {
				t.call(t.function(oid), n.children["args"], at)
			}
		}
	}
}

// columnsOf returns the numbers of the columns that n needs a privilege on.
func columnsOf(n *node, privilege db.Privilege) []int64 {
	const offset = 7 // which makes room for the system columns
	numbers := n.numbers(map[db.Privilege]string{db.Select: "selectedCols", db.Insert: "insertedCols", db.Update: "updatedCols"}[privilege])
	for i := range numbers {
		numbers[i] -= offset
	}
	return numbers
}

func (t *tracer) use(r *relation, privilege db.Privilege, columns []int64, at place) {
	if r.OID == 0 || r.Builtin && privilege == db.Select {
		return
	}
	if t.lookUp(r.Schema, at); !at.asOwner {
		t.add(r.need(privilege, columns), at)
	}
	if privilege != db.Update || len(columns) > 0 { // FOR UPDATE fires no trigger
		t.setOff(r, privilege, columns, at)
	}
}

// setOff follows the code that runs when a privilege on r is used. The column 0 stands for any that may be given.
func (t *tracer) setOff(r *relation, privilege db.Privilege, columns []int64, at place) {
	if !t.first(fmt.Sprint(r.OID, privilege, columns, at.asOwner, at.roles)) {
		return
	}
	name := r.fullName().String()
	for _, a := range r.Columns {
		if a.Default != "" && (privilege == db.Insert && !slices.Contains(columns, a.Number) || privilege == db.Update && a.Fixed) {
			t.walk(parseTree(a.Default), place{via: "the default of " + name + "." + a.Name, roles: at.roles})
		}
	}
	var definition string
	replaced := false
	for _, h := range r.Hooks {
		if h.Kind == "view" {
			definition = h.Tree
		}
		if h.Events&privilegeBits[privilege] == 0 {
			continue
		}
		replaced = replaced || h.Instead
		inside := place{via: fmt.Sprintf("the %s %s on %s", h.Kind, h.Name, name), roles: at.roles, asOwner: at.asOwner}
		switch {
		case h.Kind == "view":
			inside.via, inside.asOwner = "the view "+name, !r.Invoker
		case h.Kind == "rule":
			inside.asOwner = true
		case len(h.Roles) > 0:
			inside.roles = h.Roles
		case h.Function != 0:
			t.enter(t.function(h.Function), db.Qualified(Engine{}, r.fullName()), inside)
		}
		t.walk(parseTree(h.Tree), inside)
	}
	if definition != "" && !replaced {
		t.writeThrough(r, parseTree(definition), privilege, columns, at)
	}
}

// writeThrough follows a write to a view into the one table that the view shows.
func (t *tracer) writeThrough(view *relation, definition *node, privilege db.Privilege, columns []int64, at place) {
	var table int64
	var mapped []int64
	for _, query := range definition.children[""] {
		for _, target := range query.children["targetList"] {
			if origin := target.number("resorigtbl"); origin != 0 && origin == cmp.Or(table, origin) {
				if table = origin; slices.Contains(columns, 0) || slices.Contains(columns, target.number("resno")) {
					mapped = append(mapped, target.number("resorigcol"))
				}
			}
		}
	}
	if table == 0 {
		return
	}
	inside := place{via: "the view " + view.fullName().String(), roles: at.roles, asOwner: !view.Invoker}
	t.use(t.relation(table), privilege, mapped, inside)
	if slices.Contains(columns, 0) { // any of which may be left to its default
		t.setOff(t.relation(table), privilege, columns, inside)
	}
}

func (t *tracer) call(f *function, arguments []*node, at place) {
	if privilege := sequencePrivileges[f.Name]; privilege != "" && f.Schema == "pg_catalog" && len(arguments) > 0 {
		if sequence := t.relation(arguments[0].regclass()); sequence.OID != 0 {
			t.lookUp(sequence.Schema, at)
			t.add(sequence.need(privilege, nil), at)
		} else {
			t.unknown[fmt.Sprintf("In %s, a sequence is chosen at run time.", cmp.Or(at.via, "a query"))] = true
		}
	}
	if f.OID == 0 {
		return
	}
	if t.lookUp(f.Schema, at); !f.Supplied || !f.Public {
		t.add(db.Need{Right: f.execute()}, at)
	}
	t.enter(f, "", at)
}

// enter follows what of a routine runs with its caller's privileges: its defaults, and maybe its body.
func (t *tracer) enter(f *function, rowType string, at place) {
	if f.Supplied || !t.first(fmt.Sprint(f.OID, rowType, at.roles)) {
		return
	}
	t.walk(parseTree(f.Defaults), place{via: "a default of the routine " + f.String(), roles: at.roles})
	if f.Definer || f.Language == "internal" {
		return
	}
	inside := place{via: "the routine " + f.String(), roles: at.roles}
	if rowType != "" {
		inside.via = "a trigger on " + rowType
	}
	switch {
	case f.Tree != "":
		t.walk(parseTree(f.Tree), inside)
	case f.Language == "sql" || f.Language == "plpgsql":
		inside.byName = true
		t.follow(t.body(f, rowType), "The body of "+f.String(), inside)
	default:
		t.unknown[fmt.Sprintf("The body of %s is written in %s.", f, f.Language)] = true
	}
}

func (t *tracer) follow(p *parsed, subject string, at place) {
	for _, tree := range p.trees {
		t.walk(tree, at)
	}
	for _, oid := range p.procedures {
		t.call(t.function(oid), nil, at)
	}
	for _, predicate := range p.unknown {
		t.unknown[subject+" "+predicate+"."] = true
	}
}
