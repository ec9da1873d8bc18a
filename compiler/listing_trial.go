package compiler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpdb/compiler/listing"
	"mcpdb/db"
	"mcpdb/hcl"
)

// trial is a server that selects every candidate, to see what comes of each.
type trial struct {
	*selection
	// candidates runs beside the selection's list of each kind of block.
	candidates map[string][]*candidate
	// existing is what the server that the blocks are for selects already.
	existing *selection
}

func newTrial(options ListOptions, candidates []*candidate) *trial {
	server := &hcl.Server{Database: options.Database}
	t := &trial{candidates: map[string][]*candidate{}}
	t.existing, _ = parseSelection(cmp.Or(options.Server, server))
	for _, c := range candidates {
		if c.object.Problem != "" {
			continue
		}
		t.candidates[c.Block] = append(t.candidates[c.Block], c)
		switch label := (hcl.Text{Value: c.object.Label}); c.Block {
		case "table":
			everything := hcl.Located[[]hcl.Operation]{Value: []hcl.Operation{hcl.Read, hcl.Create, hcl.Update, hcl.Delete}}
			server.Tables = append(server.Tables, &hcl.Table{Name: label, Operations: everything})
		case "routine":
			// It has a name, so that only its own faults are reported.
			routine := &hcl.Routine{Name: label, ToolName: &hcl.Text{Value: "trial"}, Writes: !c.OnlyReads}
			if c.Overload > 0 {
				routine.Overload = &hcl.Located[int]{Value: c.Overload}
			} else if c.Signature != "" {
				routine.Signature = &hcl.Text{Value: c.Signature}
			}
			server.Routines = append(server.Routines, routine)
		default:
			server.Sequences = append(server.Sequences, &hcl.Sequence{Name: label})
		}
	}
	t.selection, _ = parseSelection(server) // db.Label writes only what parses
	return t
}

// describe fills in each candidate's object.
func (t *trial) describe(r *resolver, problems []db.Problem) {
	for _, p := range problems {
		t.candidates[p.Block][p.Index].object.Problem = strings.Join(strings.Fields(p.Detail), " ")
	}
	t.describeTables(r)
	routines := t.lockedRoutines(r.catalog)
	for i, c := range t.candidates["routine"] {
		if routine := routines[t.Routines[i]]; routine != nil {
			describeRoutine(r, t.routines[i], routine, c.object)
		}
	}
	sequences := index(r.catalog.Sequences, func(s *db.Sequence) []db.Name { return t.keys(&s.Object) })
	for i, c := range t.candidates["sequence"] {
		if s := sequences[t.Sequences[i]]; s != nil {
			c.object.Comment, c.object.Tools = s.Comment, []listing.Tool{{Name: r.prefix(&s.Object) + "_nextval"}}
		}
	}
}

// lockedRoutines finds a catalog's routines by what selects them.
func (s *selection) lockedRoutines(catalog *db.Catalog) map[db.RoutineName]*db.Routine {
	return index(catalog.Routines, func(routine *db.Routine) (keys []db.RoutineName) {
		for _, name := range s.keys(&routine.Object) {
			for _, signature := range routine.SelectedAs {
				keys = append(keys, db.RoutineName{Name: name, Signature: signature})
			}
		}
		return keys
	})
}

// firstError returns what r has found wrong, and has it start afresh.
func firstError(r *resolver) (detail string) {
	if i := slices.IndexFunc(r.diags, func(d *hcl.Diagnostic) bool { return hcl.Diagnostics{d}.HasErrors() }); i >= 0 {
		detail = strings.Join(strings.Fields(r.diags[i].Detail), " ")
	}
	r.diags = nil
	clear(r.origins)
	return detail
}

func describeRoutine(r *resolver, config *hcl.Routine, routine *db.Routine, o *listing.Object) {
	params := make([]string, len(routine.Params))
	for i, p := range routine.Params {
		if params[i] = strings.TrimSpace(p.Name + " " + p.Type); p.Out && p.In {
			params[i] = "in out " + params[i]
		} else if p.Out {
			params[i] = "out " + params[i]
		}
	}
	o.Kind, o.Comment, o.Parameters = routine.Kind, routine.Comment, "("+strings.Join(params, ", ")+")"
	if routine.ReturnsSet && routine.Returns != "" {
		o.Parameters += " returns setof " + routine.Returns
	} else if routine.Returns != "" {
		o.Parameters += " returns " + routine.Returns
	}
	r.addRoutine(config, routine)
	if o.Problem = firstError(r); o.Problem == "" {
		o.Tools = []listing.Tool{{Name: r.routineToolName(routine)}}
	}
}

// allowFor marks what a server has selected already, and gives the rest the scopes
// to choose from if it has a context.
func (t *trial) allowFor(server *hcl.Server, catalog *db.Catalog) {
	tables := index(catalog.Tables, func(table *db.Table) []db.Name { return t.keys(&table.Object) })
	sequences := index(catalog.Sequences, func(s *db.Sequence) []db.Name { return t.keys(&s.Object) })
	routines := t.lockedRoutines(catalog)
	markSelected(t.candidates["table"], t.Tables, t.existing.Tables, tables)
	markSelected(t.candidates["sequence"], t.Sequences, t.existing.Sequences, sequences)
	markSelected(t.candidates["routine"], t.Routines, t.existing.Routines, routines)
	if len(server.Contexts) == 0 {
		return
	}
	claims := []string{`scope = "database" # the database's own code or policy filters it`, `scope = "shared" # every caller may see all of it`}
	for i, c := range t.candidates["table"] {
		if table := tables[t.Tables[i]]; table != nil {
			c.object.Scopes = append(pinHints(table, c.object.Columns, values(server.Contexts)), claims...)
		}
	}
	for _, c := range t.candidates["routine"] {
		c.object.Scopes = claims
	}
}

// markSelected goes by objects, since several labels can mean one.
func markSelected[Label comparable, Object any](candidates []*candidate, labels, selected []Label, objects map[Label]*Object) {
	taken := map[*Object]bool{}
	for _, label := range selected {
		taken[objects[label]] = objects[label] != nil
	}
	for i, c := range candidates {
		c.object.Selected = taken[objects[labels[i]]]
	}
}

// pinHints offers the columns whose names are like a context's, and the foreign keys.
func pinHints(table *db.Table, columns []listing.Column, contexts []string) (lines []string) {
	if table.Document != nil {
		return nil
	}
	for _, context := range contexts {
		word, _, _ := strings.Cut(strings.ToLower(context), "_")
		for _, c := range columns {
			if c.Problem == "" && strings.Contains(strings.ToLower(c.Name), word) {
				lines = append(lines, fmt.Sprintf("pin = { %s = context.%s }", hcl.Quote(c.Name), context))
			}
		}
	}
	for _, key := range table.ForeignKeys {
		lines = append(lines, fmt.Sprintf("pin_through = %s # if %s is pinned", hcl.Quote(key.Name), hcl.OneLine(key.Parent)))
	}
	return lines
}
