package cmd

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"mcpdb/compiler"
	"mcpdb/hcl"
)

func (a *app) format() *cobra.Command {
	var check bool
	command := &cobra.Command{
		Use:     "fmt",
		Short:   "Rewrite the project's *.hcl files in the standard layout",
		Example: "  mcpdb fmt --check",
		Args:    cobra.NoArgs,
		RunE: action(func(context.Context, []string) error {
			changed, err := hcl.Format(".", !check)
			for _, file := range changed {
				fmt.Fprintln(a.stdout, file)
			}
			if diags, ok := errors.AsType[hcl.Diagnostics](err); ok {
				project, _ := hcl.Load(".") // only for the snippets
				return a.report(project, diags)
			}
			if err == nil && check && len(changed) > 0 {
				return errors.New(`those files are not in the standard layout; run "mcpdb fmt"`)
			}
			return err
		}),
	}
	command.Flags().BoolVar(&check, "check", false, "change nothing, and exit 1 if a file would change")
	return command
}

func (a *app) validate() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "validate",
		Short:   "Report every mistake in the config, without touching a database",
		Example: "  mcpdb validate --json",
		Args:    cobra.NoArgs,
		RunE: action(func(context.Context, []string) error {
			project, diags := hcl.Load(".")
			if !diags.HasErrors() {
				diags = append(diags, compiler.Validate(project)...)
			}
			if !asJSON {
				if err := a.report(project, diags); err != nil {
					return err
				}
				_, err := fmt.Fprintln(a.stdout, "The config is valid.")
				return err
			}
			err := printJSON(a.stdout, struct {
				Valid       bool          `json:"valid"`
				Diagnostics []hcl.Finding `json:"diagnostics"`
			}{!diags.HasErrors(), project.Report(diags)})
			if err == nil && diags.HasErrors() {
				return errReported
			}
			return err
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return command
}

var errNoServer = errors.New("the project has no server block; add one that names a database and lists its tables")
