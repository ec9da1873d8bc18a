// Package pgtest runs throwaway PostgreSQL clusters from the installed binaries.
//
// Most tests need only [New], and [Main] in their TestMain. Programs use [Start].
// A cluster listens on loopback alone and asks for a password. It is stopped and
// removed when the process that started it ends, however that happens.
//
// MCPDB_TEST_PG_BIN names the folder of the binaries, to choose among several.
package pgtest

import (
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

const (
	superuser = "postgres"
	// Names within a cluster's scratch folder.
	dataDir = "data"
	logFile = "log"
)

// settings give up durability for speed, and keep the host's zone out of results.
const settings = `
listen_addresses = '` + loopback + `'
port = %d
unix_socket_directories = ''
max_connections = 600
password_encryption = 'scram-sha-256'
fsync = off
full_page_writes = off
timezone = 'UTC'
`

// Cluster is a running PostgreSQL server and its files.
type Cluster struct {
	binDir   string
	scratch  *scratch
	port     int
	password string // the superuser's
}

// Start makes a cluster and returns once it accepts connections. The error is
// [ErrNotInstalled] when there are no binaries to make it with.
func Start() (*Cluster, error) {
	binDir, err := findBinDir()
	if err != nil {
		return nil, err
	}
	c := &Cluster{binDir: binDir, password: rand.Text()}
	c.scratch, err = newScratch(c.Bin("pg_ctl"), "stop", "--silent", "--mode=immediate", "--pgdata", dataDir)
	if err != nil {
		return nil, err
	}
	if err := c.launch(); err != nil {
		_ = c.Stop() // complains that no server is running
		return nil, fmt.Errorf("start PostgreSQL: %w", err)
	}
	return c, nil
}

func (c *Cluster) launch() error {
	const passwordFile = "password"
	if err := c.scratch.write(passwordFile, c.password); err != nil {
		return err
	}
	err := c.scratch.run(c.Bin("initdb"), "--pgdata", dataDir, "--encoding=UTF8", "--no-locale", "--no-sync",
		"--auth=scram-sha-256", "--username", superuser, "--pwfile", passwordFile)
	if err != nil {
		return err
	}
	// Chosen last, to leave others the least time to take it.
	if c.port, err = FreePort(); err != nil {
		return err
	}
	if err := c.scratch.write(filepath.Join(dataDir, "postgresql.auto.conf"), fmt.Sprintf(settings, c.port)); err != nil {
		return err
	}
	return c.control("start", "fast")
}

// Restart ends every session with a fast shutdown, and returns once the server
// accepts connections again, on the same port.
func (c *Cluster) Restart() error { return c.control("restart", "fast") }

// Pause shuts the server down and keeps its files, until [Cluster.Resume].
func (c *Cluster) Pause() error { return c.control("stop", "fast") }

// Crash is [Cluster.Pause] with no checkpoint and no goodbye to clients.
func (c *Cluster) Crash() error { return c.control("stop", "immediate") }

// Resume starts a paused or crashed server, on the same port.
func (c *Cluster) Resume() error { return c.control("start", "fast") }

func (c *Cluster) control(action, mode string) error {
	err := c.scratch.run(c.Bin("pg_ctl"), action, "--wait", "--mode", mode, "--pgdata", dataDir, "--log", logFile)
	if err != nil {
		log, readErr := os.ReadFile(c.scratch.path(logFile))
		return errors.Join(fmt.Errorf("%w\n%s", err, log), readErr)
	}
	return nil
}

// Stop ends the server and removes its files. It may be called again.
func (c *Cluster) Stop() error { return c.scratch.close() }

// Bin returns the path of one of the cluster's programs, such as "psql".
func (c *Cluster) Bin(program string) string { return filepath.Join(c.binDir, program) }
