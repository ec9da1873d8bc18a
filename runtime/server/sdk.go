package server

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// connection travels through the SDK in a context.
type connection struct {
	peer *peer
	// alive ends when the client is gone. For most revisions the SDK hides that.
	alive context.Context
}

type connectionKey struct{}

func withPeer(ctx context.Context, p *peer) context.Context {
	return context.WithValue(ctx, connectionKey{}, connection{p, ctx})
}

func identity(definition *tool.Server) *mcp.Implementation {
	return &mcp.Implementation{Name: definition.Name, Version: definition.Version}
}

func (s *Server) newSDK() (*mcp.Server, http.Handler) {
	sdk := mcp.NewServer(identity(s.definition), &mcp.ServerOptions{
		Instructions: s.definition.Instructions,
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}},
	})
	// The SDK only routes by name: sdkFilter lists the tools, and the runner checks their arguments.
	for _, t := range s.definition.Tools {
		sdk.AddTool(&mcp.Tool{Name: t.Name, InputSchema: jsontext.Value(`{"type":"object"}`)}, s.sdkCall)
	}
	sdk.AddReceivingMiddleware(s.sdkFilter)
	return sdk, mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return sdk }, &mcp.StreamableHTTPOptions{
		Stateless:    true,
		JSONResponse: true,
		// Host and size have been checked by the time a request gets here.
		DisableLocalhostProtection: true,
		MaxRequestBodyBytes:        -1,
	})
}

const textUnknownTool = "unknown tool"

// sdkFilter keeps a caller to the tools that it is granted, and the SDK to the
// one capability that is declared.
func (s *Server) sdkFilter(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		switch family, _, _ := strings.Cut(method, "/"); family {
		case "prompts", "resources", "completion", "logging":
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "method not found: this server has only tools"}
		}
		p := ctx.Value(connectionKey{}).(connection).peer
		switch request := request.(type) {
		case *mcp.ListToolsRequest:
			return s.sdkList(p, request)
		case *mcp.CallToolRequest:
			if name := request.Params.Name; s.find(p, name) == nil {
				s.audit(p, newRecord(audit.UnknownTool, name, request.Params.Arguments), link.Call{})
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: fmt.Sprintf("%s %.100q", textUnknownTool, name)}
			}
		}
		return next(ctx, method, request)
	}
}

func (s *Server) sdkList(p *peer, request *mcp.ListToolsRequest) (mcp.Result, error) {
	if request.Params != nil && request.Params.Cursor != "" {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "invalid cursor: all tools are on one page"}
	}
	result := &mcp.ListToolsResult{Tools: []*mcp.Tool{}, Cacheable: mcp.Cacheable{CacheScope: "private"}}
	for _, l := range s.listings() {
		if p.allows(l.tool) {
			result.Tools = append(result.Tools, l.sdk)
		}
	}
	return result, nil
}

func (s *Server) sdkCall(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	c := ctx.Value(connectionKey{}).(connection)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.alive, cancel)()

	t := s.runner.Tool(request.Params.Name)
	quoted, answer := s.call(ctx, []byte{'"'}, c.peer, t, request.Params.Arguments)
	if answer.Problem != "" {
		return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: answer.Problem}}}, nil
	}
	escaped, spool, text := quoted[1:], c.peer.spool, new(mcp.TextContent)
	spooling := spool != nil && len(escaped) >= minSpooled
	result := &mcp.CallToolResult{Content: []mcp.Content{text}}
	if s.definition.Structured {
		structured := appendStructured(nil, t.Tool, escaped)
		if result.StructuredContent = jsontext.Value(structured); spooling {
			result.StructuredContent = spool.hold(structured)
		}
	}
	if spooling {
		text.Text = spool.hold(append(quoted, '"'))
	} else {
		text.Text = string(value.AppendUnescaped(escaped[:0], escaped))
	}
	if answer.Truncated != "" {
		result.Content = append(result.Content, &mcp.TextContent{Text: answer.Truncated})
	}
	return result, nil
}

// appendStructured appends a result as structured content, which older clients
// need to be an object.
func appendStructured(dst []byte, t *tool.Tool, escaped []byte) []byte {
	if t.Shape != tool.Rows {
		return value.AppendUnescaped(dst, escaped)
	}
	return append(value.AppendUnescaped(append(dst, `{"`+tool.StructuredRows+`":`...), escaped), '}')
}
