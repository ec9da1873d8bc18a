package gateway

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"reflect"
	"slices"
	"strings"

	"mcpdb/hcl"
	"mcpdb/runtime/audit"
)

// Reload puts a project in force. Its accounts apply at once. Each release that
// has changed is then verified and started, takes over the calls, and lets the
// servers that it replaces finish theirs; one that fails leaves those running.
//
// Reload returns when that is done, or ctx ends. Its error lists what is stale.
func (g *Gateway) Reload(ctx context.Context, project *hcl.Project) error {
	g.reloading.Add(1)
	g.apply(project, nil)
	return g.finishReload(ctx, "asked to")
}

// finishReload does the slow part of a reload that has been counted in g.reloading.
func (g *Gateway) finishReload(ctx context.Context, cause string) error {
	err := g.rollOut(ctx)
	g.reloading.Add(-1)
	if err != nil {
		return err
	}
	return g.report(audit.Reloaded, cause)
}

// apply does the part of a reload that waits for nothing. configErr says why
// project is not the one on disk, if it is not.
func (g *Gateway) apply(project *hcl.Project, configErr error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.accounts, g.configErr = project.Accounts, configErr
	if project.Gateway != nil {
		g.config = project.Gateway
	} else if configErr == nil {
		g.configErr = errNoGateway
	}

	dropped := g.deployments
	g.deployments = map[string]*deployment{}
	for _, config := range g.config.Releases {
		d := dropped[config.Name.Value]
		if d == nil {
			d = new(deployment)
		}
		d.configure(config)
		g.deployments[config.Name.Value] = d
		delete(dropped, config.Name.Value)
	}
	for _, d := range dropped {
		d.abandonRollout()
	}
	g.publish()
}

// publish replaces the table, and retires the processes that it no longer leads
// to. It needs the lock.
func (g *Gateway) publish() {
	if g.life.Err() != nil {
		return
	}
	last := g.table.Load()
	if last == nil {
		last = new(table)
	}
	t := newTable(g.effectiveConfig(), g.accounts, g.deployments, last, g.log)
	g.table.Store(t)
	for _, warning := range slices.Sorted(maps.Keys(t.warnings)) {
		if !last.warnings[warning] {
			g.log.Warn(warning)
		}
	}

	retired := g.processes
	g.processes = map[*process]bool{}
	for _, s := range t.servers {
		g.processes[s.process] = true
		delete(retired, s.process)
	}
	for p := range retired {
		g.workers.Go(func() { p.retire(g.life) })
	}
}

// effectiveConfig is the latest config, with the listener as it really is.
func (g *Gateway) effectiveConfig() *hcl.Gateway {
	config := *g.config
	host, _, _ := net.SplitHostPort(g.initial.Listen)
	_, port, _ := net.SplitHostPort(g.front.listener.Addr().String())
	config.Listen, config.TLS = net.JoinHostPort(host, port), g.initial.TLS
	return &config
}

// stale lists how what is in force differs from what was asked for.
func (g *Gateway) stale() (errs []error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.configErr != nil {
		errs = append(errs, g.configErr)
	}
	if changed := needRestart(g.initial, g.config); changed != nil {
		errs = append(errs, fmt.Errorf("a restart is needed for the change to %s", strings.Join(changed, ", ")))
	}
	for _, config := range g.config.Releases {
		switch d := g.deployments[config.Name.Value]; {
		case d.rollout != nil && d.rollout.err != nil && len(d.servers()) > 0:
			errs = append(errs, fmt.Errorf("release %q still runs its earlier servers: %w", config.Name.Value, d.rollout.err))
		case d.rollout != nil && d.rollout.err != nil:
			errs = append(errs, fmt.Errorf("release %q is not served: %w", config.Name.Value, d.rollout.err))
		case d.rollout == nil || !d.rollout.ended:
			errs = append(errs, fmt.Errorf("release %q is being loaded", config.Name.Value))
		}
	}
	return append(errs, g.table.Load().closed...)
}

func (g *Gateway) serversDown() (errs []error) {
	for _, s := range g.table.Load().servers {
		if failure := s.process.currentHealth().failure; failure != nil {
			errs = append(errs, fmt.Errorf("server %q is not running: %w", s.Name, failure))
		}
	}
	return errs
}

func (g *Gateway) faults() error { return errors.Join(append(g.stale(), g.serversDown()...)...) }

// retrying is the cause of a reload that is worth telling of only if it ends otherwise than the last.
const retrying = "trying again"

// report logs and audits how a start or reload has ended, and returns its faults.
func (g *Gateway) report(event audit.Event, cause string) error {
	err := g.faults()
	record := outcomeOf(event, err)
	g.mu.Lock()
	last := g.reported
	g.reported = record.Detail
	g.mu.Unlock()
	if g.life.Err() != nil || cause == retrying && record.Detail == last {
		return err
	}
	switch {
	case event == audit.Started && err != nil:
		g.log.Error("started in part", "faults", err)
	case err != nil:
		g.log.Error("reloaded in part", "cause", cause, "faults", err)
	case event == audit.Reloaded:
		g.log.Info("reloaded", "cause", cause)
		record.Detail = cause
	}
	g.telemetry.Event(record)
	return err
}

// needRestart names the settings that differ and that only a start takes.
func needRestart(running, wanted *hcl.Gateway) (settings []string) {
	note := func(setting string, same bool) {
		if !same {
			settings = append(settings, setting)
		}
	}
	note("listen", running.Listen == wanted.Listen)
	note("admin_listen", running.AdminListen == wanted.AdminListen)
	note("state_dir", running.StateDir == wanted.StateDir)
	note("tls", reflect.DeepEqual(running.TLS, wanted.TLS))
	note("site", running.Site == wanted.Site)
	note("limits", running.Limits == wanted.Limits)
	note("audit", running.Audit == wanted.Audit)
	note("traces", running.Traces == wanted.Traces)
	if LocalCAFile(running) != "" && running.Listen == wanted.Listen {
		certified := hostNames(running)
		note("the names in the local CA's certificate", !slices.ContainsFunc(hostNames(wanted), func(name string) bool { return !slices.Contains(certified, name) }))
	}
	return settings
}

// equalSettings compares release blocks, wherever they were written.
func equalSettings(a, b *hcl.Release) bool {
	equalLists := func(a, b *hcl.Located[[]string]) bool {
		return a == b || a != nil && b != nil && slices.Equal(a.Value, b.Value)
	}
	return a.Path == b.Path && a.Digest == b.Digest && slices.Equal(a.Trust, b.Trust) && equalLists(a.Servers, b.Servers) && equalLists(a.Env, b.Env)
}
