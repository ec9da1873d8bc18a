package server

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/gc"
	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/trail"
)

const usage = `Usage:
  %[1]s               serve MCP on stdin and stdout
  %[1]s http [PORT]   serve MCP over HTTP at /mcp, on 127.0.0.1:8080 by default
  %[1]s --list-tools  print the tools, without a database`

const defaultPort = "8080"

// The exit codes.
const (
	exitFailure       = 1
	exitMisconfigured = 2
)

// misconfigured marks an error that a restart will not mend.
type misconfigured struct{ error }

// Main is the whole of a generated server's main function.
func Main(definition *tool.Server, open engine.Open, parts ...Part) {
	gc.Relax()
	err := run(definition, open, parts, os.Args[1:])
	if err == nil {
		return
	}
	for line := range strings.SplitSeq(err.Error(), "\n") { // one for each mistake
		fmt.Fprintf(os.Stderr, "%s: %s\n", definition.Name, line)
	}
	if _, ok := errors.AsType[misconfigured](err); ok {
		os.Exit(exitMisconfigured)
	}
	os.Exit(exitFailure)
}

func run(definition *tool.Server, open engine.Open, parts []Part, args []string) error {
	// A service manager signals every process, and the gateway still has calls to
	// drain: so its child takes the signals too, and does nothing about them.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	switch strings.Join(args, " ") {
	case "--list-tools":
		return printTools(definition)
	case "--help", "-h":
		_, err := fmt.Printf(usage+"\n", definition.Name)
		return err
	case link.Command:
		return serveGateway(definition, open)
	}
	port, err := portOf(args)
	if err != nil {
		return misconfigured{err}
	}
	setup, err := newSetup(definition, parts, os.Environ(), port, newLog(os.Stderr))
	if err != nil {
		return misconfigured{err}
	}
	s, err := setup.start(open, os.Stderr)
	if err != nil {
		return misconfigured{err}
	}
	if s.monitor != nil {
		defer s.monitor.Start(s)()
	}
	if setup.OverHTTP {
		err = setup.web.listenAndServe(ctx)
	} else {
		err = s.ServeStdio(ctx, os.Stdin, os.Stdout, os.Environ())
	}
	s.Close()
	return errors.Join(err, s.trail.Close())
}

// portOf returns the port to serve HTTP on, or "" for stdio.
func portOf(args []string) (string, error) {
	switch {
	case len(args) == 0:
		return "", nil
	case len(args) > 2 || args[0] != "http":
		return "", errors.New(`unknown arguments; give none for stdio, "http [PORT]", "--list-tools" or "--help"`)
	case len(args) == 1:
		return defaultPort, nil
	}
	if _, err := strconv.ParseUint(args[1], 10, 16); err != nil {
		return "", fmt.Errorf("%q is not a port number", args[1])
	}
	return args[1], nil
}

// start makes the server that s describes.
func (s *Setup) start(open engine.Open, stderr io.Writer) (*Server, error) {
	server, err := New(s.Definition, open, stderr)
	if err != nil {
		return nil, err
	}
	server.auditing, server.monitor = s.auditing, s.Monitor
	if s.auditing.Files.Dir != "" {
		if server.trail, err = trail.Open(s.auditing.Files, s.Log); err != nil {
			server.Close()
			return nil, fmt.Errorf("MCP_AUDIT_FILE_DIR must name a folder that this user can write: %w", err)
		}
	}
	if s.OverHTTP {
		s.web.server = server
	}
	return server, nil
}

// serveGateway serves until the gateway hangs up. It reads only the database's variables.
func serveGateway(definition *tool.Server, open engine.Open) error {
	s, err := New(definition, open, os.Stderr)
	if err != nil {
		return misconfigured{err}
	}
	defer s.Close()
	file := os.NewFile(link.Descriptor, "gateway")
	conn, err := net.FileConn(file)
	if err != nil {
		return fmt.Errorf("%s is only for the gateway to use: %w", link.Command, err)
	}
	return errors.Join(file.Close(), link.Serve(conn, s.Handle, s.PoolStats))
}

func printTools(definition *tool.Server) error {
	tools := jsontext.Value(append(appendTools([]byte(`{"tools":`), list(definition), new(peer)), '}'))
	if err := tools.Indent(jsontext.WithIndent("  ")); err != nil {
		return err
	}
	_, err := fmt.Printf("%s\n", tools)
	return err
}
