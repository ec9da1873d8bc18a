//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"mcpdb/db/postgres/pgtest"
)

// patience bounds every wait: for a start, a stop or a reply.
const patience = 30 * time.Second

// command gets SIGTERM when ctx ends, and also when this process dies.
func command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = patience
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM}
	return cmd
}

// output runs cmd and returns what it printed, trimmed.
func output(cmd *exec.Cmd) (string, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return strings.TrimSpace(string(stdout)), nil
}

// serve starts a server that lasts as long as the trial, and waits until ready succeeds.
func (t *trial) serve(cmd *exec.Cmd, ready func() error) (pid int, err error) {
	name := filepath.Base(cmd.Path)
	// A file rather than a pipe, so that the load generator spends nothing on logs.
	logFile, err := os.CreateTemp(t.dir, name+"-*.log")
	if err != nil {
		return 0, err
	}
	cmd.Stdout, cmd.Stderr = logFile, logFile
	started := time.Now()
	if err := errors.Join(cmd.Start(), logFile.Close()); err != nil {
		return 0, err
	}
	starting, giveUp := context.WithTimeout(t.ctx, patience)
	t.processes.Go(func() {
		_ = cmd.Wait() // an early exit shows as a failed start or call
		giveUp()
	})
	for err = ready(); err != nil; err = ready() {
		select {
		case <-time.After(2 * time.Millisecond):
		case <-starting.Done():
			logged, _ := os.ReadFile(logFile.Name())
			return 0, fmt.Errorf("%s did not start: %w\n%s", name, err, logged)
		}
	}
	t.startUp = time.Since(started)
	return cmd.Process.Pid, nil
}

func freeAddress() (string, error) {
	port, err := pgtest.FreePort()
	return fmt.Sprintf("127.0.0.1:%d", port), err
}
