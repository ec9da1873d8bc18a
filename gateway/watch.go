package gateway

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"mcpdb/hcl"
)

const (
	// Files are polled, since notifications miss network folders, mounted files and
	// swapped links, and a missed change could be a revocation.
	pollInterval = 200 * time.Millisecond
	// A change is read once the files rest, or after this many polls all the same.
	maxRestlessPolls = 4
	firstRetry       = time.Second
)

// Watch reloads whenever the config, a trusted key or a release changes on disk,
// and at each signal. It tries a failed reload again with back-off. project is the
// one that the gateway started with. Watch returns when ctx ends.
func (g *Gateway) Watch(ctx context.Context, project *hcl.Project, signals <-chan os.Signal) {
	w := &watcher{Gateway: g, inForce: project}
	w.remember(project)
	defer w.reloads.Wait()
	// Releases are watched apart, so that a slow disk under one holds back no revocation.
	w.reloads.Go(func() { w.watchReleases(ctx) })

	var seen []os.FileInfo
	restless, unread := 0, true // the files may have changed since they were loaded
	retry, failedAt := firstRetry, time.Now()
	for {
		select {
		case <-ctx.Done():
			return
		case <-signals:
			w.reloadConfig(ctx, "got a signal")
		case <-time.After(pollInterval):
		}
		now := statAll(w.latest.Files())
		if !slices.EqualFunc(now, seen, sameState) {
			seen, unread = now, true
			if restless++; restless < maxRestlessPolls {
				continue
			}
		}
		changed := unread && w.latest.Changed()
		restless, unread = 0, false
		switch {
		case changed:
			retry = firstRetry
			w.reloadConfig(ctx, "the config changed")
		case g.reloading.Load() > 0:
			failedAt = time.Now()
		case len(g.stale()) == 0:
			retry, failedAt = firstRetry, time.Now()
		case time.Since(failedAt) >= retry:
			// A release that is still being copied comes right without a change to its manifest.
			retry, failedAt = min(2*retry, maxBackoff), time.Now()
			w.reloadConfig(ctx, retrying)
		}
	}
}

type watcher struct {
	*Gateway
	inForce *hcl.Project // the last that loaded, less what has been removed since
	latest  *hcl.Project // the last that was read
	reloads sync.WaitGroup
}

func (w *watcher) remember(project *hcl.Project) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.latest, w.watched = project, project
}

// reloadConfig returns as soon as the accounts are in force.
func (w *watcher) reloadConfig(ctx context.Context, cause string) {
	w.reloading.Add(1)
	project, diags := hcl.Load(w.dir)
	var err error
	if diags.HasErrors() {
		err = summarize(project, diags)
	} else {
		err = ApplyEnvironment(project.Gateway)
	}
	if err == nil {
		w.inForce = project
	} else {
		w.inForce, err = w.inForce.Narrow(project), fmt.Errorf("the config does not load, so only its removals are in force: %w", err)
	}
	w.apply(w.inForce, err)
	w.remember(project)
	w.reloads.Go(func() { _ = w.finishReload(ctx, cause) }) // it is logged
}

// summarize gives a config's first mistake on one line.
func summarize(project *hcl.Project, diags hcl.Diagnostics) error {
	mistakes := slices.DeleteFunc(project.Report(diags), func(f hcl.Finding) bool { return f.Severity != "error" })
	first, place := mistakes[0], ""
	if first.File != "" {
		place = fmt.Sprintf("%s line %d: ", first.File, first.Line)
	}
	return fmt.Errorf(`%s%s: %s (1 of %d; "mcpdb validate" shows all)`, place, first.Summary, strings.Join(strings.Fields(first.Detail), " "), len(mistakes))
}

func (w *watcher) watchReleases(ctx context.Context) {
	// Two sightings let a folder that is replaced in two steps get through both.
	for sightings := 0; sleep(ctx, pollInterval); {
		changed := w.changedReleases()
		if sightings++; changed == nil {
			sightings = 0
		} else if sightings == 2 {
			sightings = 0
			w.reloading.Add(1)
			w.reloads.Go(func() { _ = w.finishReload(ctx, "release "+strings.Join(changed, ", ")+" changed") }) // it is logged
		}
	}
}

// changedReleases names those that are not on disk what was last tried.
func (g *Gateway) changedReleases() (names []string) {
	for d, config := range g.releaseBlocks() {
		inputs := fingerprintOf(config)
		g.mu.Lock()
		if d.config == config && d.rollout != nil && d.rollout.inputs != inputs {
			names = append(names, config.Name.Value)
		}
		g.mu.Unlock()
	}
	slices.Sort(names)
	return names
}

// unseenChanges lists what Watch has yet to notice, so that a status asked for just
// after an edit does not tell of the time before it.
func (g *Gateway) unseenChanges() (changes []string) {
	g.mu.Lock()
	project := g.watched
	g.mu.Unlock()
	if project != nil && project.Changed() {
		changes = append(changes, "the config has changed, and is about to be read")
	}
	for _, name := range g.changedReleases() {
		changes = append(changes, fmt.Sprintf("release %q has changed, and is about to be read", name))
	}
	return changes
}

// statAll follows links, and gives nil for a file that is not there.
func statAll(files []string) []os.FileInfo {
	states := make([]os.FileInfo, len(files))
	for i, file := range files {
		states[i], _ = os.Stat(file)
	}
	return states
}

func sameState(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.Mode() == b.Mode() && a.ModTime().Equal(b.ModTime())
}
