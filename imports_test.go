package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

var (
	runtimeTypes = []string{"runtime/value", "runtime/tool", "runtime/source", "runtime/link", "runtime/audit"}
	// runtimeShared is all of the runtime but the engines and the MCP server.
	runtimeShared = withTypes("runtime/engine", "runtime/call", "runtime/certfile", "runtime/gc", "runtime/metrics",
		"runtime/oauth", "runtime/origin", "runtime/socket", "runtime/trail")
)

func withTypes(packages ...string) []string { return append(packages, runtimeTypes...) }

// importRules says what each package may import from the project. The first rule
// that matches a package is its rule, and a name that ends in / stands for all below it.
var importRules = []struct {
	packages []string
	may      []string
}{
	{[]string{"", "cmd"}, []string{"/"}},
	{[]string{"hcl", "db/postgres/pgtest"}, nil},
	{[]string{"hcl/wizard"}, []string{"hcl", "db/sqltext"}},
	{[]string{"db/postgres"}, withTypes("db", "db/sqltext", "runtime/postgres")},
	{[]string{"db/sqlite"}, withTypes("db", "db/sqltext", "runtime/sqlite")},
	{[]string{"db/plsqltest"}, withTypes("db/sqltext", "db/postgres/pgtest")},
	{[]string{"db/oracle/calltest"}, withTypes("compiler", "db", "hcl", "runtime/oracle/wire")},
	{[]string{"db/oracle", "db/oracle/"}, withTypes("db", "db/sqltext", "db/oracle/dictionary", "runtime/oracle", "runtime/oracle/wire")},
	{[]string{"db", "db/sqltext"}, withTypes("db/sqltext")},
	{[]string{"compiler/plan", "compiler/release", "compiler/diff"}, withTypes("compiler/plan")},
	{[]string{"compiler/listing"}, []string{"hcl"}},
	{[]string{"compiler"}, withTypes("hcl", "db", "db/sqltext", "db/oracle", "db/postgres", "db/sqlite", "compiler/")},
	{runtimeTypes, append(withTypes(), "runtime/socket")},
	// No part of the runtime imports an engine or an optional part, so a server links only those that its main names.
	{[]string{"runtime/oracle"}, append(slices.Clip(runtimeShared), "runtime/oracle/wire")},
	{[]string{"runtime/server/"}, append(slices.Clip(runtimeShared), "runtime/server")},
	{[]string{"runtime/"}, runtimeShared},
	{[]string{"site/browsertest"}, []string{"db/postgres/pgtest"}},
	{[]string{"site", "site/"}, withTypes("compiler/plan", "compiler/listing", "site/diagram", "site/theme")},
	{[]string{"gateway", "gateway/"}, append([]string{"hcl", "compiler/plan", "compiler/release", "gateway/"}, runtimeShared...)},
	{[]string{"bench", "bench/"}, []string{"db/postgres/pgtest", "runtime/oauth/oauthtest", "runtime/socket", "runtime/sqlite"}},
}

func among(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return name == pattern || strings.HasSuffix(pattern, "/") && strings.HasPrefix(name, strings.TrimPrefix(pattern, "/"))
	})
}

func TestImportRules(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
packages:
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		name := strings.TrimPrefix(strings.TrimPrefix(paths[0], "mcpdb"), "/")
		for _, rule := range importRules {
			if !among(rule.packages, name) {
				continue
			}
			for _, path := range paths[1:] {
				if imported, ours := strings.CutPrefix(path, "mcpdb/"); ours {
					if checked++; !among(rule.may, imported) {
						t.Errorf("%s must not import %s", paths[0], path)
					}
				}
			}
			continue packages
		}
		t.Errorf("%s has no import rule", paths[0])
	}
	if checked == 0 {
		t.Error("no import was checked")
	}
}
