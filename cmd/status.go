package cmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"mcpdb/gateway"
	"mcpdb/hcl"
)

func (a *app) status() *cobra.Command {
	var asJSON bool
	var patience time.Duration
	command := &cobra.Command{
		Use:   "status",
		Short: "Show what the running gateway serves, and what is stale",
		Long: `Show what the running gateway serves, and what is stale.

It exits 1 if no gateway runs on this machine with the project's state folder, if a
server is down, or while the config or a release on disk is not the one in force.`,
		Example: "  mcpdb status --wait 30s",
		Args:    cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			project, _ := hcl.Load(".") // a broken config is when status is needed most
			dir, err := stateDir(project)
			if err != nil {
				return err
			}
			statuses, err := awaitHealth(ctx, dir, patience)
			if err != nil {
				return err
			}
			if asJSON {
				err = printJSON(a.stdout, map[string][]gateway.Status{"gateways": statuses})
			} else {
				err = a.printStatuses(statuses)
			}
			switch {
			case err != nil:
				return err
			case len(statuses) == 0:
				return fmt.Errorf("no gateway is running with the state folder %s; MCPDB_STATE_DIR names another", dir)
			case !allHealthy(statuses):
				return errReported
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().DurationVar(&patience, "wait", 0, "wait up to this `DURATION` for all to be well")
	return command
}

// stateDir returns the state folder of a project's gateway, even if the project does not load.
func stateDir(project *hcl.Project) (string, error) {
	config := cmp.Or(project.Gateway, &hcl.Gateway{StateDir: hcl.DefaultStateDir})
	err := gateway.ApplyEnvironment(config)
	return config.StateDir, err
}

func awaitHealth(ctx context.Context, dir string, patience time.Duration) ([]gateway.Status, error) {
	for deadline := time.Now().Add(patience); ; time.Sleep(100 * time.Millisecond) {
		statuses, err := gateway.Statuses(ctx, dir)
		if err == nil && allHealthy(statuses) || ctx.Err() != nil || !time.Now().Before(deadline) {
			return statuses, err
		}
	}
}

func allHealthy(statuses []gateway.Status) bool {
	return len(statuses) > 0 && !slices.ContainsFunc(statuses, func(s gateway.Status) bool { return !s.Healthy() })
}

func (a *app) printStatuses(statuses []gateway.Status) error {
	out := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	for i, s := range statuses {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "Gateway at %s, process %d, since %s\n", s.URL, s.PID, s.Started.Format(time.RFC3339))
		if !s.CertificateExpiry.IsZero() {
			fmt.Fprintln(out, "Certificate valid until", s.CertificateExpiry.UTC().Format(time.RFC3339))
		}
		fmt.Fprintln(out, "\nSERVER\tRELEASE\tDIGEST\tTOOLS\tPROCESS\tRESTARTS")
		for _, r := range s.Releases {
			for _, server := range r.Servers {
				process := "down"
				if server.PID != 0 {
					process = strconv.Itoa(server.PID)
				}
				fmt.Fprintf(out, "%s\t%s\t%.12s\t%d\t%s\t%d\n", server.Name, r.Name, r.Digest, server.Tools, process, server.Restarts)
			}
		}
		fmt.Fprintln(out)
		for _, text := range s.Stale {
			fmt.Fprintln(out, "Stale:", strings.ReplaceAll(text, "\n", "\n  "))
		}
		for _, text := range s.Faults {
			fmt.Fprintln(out, "Fault:", strings.ReplaceAll(text, "\n", "\n  "))
		}
		if s.Healthy() {
			fmt.Fprintln(out, "Everything is up to date.")
		}
	}
	return out.Flush()
}
