package compiler

import (
	"slices"

	"mcpdb/compiler/plan"
	"mcpdb/db"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// This file says which columns and objects each tool's generated SQL touches.

// planned is a server's plan, with the lock file that it came from.
type planned struct {
	*plan.Plan
	catalog *db.Catalog
}

// plannedTable is a table of the plan, under the name that the database knows.
type plannedTable struct {
	*plan.Object
	name db.Name
}

// uses returns what each tool does, by its name.
func (p planned) uses() map[string]db.Use {
	tools := index(p.Server.Tools, func(t *tool.Tool) []string { return []string{t.Name} })
	locked := index(p.catalog.Tables, func(t *db.Table) []string { return []string{t.FullName().String()} })
	routines := index(p.catalog.Routines, func(r *db.Routine) []string { return []string{routineObjectName(r)} })
	sequences := index(p.catalog.Sequences, func(s *db.Sequence) []string { return []string{s.FullName().String()} })
	queries := index(p.catalog.Queries, func(q *db.Query) []string { return []string{q.Name} })

	tables, children := map[string]plannedTable{}, map[string]plannedTable{}
	for i, o := range p.Objects {
		if t := locked[o.Name]; t != nil && t.Kind == o.Kind {
			tables[o.Name] = plannedTable{&p.Objects[i], t.FullName()}
			for _, reader := range o.ReadBy {
				children[reader] = tables[o.Name]
			}
		}
	}
	uses := map[string]db.Use{}
	for _, o := range p.Objects {
		for _, name := range o.Tools {
			use := db.Use{SQL: variants(tools[name], "$")}
			switch o.Kind {
			case "query":
				use.Query = queries[o.Name]
			case db.KindFunction, db.KindProcedure:
				use.Routine = routines[o.Name]
			case db.KindSequence:
				use.Needs = []db.Need{{Right: db.Usage.On(db.KindSequence, sequences[o.Name].FullName())}}
			default:
				n := tableNeeds{tables: tables}
				n.addTool(tools[name], tables[o.Name], children[name])
				use.Needs = n.needs
			}
			uses[name] = use
		}
	}
	return uses
}

// tableNeeds collects the needs of one of a table's tools.
type tableNeeds struct {
	tables map[string]plannedTable
	needs  []db.Need
}

func (n *tableNeeds) add(privilege db.Privilege, t plannedTable, columns []string) {
	need := db.Need{Right: privilege.On(db.KindTable, t.name), Columns: columns}
	if len(columns) == 0 && len(t.Columns) > 0 && privilege == db.Insert { // a row of defaults
		need.Columns, need.AnyColumn = []string{t.Columns[0].Name}, true
	}
	// A duality view has no columns to name.
	if len(need.Columns) > 0 || len(t.Columns) == 0 || privilege == db.Delete {
		n.needs = append(n.needs, need)
	}
}

func (t plannedTable) columns(wanted func(plan.Column) bool) (names []string) {
	for _, c := range t.Columns {
		if wanted(c) {
			names = append(names, c.Name)
		}
	}
	return names
}

// addTool takes a tool of t. It reads child, if that is given, by t's key.
func (n *tableNeeds) addTool(made *tool.Tool, t, child plannedTable) {
	returned := index(made.Columns, func(c tool.Column) []string { return []string{c.Name} })
	isReturned := func(c plan.Column) bool { return !c.Hidden && returned[value.PropertyName(c.Name)].Type != nil }
	var row map[string]value.Field
	if len(made.Params) > 0 && made.Params[0].Name == tool.RowParam {
		row = index(made.Params[0].Type.Fields, func(f value.Field) []string { return []string{f.Name} })
	}
	isGiven := func(c plan.Column) bool {
		field, found := row[value.PropertyName(c.Name)]
		return found && !c.Hidden && !field.Ignored
	}

	switch {
	case child.Object != nil:
		n.add(db.Select, child, child.columns(isReturned))
		n.filter(child)
		for _, key := range child.ForeignKeys {
			if key.Parent == t.Name && t.Scope != nil && t.Scope.Enforced {
				n.parentIsOwn(key)
			}
		}
	case made.Effect == tool.Read:
		n.add(db.Select, t, t.columns(isReturned))
		n.filter(t)
	case made.Effect == tool.Create:
		n.add(db.Insert, t, t.columns(func(c plan.Column) bool { return isGiven(c) || c.Pin != "" }))
		if len(made.Columns) > 0 {
			n.add(db.Select, t, t.columns(isReturned))
		}
	case made.Effect == tool.Update:
		n.add(db.Update, t, t.columns(func(c plan.Column) bool { return isGiven(c) && !slices.Contains(t.PrimaryKey, c.Name) }))
		n.add(db.Select, t, t.PrimaryKey)
		n.filter(t)
	default:
		n.add(db.Delete, t, nil)
		n.add(db.Select, t, t.PrimaryKey)
		n.filter(t)
	}
	for _, key := range t.ForeignKeys {
		if !slices.ContainsFunc(made.Guards, func(g tool.Guard) bool { return g.Constraint == key.Name }) {
			continue
		}
		// An update that changes part of a key reads the rest.
		if n.parentIsOwn(key); made.Effect == tool.Update && len(key.Columns) > 1 {
			n.add(db.Select, t, key.Columns)
		}
	}
}

// filter adds what it takes to tell the caller's own rows of t.
func (n *tableNeeds) filter(t plannedTable) {
	n.add(db.Select, t, t.columns(func(c plan.Column) bool { return c.Pin != "" }))
	for _, key := range t.ForeignKeys {
		if key.PinThrough {
			n.add(db.Select, t, key.Columns)
			n.parentIsOwn(key)
		}
	}
}

func (n *tableNeeds) parentIsOwn(key plan.ForeignKey) {
	n.add(db.Select, n.tables[key.Parent], key.References)
	n.filter(n.tables[key.Parent])
}

// variants returns a tool's statements in enough forms to hold each fragment that
// depends on an argument, and each that stands in for one.
func variants(t *tool.Tool, placeholder string) (statements []string) {
	all := []tool.SQL{t.SQL, t.Probe}
	for _, guard := range t.Guards {
		all = append(all, guard.SQL)
	}
	for _, sql := range all {
		for _, applies := range []func(tool.Fragment) bool{
			func(tool.Fragment) bool { return true },
			func(f tool.Fragment) bool { return f.When == "" },
			func(f tool.Fragment) bool { return f.When == "" && f.WhenAny == nil },
		} {
			if text := chosen(sql, applies).Numbered(placeholder); text != "" && !slices.Contains(statements, text) {
				statements = append(statements, text)
			}
		}
	}
	return statements
}

// chosen puts its Else in the place of each fragment that does not apply.
func chosen(sql tool.SQL, applies func(tool.Fragment) bool) tool.SQL {
	sql = slices.Clone(sql)
	for i, f := range sql {
		if sql[i].Parts = chosen(f.Parts, applies); !applies(f) {
			sql[i] = tool.Fragment{Text: f.Else}
		}
	}
	return sql
}
