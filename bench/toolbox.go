//go:build linux

package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const (
	toolboxPackage = "@toolbox-sdk/server-linux-x64"
	toolboxVersion = "1.12.0"
	// toolboxGC trades memory for speed, as someone who tuned Toolbox would.
	toolboxGC = "GOGC=400"
	// toolboxSessions tells its connections from ours in pg_stat_activity.
	toolboxSessions = "toolbox"
)

// Toolbox hands queryParams to pgxpool, whose own default is one connection a core, or four.
const toolboxSource = `kind: source
name: bench
type: postgres
host: %q
port: %q
database: %q
user: %q
password: %q
queryParams: {pool_max_conns: "%d", application_name: ` + toolboxSessions + `}
---
`

// installToolbox keeps the program in the user's cache folder, for later runs.
func installToolbox(ctx context.Context) (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	prefix := filepath.Join(cache, "mcpdb-bench", "toolbox-"+toolboxVersion)
	log.Printf("installing Toolbox in %s", prefix)
	_, err = output(command(ctx, "npm", "install", "--prefix", prefix, "--prefer-offline", "--ignore-scripts",
		"--no-audit", "--no-fund", "--no-update-notifier", "--save-exact", toolboxPackage+"@"+toolboxVersion))
	return filepath.Join(prefix, "node_modules", toolboxPackage, "bin", "toolbox"), err
}

// toolboxCommand runs Toolbox with these tools. Telemetry is off unless a flag or a variable asks for it.
func (t *trial) toolboxCommand(queries []query, env []string, args ...string) (*exec.Cmd, error) {
	program, programErr := t.toolbox()
	db, urlErr := url.Parse(t.db.URL)
	if err := cmp.Or(programErr, urlErr); err != nil {
		return nil, err
	}
	var tools []string
	for _, q := range queries {
		tools = append(tools, q.toolboxYAML())
	}
	source := fmt.Sprintf(toolboxSource, db.Hostname(), db.Port(), t.db.Name, t.db.Role, t.db.Password, poolSize)
	cmd := command(t.ctx, program, append(args, "--config", t.path("toolbox.yaml"), "--log-level", "error", "--disable-version-check", "--disable-reload")...)
	cmd.Env = append([]string{}, env...)
	t.report.note("MCP Toolbox %s with %s, except where memory is measured", toolboxVersion, toolboxGC)
	return cmd, t.write("toolbox.yaml", source+strings.Join(tools, "---\n"))
}

// startToolbox serves the queries from Toolbox, behind nginx.
func (t *trial) startToolbox(queries []query, env ...string) (endpoint, error) {
	address, err := freeAddress()
	if err != nil {
		return endpoint{}, err
	}
	host, port, _ := strings.Cut(address, ":")
	cmd, err := t.toolboxCommand(queries, env, "--address", host, "--port", port)
	if err != nil {
		return endpoint{}, err
	}
	e, err := t.startNginx(address)
	if err != nil {
		return endpoint{}, err
	}
	pid, err := t.serve(cmd, func() error { return e.probe(t.ctx) })
	e.pids, e.dialect = append(e.pids, pid), toolboxDialect
	return e, err
}

func listening(address string) error {
	conn, err := net.DialTimeout("tcp", address, patience)
	if err != nil {
		return err
	}
	return conn.Close()
}
