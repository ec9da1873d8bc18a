package cmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"mcpdb/compiler"
	"mcpdb/hcl"
)

func (a *app) lock() *cobra.Command {
	var export string
	command := &cobra.Command{
		Use:     "lock",
		Short:   "Read the selected objects from the database into <server>.lock.json",
		Example: "  DB_PASS_FILE=/run/secrets/db mcpdb lock\n  mcpdb lock --from dictionary",
		Args:    cobra.NoArgs,
		RunE:    action(func(ctx context.Context, _ []string) error { return a.runLock(ctx, export) }),
	}
	command.Flags().StringVar(&export, "from", "", "read Oracle's dictionary from the CSV files in `DIR`, not from the database")
	return command
}

// loadServers is load, for a command that has nothing to do without a server.
func (a *app) loadServers() (*hcl.Project, error) {
	project, err := a.load()
	if err == nil && len(project.Servers) == 0 {
		err = errNoServer
	}
	return project, err
}

func (a *app) runLock(ctx context.Context, export string) error {
	project, err := a.loadServers()
	if err != nil {
		return err
	}
	files, diags := compiler.LockFrom(ctx, project, export)
	for _, file := range files {
		fmt.Fprintln(a.stdout, "Wrote", file)
	}
	return a.report(project, diags)
}
