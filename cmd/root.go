// Package cmd is the command line. It joins the stages and has no logic of its own.
//
// Results go to stdout, progress and diagnostics to stderr. [Main] returns 0 for
// success, 1 for a finding or a failure, and 2 for wrong usage.
package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"mcpdb/hcl"
)

// app is what every command shares.
type app struct {
	source         fs.FS
	stdout, stderr io.Writer
}

// errReported ends a command that has already said what is wrong.
var errReported = errors.New("reported")

// failure is an error from a command that was used rightly.
type failure struct{ error }

// usageError is wrong usage that only the command itself could see.
type usageError struct{ error }

// Main runs mcpdb. source holds go.mod, go.sum, runtime/, the demo's example and Oracle's scripts.
func Main(source fs.FS, args []string) (exitCode int) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	root := Root(source)
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	failed, isFailure := errors.AsType[failure](err)
	switch {
	case err == nil:
		return 0
	case !isFailure:
		fmt.Fprintf(os.Stderr, "mcpdb: %v\nRun \"%s --help\" for usage.\n", err, command.CommandPath())
		return 2
	case !errors.Is(failed.error, errReported):
		fmt.Fprintf(os.Stderr, "mcpdb: %v\n", err)
	}
	return 1
}

// Root returns the tree of commands.
func Root(source fs.FS) *cobra.Command {
	a := &app{source, os.Stdout, os.Stderr}
	var dir string
	root := &cobra.Command{
		Use:           "mcpdb",
		Short:         "Compile a reviewed list of database objects into signed MCP servers",
		Example:       "  mcpdb demo",
		Version:       currentVersion().String(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: action(func(context.Context, []string) error {
			return os.Chdir(dir)
		}),
	}
	root.PersistentFlags().StringVarP(&dir, "directory", "C", ".", "run as if started in `DIR`")
	cobra.EnableCommandSorting = false // they are in the order of use
	addGroup(root, "Getting started", a.demo(), a.initProject(), a.catalog(), a.importConfigs(), a.oracleScripts())
	addGroup(root, "Editing", a.format(), a.validate(), a.dev(), a.lock())
	addGroup(root, "Reviewing and releasing", a.diff(), a.site(), a.grants(), a.check(), a.keygen(), a.build(), a.verify(), a.call())
	addGroup(root, "Serving", a.token(), a.client(), a.gateway(), a.status(), a.audit())
	root.AddCommand(a.version())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}

// action marks a command's errors as failures. All others are cobra's, about usage.
func action(run func(context.Context, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		err := run(command.Context(), args)
		if _, isUsage := errors.AsType[usageError](err); err == nil || isUsage {
			return err
		}
		return failure{err}
	}
}

// load reads the project in the working directory, and reports its mistakes.
func (a *app) load() (*hcl.Project, error) {
	project, diags := hcl.Load(".")
	return project, a.report(project, diags)
}

// report prints diagnostics, and fails if any is an error.
func (a *app) report(project *hcl.Project, diags hcl.Diagnostics) error {
	if err := project.WriteDiagnostics(a.stderr, diags); err != nil || !diags.HasErrors() {
		return err
	}
	return errReported
}

func (a *app) progress(format string, args ...any) { fmt.Fprintf(a.stderr, format+"\n", args...) }

func printJSON[T any](w io.Writer, v T) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.WithIndent("  ")), v)
}

// count writes "1 tool" or "2 tools".
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
