package cmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"mcpdb/compiler/release"
)

func (a *app) keygen() *cobra.Command {
	return &cobra.Command{
		Use:     "keygen NAME",
		Short:   "Make a signing key, NAME.key, and its public half, NAME.pub",
		Example: "  mcpdb keygen release",
		Args:    cobra.ExactArgs(1),
		RunE: action(func(_ context.Context, args []string) error {
			if err := release.GenerateKey(args[0]); err != nil {
				return err
			}
			_, err := fmt.Fprintf(a.stdout, "Wrote %[1]s.key, to keep secret and out of the repository, and %[1]s.pub, to commit.\n", args[0])
			return err
		}),
	}
}
