package server

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
)

var everything = link.Caller{Grant: link.Grant{Tools: []string{"*"}}}

// viaGateway sends a request as the gateway does. The header is in pairs.
func viaGateway(t testing.TB, s *Server, caller link.Caller, body string, header ...string) (reply link.Reply) {
	request := &link.Request{Method: http.MethodPost, Header: slices.Clone(clientHeader), Body: []byte(body), Caller: caller}
	for pair := range slices.Chunk(header, 2) {
		request.Header = append(request.Header, link.Field{Name: pair[0], Value: pair[1]})
	}
	s.Handle(t.Context(), request, &reply)
	return reply
}

func TestReplyTellsTheGatewayOfTheCall(t *testing.T) {
	s, stderr := newFixture(t, func(d *tool.Server) { d.AuditArgs = []string{"id"} })
	caller := everything
	caller.Account, caller.Subject, caller.Remote, caller.Release, caller.TraceID = "portal", "suzy", "10.0.0.7", "r1", "abc"
	before := time.Now().UnixNano()
	reply := viaGateway(t, s, caller, getOne)
	const want = `,"account":"portal","subject":"suzy","remote":"10.0.0.7","server":"fixture","release":"r1","tool":"get","outcome":"ok",,"args":["id"],"values":{"id":1},"rows":1,"trace_id":"abc"}` + "\n"
	if diff := cmp.Diff(want, unrepeatable.ReplaceAllString(string(reply.Audit), "")); diff != "" || stderr.String() != "" {
		t.Errorf("the record (-want +got):\n%s\nstderr: %s", diff, stderr)
	}
	got := reply.Call
	if got.DatabaseStart < before || got.DatabaseTime <= 0 || got.Duration < got.DatabaseTime {
		t.Errorf("the timings are %+v", got)
	}
	got.Duration, got.DatabaseStart, got.DatabaseTime = 0, 0, 0
	if diff := cmp.Diff(link.Call{Tool: "get", Outcome: audit.OK, RequestBytes: 8, ResponseBytes: len(`{\"id\":1,\"body\":\"plain\"}`), Rows: 1}, got); diff != "" {
		t.Errorf("the figures (-want +got):\n%s", diff)
	}

	for body, want := range map[string]link.Call{
		strings.Replace(getOne, `"get"`, `"made_up"`, 1): {Outcome: audit.UnknownTool, RequestBytes: 8},
		strings.Replace(getOne, `{"id":1}`, `{}`, 1):     {Tool: "get", Outcome: audit.BadArguments, RequestBytes: 2},
		initialize: {},
	} {
		if diff := cmp.Diff(want, viaGateway(t, s, caller, body).Call, cmpopts.IgnoreFields(link.Call{}, "Duration", "ResponseBytes")); diff != "" {
			t.Errorf("%s (-want +got):\n%s", body, diff)
		}
	}
}

// Each of these would reach the tool "get" for one reader, and not for another.
var ambiguous = []struct{ name, body, reason string }{
	{"a batch", "[" + getOne + "]", "batch"},
	{"two names", strings.Replace(getOne, `"name"`, `"name":"all","name"`, 1), "repeated-key"},
	{"two names, one escaped", strings.Replace(getOne, `"name"`, `"name":"all","n\u0061me"`, 1), "repeated-key"},
	{"two methods", strings.Replace(getOne, `"method"`, `"method":"tools/list","method"`, 1), "repeated-key"},
	{"two params", strings.Replace(getOne, `"params"`, `"params":{"name":"all"},"params"`, 1), "repeated-key"},
	{"two sets of arguments", strings.Replace(getOne, `"arguments"`, `"arguments":{"id":2,"id":2},"arguments"`, 1), "repeated-key"},
	{"two names after bad UTF-8", strings.Replace(getOne, `"name"`, "\"x\":\"\xff\","+`"name":"all","name"`, 1), "repeated-key"},
	{"two of an argument", strings.Replace(getOne, `{"id":1}`, `{"id":2,"id":1}`, 1), ""},
	{"a name in another case", strings.Replace(getOne, `"name"`, `"Name"`, 1), ""},
	{"a name that is no string", strings.Replace(getOne, `"get"`, `["get"]`, 1), ""},
	{"no id", strings.Replace(getOne, `"id":1,`, ``, 1), ""},
}

func TestAmbiguousMessagesAreRefusedAndRecorded(t *testing.T) {
	for _, tt := range ambiguous {
		t.Run(tt.name, func(t *testing.T) {
			s, stderr := newFixture(t, nil)
			var out lockedBuffer
			if err := s.ServeStdio(t.Context(), strings.NewReader(initialize+"\n"+tt.body), &out, nil); err != nil {
				t.Fatal(err)
			}
			for path, record := range map[string]string{
				"stdio":      stderr.String(),
				"short path": string(viaGateway(t, s, everything, tt.body).Audit),
				"SDK":        string(viaGateway(t, s, everything, tt.body, "Mcp-Param-X", "1").Audit),
			} {
				if strings.Count(record, `{"id":"`) != 1 || strings.Contains(record, `"outcome":"ok"`) || tt.reason != "" && !strings.Contains(record, `"reason":"`+tt.reason+`"`) {
					t.Errorf("%s: want one refusal for %q, got:\n%s", path, tt.reason, record)
				}
			}
			if borrowed := s.PoolStats().Borrowed; borrowed != 0 {
				t.Errorf("the database was called %d times", borrowed)
			}
		})
	}
}

func TestMirroredHeadersMustMatchTheBody(t *testing.T) {
	s, _ := newFixture(t, nil)
	modern := strings.Replace(getOne, `"name"`, `"_meta":{"io.modelcontextprotocol/protocolVersion":"`+modernVersion+`","io.modelcontextprotocol/clientCapabilities":{}},"name"`, 1)
	for version, body := range map[string]string{"2025-06-18": getOne, modernVersion: modern} {
		send := func(header ...string) link.Reply {
			return viaGateway(t, s, everything, body, append(header, "Mcp-Protocol-Version", version)...)
		}
		for _, name := range []string{"get", "=?base64?Z2V0?="} {
			if reply := send(headerMethod, methodCall, headerName, name); reply.Call.Outcome != audit.OK {
				t.Errorf("%s, Mcp-Name %s: %s", version, name, reply.Body)
			}
		}
		for _, header := range [][]string{
			{headerMethod, methodCall, headerName, "all"},
			{headerMethod, methodCall, headerName, "=?base64?YWxs?="},
			{headerMethod, methodCall, headerName, "get", headerName, "all"},
			{headerMethod, methodList, headerName, "get"},
			{headerMethod, methodList, headerName, "get", "Mcp-Param-X", "1"},
		} {
			reply := send(header...)
			if reply.Status != http.StatusBadRequest || !strings.Contains(string(reply.Body), `"id":1,"error":{"code":-32020,`) ||
				!strings.Contains(string(reply.Audit), `"tool":"get","outcome":"bad-request"`) || !strings.Contains(string(reply.Audit), `"reason":"header-mismatch"`) {
				t.Errorf("%s, %q gave %d %s%s", version, header, reply.Status, reply.Body, reply.Audit)
			}
		}
	}
}

func TestOnlyToolsAreServed(t *testing.T) {
	s, _ := newFixture(t, nil)
	for _, method := range []string{"prompts/list", "prompts/get", "resources/list", "resources/templates/list", "resources/read", "completion/complete", "logging/setLevel"} {
		if reply := viaGateway(t, s, everything, `{"jsonrpc":"2.0","id":1,"method":"`+method+`","params":{}}`); !strings.Contains(string(reply.Body), `"code":-32601`) {
			t.Errorf("%s gave %s", method, reply.Body)
		}
	}
}

func BenchmarkHandle(b *testing.B) {
	s, _ := newFixture(b, nil)
	request, reply := &link.Request{Method: http.MethodPost, Header: clientHeader, Body: []byte(getOne), Caller: everything}, new(link.Reply)
	b.ReportAllocs()
	for b.Loop() {
		*reply = link.Reply{Header: reply.Header[:0], Audit: reply.Audit[:0], Body: reply.Body[:0]}
		if s.Handle(b.Context(), request, reply); reply.Call.Outcome != audit.OK {
			b.Fatalf("got %s", reply.Body)
		}
	}
}

func TestCallsWaitForTheTrail(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "audit")
	w, stderr := newWebFixture(t, nil, "MCP_AUDIT_FILE_DIR="+dir, "MCP_AUDIT_FILE_SEGMENT_BYTES=1") // so that each record needs a new file
	call := func() string {
		request, response := httptest.NewRequest(http.MethodPost, "http://localhost"+endpoint, strings.NewReader(getOne)), httptest.NewRecorder()
		clientHeader.CopyTo(request.Header)
		w.ServeHTTP(response, request)
		return response.Body.String()
	}
	call()
	if err := errors.Join(os.Rename(dir, dir+".away"), os.WriteFile(dir, nil, 0o600)); err != nil {
		t.Fatal(err)
	}
	call() // this one runs, and its record is the first that has to wait
	if got := call(); !strings.Contains(got, "audit trail cannot be written") || w.server.PoolStats().Borrowed != 2 || !strings.Contains(stderr.String(), string(audit.Unavailable)) {
		t.Errorf("a call that could not be recorded gave %s\n%s", got, stderr)
	}
	if err := os.Rename(dir, dir+".file"); err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(20 * time.Second); !strings.Contains(call(), "plain"); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("calls never resumed:\n%s", stderr)
		}
	}
	if stats, calls := w.server.TrailStats(), strings.Count(stderr.String(), stderrPrefix); stats.Written != int64(calls) {
		t.Errorf("the trail has %+v for %d calls", stats, calls)
	}
}

func TestRefusedContextIsRecordedWithTheCredentials(t *testing.T) {
	s, _ := newFixture(t, func(d *tool.Server) { d.Contexts = []string{"CUSTOMER"} })
	request := &link.Request{Method: http.MethodPost, Header: clientHeader, Query: "CUSTOMER=omar", Body: []byte(getOne), Caller: everything}
	request.Caller.Grant.Context = []link.Field{{Name: "CUSTOMER", Value: "suzy"}}
	var reply link.Reply
	s.Handle(t.Context(), request, &reply)
	if record := string(reply.Audit); reply.Call.Outcome != audit.ContextRefused || !strings.Contains(record, `"context":{"CUSTOMER":"suzy"}`) {
		t.Errorf("the record is %s", record)
	}
}
