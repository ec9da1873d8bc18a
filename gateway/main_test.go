//go:build unix

package gateway

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/link"
)

const gatewayCommand = "gateway"

// TestMain lets the test binary stand in for a server, and for a gateway that a
// test can kill.
func TestMain(m *testing.M) {
	var err error
	switch os.Args[len(os.Args)-1] {
	case link.Command:
		err = runServer()
	case gatewayCommand:
		err = runGateway()
	default:
		pingInterval, pingTimeout = 100*time.Millisecond, time.Second
		os.Exit(m.Run())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	syscall.Exit(0) // under the race detector, os.Exit(0) sleeps for a second
}

// Files in the project's folder through which tests and servers signal.
const (
	refuseFile  = "refuse-to-start"
	stallFile   = "stall-the-start"
	proceedFile = "proceed"
	aliveFile   = "alive" // every server holds a shared lock on it
)

func runGateway() error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	if _, err := Start(context.Background(), newProject(dir), slog.Default()); err != nil {
		return err
	}
	fmt.Println("ready")
	_, err = os.Stdin.Read(make([]byte, 1))
	return err
}

func runServer() error {
	alive := flock.New(aliveFile)
	if err := alive.RLock(); err != nil {
		return err
	}
	defer alive.Unlock() //nolint:errcheck // about to exit
	if reason, err := os.ReadFile(refuseFile); err == nil && filepath.Base(os.Args[1]) == "shop" {
		return fmt.Errorf("%s", reason)
	}
	conn, err := net.FileConn(os.NewFile(link.Descriptor, "link"))
	if err != nil {
		return err
	}
	if os.Remove(stallFile) == nil {
		_, err := conn.Read(make([]byte, 1))
		return err
	}
	fmt.Fprintln(os.Stderr, "starting up")
	return link.Serve(conn, answer, func() link.PoolStats { return link.PoolStats{} })
}

// echo is what a server saw of a request and of its own process.
type echo struct {
	Request  link.Request
	Env      []string
	Dir      string
	Binary   string
	Version  string
	PID      int
	OwnGroup bool
}

var filler = bytes.Repeat([]byte("0123456789"), 100_000)

// answer does what the request's query string says.
func answer(ctx context.Context, req *link.Request, reply *link.Reply) {
	record := audit.Record{Start: time.Now(), Account: req.Caller.Account, Tool: req.Query, Outcome: audit.OK}
	reply.Status = 200
	reply.Header = append(reply.Header, link.Field{Name: "Content-Type", Value: "application/json"})
	switch size, err := strconv.Atoi(req.Query); {
	case err == nil:
		reply.Body = append(reply.Body, filler[:size]...)
	case req.Query == "region=crash":
		os.Exit(3)
	case req.Query == "wait":
		fmt.Fprintln(os.Stderr, "call is waiting")
		for os.Remove(proceedFile) != nil && ctx.Err() == nil {
			time.Sleep(5 * time.Millisecond)
		}
		if ctx.Err() != nil {
			record.Outcome = audit.Cancelled
		}
	default:
		dir, _ := os.Getwd()
		reply.Body, _ = json.Marshal(echo{*req, os.Environ(), dir, os.Args[1], os.Args[2], os.Getpid(), syscall.Getpgrp() == os.Getpid()})
	}
	reply.Audit = record.Append(reply.Audit)
}
