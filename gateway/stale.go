package gateway

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"mcpdb/hcl"
	"mcpdb/runtime/audit"
)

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
