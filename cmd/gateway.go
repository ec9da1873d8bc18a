package cmd

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"sync"
	"syscall"

	"github.com/spf13/cobra"

	"mcpdb/gateway"
	"mcpdb/hcl"
	"mcpdb/runtime/gc"
)

func (a *app) gateway() *cobra.Command {
	return &cobra.Command{
		Use:   "gateway",
		Short: "Serve the verified releases over TLS, to the project's accounts",
		Long: `Serve the verified releases over TLS, to the project's accounts.

The gateway reloads when the config, a trusted key or a release changes, and on SIGHUP.
On SIGTERM it lets running calls finish. MCPDB_LISTEN and MCPDB_STATE_DIR replace
the settings listen and state_dir.`,
		Example: "  DB_PASS_FILE=/run/secrets/db mcpdb gateway",
		Args:    cobra.NoArgs,
		RunE:    action(a.runGateway),
	}
}

func (a *app) runGateway(ctx context.Context, _ []string) error {
	hangups := make(chan os.Signal, 1)
	signal.Notify(hangups, syscall.SIGHUP) // before the start, which it would otherwise end
	project, err := a.load()
	if err != nil {
		return err
	}
	if err := gateway.ApplyEnvironment(project.Gateway); err != nil {
		return err
	}
	// Watching goes on while the gateway drains, so that a revocation counts until the end.
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	var watcher sync.WaitGroup
	defer watcher.Wait()
	defer stop()
	return a.serve(ctx, project, slog.LevelInfo, func(g *gateway.Gateway) error {
		watcher.Go(func() { g.Watch(watching, project, hangups) })
		a.announce(g, project.Gateway)
		return wait(ctx, g)
	})
}

func (a *app) announce(g *gateway.Gateway, config *hcl.Gateway) {
	out := a.stdout
	if config.Audit.Stdout {
		out = a.stderr
	}
	for _, endpoint := range g.Endpoints() {
		fmt.Fprintln(out, "Serving", endpoint)
	}
	for _, line := range [][2]string{{"Probes and metrics are at", g.AdminURL()}, {"The review site is at", g.SiteURL()}, {"Clients must trust", g.CAFile()}} {
		if line[1] != "" {
			fmt.Fprintln(out, line[0], line[1])
		}
	}
}

// serve runs a project's gateway for as long as use takes.
func (a *app) serve(ctx context.Context, project *hcl.Project, level slog.Level, use func(*gateway.Gateway) error) error {
	g, err := gateway.Start(ctx, project, slog.New(slog.NewTextHandler(a.stderr, &slog.HandlerOptions{Level: level})))
	if err != nil {
		return err
	}
	gc.Relax()
	err = use(g)
	return errors.Join(err, g.Shutdown(context.WithoutCancel(ctx)))
}

func wait(ctx context.Context, g *gateway.Gateway) error {
	select {
	case err := <-g.Done():
		return err
	case <-ctx.Done():
		return nil
	}
}
