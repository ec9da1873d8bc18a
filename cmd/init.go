package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpdb/hcl"
	"mcpdb/runtime/source"
)

const newServer = `database "%[1]s" {
  url = %[2]s
}

# Agents get only what this block lists. "mcpdb catalog" shows what there is to add.
server "%[1]s" {
  database = database.%[1]s
}
`

const newGateway = `# What "mcpdb gateway" serves, and to whom. "mcpdb dev" needs none of this.
gateway {
  listen = "127.0.0.1:8443"

  release "main" {
    path  = "dist"
    trust = ["release.pub"]
  }
}

# Nobody can call as this account until "mcpdb token new assistant" gives it a token.
account "assistant" {
  grant "%s" {
    tools = ["*"]
  }
}
`

func (a *app) initProject() *cobra.Command {
	var name string
	var docker bool
	command := &cobra.Command{
		Use:   "init URL",
		Short: "Start a project in this folder, for the database at URL",
		Long: `Start a project in this folder: a database block, an empty server, a gateway with one account,
.gitignore and a CI workflow. It connects to nothing and overwrites nothing.

The URL holds no password. That goes in ` + source.DefaultPasswordEnv + `, or in a file named by ` + source.DefaultPasswordEnv + `_FILE.`,
		Example: `  mcpdb init postgres://app@db.example.com:5432/shop
  mcpdb init oracle://app@db:1521/FREEPDB1 --name billing --docker
  mcpdb init sqlite:hotel.db`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              action(func(_ context.Context, args []string) error { return a.runInit(args[0], name, docker) }),
	}
	command.Flags().StringVar(&name, "name", "", "call the server and its database `NAME` (default from the URL)")
	command.Flags().BoolVar(&docker, "docker", false, "add a Dockerfile and a Compose file")
	return command
}

func (a *app) runInit(address, name string, docker bool) error {
	engine, err := hcl.EngineOf(address)
	if err != nil {
		return usageError{err}
	}
	if name == "" {
		name = nameFromURL(address, engine)
	} else if err := checkProjectName(name); err != nil {
		return usageError{fmt.Errorf("--name: %w", err)}
	}
	if hcl.HasConfig(".") {
		return errors.New("this folder has .hcl files, so it is a project already; add a database block to one, or start in an empty folder")
	}
	files := workflowFiles()
	if docker {
		maps.Copy(files, dockerFiles(engine))
	}
	files[name+".hcl"] = fmt.Appendf(nil, newServer, name, hcl.Quote(address))
	files["gateway.hcl"] = fmt.Appendf(nil, newGateway, name)
	if err := a.ignoreFiles(); err != nil {
		return err
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			return err
		}
		switch err := hcl.CreateFile(file, files[file]); {
		case errors.Is(err, fs.ErrExist):
			fmt.Fprintln(a.stdout, "Kept the existing", file)
		case err != nil:
			return err
		default:
			fmt.Fprintln(a.stdout, "Wrote", file)
		}
	}
	a.progress("\nNext:")
	if engine != "sqlite" {
		a.progress("  export %-25s # the database's password", source.DefaultPasswordEnv+"=...")
	}
	a.progress(`  mcpdb catalog                    # what the account could expose; --site picker makes a page of it
  mcpdb catalog --add NAME...      # put some of it in %s.hcl
  mcpdb dev                        # serve it, and again on each save`, name)
	return nil
}

var (
	plainName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	notInName = regexp.MustCompile(`\W+`)
)

// checkProjectName wants a server's name that can also follow "database." and be a file's.
func checkProjectName(name string) error {
	if !plainName.MatchString(name) || strings.EqualFold(name, "gateway") {
		return fmt.Errorf(`%q will not do: use letters, digits and "_", with no digit first, and not "gateway"`, name)
	}
	return hcl.CheckServerName(name)
}

// nameFromURL takes the name of a PostgreSQL database, an Oracle user or a SQLite file.
func nameFromURL(address, engine string) string {
	_, rest, _ := strings.Cut(filepath.ToSlash(address), ":")
	rest, _, _ = strings.Cut(strings.TrimPrefix(rest, "//"), "?")
	var name string
	switch engine {
	case "oracle":
		name, _, _ = strings.Cut(rest, "@")
	case "sqlite":
		name = strings.TrimSuffix(path.Base(rest), path.Ext(rest))
	default:
		_, name, _ = strings.Cut(rest, "/")
	}
	if name = strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "_"), "_"); checkProjectName(name) != nil {
		name = ""
	}
	return cmp.Or(name, "app")
}
