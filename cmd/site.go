package cmd

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"mcpdb/compiler"
	"mcpdb/compiler/diff"
	"mcpdb/compiler/plan"
	"mcpdb/compiler/release"
	"mcpdb/site"
)

func (a *app) site() *cobra.Command {
	var out, base string
	command := &cobra.Command{
		Use:   "site --out DIR",
		Short: "Write the review site for a pull request, with no compiling and no key",
		Long: `Write the review site from the project's HCL and lock files. It needs no database, no
compiler and no key. Unlike the site in a release, it also shows who may call what and,
with --base, what has changed, widenings first.

DIR must be absent, empty or an earlier site, which is replaced whole.`,
		Example: "  mcpdb site --out review --base ../main",
		Args:    cobra.NoArgs,
	}
	command.RunE = action(func(context.Context, []string) error {
		// A script's unset variable must not pass for "nothing to compare", or for this folder.
		if out == "" || base == "" && command.Flags().Changed("base") {
			return usageError{errors.New("--out and --base each take the name of a folder")}
		}
		return a.runSite(out, base)
	})
	command.Flags().StringVar(&out, "out", "", "write the site to `DIR`")
	command.Flags().StringVar(&base, "base", "", "show the changes since `OLD`, a project folder or a release")
	cobra.CheckErr(command.MarkFlagRequired("out"))
	return command
}

func (a *app) runSite(out, base string) error {
	project, err := a.load()
	if err != nil {
		return err
	}
	plans, diags := compiler.Resolve(project)
	if err := a.report(project, diags); err != nil {
		return err
	}
	current := &plan.Snapshot{Plans: plans, Access: compiler.Access(project, plans)}
	review := site.Review{Plans: current.Plans, Access: current.Access}
	if base != "" {
		old, err := a.loadSnapshot(base)
		if err != nil {
			return err
		}
		review.Comparison = &site.Comparison{Changes: diff.Compare(old, current), ServersOnly: old.Access == nil}
	}
	pages, err := review.Render()
	if err != nil {
		return err
	}
	staging, err := release.StageFolder(out, site.Replaceable)
	if err != nil {
		return err
	}
	defer staging.Discard()
	if err := compiler.WriteFiles(staging.Dir, pages); err != nil {
		return err
	}
	if err := staging.Commit(); err != nil {
		return err
	}
	_, err = fmt.Fprintln(a.stdout, "Review it at", filepath.Join(out, "index.html"))
	return err
}
