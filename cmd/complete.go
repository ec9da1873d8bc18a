package cmd

import (
	"os"

	"github.com/spf13/cobra"

	"mcpdb/compiler"
	"mcpdb/hcl"
)

// A lister gives the values that fit after the arguments typed so far. The project
// may have mistakes.
type lister func(project *hcl.Project, args []string) []string

// completeArgs completes a command's arguments, each from the lister at its place.
func completeArgs(listers ...lister) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		if len(args) >= len(listers) {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		return completeWith(listers[len(args)])(command, args, typed)
	}
}

// completeFlag completes the value of one of a command's flags.
func completeFlag(command *cobra.Command, flag string, list lister) {
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flag, completeWith(list)))
}

func completeWith(list lister) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		// Cobra parses a completion's flags only after the hook that would have done this.
		if dir, err := command.Flags().GetString("directory"); err != nil || os.Chdir(dir) != nil {
			return nil, cobra.ShellCompDirectiveError
		}
		project, _ := hcl.Load(".")
		return list(project, args), cobra.ShellCompDirectiveNoFileComp
	}
}

func listWords(words ...string) lister {
	return func(*hcl.Project, []string) []string { return words }
}

func listDatabases(project *hcl.Project, _ []string) (names []string) {
	for _, database := range project.Databases {
		names = append(names, database.Name.Value)
	}
	return names
}

func listServers(project *hcl.Project, _ []string) (names []string) {
	for _, server := range project.Servers {
		names = append(names, server.Name.Value)
	}
	return names
}

func listAccounts(project *hcl.Project, _ []string) (names []string) {
	for _, account := range project.Accounts {
		names = append(names, account.Name.Value)
	}
	return names
}

// listTools gives the tools of the server that the first argument names, or else of all.
func listTools(project *hcl.Project, args []string) (names []string) {
	for _, server := range project.Servers {
		if server.Database == nil || server.Database.Engine == "" || len(args) > 0 && args[0] != server.Name.Value {
			continue
		}
		alone := *project
		alone.Servers = []*hcl.Server{server}
		plans, _ := compiler.Resolve(&alone)
		for _, p := range plans {
			for _, t := range p.Server.Tools {
				names = append(names, t.Name)
			}
		}
	}
	return names
}
