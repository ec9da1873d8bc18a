package gateway

import (
	"context"
	"maps"
	"net"
	"slices"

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
