//go:build linux

package main

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	usualTables = 200
	scaleTable  = `
create table t%d (
  id integer primary key, name text not null, amount numeric(12, 2),
  quantity integer, created_at timestamptz not null default now(), active boolean
)`
)

// timedCommands run in this order, after one description has changed. The release from before is in old.
var timedCommands = []string{
	"fmt", "validate", "catalog --database bench", "catalog --database bench --site picker", "lock", "lock --check", "grants shop", "check",
	"build --key release.key", "verify dist --trust release.pub", "diff old dist", "site --out review --base old",
	`call shop t0_get_by_pk {"id":1}`, "-C imported import ../wizard.pb2",
}

// runCommands times each command on a project of the usual size, and on one ten times as large.
func runCommands(t *trial) error {
	var times [2]map[string][]float64
	for i, tables := range []int{usualTables, 10 * usualTables} {
		// In a database of its own, or the small one would search the large one's catalog.
		err := t.try(t.ctx, workload{run: func(t *trial) (err error) {
			times[i], err = timeCommands(t, tables)
			return err
		}})
		if err != nil {
			return fmt.Errorf("%d tables: %w", tables, err)
		}
	}
	for _, line := range timedCommands {
		few, many := median(times[0][line]), median(times[1][line])
		t.report.row("Command | 200 tables, 400 tools | 2,000 tables, 4,000 tools | Ratio", "`%s` | %.2f s | %.2f s | %.1fx", line, few, many, many/few)
	}
	return nil
}

// timeCommands returns the seconds that each command took in each round.
func timeCommands(t *trial, tables int) (map[string][]float64, error) {
	var script, wizard strings.Builder
	wizard.WriteString("HOSTNAME=db.example.com\nPORT=1521\nORACLE_SID=/SHOP\nUSER=APP\nMCP_SERVER=YES\n")
	for n := range tables {
		// One transaction would run out of locks.
		fmt.Fprintf(&script, "begin; "+scaleTable+"; commit;", n)
		fmt.Fprintf(&wizard, "TABLE_USER_%[1]d=APP\nTABLE_NAME_%[1]d=T%[1]d\nTABLE_MCP_CRUD_%[1]d=R\n", n)
	}
	if err := cmp.Or(t.fill(script.String()), t.write("wizard.pb2", wizard.String())); err != nil {
		return nil, err
	}
	p, err := t.newProject(editedServer(tables))
	if err != nil {
		return nil, err
	}
	if err := p.run(append(buildArgs, "--out", "old")...); err != nil {
		return nil, err
	}
	times := map[string][]float64{}
	for round := range t.rounds {
		if err := cmp.Or(p.setServers(editedServer(tables)), os.RemoveAll(p.path("imported")), os.Mkdir(p.path("imported"), 0o700)); err != nil {
			return nil, err
		}
		for _, line := range timedCommands {
			start := time.Now()
			// The account owns its tables, which check is there to object to.
			if err := p.run(strings.Fields(line)...); err != nil && (line != "check" || !isFinding(err)) {
				return nil, err
			}
			times[line] = append(times[line], time.Since(start).Seconds())
		}
		log.Printf("  round %d, %d tables", round+1, tables)
	}
	return times, nil
}

func isFinding(err error) bool {
	exit, ok := errors.AsType[*exec.ExitError](err)
	return ok && exit.ExitCode() == 1
}

// editedServer gives one tool a description that Go's build cache has never seen.
func editedServer(tables int) string {
	var body strings.Builder
	for n := range tables {
		fmt.Fprintf(&body, "table \"t%d\" {\ntools = [\"t%[1]d_get_by_pk\", \"t%[1]d_list\"]\n", n)
		if n == 0 {
			fmt.Fprintf(&body, "tool \"t0_list\" { description = %q }\n", rand.Text())
		}
		body.WriteString("}\n")
	}
	return server{name: "shop", body: body.String()}.hcl()
}
