package cmd

import (
	"fmt"
	"os"
	"path/filepath"

	"mcpdb/compiler"
	"mcpdb/compiler/plan"
	"mcpdb/compiler/release"
	"mcpdb/hcl"
)

// loadSnapshot reads the project or the release in dir, and reports its mistakes.
// A folder that holds neither allows nothing, as before a project's first commit.
func (a *app) loadSnapshot(dir string) (*plan.Snapshot, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fmt.Errorf("want a folder with a project or a release: %w", err)
	}
	if !hcl.HasConfig(dir) {
		return releaseSnapshot(dir)
	}
	project, diags := hcl.Load(dir)
	var plans []*plan.Plan
	if !diags.HasErrors() {
		plans, diags = compiler.Resolve(project)
	}
	if diags.HasErrors() { // warnings are for validate to give
		_ = a.report(project, diags) // which names files, and not their folder
		return nil, fmt.Errorf("the project in %s cannot be read", dir)
	}
	return &plan.Snapshot{Plans: plans, Access: compiler.Access(project, plans)}, nil
}

func releaseSnapshot(dir string) (*plan.Snapshot, error) {
	if _, err := os.Lstat(filepath.Join(dir, release.ManifestFile)); os.IsNotExist(err) {
		return &plan.Snapshot{Access: &plan.Access{}}, nil
	}
	built, err := release.Open(dir)
	if err != nil {
		return nil, err
	}
	plans, err := built.Plans()
	return &plan.Snapshot{Plans: plans, Runtime: built.Manifest.Build.Runtime}, err
}
