package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strconv"
	"syscall"

	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/gc"
	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
)

const usage = `Usage:
  %[1]s               serve MCP on stdin and stdout
  %[1]s http [PORT]   serve MCP at http://127.0.0.1:PORT/mcp (default 8080)
  %[1]s --list-tools  print the tools, without a database`

// The exit codes.
const (
	exitFailure       = 1
	exitMisconfigured = 2
)

// Main is the whole of a generated server's main function.
func Main(definition *tool.Server, open engine.Open) {
	if code, err := run(definition, open, os.Args[1:]); err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", definition.Name, err)
		os.Exit(code)
	}
}

// mode is one way to serve.
type mode func(context.Context, *Server) error

func run(definition *tool.Server, open engine.Open, args []string) (code int, err error) {
	if len(args) == 1 {
		switch args[0] {
		case "--list-tools":
			return exitFailure, printTools(definition)
		case "--help", "-h":
			_, err := fmt.Printf(usage+"\n", definition.Name)
			return exitFailure, err
		}
	}
	serve, err := chooseMode(definition.Name, args)
	if err := cmp.Or(err, checkEnvironment(os.Environ())); err != nil {
		return exitMisconfigured, err
	}
	s, err := New(definition, open, os.Stderr)
	if err != nil {
		return exitMisconfigured, err
	}
	defer s.Close()
	gc.Relax()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return exitFailure, serve(ctx, s)
}

func chooseMode(name string, args []string) (mode, error) {
	switch {
	case len(args) == 0:
		return func(ctx context.Context, s *Server) error {
			return s.ServeStdio(ctx, os.Stdin, os.Stdout, os.Environ())
		}, nil
	case len(args) == 1 && args[0] == link.Command:
		return serveGateway, nil
	case len(args) <= 2 && args[0] == "http":
		address, err := httpAddress(args[1:])
		return func(ctx context.Context, s *Server) error { return s.listenAndServe(ctx, address) }, err
	}
	return nil, fmt.Errorf("unknown arguments\n"+usage, name)
}

func httpAddress(args []string) (string, error) {
	port := "8080"
	if len(args) > 0 {
		port = args[0]
	}
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return "", fmt.Errorf("%q is not a port number", port)
	}
	host := cmp.Or(os.Getenv("MCP_HTTP_HOST"), "127.0.0.1")
	if !isLoopback(host) {
		return "", errors.New(`MCP_HTTP_HOST must be a loopback address, since this server authenticates no one; to serve other machines, use "mcpdb gateway"`)
	}
	return net.JoinHostPort(host, port), nil
}

// serveGateway serves until the gateway hangs up. It ignores signals: a service
// manager sends them to every process, and the gateway still has calls to drain.
func serveGateway(_ context.Context, s *Server) error {
	file := os.NewFile(link.Descriptor, "gateway")
	conn, err := net.FileConn(file)
	if err != nil {
		return fmt.Errorf("%s is only for the gateway to use: %w", link.Command, err)
	}
	return errors.Join(file.Close(), link.Serve(conn, s.Handle))
}

func printTools(definition *tool.Server) error {
	tools := jsontext.Value(append(appendTools([]byte(`{"tools":`), list(definition), &origin{}), '}'))
	if err := tools.Indent(jsontext.WithIndent("  ")); err != nil {
		return err
	}
	_, err := fmt.Printf("%s\n", tools)
	return err
}
