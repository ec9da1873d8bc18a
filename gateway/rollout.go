package gateway

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"mcpdb/compiler/release"
	"mcpdb/hcl"
)

// deployment is the state of one release block, under the gateway's lock.
type deployment struct {
	config  *hcl.Release
	serving *edition // nil until a rollout has succeeded
	rollout *rollout // the latest for this config, or nil
}

// edition is what one verified release has to serve.
type edition struct {
	release *release.Release
	servers []*server
	site    siteFiles
}

// rollout is one try at putting the release on disk into service.
type rollout struct {
	inputs fingerprint
	cancel context.CancelFunc
	ended  bool
	err    error
}

// fingerprint covers the files that decide what a release is and who may sign it.
// The manifest stands for all the others.
type fingerprint [sha256.Size]byte

func fingerprintOf(config *hcl.Release) fingerprint {
	hash := sha256.New()
	manifest := filepath.Join(config.Path, release.ManifestFile)
	signature := filepath.Join(config.Path, "manifest"+release.BundleSuffix)
	for _, file := range slices.Concat([]string{manifest, signature}, config.Trust) {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() { // a pipe would block
			content, _ := os.ReadFile(file) // the rollout reports what is wrong
			hash.Write(content)
		}
		hash.Write([]byte{0})
	}
	return fingerprint(hash.Sum(nil))
}

// configure takes a release block. A server that it no longer lists stops at once.
func (d *deployment) configure(config *hcl.Release) {
	if d.config != nil && equalSettings(d.config, config) {
		return
	}
	d.abandonRollout()
	d.config = config
	if d.serving != nil {
		kept := *d.serving
		kept.servers = slices.DeleteFunc(slices.Clone(kept.servers), func(s *server) bool { return !listed(config.Servers, s.Name) })
		d.serving = &kept
	}
}

// equalSettings compares release blocks, wherever they were written.
func equalSettings(a, b *hcl.Release) bool {
	equalLists := func(a, b *hcl.Located[[]string]) bool {
		return a == b || a != nil && b != nil && slices.Equal(a.Value, b.Value)
	}
	return a.Path == b.Path && a.Digest == b.Digest && slices.Equal(a.Trust, b.Trust) && equalLists(a.Servers, b.Servers) && equalLists(a.Env, b.Env)
}

func (d *deployment) abandonRollout() {
	if d.rollout != nil {
		d.rollout.cancel()
	}
	d.rollout = nil
}

func (d *deployment) servers() []*server {
	if d.serving == nil {
		return nil
	}
	return d.serving.servers
}

// rollOut tries each release that has changed or has failed, side by side, and
// waits until none is being tried. Its only error is ctx's.
func (g *Gateway) rollOut(ctx context.Context) error {
	for d, config := range g.releaseBlocks() {
		inputs := fingerprintOf(config)
		g.mu.Lock()
		current := d.config == config && g.deployments[config.Name.Value] == d && g.life.Err() == nil
		if r := d.rollout; current && (r == nil || r.inputs != inputs || r.ended && r.err != nil) {
			g.beginRollout(d, inputs)
		}
		g.mu.Unlock()
	}
	await(ctx, func() bool {
		g.mu.Lock()
		defer g.mu.Unlock()
		for _, d := range g.deployments {
			if d.rollout != nil && !d.rollout.ended {
				return false
			}
		}
		return true
	})
	return ctx.Err()
}

func (g *Gateway) releaseBlocks() map[*deployment]*hcl.Release {
	g.mu.Lock()
	defer g.mu.Unlock()
	blocks := map[*deployment]*hcl.Release{}
	for _, d := range g.deployments {
		blocks[d] = d.config
	}
	return blocks
}

// beginRollout needs the lock.
func (g *Gateway) beginRollout(d *deployment, inputs fingerprint) {
	ctx, cancel := context.WithCancel(g.life)
	r := &rollout{inputs: inputs, cancel: cancel}
	if last := d.rollout; last != nil && last.inputs == inputs {
		r.err = last.err // it stands until this try has ended
	}
	d.abandonRollout()
	d.rollout = r
	config, old := d.config, d.servers()
	g.workers.Go(func() {
		defer cancel()
		g.runRollout(ctx, d, r, config, old)
	})
}

func (g *Gateway) runRollout(ctx context.Context, d *deployment, r *rollout, config *hcl.Release, old []*server) {
	next, err := g.load(config)
	// This is asked after each slow step, under the lock: the accounts may have
	// changed meanwhile, or another rollout have taken over.
	failed := func() bool {
		if err == nil {
			err = errors.Join(ctx.Err(), checkGrantsSurvive(g.accounts, old, next.servers))
		}
		if err != nil {
			r.ended, r.err = true, err
		}
		return err != nil
	}
	g.mu.Lock()
	early := failed()
	g.mu.Unlock()
	if early {
		return
	}

	var launched []*process
	launched, err = g.startServers(ctx, config, old, next.servers)
	g.mu.Lock()
	defer g.mu.Unlock()
	if failed() {
		for _, p := range launched {
			p.stop()
		}
		return
	}
	for _, s := range next.servers {
		s.process.note(func(h *health) { h.release = s.release.Digest })
	}
	d.serving, r.ended, r.err = next, true, nil
	g.publish()
}

// load verifies a release and reads all that is needed from it, but the binaries.
func (g *Gateway) load(config *hcl.Release) (*edition, error) {
	r, err := verifyRelease(config)
	if err != nil {
		return nil, err
	}
	e := &edition{release: r}
	for i := range r.Manifest.Servers {
		s := &r.Manifest.Servers[i]
		if !listed(config.Servers, s.Name) {
			g.log.Warn(`a release holds a server that "servers" does not list, so it is not served`, "release", config.Name.Value, "server", s.Name)
			continue
		}
		server, err := g.newServer(r, s)
		if err != nil {
			return nil, err
		}
		e.servers = append(e.servers, server)
	}
	if len(e.servers) == 0 {
		return nil, fmt.Errorf(`%s holds no server that may be served; check "path" and "servers"`, r.Dir)
	}
	if g.site != nil {
		e.site, err = readSite(r)
	}
	return e, err
}

// startServers gives each of next a process: its predecessor's if nothing has
// changed, or else a new one. It returns the new ones, even with an error.
//
// A server that does not start fails the whole release, unless there is nothing
// to lose: no server is running yet, or this one's predecessor is down too.
func (g *Gateway) startServers(ctx context.Context, config *hcl.Release, old, next []*server) (launched []*process, err error) {
	for _, s := range next {
		env, withheld := environment(s.Server, config)
		if before := findServer(old, s.Name); before != nil && before.process.canServe(s, env) {
			s.process = before.process
			continue
		}
		if withheld != nil {
			g.log.Warn(`a server does not get variables that "env" does not list`, "server", s.Name, "variables", withheld)
		}
		if s.process, err = g.launch(s, env); err != nil {
			return launched, err
		}
		launched = append(launched, s.process)
	}
	for _, p := range launched {
		select {
		case <-p.tried:
		case <-ctx.Done():
			return launched, ctx.Err()
		}
		before := findServer(old, p.name)
		if failure := p.currentHealth().failure; failure != nil && len(old) > 0 && (before == nil || before.process.isUp()) {
			err = errors.Join(err, fmt.Errorf("start server %q: %w", p.name, failure))
		}
	}
	return launched, err
}
