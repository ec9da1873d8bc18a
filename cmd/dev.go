package cmd

import (
	"context"
	"crypto/ecdsa"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"mcpdb/compiler"
	"mcpdb/compiler/plan"
	"mcpdb/compiler/release"
	"mcpdb/gateway"
	"mcpdb/hcl"
)

// devPort is fixed, so that a client's config outlasts a run.
const devPort = 8480

func devAddress(port uint16) string { return net.JoinHostPort("127.0.0.1", strconv.Itoa(int(port))) }

// devConnection takes every context from the URL, so that one run can play any caller.
func devConnection(baseURL string, server *hcl.Server) connection {
	c := connection{server: server.Name.Value, baseURL: baseURL}
	for _, name := range server.Contexts {
		c.pins = append(c.pins, name.Value)
	}
	return c
}

func (a *app) dev() *cobra.Command {
	d := &devLoop{app: a}
	command := &cobra.Command{
		Use:   "dev",
		Short: "Lock, build and serve on loopback, and again on each save",
		Long: `Lock, build and serve every server and the review site on loopback, and again whenever a
.hcl file, or one that file() reads, is saved. A broken edit shows its mistakes, and the last good
build keeps running. After a change in the database, save any of those files again.

The key, token and release are made for this run and go with it. The project's gateway, accounts
and dist/ are not used. The lock files are written as "mcpdb lock" writes them. Calls are real:
a tool that writes changes the database.`,
		Example:           "  mcpdb dev\n  mcpdb dev --port 9000",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: action(func(ctx context.Context, _ []string) (err error) {
			if d.scratch, err = os.MkdirTemp("", "mcpdb-dev-"); err != nil {
				return err
			}
			return errors.Join(d.run(ctx), os.RemoveAll(d.scratch))
		}),
	}
	command.Flags().Uint16Var(&d.port, "port", devPort, "listen on this `PORT` of 127.0.0.1; 0 takes any that is free")
	command.Flags().StringVar(&d.export, "from", "", "read Oracle's dictionary from the CSV files in `DIR`, not from the database")
	return command
}

// devLoop is one run of "mcpdb dev".
type devLoop struct {
	*app
	port    uint16
	export  string
	scratch string // holds the key, the release and the gateway's state

	key    *ecdsa.PrivateKey
	token  hcl.Token
	bearer string

	loaded    *hcl.Project // as last read, mistakes and all
	built     []*plan.Plan // what the release holds
	endpoints string       // as last printed
}

func (d *devLoop) run(ctx context.Context) error {
	if !hcl.HasConfig(".") {
		_, err := d.load() // which says so
		return err
	}
	// Said now, and not after the first build.
	probe, err := new(net.ListenConfig).Listen(ctx, "tcp", devAddress(d.port))
	if err != nil {
		return fmt.Errorf("%w; stop what is using that port, or give --port", err)
	}
	if err := errors.Join(probe.Close(), d.makeCredentials()); err != nil {
		return err
	}

	d.progress("Building. The first build on a machine takes a minute or so.")
	for {
		start := time.Now()
		project, err := d.build(ctx)
		if err == nil {
			return d.serve(ctx, project, slog.LevelError, func(g *gateway.Gateway) error {
				d.showEndpoints(g, project)
				d.welcome(g, project)
				d.ready(start)
				return d.follow(ctx, g)
			})
		}
		d.explain(ctx, err, "Nothing is served yet. Mend that and save, and dev tries again.")
		if !awaitSave(ctx, d.loaded) {
			return nil
		}
	}
}

// makeCredentials makes the signing key and the token of this run.
func (d *devLoop) makeCredentials() (err error) {
	keyName := filepath.Join(d.scratch, "dev")
	if err := release.GenerateKey(keyName); err != nil {
		return err
	}
	if d.key, err = signingKey(keyName + ".key"); err != nil {
		return err
	}
	id, secret, hash := gateway.NewToken()
	d.token, d.bearer = hcl.Token{ID: hcl.Text{Value: id}, SHA256: hash}, id+"."+secret
	return nil
}

// follow reloads after each save, until ctx ends or the gateway fails.
func (d *devLoop) follow(ctx context.Context, g *gateway.Gateway) error {
	ctx, stop := context.WithCancel(ctx)
	var reloading sync.WaitGroup
	defer reloading.Wait()
	defer stop()
	reloading.Go(func() {
		for awaitSave(ctx, d.loaded) {
			d.reload(ctx, g)
		}
	})
	return wait(ctx, g)
}

// build locks and compiles the project as it is now, and returns it with the gateway and account of this run.
func (d *devLoop) build(ctx context.Context) (*hcl.Project, error) {
	project, err := d.loadServers()
	if d.loaded = project; err != nil {
		return nil, err
	}
	done := d.working("Reading the database")
	_, diags := compiler.Lock(ctx, project, d.export)
	done()
	var plans []*plan.Plan
	if !diags.HasErrors() { // the lock's warnings are what resolving reports in full
		plans, diags = compiler.Resolve(project)
	}
	if err := d.report(project, diags); err != nil {
		return nil, err
	}
	out := filepath.Join(d.scratch, defaultOut)
	if !reflect.DeepEqual(plans, d.built) {
		defer d.working("Compiling")()
		if _, err := d.buildRelease(ctx, plans, d.key, out, buildOptions{}); err != nil {
			return nil, err
		}
		d.built = plans
	}

	account := &hcl.Account{Name: hcl.Text{Value: "dev"}, Tokens: []*hcl.Token{&d.token}}
	for _, server := range project.Servers {
		account.Grants = append(account.Grants, &hcl.Grant{Server: server.Name, Tools: []hcl.Text{{Value: "*"}}, ContextFromURL: server.Contexts})
	}
	project.Accounts = []*hcl.Account{account}
	project.Gateway = &hcl.Gateway{
		Listen:   devAddress(d.port),
		TLS:      hcl.TLS{Off: true},
		Site:     hcl.Site{Listen: devAddress(0)},
		StateDir: filepath.Join(d.scratch, "state"),
		Releases: []*hcl.Release{{Name: hcl.Text{Value: "dev"}, Path: out, Trust: []string{filepath.Join(d.scratch, "dev.pub")}}},
	}
	return project, nil
}

func (d *devLoop) reload(ctx context.Context, g *gateway.Gateway) {
	start := time.Now()
	project, err := d.build(ctx)
	if err == nil {
		err = g.Reload(ctx, project)
	}
	if err != nil {
		d.explain(ctx, err, "The last good build is still served.")
		return
	}
	d.showEndpoints(g, project)
	d.ready(start)
}

func (d *devLoop) explain(ctx context.Context, err error, outcome string) {
	if ctx.Err() != nil {
		return
	}
	if !errors.Is(err, errReported) {
		d.progress("mcpdb: %v", err)
	}
	d.progress("%s %s", time.Now().Format(time.TimeOnly), outcome)
}

func (d *devLoop) ready(start time.Time) {
	tools := 0
	for _, p := range d.built {
		tools += len(p.Server.Tools)
	}
	d.progress("%s Ready with %s, in %.1f s", time.Now().Format(time.TimeOnly), count(tools, "tool"), time.Since(start).Seconds())
}

// showEndpoints prints the servers' URLs, if they have changed.
func (d *devLoop) showEndpoints(g *gateway.Gateway, project *hcl.Project) {
	var lines strings.Builder
	for _, server := range project.Servers {
		fmt.Fprintln(&lines, "Serving", devConnection(g.URL(), server).url(func(string) string { return "VALUE" }))
	}
	if lines.String() != d.endpoints {
		d.endpoints = lines.String()
		fmt.Fprint(d.stdout, d.endpoints)
	}
}

func (d *devLoop) welcome(g *gateway.Gateway, project *hcl.Project) {
	flags := "--dev"
	if d.port != devPort {
		flags += " --url " + g.URL()
	}
	fmt.Fprintf(d.stdout, devWelcome, g.SiteURL(), tokenEnv, d.bearer, project.Servers[0].Name.Value, flags)
}

const devWelcome = `Review site: %s

To connect a client, in another terminal:
  export %s=%s
  mcpdb client claude-code %s %s    # or cursor, or vscode
The token lasts until you stop this with Ctrl-C.

`
