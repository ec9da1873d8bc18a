//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"mcpdb/db/postgres/pgtest"
)

// poolSize is how many database connections each side may have.
const poolSize = 10

// lab is what the workloads of one run share.
type lab struct {
	options
	dir     string
	cluster *pgtest.Cluster
	report  report
	// These return the path of a program, building or fetching it at first use.
	mcpdb, toolbox func() (string, error)
}

func openLab(ctx context.Context, o options) (*lab, error) {
	l := &lab{options: o}
	l.mcpdb = sync.OnceValues(func() (string, error) { return l.buildMCPDB(ctx) })
	l.toolbox = sync.OnceValues(func() (string, error) { return installToolbox(ctx) })

	var err error
	if l.dir, err = os.MkdirTemp("", "bench-"); err != nil {
		return nil, err
	}
	if l.cluster, err = pgtest.Start(); err != nil {
		return nil, errors.Join(err, os.Remove(l.dir))
	}
	if err := l.describe(ctx); err != nil {
		return nil, errors.Join(err, l.close())
	}
	return l, nil
}

func (l *lab) close() error { return errors.Join(l.cluster.Stop(), os.RemoveAll(l.dir)) }

func (l *lab) describe(ctx context.Context) error {
	machine, err := hardware()
	if err != nil {
		return err
	}
	postgres, err := output(command(ctx, l.cluster.Bin("postgres"), "--version"))
	if err != nil {
		return err
	}
	l.report.note("Medians of %d rounds of %s, on %d connections with TLS and a token; pools of %d",
		l.rounds, l.duration, l.connections, poolSize)
	l.report.note("%s, shared by the servers, the database and the load generator", machine)
	l.report.note("%s on loopback, fsync off", strings.Replace(postgres, "postgres (PostgreSQL)", "PostgreSQL", 1))
	return nil
}

// buildMCPDB makes a release archive and unpacks it, so that what is measured is what is shipped.
func (l *lab) buildMCPDB(ctx context.Context) (string, error) {
	log.Print("building mcpdb")
	const script = `go tool -modfile=tools/go.mod task release TARGETS="$1" ARCHIVES="$2" >&2 &&
		tar -xzf "$2"/*.tar.gz -C "$2" --strip-components=1 && "$2"/mcpdb version`
	version, err := output(command(ctx, "sh", "-c", script, "sh", runtime.GOOS+"/"+runtime.GOARCH, l.dir))
	l.report.note("%s", version)
	return filepath.Join(l.dir, "mcpdb"), err
}

// trial is one workload's database, folder and processes. The processes end with ctx.
type trial struct {
	*lab
	ctx       context.Context
	dir       string
	db        *pgtest.Database
	processes sync.WaitGroup
	// startUp is how long the latest server took to become ready.
	startUp time.Duration
}

// try runs w, and returns once all that it started has stopped.
func (l *lab) try(ctx context.Context, w workload) (err error) {
	t := &trial{lab: l, ctx: ctx}
	if t.dir, err = os.MkdirTemp(l.dir, ""); err != nil {
		return err
	}
	if t.db, err = l.cluster.CreateDatabase(ctx); err != nil {
		return err
	}
	return t.briefly(w.run)
}

// briefly runs do with the same database and folder, and then stops all that it started.
func (t *trial) briefly(do func(*trial) error) error {
	ctx, stop := context.WithCancel(t.ctx)
	brief := &trial{lab: t.lab, ctx: ctx, dir: t.dir, db: t.db}
	defer brief.processes.Wait()
	defer stop()
	return do(brief)
}

// fill runs a script that makes tables, and leaves autovacuum nothing to do in mid-round.
func (t *trial) fill(script string) error {
	if err := t.db.Exec(t.ctx, script); err != nil {
		return fmt.Errorf("fill the database: %w", err)
	}
	return t.db.ExecAdmin(t.ctx, "vacuum analyze")
}

// expectedRows returns each row of query as PostgreSQL itself writes it in
// JSON, so that no server under test decides what is right.
func (t *trial) expectedRows(query string) ([]string, error) {
	rows, err := t.db.Query(t.ctx, `select replace(to_json(r)::text, '+00:00"', 'Z"') from (`+query+`) r`)
	return slices.Concat(rows...), err
}

func (t *trial) count(query string) (int, error) {
	rows, err := t.db.Query(t.ctx, query)
	if err != nil {
		return 0, err
	}
	return strconv.Atoi(rows[0][0])
}

func (t *trial) path(name string) string { return filepath.Join(t.dir, name) }

func (t *trial) write(name, content string) error {
	return os.WriteFile(t.path(name), []byte(content), 0o600)
}
