package server

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
)

const (
	getOne     = `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"get","arguments":{"id":1}}}`
	initialize = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`
)

func TestSDKClientTakesTheShortPath(t *testing.T) {
	w, _ := newWebFixture(t, func(d *tool.Server) { d.Instructions = "Be brief." })
	s := w.server
	var slow []string
	sdk := s.sdkHTTP
	s.sdkHTTP = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		slow = append(slow, r.Header.Get("Mcp-Method"))
		sdk.ServeHTTP(w, r)
	})
	web := httptest.NewServer(w)
	defer web.Close()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "t", Version: "1"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{Endpoint: web.URL + endpoint}, nil)
	if err != nil {
		t.Fatal(err)
	}
	if got := session.InitializeResult().Instructions; got != "Be brief." {
		t.Errorf("instructions = %q", got)
	}
	if list, err := session.ListTools(t.Context(), nil); err != nil || len(list.Tools) != 4 {
		t.Errorf("ListTools() = %v, %v", list, err)
	}
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "get", Arguments: map[string]int{"id": 1}})
	if err != nil || result.Content[0].(*mcp.TextContent).Text != `{"id":1,"body":"plain"}` {
		t.Errorf("CallTool() = %v, %v", result, err)
	}
	if diff := cmp.Diff([]string{"server/discover"}, slow); diff != "" || session.Close() != nil {
		t.Errorf("requests that the SDK served (-want +got):\n%s", diff)
	}
}

func TestHTTPRefusals(t *testing.T) {
	for _, tt := range []struct {
		name, method, url, origin, body string
		status                          int
		outcome                         string
	}{
		{"a call", "POST", "http://127.0.0.1:1/mcp", "", getOne, 200, "ok"},
		{"a local page", "POST", "http://[::1]:1/mcp", "http://localhost:3000", getOne, 200, "ok"},
		{"another origin", "POST", "http://localhost/mcp", "https://evil.example", getOne, 403, "forbidden"},
		{"an opaque origin", "POST", "http://localhost/mcp", "null", getOne, 403, "forbidden"},
		{"a rebound name", "POST", "http://localhost.evil.example/mcp", "", getOne, 403, "forbidden"},
		{"too large", "POST", "http://localhost/mcp", "", getOne + strings.Repeat(" ", 1<<16), 413, "bad-request"},
		{"a batch", "POST", "http://localhost/mcp", "", " [" + getOne + "]", 400, "bad-request"},
		{"not JSON", "POST", "http://localhost/mcp", "", "{", 400, "bad-request"},
		{"an unknown tool", "POST", "http://localhost/mcp", "", strings.Replace(getOne, "get", "run_sql", 1), 200, "unknown-tool"},
		{"a stream", "GET", "http://localhost/mcp", "", "", 405, ""},
		{"another path", "POST", "http://localhost/", "", getOne, 404, ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			s, stderr := newWebFixture(t, nil)
			request, response := httptest.NewRequest(tt.method, tt.url, strings.NewReader(tt.body)), httptest.NewRecorder()
			clientHeader.CopyTo(request.Header)
			if tt.origin != "" {
				request.Header.Set("Origin", tt.origin)
			}
			s.ServeHTTP(response, request)
			if response.Code != tt.status {
				t.Errorf("status = %d, want %d: %s", response.Code, tt.status, response.Body)
			}
			if trail := stderr.String(); tt.outcome == "" && trail != "" || tt.outcome != "" && (strings.Count(trail, "MCP-CALL {") != 1 || !strings.Contains(trail, `"outcome":"`+tt.outcome+`"`)) {
				t.Errorf("want the outcome %q in one record, got:\n%s", tt.outcome, trail)
			}
		})
	}
}

func TestHostAndOriginVariables(t *testing.T) {
	const exposed = "MCP_HTTP_HOST=* MCP_ALLOW_UNAUTHENTICATED_EXPOSURE=YES"
	for _, tt := range []struct {
		environ, host, origin string
		status                int
	}{
		{"MCP_ALLOWED_ORIGINS=https://a.example,https://b.example:8443", "localhost", "https://b.example:8443", 200},
		{"MCP_ALLOWED_ORIGINS=https://a.example", "localhost", "", 200},
		{"MCP_ALLOWED_ORIGINS=https://a.example", "localhost", "http://localhost", 403},
		{"MCP_ALLOWED_ORIGINS=*", "localhost", "https://any.example", 200},
		{"MCP_ALLOWED_ORIGINS=*", "any.example", "", 403},
		{"MCP_ALLOWED_HOSTS=MCP.example", "mcp.example:443", "", 200},
		{exposed, "any.example", "", 200},
		{exposed, "any.example", "http://any.example", 403},
		{exposed + " MCP_ALLOWED_HOSTS=mcp.example", "any.example", "", 403},
	} {
		w, _ := newWebFixture(t, nil, strings.Fields(tt.environ)...)
		request, response := httptest.NewRequest(http.MethodPost, "http://"+tt.host+endpoint, strings.NewReader(getOne)), httptest.NewRecorder()
		clientHeader.CopyTo(request.Header)
		if tt.origin != "" {
			request.Header.Set("Origin", tt.origin)
		}
		if w.ServeHTTP(response, request); response.Code != tt.status {
			t.Errorf("%+v gave %d", tt, response.Code)
		}
	}
}

func TestGrantsHoldOnEveryPath(t *testing.T) {
	s, _ := newFixture(t, nil)
	touch := strings.Replace(strings.Replace(getOne, "get", "touch", 1), `{"id":1}`, "{}", 1)
	post := func(grant link.Grant, body string) link.Reply {
		return viaGateway(t, s, link.Caller{Grant: grant}, body)
	}
	if reply := post(link.Grant{Tools: []string{"*"}}, touch); !strings.Contains(string(reply.Body), "executed") {
		t.Fatalf("a granted write gave %s", reply.Body)
	}
	for _, grant := range []link.Grant{{}, {Tools: []string{"g*", "all"}}, {Tools: []string{"*"}, ReadOnly: true}} {
		for _, body := range []string{
			touch,
			strings.Replace(touch, `touch`, `\u0074ouch`, 1),
		} {
			if reply := post(grant, body); strings.Contains(string(reply.Body), "executed") || !strings.Contains(string(reply.Audit), `"tool":"touch","outcome":"unknown-tool"`) {
				t.Errorf("under %+v, %s gave %s\n%s", grant, body, reply.Body, reply.Audit)
			}
		}
		for _, list := range []string{`{"jsonrpc":"2.0","id":1,"method":"tools/list"}`, `{"jsonrpc":"2.0","id":-1,"method":"tools/list"}`} {
			if body := string(post(grant, list).Body); strings.Contains(body, "touch") || strings.Contains(body, `"get"`) != (grant.Tools != nil) {
				t.Errorf("under %+v, %s gave %s", grant, list, body)
			}
		}
	}
}

func TestStdioOutlivesBadLines(t *testing.T) {
	s, stderr := newFixture(t, nil)
	in := strings.Join([]string{
		"\ufeff" + initialize, "", "not json", `[` + getOne + `]`, strings.Repeat("x", 17<<20), `{"jsonrpc":"2.0","method":"notifications/initialized"}`, getOne,
	}, "\r\n")
	var out lockedBuffer
	if err := s.ServeStdio(t.Context(), strings.NewReader(in), &out, nil); err != nil {
		t.Fatal(err)
	}
	got := slices.DeleteFunc(slices.Collect(strings.Lines(out.String())), func(line string) bool { return strings.Contains(line, "serverInfo") })
	want := []string{
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"the line is not valid JSON"}}` + "\n",
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"a line must hold one JSON-RPC 2.0 message, and no batch"}}` + "\n",
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32600,"message":"a message may take at most 16777216 bytes"}}` + "\n",
		`{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"{\"id\":1,\"body\":\"plain\"}"}]}}` + "\n",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("stdout (-want +got):\n%s", diff)
	}
	if records := strings.Count(stderr.String(), "MCP-CALL"); records != 4 {
		t.Errorf("%d audit records, want 4:\n%s", records, stderr)
	}
}

func TestStdioStopsWhenTold(t *testing.T) {
	s, _ := newFixture(t, nil)
	ctx, stop := context.WithCancel(t.Context())
	in, client := io.Pipe()
	go func() {
		_, _ = io.WriteString(client, initialize+"\n")
		stop()
	}()
	if err := s.ServeStdio(ctx, in, io.Discard, nil); err != nil || client.Close() != nil {
		t.Errorf("ServeStdio() = %v", err)
	}
}

func TestLargeResultsOnStdioAreThoseOfHTTP(t *testing.T) {
	for _, structured := range []bool{false, true} {
		s, _ := newFixture(t, func(d *tool.Server) { d.Structured = structured })
		in, want := initialize+"\n", []string{}
		for id := 100; id < 140; id++ { // at once, and on both sides of minSpooled
			text := strings.Repeat(fmt.Sprintf(`%d \" \\ <é> \n \u0001 `, id), 10*(id-99))
			line := fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"echo","arguments":{"v":["%s"]}}}`, id, text)
			in, want = in+line+"\n", append(want, string(viaGateway(t, s, everything, line).Body))
		}
		var out lockedBuffer
		if err := s.ServeStdio(t.Context(), strings.NewReader(in), &out, nil); err != nil {
			t.Fatal(err)
		}
		got := slices.DeleteFunc(slices.Collect(strings.Lines(out.String())), func(line string) bool { return strings.Contains(line, "serverInfo") })
		for _, replies := range [][]string{want, got} {
			for i, reply := range replies {
				canonical := jsontext.Value(reply)
				if err := canonical.Canonicalize(); err != nil || !strings.Contains(reply, "é") {
					t.Fatalf("%v: %.300s", err, reply)
				}
				replies[i] = string(canonical)
			}
			slices.Sort(replies)
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("structured %t (-HTTP +stdio):\n%.2000s", structured, diff)
		}
	}
}
