package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"mcpdb/compiler/release"
	"mcpdb/hcl"
	"mcpdb/runtime/call"
)

func (a *app) call() *cobra.Command {
	var dir string
	var contexts []string
	command := &cobra.Command{
		Use:     "call SERVER TOOL [JSON]",
		Short:   "Run one tool of a built server",
		Long:    "Run one tool of a built server. JSON holds the arguments; - reads them from stdin.",
		Example: `  mcpdb call hotel_customer bookings_get_by_pk '{"id": 1}' --context CUSTOMER=acme`,
		Args:    cobra.RangeArgs(2, 3),
		RunE: action(func(ctx context.Context, args []string) error {
			arguments, err := readArguments(args[2:])
			if err != nil {
				return err
			}
			return a.runCall(ctx, dir, args[0], args[1], arguments, contexts)
		}),
	}
	command.Flags().StringVar(&dir, "release", defaultOut, "take the server from the release in `DIR`")
	command.Flags().StringArrayVar(&contexts, "context", nil, "pin a context, as `NAME=VALUE`; may be repeated")
	command.ValidArgsFunction = completeArgs(listServers, listTools)
	return command
}

func readArguments(args []string) (jsontext.Value, error) {
	arguments := "{}"
	if len(args) > 0 {
		arguments = args[0]
	}
	if arguments == "-" {
		read, err := io.ReadAll(os.Stdin)
		if err != nil {
			return nil, err
		}
		arguments = strings.TrimPrefix(string(read), "\ufeff")
	}
	value := jsontext.Value(arguments)
	if err := value.Compact(); err != nil || value.Kind() != '{' {
		return nil, usageError{errors.Join(errors.New(`the arguments must be one JSON object, such as '{"id": 1}'`), err)}
	}
	return value, nil
}

// contextEnv turns --context flags into the variables that a stdio server reads.
func contextEnv(server *release.Server, flags []string) (env []string, err error) {
	var given []string
	for _, flag := range flags {
		name, value, ok := strings.Cut(flag, "=")
		switch name = strings.ToUpper(name); {
		case !ok:
			return nil, usageError{errors.New("--context takes NAME=VALUE")}
		case !slices.Contains(server.Contexts, name):
			return nil, fmt.Errorf("%s has no context %s.%s", server.Name, name, hcl.Suggest(name, server.Contexts))
		case slices.Contains(given, name):
			return nil, fmt.Errorf("--context gives %s more than once", name)
		}
		given, env = append(given, name), append(env, call.EnvPrefix+name+"="+value)
	}
	return env, nil
}

func (a *app) runCall(ctx context.Context, dir, serverName, toolName string, arguments jsontext.Value, contexts []string) error {
	built, err := release.Open(dir)
	if err != nil {
		return err
	}
	server := built.Server(serverName)
	switch {
	case server == nil:
		return fmt.Errorf("%s has no server %q.%s It has: %s", dir, serverName, hcl.Suggest(serverName, serverNames(built)), strings.Join(serverNames(built), ", "))
	case !slices.Contains(server.Tools, toolName):
		return fmt.Errorf("%s has no tool %q.%s To see its tools, run %s --list-tools", serverName, toolName, hcl.Suggest(toolName, server.Tools), filepath.Join(dir, server.Binary))
	}
	env, err := contextEnv(server, contexts)
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "mcpdb-call-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch) //nolint:errcheck // it is in the temporary folder
	binary := filepath.Join(scratch, path.Base(server.Binary))
	if err := built.CopyBinary(server, binary); err != nil {
		return err
	}

	child := exec.Command(binary)
	child.Env, child.Stderr = append(os.Environ(), env...), a.stderr
	session, err := connect(ctx, &mcp.CommandTransport{Command: child})
	if err != nil {
		return fmt.Errorf("start %s: %w", serverName, err)
	}
	defer session.Close() //nolint:errcheck // the answer is in by then
	text, failed, err := callTool(ctx, session, toolName, arguments)
	switch {
	case err != nil:
		return err
	case failed:
		return errors.New(text)
	}
	_, err = fmt.Fprintln(a.stdout, text)
	return err
}

func connect(ctx context.Context, transport mcp.Transport) (*mcp.ClientSession, error) {
	return mcp.NewClient(&mcp.Implementation{Name: "mcpdb", Version: "1"}, nil).Connect(ctx, transport, nil)
}

// callTool returns a result's blocks, one a line, and whether it is a tool error.
func callTool(ctx context.Context, session *mcp.ClientSession, name string, arguments jsontext.Value) (text string, failed bool, err error) {
	result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: name, Arguments: arguments})
	if err != nil {
		return "", false, err
	}
	var blocks []string
	for _, content := range result.Content {
		if block, ok := content.(*mcp.TextContent); ok {
			blocks = append(blocks, block.Text)
		}
	}
	return strings.Join(blocks, "\n"), result.IsError, nil
}
