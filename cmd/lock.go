package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpdb/compiler"
	"mcpdb/compiler/diff"
	"mcpdb/db"
	"mcpdb/hcl"
)

func (a *app) lock() *cobra.Command {
	var export string
	var check, asJSON bool
	command := &cobra.Command{
		Use:   "lock",
		Short: "Read the selected objects from the database into <server>.lock.json",
		Long: "Lock records the columns, keys, signatures and code of what each server selects. It runs no tool's SQL.\n" +
			"With --check it writes nothing, names each way in which the database has drifted, and exits 1 if there is any.",
		Example: "  DB_PASS_FILE=/run/secrets/db mcpdb lock\n  mcpdb lock --from dictionary\n  mcpdb lock --check --json",
		Args:    cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			switch {
			case check:
				return a.runLockCheck(ctx, export, asJSON)
			case asJSON:
				return usageError{errors.New("--json goes with --check")}
			}
			return a.runLock(ctx, export)
		}),
	}
	command.Flags().StringVar(&export, "from", "", "read Oracle's dictionary from the CSV files in `DIR`, not from the database")
	command.Flags().BoolVar(&check, "check", false, "write nothing, and exit 1 if the database has drifted from a lock file")
	command.Flags().BoolVar(&asJSON, "json", false, "with --check, print the report as JSON")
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
	files, diags := compiler.Lock(ctx, project, export)
	for _, file := range files {
		fmt.Fprintln(a.stdout, "Wrote", file)
	}
	return a.report(project, diags)
}

func (a *app) runLockCheck(ctx context.Context, export string, asJSON bool) error {
	project, err := a.loadServers()
	if err != nil {
		return err
	}
	done := a.working("Reading the database")
	results, diags := compiler.CheckLocks(ctx, project, export)
	done()
	drifted := slices.ContainsFunc(results, func(r compiler.ServerDrift) bool { return len(r.Drifts) > 0 })
	if asJSON {
		current := !drifted && !diags.HasErrors()
		err := printJSON(a.stdout, struct {
			Current     bool                   `json:"current"`
			Servers     []compiler.ServerDrift `json:"servers"`
			Diagnostics []hcl.Finding          `json:"diagnostics"`
		}{current, results, project.Report(diags)})
		if err == nil && !current {
			return errReported
		}
		return err
	}
	for _, r := range results {
		if len(r.Drifts) == 0 {
			fmt.Fprintf(a.stdout, "%s: no drift\n", db.LockFile(r.Server))
			continue
		}
		fmt.Fprintf(a.stdout, "%s: %s\n", db.LockFile(r.Server), count(len(r.Drifts), "difference"))
		for _, d := range r.Drifts {
			for _, line := range driftLines(d) {
				fmt.Fprintln(a.stdout, " ", diff.Visible(line))
			}
		}
	}
	if err := a.report(project, diags); err != nil || !drifted {
		return err
	}
	return errors.New(`the database has drifted; undo that, or run "mcpdb lock" and have the change reviewed`)
}

// driftLines says what changed in one line, which a diff follows if the change is to code.
func driftLines(d db.Drift) []string {
	line := fmt.Sprintf("%s: %s", d.Change, d.Place)
	switch text := d.Locked + d.Live; {
	case text == "" || strings.HasPrefix(text, "sha256:"):
		return []string{line}
	case !strings.Contains(text, "\n") && d.Change == db.Altered:
		return []string{fmt.Sprintf("%s: was %s, now %s", line, cmp.Or(d.Locked, "described"), cmp.Or(d.Live, "described"))}
	case !strings.Contains(text, "\n"):
		return []string{line + ": " + text}
	}
	lines := []string{line}
	for _, changed := range diff.Lines(strings.TrimSuffix(d.Locked, "\n"), strings.TrimSuffix(d.Live, "\n")) {
		lines = append(lines, "    "+changed)
	}
	return lines
}
