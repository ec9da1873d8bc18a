package compiler

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"

	"mcpdb/db"
	"mcpdb/hcl"
	"mcpdb/runtime/source"
)

// Lock reads what each server selects from its database, and writes the lock
// files. If there is any error, it writes none. A build's warnings come back
// too, and as warnings the mistakes that only a build is stopped by. A relative
// SQLite path starts at the working directory.
//
// If export names a folder, Oracle's dictionary is read from it. Other databases
// are still read live.
func Lock(ctx context.Context, project *hcl.Project, export string) (files []string, diags hcl.Diagnostics) {
	catalogs, diags := inspectAll(ctx, project, export)
	if diags.HasErrors() {
		return nil, diags
	}
	var contents [][]byte
	for _, server := range project.Servers {
		encoded, err := catalogs[server].Encode()
		if err != nil {
			return nil, append(diags, hcl.Errorf(server.Name.Range, "Lock file cannot be written", "%s.", err))
		}
		files, contents = append(files, db.LockFile(server.Name.Value)), append(contents, encoded)
	}
	for i, file := range files {
		if err := maybe.WriteFile(filepath.Join(project.Dir, file), contents[i], 0o644); err != nil {
			return files[:i], append(diags, hcl.Errorf(hcl.Range{}, "Lock file cannot be written", "%s.", err))
		}
	}
	_, later := Resolve(project)
	for _, diag := range later {
		if (hcl.Diagnostics{diag}).HasErrors() {
			diag.Summary += ", so the build will fail"
		}
		diags = append(diags, asWarning(diag))
	}
	return files, diags
}

// ServerDrift is how one server's database differs from its lock file.
type ServerDrift struct {
	Server string     `json:"server"`
	Drifts []db.Drift `json:"drifts"`
}

// CheckLocks compares each lock file with what [Lock] would put there, and writes
// nothing. A server is left out if its lock file or its database cannot be read.
func CheckLocks(ctx context.Context, project *hcl.Project, export string) (results []ServerDrift, diags hcl.Diagnostics) {
	catalogs, diags := inspectAll(ctx, project, export)
	for _, server := range project.Servers {
		locked, err := db.Read(filepath.Join(project.Dir, db.LockFile(server.Name.Value)))
		if err != nil {
			_, why := resolveLocked(project, server)
			diags = append(diags, why[len(why)-1])
			continue
		}
		live := catalogs[server]
		if live == nil {
			continue
		}
		// An export cannot describe a query, which is no sign that it has changed.
		described := index(locked.Queries, func(q *db.Query) []string { return []string{q.Name} })
		for _, q := range live.Queries {
			if was := described[q.Name]; q.Undescribed && was != nil && was.SQL == q.SQL {
				was.Columns, was.Undescribed = nil, true
			}
		}
		results = append(results, ServerDrift{server.Name.Value, db.Compare(locked, live)})
	}
	return results, diags
}

// inspectAll reads what each server selects. There is no catalog for one whose database cannot be read.
func inspectAll(ctx context.Context, project *hcl.Project, export string) (catalogs map[*hcl.Server]*db.Catalog, diags hcl.Diagnostics) {
	if export != "" && !slices.ContainsFunc(project.Servers, func(s *hcl.Server) bool { return exportable(s) != nil }) {
		return nil, hcl.Diagnostics{hcl.Errorf(hcl.Range{}, "No server uses Oracle", "Only Oracle's dictionary can be read from an export. Leave out --from.")}
	}
	catalogs = map[*hcl.Server]*db.Catalog{}
	unreachable := map[*hcl.Database]bool{}
	for _, server := range project.Servers {
		selected, more := parseSelection(server)
		if diags = append(diags, more...); unreachable[server.Database] {
			continue
		}
		src := databaseSource(project, server.Database)
		catalog, problems, err := selected.inspect(ctx, src, export)
		if tracer, ok := selected.engine.(db.Tracer); ok && err == nil {
			err = tracer.Trace(ctx, src, catalog, selected.Selection)
		}
		if unreachable[server.Database] = err != nil; err != nil {
			diags = append(diags, hcl.Errorf(server.Database.Name.Range, "Database cannot be read", "%s.", err))
			continue
		}
		catalogs[server], diags = catalog, append(diags, selected.explain(problems, catalog)...)
	}
	return catalogs, diags
}

func exportable(server *hcl.Server) db.Exportable {
	engine, _ := engines[server.Database.Engine].(db.Exportable)
	return engine
}

func (s *selection) inspect(ctx context.Context, src source.Source, export string) (*db.Catalog, []db.Problem, error) {
	if engine := exportable(s.server); engine != nil && export != "" {
		return engine.InspectExport(ctx, export, src, s.Selection)
	}
	return s.engine.Inspect(ctx, src, s.Selection)
}

// explain gives the database's problems their places in the config.
func (s *selection) explain(problems []db.Problem, catalog *db.Catalog) hcl.Diagnostics {
	var r reporter
	for _, p := range problems {
		var label hcl.Text
		switch p.Block {
		case "table":
			label = s.tables[p.Index].Name
		case "routine":
			label = s.routines[p.Index].Name
		case "sequence":
			label = s.sequences[p.Index].Name
		default:
			label = s.queries[p.Index].SQL
		}
		r.errorf(label.Range, p.Summary, "%s%s", p.Detail, suggestName(label.Value, p.Candidates))
	}
	described := index(catalog.Queries, func(q *db.Query) []string { return []string{q.Name} })
	for _, query := range s.queries {
		if q := described[query.Name.Value]; q != nil {
			checkColumnNames(&r, query, q)
		}
	}
	return r.diags
}

// suggestName knows that a name may lack only its quotes.
func suggestName(label string, candidates []string) string {
	if quoted := `"` + label + `"`; slices.Contains(candidates, quoted) {
		candidates, label = []string{quoted}, quoted[:len(quoted)-1]
	}
	return hcl.Suggest(label, candidates)
}

// index maps each key of each item to the item.
func index[K comparable, T any](items []T, keys func(T) []K) map[K]T {
	byKey := make(map[K]T, len(items))
	for _, item := range items {
		for _, key := range keys(item) {
			byKey[key] = item
		}
	}
	return byKey
}
