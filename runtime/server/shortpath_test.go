package server

import (
	"bytes"
	"encoding/json"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"mcpdb/runtime/call"
	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
)

// seen is all that a client and an auditor learn of a request.
type seen struct {
	Status int
	Header link.Header
	Body   string // with its members sorted
	Record string // less its id and times
	Call   link.Call
}

var unrepeatable = regexp.MustCompile(`^\{"id":"[^"]*","ts":\d+|"ms":\d+`)

// bothPaths fails unless the short path answers as the SDK does, or does nothing
// at all. It reports whether it answered.
func bothPaths(t *testing.T, s *Server, request *link.Request) bool {
	t.Helper()
	observe := func(path func(*peer)) (got seen) {
		var reply link.Reply
		path(&peer{&request.Caller, true, call.ContextFromURL(s.definition.Contexts, request.Query, &request.Caller.Grant), &reply, nil})
		got.Record, got.Call = unrepeatable.ReplaceAllString(string(reply.Audit), ""), reply.Call
		got.Status, got.Header = reply.Status, reply.Header
		var body any
		decoder := json.NewDecoder(bytes.NewReader(reply.Body))
		decoder.UseNumber()
		if decoder.Decode(&body) == nil && !decoder.More() {
			reply.Body, _ = json.Marshal(body)
		}
		got.Body = string(reply.Body)
		return got
	}
	answered := false
	short := observe(func(p *peer) { answered = s.shortPath(t.Context(), request, p) })
	var want seen
	if answered {
		want = observe(func(p *peer) { s.longPath(t.Context(), request, p) })
	}
	if diff := cmp.Diff(want, short, cmpopts.IgnoreFields(link.Call{}, "Duration", "DatabaseStart", "DatabaseTime")); diff != "" {
		t.Errorf("%s %v\n%.600s\n(-SDK +short path):\n%s", request.Method, request.Header, request.Body, diff)
	}
	return answered
}

// chooser makes requests that are mostly as clients send them, with a fault here and there.
type chooser struct{ *rand.Rand }

func (c chooser) any(choices ...string) string { return choices[c.IntN(len(choices))] }

func (c chooser) mostly(usual string, others ...string) string {
	if c.IntN(16) > 0 {
		return usual
	}
	return c.any(others...)
}

// object leaves out the members without a value, and may repeat or reorder the rest.
func (c chooser) object(pairs ...string) string {
	var members []string
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			members = append(members, `"`+pair[0]+`"`+c.mostly(":", " :\n")+pair[1])
		}
	}
	if len(members) > 0 && c.IntN(40) == 0 {
		members = append(members, c.any(members...))
	}
	c.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
	return "{" + strings.Join(members, ",") + "}"
}

func (c chooser) request() *link.Request {
	const meta = "io.modelcontextprotocol/"
	version := c.any("", "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", modernVersion, modernVersion, modernVersion)
	method, name := c.mostly(c.any(methodCall, methodCall, methodCall, methodList), "ping", "Tools/Call"), c.mostly(c.any("all", "echo", "get", "get", "touch"), "none", "GET")
	arguments := c.any("", "null", "{}", `{"id":1}`, `{"id":2}`, `{"id":9007199254740993}`, `{ "id" : "3" }`, `{"id":true}`, `{"é\n":1}`, `[]`, `7`,
		`{"v":{"n":1.10,"s":"\u003c\"\\\ud83d\ude00"}}`, `{"v":`+strings.Repeat("[", 800)+strings.Repeat("]", 800)+`}`,
		c.mostly(`{"v":"a"}`, `{"v":"\ud800"}`, "{\"v\":\"\xff\"}", `{"v":`+strings.Repeat("[", 1200)+strings.Repeat("]", 1200)+`}`))
	quotedName := c.mostly(`"`+name+`"`, "", "null", "1", `"\u0067et"`)
	if method == methodList {
		name, quotedName, arguments = "", "", ""
	}
	metaObject := c.mostly(c.any("", "{}", `{"progressToken":1}`, `{"progressToken":"a","x/y":"z"}`), "null", "[]", `{"progressToken":1e999}`, `{"`+meta+`protocolVersion":"`+modernVersion+`"}`)
	if version == modernVersion {
		metaObject = c.mostly(c.object(
			meta+"protocolVersion", c.mostly(`"`+version+`"`, "", `"2025-11-25"`, `"2027-01-01"`, "1"),
			meta+"clientCapabilities", c.mostly(c.any("{}", `{"roots":{"listChanged":true},"sampling":{},"elicitation":{"form":{}}}`), "", "null", "1", `{"roots":1}`, `{"roots":{"listChanged":1}}`, `{"Roots":1}`, `{"x":1e999}`),
			meta+"clientInfo", c.mostly(c.any("", `{"name":"c","version":"1"}`), "null", `{"name":1}`, `"c"`, `{"icons":{}}`),
			meta+"logLevel", c.mostly("", `"debug"`, "1", "{}"),
		), "", "{}")
	}
	params := c.object("name", quotedName, "arguments", arguments, "_meta", metaObject, c.any("cursor", "requestState", "Name"), c.mostly("", `"x"`, "1"))
	body := c.object(
		"jsonrpc", c.mostly(`"2.0"`, "", `"1.0"`, "2"),
		"id", c.mostly(c.any("0", "7", "123456789012345", `"a-1"`, `""`, `"<\u00e9\n"`), "", "null", "-1", "1.5", "1e2", "9007199254740993", "{}", "true"),
		"method", c.mostly(`"`+method+`"`, "", `"tools\/call"`),
		"params", c.mostly(params, "", "null", "[]"),
		c.any("result", "error", "x"), c.mostly("", "{}"),
	)
	request := &link.Request{
		Method: c.mostly(http.MethodPost, http.MethodGet, http.MethodDelete),
		Query:  c.any("", "who=a", "who=a", "other=1"),
		Body:   []byte(c.mostly(body, "["+body+"]", body+body, body+"x", " "+body+"\r\n", "\ufeff"+body, body[:len(body)/2])),
		Caller: link.Caller{Account: "a", Grant: link.Grant{Tools: []string{c.mostly("*", "g*")}, ReadOnly: c.IntN(8) == 0, ContextFromURL: []string{"WHO"}}},
	}
	mirrored := func(text string) string {
		return map[bool]string{true: text}[version == modernVersion || c.IntN(8) == 0]
	}
	for pair := range slices.Chunk([]string{
		"Content-Type", c.mostly(c.any("application/json", "application/json; charset=UTF-8"), "", "text/plain"),
		"Accept", c.mostly(c.any("application/json, text/event-stream", "text/event-stream,application/json"), "", "application/json", "*/*"),
		"Mcp-Protocol-Version", c.mostly(version, "", "2020-01-01", "2027-01-01"),
		"Mcp-Method", c.mostly(mirrored(method), "", "ping"),
		"Mcp-Name", c.mostly(mirrored(name), "", "all", "=?base64?Z2V0?="),
		c.any("Last-Event-Id", "Mcp-Session-Id", "Mcp-Param-X", "Mcp-Name", "Accept"), c.mostly("", "1"),
	}, 2) {
		if pair[1] != "" {
			request.Header = append(request.Header, link.Field{Name: pair[0], Value: pair[1]})
		}
	}
	return request
}

func TestShortPathAnswersAsTheSDKDoes(t *testing.T) {
	for name, change := range map[string]func(*tool.Server){
		"plain":      nil,
		"structured": func(d *tool.Server) { d.Structured = true },
		"context":    func(d *tool.Server) { d.Contexts = []string{"WHO"} },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, _ := newFixture(t, change)
			const requests = 2500
			c, answered := chooser{rand.New(rand.NewPCG(1, uint64(len(name))))}, 0
			for i := 0; i < requests && !t.Failed(); i++ {
				if bothPaths(t, s, c.request()) {
					answered++
				}
			}
			if !t.Failed() && (answered < requests/5 || answered > requests*4/5) {
				t.Errorf("the short path took %d of %d requests, so one side of it is hardly tested", answered, requests)
			}
		})
	}
}

func FuzzShortPath(f *testing.F) {
	c := chooser{rand.New(rand.NewPCG(2, 2))}
	for range 50 {
		if body := c.request().Body; len(body) < 600 {
			f.Add(body, bytes.Contains(body, []byte(modernVersion)))
		}
	}
	s, _ := newFixture(f, nil)
	f.Fuzz(func(t *testing.T, body []byte, modern bool) {
		request := &link.Request{Method: http.MethodPost, Header: slices.Clone(clientHeader), Body: body, Caller: link.Caller{Grant: link.Grant{Tools: []string{"*"}}}}
		if modern {
			request.Header = append(request.Header, link.Header{
				{Name: "Mcp-Protocol-Version", Value: modernVersion}, {Name: "Mcp-Method", Value: methodCall}, {Name: "Mcp-Name", Value: "get"},
			}...)
		}
		bothPaths(t, s, request)
	})
}

var clientHeader = link.Header{{Name: "Content-Type", Value: "application/json"}, {Name: "Accept", Value: "application/json, text/event-stream"}}
