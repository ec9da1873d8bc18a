package cmd

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"mcpdb/compiler/diff"
	"mcpdb/compiler/plan"
)

var diffFormats = []string{"text", "json", "markdown"}

func (a *app) diff() *cobra.Command {
	var format string
	var asJSON, failOnWider bool
	command := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Show what changed between two releases or projects, and whether access grew",
		Long: "Diff compares two folders, each a release or a project, with no database and no key. Each change is wider,\n" +
			"narrower or neutral, and whatever is not proven to be one of the last two is wider. Accounts and the gateway\n" +
			"are compared between projects. If OLD holds no project yet, everything is new.",
		Example: "  mcpdb diff ../main .\n  mcpdb diff dist . --fail-on-wider\n  mcpdb diff old-dist dist --format markdown",
		Args:    cobra.ExactArgs(2),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: action(func(_ context.Context, args []string) error {
			if !slices.Contains(diffFormats, format) {
				return usageError{fmt.Errorf("--format takes text, json or markdown, and not %q", format)}
			}
			if asJSON {
				format = "json"
			}
			return a.runDiff(args[0], args[1], format, failOnWider)
		}),
	}
	command.Flags().StringVar(&format, "format", "text", "write `FORMAT`: text, json, or markdown for a pull request")
	command.Flags().BoolVar(&asJSON, "json", false, "the same as --format json")
	command.Flags().BoolVar(&failOnWider, "fail-on-wider", false, "exit 1 if any change is wider")
	command.MarkFlagsMutuallyExclusive("format", "json")
	completeFlag(command, "format", listWords(diffFormats...))
	return command
}

func (a *app) runDiff(oldDir, newDir, format string, failOnWider bool) error {
	was, err := a.loadSnapshot(oldDir)
	if err != nil {
		return err
	}
	now, err := a.loadSnapshot(newDir)
	if err != nil {
		return err
	}
	// A mistaken path would read as the removal of everything, and so would pass.
	if allowsNothing(now) {
		return fmt.Errorf("%s holds no release, and no project with a server, gateway or account; check the path", newDir)
	}

	report := diff.NewReport(was, now)
	var text string
	switch format {
	case "json":
		text, err = report.JSON()
	case "markdown":
		text = report.Markdown()
	default:
		text = report.Text()
	}
	if err != nil {
		return err
	}
	if _, err := io.WriteString(a.stdout, text); err != nil || !failOnWider || report.Wider == 0 {
		return err
	}
	return fmt.Errorf("access may grow, by %s", count(report.Wider, "change"))
}

func allowsNothing(s *plan.Snapshot) bool {
	return len(s.Plans) == 0 && (s.Access == nil || s.Access.Gateway == nil && len(s.Access.Accounts) == 0)
}
