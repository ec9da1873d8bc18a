package cmd

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"mcpdb/hcl"
)

var oracleScripts = []string{"db/oracle/export.sql", "db/mcp-context/install.sql", "db/mcp-context/grant.sql", "db/mcp-context/uninstall.sql"}

func (a *app) oracleScripts() *cobra.Command {
	return &cobra.Command{
		Use:     "oracle-scripts DIR",
		Short:   "Write the SQL scripts that export Oracle's dictionary and set up contexts",
		Example: "  mcpdb oracle-scripts scripts",
		Args:    cobra.ExactArgs(1),
		RunE:    action(func(_ context.Context, args []string) error { return a.writeOracleScripts(args[0]) }),
	}
}

func (a *app) writeOracleScripts(dir string) error {
	target := func(script string) string { return filepath.Join(dir, path.Base(script)) }
	for _, script := range oracleScripts { // first, so that a folder never mixes two versions
		if _, err := os.Lstat(target(script)); err == nil {
			return fmt.Errorf("%s exists, so nothing was written; remove it, or name another folder", target(script))
		}
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for _, script := range oracleScripts {
		text, err := fs.ReadFile(a.source, script)
		if err != nil {
			return err
		}
		if err := hcl.CreateFile(target(script), text); err != nil {
			return err
		}
		fmt.Fprintln(a.stdout, "Wrote", target(script))
	}
	return nil
}
