package cmd

import (
	"context"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"mcpdb/compiler"
	"mcpdb/compiler/plan"
	"mcpdb/hcl"
)

func (a *app) grants() *cobra.Command {
	var role string
	var asJSON bool
	command := &cobra.Command{
		Use:   "grants SERVER...",
		Short: "Print the least-privilege GRANT script for a server's database account",
		Long: "Grants writes the SQL that gives an account what a server's tools need and no more, each grant with the tools\n" +
			"that need it. It reads the config and the lock files, and no database. Name several servers if they share an account.",
		Example:           "  mcpdb grants hotel_customer --role hotel_agent",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: completeArgs(listServers),
		RunE: action(func(_ context.Context, args []string) error {
			project, plans, err := a.namedPlans(args)
			if err != nil {
				return err
			}
			account, err := compiler.AccountName(plans[0].Engine, role)
			if err != nil {
				return usageError{fmt.Errorf("--role %q cannot be used: %w", role, err)}
			}
			privileges, err := compiler.Grants(project, plans, account)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(a.stdout, privileges)
			}
			script, err := privileges.Script()
			if err == nil {
				_, err = fmt.Fprint(a.stdout, script)
			}
			return err
		}),
	}
	command.Flags().StringVar(&role, "role", "", "grant to `NAME`, written as in SQL, and not to the user in the database's url")
	command.Flags().BoolVar(&asJSON, "json", false, "print the grants as JSON")
	return command
}

// namedPlans returns the plans of the named servers, or of all if there are no names.
func (a *app) namedPlans(names []string) (*hcl.Project, []*plan.Plan, error) {
	project, plans, err := a.loadPlans()
	if err != nil || len(names) == 0 {
		return project, plans, err
	}
	var known []string
	for _, p := range plans {
		known = append(known, p.Server.Name)
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, nil, usageError{fmt.Errorf("the project has no server %q.%s", name, hcl.Suggest(name, known))}
		}
	}
	return project, slices.DeleteFunc(plans, func(p *plan.Plan) bool { return !slices.Contains(names, p.Server.Name) }), nil
}
