package cmd

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"mcpdb/hcl"
	"mcpdb/hcl/wizard"
)

func (a *app) importConfigs() *cobra.Command {
	var owner string
	var asJSON bool
	command := &cobra.Command{
		Use:   "import FILE...",
		Short: "Turn MCPDBWizard's .pb2 or .json configs into servers, and report what will differ",
		Long: `Each config becomes <name>.hcl, with a server of that name. Its tools and their
arguments keep their names, and nothing new is selected.

It needs no database, copies no password and overwrites nothing. If any config
has a mistake, no file is written.`,
		Example:           "  mcpdb import --owner alice payroll.pb2 hotel.json",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.FixedCompletions([]string{"pb2", "json"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE: action(func(_ context.Context, configs []string) (err error) {
			project := &hcl.Project{Dir: "."}
			if hcl.HasConfig(project.Dir) {
				if project, err = a.load(); err != nil {
					return err
				}
			}
			report, err := wizard.Import(project, configs, owner)
			switch {
			case err != nil:
				a.progress("%v\nNothing was written.", err)
				return errReported
			case asJSON:
				return printJSON(a.stdout, report)
			}
			_, err = io.WriteString(a.stdout, describeImport(report))
			return err
		}),
	}
	command.Flags().StringVar(&owner, "owner", "", "serve them at /mcp/`OWNER`/<server>, as MCPDBWizard's proxy did")
	command.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return command
}

func describeImport(report *wizard.Report) string {
	var text strings.Builder
	for _, s := range report.Servers {
		section := func(title string, notes []wizard.Note) {
			if len(notes) > 0 {
				fmt.Fprintf(&text, "  %s:\n", title)
			}
			for _, note := range notes {
				source := ""
				if note.Line > 0 { // which is not a line of the HCL
					source = filepath.Base(s.Source) + " "
				}
				fmt.Fprintf(&text, "    %s%s\n", source, note)
			}
		}
		queries := strings.Replace(count(s.Queries, "query"), "querys", "queries", 1)
		fmt.Fprintf(&text, "Wrote %s from %s: %s, %s, %s and %s. The password comes from %s.\n",
			s.File, s.Source, count(s.Tables, "table"), count(s.Routines, "routine"), queries, count(s.Sequences, "sequence"), s.PasswordEnv)
		section(`Scopes to review, each "database" for now`, s.Scopes)
		section("To check", s.Review)
		section("Left out", s.LeftOut)
		section("Changed", s.Changed)
		text.WriteString("\n")
	}
	text.WriteString("What differs from MCPDBWizard:\n")
	for _, difference := range report.Differences {
		fmt.Fprintf(&text, "  - %s\n", difference)
	}
	text.WriteString("\nNext, set the password and run \"mcpdb lock\".\n")
	return text.String()
}
