package cmd

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"mcpdb/compiler/release"
	"mcpdb/gateway"
	"mcpdb/runtime/source"
	"mcpdb/runtime/sqlite"
)

const demoExample = "examples/hotel/sqlite"

func (a *app) demo() *cobra.Command {
	var once bool
	command := &cobra.Command{
		Use:     "demo",
		Short:   "Lock, build, sign and serve a hotel example on SQLite, in a scratch folder",
		Example: "  mcpdb demo --once",
		Args:    cobra.NoArgs,
		RunE: action(func(ctx context.Context, _ []string) error {
			dir, err := os.MkdirTemp("", "mcpdb-demo-")
			if err != nil {
				return err
			}
			return errors.Join(a.runDemo(ctx, dir, once), os.Chdir(os.TempDir()), os.RemoveAll(dir))
		}),
	}
	command.Flags().BoolVar(&once, "once", false, "make a few calls through the gateway, then stop")
	return command
}

func (a *app) runDemo(ctx context.Context, dir string, once bool) error {
	tokens, err := a.prepareDemo(ctx, dir)
	if err != nil {
		return err
	}
	project, err := a.load()
	if err != nil {
		return err
	}
	project.Gateway.Listen = "127.0.0.1:0" // whatever port is free
	a.progress("\n$ mcpdb gateway")
	return a.serve(ctx, project, slog.LevelWarn, func(g *gateway.Gateway) error {
		fmt.Fprintln(a.stdout, "Serving", strings.Join(g.Endpoints(), " and "))
		if once {
			return a.makeDemoCalls(ctx, g, tokens)
		}
		site := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(project.Dir, defaultOut, release.SiteDir, "index.html"))}
		fmt.Fprintf(a.stdout, demoWelcome, &site, g.URL(), tokens["acme_assistant"], g.CAFile(), project.Dir)
		return wait(ctx, g)
	})
}

const demoWelcome = `
Review what the servers can do:
  %[1]s

Connect an MCP client, as the customer acme:
  {"mcpServers": {"hotel": {"type": "http", "url": "%[2]s/mcp/hotel_customer",
    "headers": {"Authorization": "Bearer %[3]s"}}}}
It must trust the gateway's own CA. For a client that runs on Node, start it with:
  NODE_EXTRA_CA_CERTS=%[4]s

Or call a tool from another terminal:
  curl --cacert %[4]s %[2]s/mcp/hotel_customer \
    -H 'Authorization: Bearer %[3]s' \
    -H 'Content-Type: application/json' -H 'Accept: application/json, text/event-stream' \
    -d '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"my_stays"}}'

The project is in %[5]s. Ctrl-C stops the gateway and removes it.
`

// prepareDemo does in dir what a user would, and returns each account's token.
func (a *app) prepareDemo(ctx context.Context, dir string) (map[string]string, error) {
	example, err := fs.Sub(a.source, demoExample)
	if err != nil {
		return nil, err
	}
	schema, err := fs.ReadFile(example, "schema.sql")
	if err := errors.Join(err, os.CopyFS(dir, example), os.Chdir(dir)); err != nil {
		return nil, err
	}
	// An address meant for one of the user's own projects must not reach this one.
	if err := os.Unsetenv(source.DefaultURLEnv); err != nil {
		return nil, err
	}
	const key = "release"
	for _, step := range []struct {
		shown string
		run   func() error
	}{
		{"sqlite3 hotel.db < schema.sql", func() error { return sqlite.Create("hotel.db", string(schema)) }},
		{"mcpdb lock", func() error { return a.runLock(ctx, "") }},
		{"mcpdb keygen release", func() error { return release.GenerateKey(key) }},
		{"mcpdb build --key release.key", func() error { return a.runBuild(ctx, key+".key", defaultOut, buildOptions{}) }},
		{"mcpdb verify dist --trust release.pub", func() error { return a.runVerify(defaultOut, []string{key + ".pub"}, false) }},
	} {
		a.progress("\n$ %s", step.shown)
		if err := step.run(); err != nil {
			return nil, err
		}
	}
	project, err := a.load()
	if err != nil {
		return nil, err
	}
	tokens := map[string]string{}
	a.progress("")
	for _, account := range project.Accounts {
		a.progress("$ mcpdb token new %s", account.Name.Value)
		if tokens[account.Name.Value], _, err = newToken(project, account.Name.Value, 0); err != nil {
			return nil, err
		}
	}
	return tokens, nil
}
