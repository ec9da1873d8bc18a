package cmd

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// version is set by the linker in release archives.
var version string

// versionInfo says which mcpdb this is.
type versionInfo struct {
	Version  string `json:"version"`
	Go       string `json:"go"`
	Platform string `json:"platform"`
}

// currentVersion falls back on what the go command recorded: a tag, or a commit and its time.
func currentVersion() versionInfo {
	var recorded string
	if info, ok := debug.ReadBuildInfo(); ok {
		recorded = info.Main.Version
	}
	return versionInfo{cmp.Or(version, recorded, "(devel)"), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
}

func (v versionInfo) String() string { return fmt.Sprintf("%s (%s, %s)", v.Version, v.Go, v.Platform) }

func (a *app) version() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:               "version",
		Short:             "Print the version of mcpdb, and the Go that built it",
		Example:           "  mcpdb version --json",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: action(func(context.Context, []string) error {
			if asJSON {
				return printJSON(a.stdout, currentVersion())
			}
			_, err := fmt.Fprintln(a.stdout, "mcpdb version", currentVersion())
			return err
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return command
}
