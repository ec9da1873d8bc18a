package compiler

import (
	"cmp"
	"fmt"
	"strings"

	"mcpdb/compiler/plan"
	"mcpdb/db"
	"mcpdb/db/sqltext"
	"mcpdb/hcl"
)

// checkScopes has every object of a server with a context say how it is scoped.
// The catalog, which may be empty, makes the advice exact.
func checkScopes(s *selection, catalog *db.Catalog) hcl.Diagnostics {
	if len(s.server.Contexts) == 0 {
		return nil
	}
	var r reporter
	context := s.server.Contexts[0].Value
	unscoped := func(label hcl.Text, what, choices string) {
		r.errorf(label.Range, "Scope is missing", "The server has a context, so the %s %s must say whose data it reaches. Add one of these lines:\n\n%s"+
			"    scope = \"database\"  # the database's own code or policy filters it\n"+
			"    scope = \"shared\"    # every caller may see all of it", what, label.Value, choices)
	}
	locked := index(catalog.Tables, func(t *db.Table) []db.Name { return s.keys(&t.Object) })
	for i, t := range s.tables {
		if t.Scope == nil && len(t.Pins) == 0 && t.PinThrough == nil {
			unscoped(t.Name, "table", pinChoices(locked[s.Tables[i]], context))
		}
	}
	for _, routine := range s.routines {
		if routine.Scope == nil {
			unscoped(routine.Name, "routine", "")
		}
	}
	for i, query := range s.queries {
		if query.Scope == nil && boundContexts(s.Queries[i]) == nil {
			unscoped(query.Name, "query", fmt.Sprintf("    ... = :context.%s  # in the SQL\n", context))
		}
	}
	return r.diags
}

// pinChoices shows the lines that could pin t, which is nil if it is not locked yet.
func pinChoices(t *db.Table, context string) string {
	pin := func(column string) string {
		return fmt.Sprintf("    pin = { %s = context.%s }  # the column that holds the value\n", column, context)
	}
	through := func(key, parent string) string {
		return fmt.Sprintf("    pin_through = %q  # if %s is pinned\n", key, parent)
	}
	if t == nil {
		return pin("COLUMN") + through("FOREIGN_KEY", "its parent")
	}
	lines := ""
	word, _, _ := strings.Cut(strings.ToLower(context), "_")
	for _, c := range t.Columns {
		if name := strings.ToLower(c.Name); strings.Contains(name, word) && toolName.MatchString(name) {
			lines += pin(c.Name)
		}
	}
	lines = cmp.Or(lines, pin("COLUMN"))
	for _, key := range t.ForeignKeys {
		lines += through(key.Name, key.Parent)
	}
	return lines
}

func boundContexts(statement db.Statement) (names []string) {
	for _, bind := range statement.Binds {
		if name, ok := strings.CutPrefix(bind.Name, sqltext.ContextPrefix); ok {
			names = append(names, name)
		}
	}
	return names
}

// claimed is the scope that a block's author vouches for.
func (r *resolver) claimed(scope *hcl.Text) *plan.Scope {
	if scope == nil || len(r.server.Contexts) == 0 {
		return nil
	}
	return &plan.Scope{Kind: scope.Value}
}

func (r *resolver) tableScope(t *table) *plan.Scope {
	scope := r.claimed(t.config.Scope)
	if t.pinned() {
		scope = &plan.Scope{Kind: "pin", Enforced: true}
		var details []string
		for _, c := range t.columns {
			if c.context != "" {
				details = append(details, c.Name+" = "+c.context)
			}
		}
		if t.through != nil {
			scope.Kind, details = "pin_through", append(details, t.through.name+" into "+t.through.parent.Name)
		}
		scope.Detail = strings.Join(details, ", ")
	}
	if scope != nil {
		scope.Leaks = r.leaks(t)
	}
	return scope
}
