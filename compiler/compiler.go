// Package compiler turns a project into server binaries, in three steps.
//
// [Lock] reads the selected objects from the database into lock files. [Resolve]
// makes a plan of each server from its config and lock file, and needs no
// database. [Build] generates Go from the plans and compiles it.
// Each step goes on after a mistake, and reports every one with its place.
package compiler

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpdb/compiler/plan"
	"mcpdb/db"
	"mcpdb/db/oracle"
	"mcpdb/db/postgres"
	"mcpdb/db/sqlite"
	"mcpdb/hcl"
	"mcpdb/runtime/source"
)

// engines are named as URL schemes are, and as the packages under runtime/.
var engines = map[string]db.Engine{"oracle": oracle.Engine{}, "postgres": postgres.Engine{}, "sqlite": sqlite.Engine{}}

// Resolve makes the plan of every server. If there are errors, there are no plans.
func Resolve(project *hcl.Project) ([]*plan.Plan, hcl.Diagnostics) {
	var plans []*plan.Plan
	var diags hcl.Diagnostics
	for _, server := range project.Servers {
		p, more := resolveLocked(project, server)
		plans, diags = append(plans, p), append(diags, more...)
	}
	if diags.HasErrors() {
		return nil, diags
	}
	return plans, diags
}

// Validate finds the mistakes that [Resolve] would, as far as the lock files go.
// That one is missing or out of date is only a warning here.
func Validate(project *hcl.Project) hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, server := range project.Servers {
		if server.Database == nil { // which has been reported
			continue
		}
		_, more := resolveLocked(project, server)
		for _, diag := range more {
			if diag.Extra == (staleLock{}) {
				diag = asWarning(diag)
			}
			diags = append(diags, diag)
		}
	}
	return diags
}

// staleLock marks a diagnostic that "mcpdb lock" would mend.
type staleLock struct{}

func stale(at hcl.Range, summary, format string, args ...any) *hcl.Diagnostic {
	diag := hcl.Errorf(at, summary, format+` Run "mcpdb lock".`, args...)
	diag.Extra = staleLock{}
	return diag
}

func asWarning(diag *hcl.Diagnostic) *hcl.Diagnostic {
	return hcl.Warningf(*cmp.Or(diag.Subject, &hcl.Range{}), diag.Summary, "%s", diag.Detail)
}

func resolveLocked(project *hcl.Project, server *hcl.Server) (*plan.Plan, hcl.Diagnostics) {
	selected, diags := parseSelection(server)
	file := db.LockFile(server.Name.Value)
	catalog, err := db.Read(filepath.Join(project.Dir, file))
	diags = append(diags, checkScopes(selected, cmp.Or(catalog, &db.Catalog{}))...)
	switch at := server.Name.Range; {
	case errors.Is(err, os.ErrNotExist):
		return nil, append(diags, stale(at, "No lock file", "There is no %s yet.", file))
	case errors.Is(err, db.ErrNewerFormat):
		return nil, append(diags, hcl.Errorf(at, "Lock file is too new", "%s: %s. Upgrade mcpdb.", file, err))
	case err != nil:
		return nil, append(diags, hcl.Errorf(at, "Lock file cannot be read", `%s: %s. Restore it, or delete it and run "mcpdb lock".`, file, err))
	case catalog.Engine != server.Database.Engine:
		return nil, append(diags, stale(at, "Lock file is out of date", "%s is for %s, and the server now uses %s.", file, catalog.Engine, server.Database.Engine))
	}
	p, more := resolve(selected, catalog, databaseSource(project, server.Database))
	addCode(p, catalog)
	return p, append(diags, more...)
}

// databaseSource applies the defaults for a database's variables.
func databaseSource(project *hcl.Project, d *hcl.Database) source.Source {
	urlEnv := func(d *hcl.Database) string { return cmp.Or(d.URLEnv, source.DefaultURLEnv) }
	src := source.Source{URL: d.URL.Value, URLEnv: urlEnv(d)}
	src.Ambiguous = slices.ContainsFunc(project.Databases, func(other *hcl.Database) bool { return other != d && urlEnv(other) == src.URLEnv })
	if d.Engine != "sqlite" {
		scheme, rest, _ := strings.Cut(src.URL, ":")
		src.URL, src.PasswordEnv = strings.ToLower(scheme)+":"+rest, cmp.Or(d.PasswordEnv, source.DefaultPasswordEnv)
	}
	return src
}
