package cmd

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpdb/compiler"
	"mcpdb/compiler/diff"
	"mcpdb/db"
)

func (a *app) check() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "check [SERVER...]",
		Short: "Prepare every statement on the live database, and audit the account's privileges",
		Long: "Check connects as the servers do, prepares their statements and runs none. It exits 1 if a tool would fail, or if the\n" +
			"account can do more than its servers need. What PUBLIC may do, and what cannot be known, are only warnings.",
		Example:           "  DB_PASS_FILE=/run/secrets/db mcpdb check\n  mcpdb check hotel_customer --json",
		ValidArgsFunction: completeArgs(listServers),
		RunE:              action(func(ctx context.Context, args []string) error { return a.runCheck(ctx, args, asJSON) }),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return command
}

func (a *app) runCheck(ctx context.Context, servers []string, asJSON bool) error {
	project, plans, err := a.namedPlans(servers)
	if err != nil {
		return err
	}
	done := a.working("Checking %s", count(len(plans), "server"))
	results, err := compiler.Check(ctx, project, plans)
	if done(); err != nil {
		return err
	}
	passed := !slices.ContainsFunc(results, func(c *compiler.Checked) bool { return !c.Passed() })
	if asJSON {
		err = printJSON(a.stdout, struct {
			Passed    bool                `json:"passed"`
			Databases []*compiler.Checked `json:"databases"`
		}{passed, results})
	} else {
		for _, c := range results {
			a.printChecked(c)
		}
	}
	if err == nil && !passed {
		return errReported
	}
	return err
}

func (a *app) printChecked(c *compiler.Checked) {
	subject, verdict := strings.Join(c.Servers, ", "), "failed"
	if c.Passed() {
		verdict = "passed"
	}
	if c.Account != "" {
		subject += " as " + diff.Visible(c.Account)
	}
	fmt.Fprintf(a.stdout, "%s: %s, with %s and %s checked\n", subject, verdict, count(c.Statements, "statement"), count(c.Grants, "grant"))
	for _, f := range c.Findings {
		severity := "error"
		if f.Warning {
			severity = "warning"
		}
		fmt.Fprintf(a.stdout, "  %s: %s\n", severity, diff.Visible(f.Message))
	}
	if slices.ContainsFunc(c.Findings, func(f db.Finding) bool {
		return f.Kind == db.MissingGrant || f.Kind == db.Owner || f.Kind == db.Superuser
	}) {
		fmt.Fprintf(a.stdout, "  \"mcpdb grants %s --role NAME\" prints what an account needs, and no more.\n", strings.Join(c.Servers, " "))
	}
}
