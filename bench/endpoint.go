//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
)

const protocolVersion = "2026-07-28"

const requestMeta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"` + protocolVersion + `",` +
	`"io.modelcontextprotocol/clientCapabilities":{},` +
	`"io.modelcontextprotocol/clientInfo":{"name":"bench","version":"1"}}`

// endpoint is an MCP server, and the way to it.
type endpoint struct {
	address string
	path    string
	token   string
	caFile  string // "" for plain HTTP
	// shared, if set, carries every caller's requests, in place of an HTTP/1.1 connection each.
	shared connection
	// pids are the processes that, with their children, serve it.
	pids    []int
	dialect dialect
}

// request is one message, made once so that sending it costs only a write.
type request struct {
	http1 []byte
	body  string
}

// listTools stands for tools/list where a call's tool is named.
const listTools = ""

func (e endpoint) request(id int, c call) request {
	method, headers, params := "tools/list", "", ""
	if c.tool != listTools {
		method, headers, params = "tools/call", "Mcp-Name: "+c.tool+"\r\n", fmt.Sprintf(`"name":%q,"arguments":%s,`, c.tool, c.arguments)
	}
	body := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":{%s%s}}`+"\n", id, method, params, requestMeta)
	return request{body: body, http1: fmt.Appendf(nil, "POST %s HTTP/1.1\r\n"+
		"Host: %s\r\n"+
		"Authorization: Bearer %s\r\n"+
		"Content-Type: application/json\r\n"+
		"Accept: application/json, text/event-stream\r\n"+
		"MCP-Protocol-Version: "+protocolVersion+"\r\n"+
		"Mcp-Method: %s\r\n"+
		"%sContent-Length: %d\r\n\r\n%s",
		cmp.Or(c.path, e.path), e.address, cmp.Or(c.token, e.token), method, headers, len(body), body)}
}

// probe succeeds once e lists its tools for the token, and refuses another token.
func (e endpoint) probe(ctx context.Context) error {
	stranger := e
	stranger.token += "x"
	_, listErr := e.list(ctx, http.StatusOK)
	_, strangerErr := stranger.list(ctx, http.StatusUnauthorized)
	return errors.Join(listErr, strangerErr)
}

// list asks for the tools on a new connection.
func (e endpoint) list(ctx context.Context, wantStatus int) ([]byte, error) {
	conn, err := e.dial(ctx, patience)
	if err != nil {
		return nil, err
	}
	defer conn.close()
	status, body, err := conn.roundTrip(e.request(1, call{tool: listTools}), nil)
	if err == nil && status != wantStatus {
		return nil, fmt.Errorf("tools/list got status %d, want %d: %.200s", status, wantStatus, body)
	}
	return body, err
}
