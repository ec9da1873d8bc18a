// Package gateway serves signed releases to authenticated callers over TLS.
//
// Start with [Start]. The gateway decides who is calling and what they are
// granted, and passes both to a server along with the unchanged request; the
// server enforces the grant. Servers run as children, only from bytes that were
// verified. A call is in the audit trail before its client has the answer.
//
// Calls read one immutable table, which [Gateway.Reload] replaces: at once for
// the accounts, and again as each release's new servers become ready.
package gateway

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"mcpdb/compiler/release"
	"mcpdb/gateway/certs"
	"mcpdb/gateway/telemetry"
	"mcpdb/hcl"
	"mcpdb/runtime/audit"
)

// runPrefix begins the name of each gateway's private folder in the state folder.
const runPrefix = "run-"

var errNoGateway = errors.New(`the project has no gateway block; add one with a release "NAME" block in it`)

// Gateway is a running gateway. It is safe for concurrent use.
type Gateway struct {
	// These are fixed once Start returns.
	log       *slog.Logger
	dir       string       // the project's folder, in which servers run
	initial   *hcl.Gateway // what settings that need a restart are compared with
	started   time.Time
	private   *release.Scratch
	certs     *certs.Source // nil with TLS off
	telemetry *telemetry.Telemetry
	refusals  *refusalLog
	memory    memoryBudget
	front     *endpoint
	admin     *endpoint // nil unless configured
	site      *endpoint // likewise
	reporter  *endpoint // answers "mcpdb status"
	done      chan error

	// These are for the path of a call, which takes no lock.
	table     atomic.Pointer[table]
	requests  atomic.Int64 // being handled
	answering atomic.Int64 // strangers, over HTTP/2
	reloading atomic.Int64
	draining  atomic.Bool

	life    context.Context // its end stops the rollouts and servers
	end     context.CancelFunc
	workers sync.WaitGroup // added to only under mu, or by another worker

	mu          sync.Mutex // guards the rest, and is never held while waiting
	config      *hcl.Gateway
	accounts    []*hcl.Account
	configErr   error        // why the config on disk is not in force
	watched     *hcl.Project // the config as last read; nil without Watch
	deployments map[string]*deployment
	processes   map[*process]bool // those in the table
	reported    string            // the outcome of the last reload

	shutdown    sync.Once
	shutdownErr error
}

// Start verifies the project's releases, starts their servers and listens. It
// fails if no server can run, and then leaves nothing running. Lesser faults are
// in [Gateway.Status], as after a reload, so that a restart takes down no more
// than is broken. ctx bounds only the start; to stop, call [Gateway.Shutdown].
func Start(ctx context.Context, project *hcl.Project, log *slog.Logger) (*Gateway, error) {
	if errPlatform != nil {
		return nil, errPlatform
	}
	if project.Gateway == nil {
		return nil, errNoGateway
	}
	g := &Gateway{
		log: log, dir: project.Dir, initial: project.Gateway, started: time.Now(),
		done: make(chan error, 1), deployments: map[string]*deployment{},
	}
	g.life, g.end = context.WithCancel(context.WithoutCancel(ctx))
	if err := g.open(ctx); err != nil {
		return nil, errors.Join(err, g.close(ctx))
	}

	g.apply(project, nil)
	if err := g.rollOut(ctx); err != nil {
		return nil, errors.Join(err, g.close(ctx))
	}
	if !g.table.Load().anyServerUp() {
		return nil, errors.Join(g.faults(), g.close(ctx))
	}
	if err := g.publishStatusURL(); err != nil {
		return nil, errors.Join(err, g.close(ctx))
	}
	_ = g.report(audit.Started, "") // it is logged
	g.serve()
	return g, nil
}

// open acquires all that lasts as long as the gateway, but the servers.
func (g *Gateway) open(ctx context.Context) (err error) {
	config := g.initial
	g.memory.limit = cmp.Or(int64(config.Limits.MaxInFlightBytes), defaultMaxInFlight)
	if err := g.listen(ctx); err != nil {
		return err
	}
	if err = makeStateDir(config.StateDir); err == nil {
		g.private, err = release.NewScratch(config.StateDir, runPrefix)
	}
	if err != nil {
		return fmt.Errorf(`%w; set "state_dir" to a folder that the gateway can write`, err)
	}
	if !config.TLS.Off {
		if g.certs, err = certs.Open(ctx, certsConfig(config, g.front.listener.Addr()), g.log); err != nil {
			return err
		}
	}
	if g.telemetry, err = telemetry.Open(telemetryConfig(config), g.log); err != nil {
		return err
	}
	g.refusals = newRefusalLog(g.telemetry)
	g.workers.Go(func() { g.refusals.run(g.life) })
	return nil
}

func telemetryConfig(config *hcl.Gateway) telemetry.Config {
	var stdout io.Writer
	if config.Audit.Stdout {
		stdout = os.Stdout
	}
	return telemetry.Config{
		Dir:       AuditDir(config.StateDir),
		Retention: config.Audit.Retention, MaxFileBytes: int64(config.Audit.MaxFileBytes), Continue: config.Audit.Continue,
		Stdout: stdout, AuditOTLP: config.Audit.OTLP, TraceOTLP: config.Traces.OTLP, Sample: config.Traces.Sample,
	}
}

// AuditDir returns where the gateways with that state folder keep their trail.
func AuditDir(stateDir string) string { return filepath.Join(stateDir, "audit") }

func makeStateDir(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	ignore := filepath.Join(dir, ".gitignore")
	if _, err := os.Stat(ignore); err == nil {
		return nil
	}
	return os.WriteFile(ignore, []byte("*\n"), 0o600)
}

// URL returns the scheme and host at which clients call: public_url, or else one
// with the port that is really in use.
func (g *Gateway) URL() string { return g.table.Load().url }

// AdminURL returns where the probes and metrics are, or "".
func (g *Gateway) AdminURL() string { return g.admin.url() }

// SiteURL returns where the review sites are, or "".
func (g *Gateway) SiteURL() string { return g.site.url() }

// CAFile returns the local CA's root, which clients must trust, or "" if there is none.
func (g *Gateway) CAFile() string { return LocalCAFile(g.initial) }

// Endpoints returns each server's URL, with its owner if it has one.
func (g *Gateway) Endpoints() (urls []string) {
	t := g.table.Load()
	for _, s := range t.servers {
		urls = append(urls, t.url+s.path())
	}
	return urls
}

// Done yields an error if the listener fails, and is closed once the gateway
// takes no more connections. Shutdown is still needed then.
func (g *Gateway) Done() <-chan error { return g.done }

func (g *Gateway) endpoints() []*endpoint {
	return slices.DeleteFunc([]*endpoint{g.front, g.admin, g.site, g.reporter}, func(e *endpoint) bool { return e == nil })
}
