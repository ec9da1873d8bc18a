package audit

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

var leadingID = regexp.MustCompile(`^\{"id":"[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}",`)

func TestAppend(t *testing.T) {
	start := time.UnixMilli(1700000000123)
	tests := []struct {
		name   string
		record Record
		want   string
	}{
		{
			"refusal",
			Record{Start: start, Outcome: BadToken, Status: 401},
			`"ts":1700000000123,"outcome":"bad-token","ms":0,"args":[],"rows":0,"status":401}`,
		},
		{
			"call",
			Record{
				Start: start, Account: "app", TokenID: "a1", Server: "shop", Release: "abc", Tool: "orders_list", Outcome: OK,
				Duration: 2900 * time.Microsecond, Arguments: []byte(`{"limit":1, "cursor":"secret"}`), Context: []Pair{{"A", "1"}, {"B", "2"}}, Rows: 7,
			},
			`"ts":1700000000123,"account":"app","token_id":"a1","server":"shop","release":"abc","tool":"orders_list",` +
				`"outcome":"ok","ms":2,"args":["limit","cursor"],"context":{"A":"1","B":"2"},"rows":7}`,
		},
		{
			"event",
			Record{Start: start, Event: Reloaded, Outcome: Error, Detail: "bad signature"},
			`"ts":1700000000123,"event":"reload","outcome":"error","detail":"bad signature"}`,
		},
		{
			"signed in and traced",
			Record{Start: start, Subject: "suzy", Remote: "192.0.2.1", Outcome: Forbidden, Status: 403, Reason: "no-grant", TraceID: "ab"},
			`"ts":1700000000123,"subject":"suzy","remote":"192.0.2.1","outcome":"forbidden","ms":0,"args":[],"rows":0,` +
				`"status":403,"reason":"no-grant","trace_id":"ab"}`,
		},
		{
			"chosen values, however they were written",
			Record{Start: start, AuditArgs: []string{"id", "ids"}, Arguments: []byte(
				`{"\u0069d": 12345678901234567890, "card": "4111", "ids": [ "\u0041",` + "\n" + `2 ], "row": {"card": 1, "id": null}}`)},
			`"ts":1700000000123,"ms":0,"args":["id","card","ids","row"],"values":{"id":12345678901234567890,"ids":["A",2],"row.id":null},"rows":0}`,
		},
		{
			"no chosen value was given",
			Record{Start: start, AuditArgs: []string{"id"}, Arguments: []byte(`{"other":{"id":1}}`)},
			`"ts":1700000000123,"ms":0,"args":["other"],"rows":0}`,
		},
		{
			"a chosen value too long to keep",
			Record{Start: start, AuditArgs: []string{"id"}, Arguments: []byte(`{"id":"` + strings.Repeat("x", maxValue+1) + `"}`)},
			`"ts":1700000000123,"ms":0,"args":["id"],"values":{"id":"` + strings.Repeat("x", maxValue) + `"},"rows":0,"truncated":true}`,
		},
		{
			"arguments that are no object",
			Record{Start: start, Arguments: []byte(`"secret" "too"`)},
			`"ts":1700000000123,"ms":0,"args":[],"rows":0}`,
		},
		{
			"every value, and a response cut between characters",
			Record{Start: start, Arguments: []byte(`{"a":"x","b":[ 1 ]}`), Response: &Response{[]byte("abcé"), 4}},
			`"ts":1700000000123,"ms":0,"args":{"a":"x","b":"[1]"},"rows":0,"response":"abc","responseBytes":5,` +
				`"responseSha256":"ab2b4afd2eb587b106d4831e83d3f408a44dc34a4479fa991b8dd19cc63d7208","truncated":true}`,
		},
		{
			"more than a caller may make it hold",
			Record{Start: start, Tool: strings.Repeat("t", maxText+1), Outcome: UnknownTool, Arguments: []byte("{" + strings.Repeat(`"a":1,`, maxArgs+1))},
			`"ts":1700000000123,"tool":"` + strings.Repeat("t", maxText) + `","outcome":"unknown-tool","ms":0,` +
				`"args":["a"` + strings.Repeat(`,"a"`, maxArgs-1) + `],"rows":0}`,
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			got := leadingID.ReplaceAllString(string(tt.record.Append(nil)), "")
			if diff := cmp.Diff(tt.want+"\n", got); diff != "" {
				t.Errorf("after the id (-want +got):\n%s", diff)
			}
		})
	}
}

func TestEachLineHasItsOwnID(t *testing.T) {
	var r Record
	first, second, _ := bytes.Cut(r.Append(r.Append(nil)), []byte("\n"))
	if !leadingID.Match(first) || !leadingID.Match(second) || bytes.Equal(leadingID.Find(first), leadingID.Find(second)) {
		t.Errorf("got\n%s\n%s", first, second)
	}
}

func TestAnyTextStaysInsideOneLine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := string(rapid.SliceOf(rapid.Byte()).Draw(t, "text"))
		r := Record{Tool: text, Arguments: append(appendQuoted([]byte("{"), text), ":1}"...), Context: []Pair{{"NAME", text}}}
		line := r.Append(nil)
		type fields struct {
			Tool    string            `json:"tool"`
			Args    []string          `json:"args"`
			Context map[string]string `json:"context"`
		}
		var got fields
		if err := json.Unmarshal(line, &got); err != nil || bytes.IndexByte(line, '\n') != len(line)-1 {
			t.Fatalf("%q is not one line of JSON: %v", line, err)
		}
		valid := string([]rune(text))
		if diff := cmp.Diff(fields{valid, []string{valid}, map[string]string{"NAME": valid}}, got); diff != "" {
			t.Errorf("fields (-want +got):\n%s", diff)
		}
	})
}

func TestAnyArgumentsStayInsideOneLine(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"{", "}", "[", "]", ",", `"id":`, `"row":`, `{"id":`, "1", "\"\xff\"", `"\ud800"`, "\n", `"`})
	rapid.Check(t, func(t *rapid.T) {
		r := Record{Arguments: []byte(`{"id":` + strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), "")), AuditArgs: []string{"id"}}
		if rapid.Bool().Draw(t, "every value") {
			r.Response = &Response{r.Arguments, 5}
		}
		line := jsontext.Value(r.Append(nil))
		if !line.IsValid(jsontext.AllowDuplicateNames(true)) || bytes.IndexByte(line, '\n') != len(line)-1 {
			t.Fatalf("%q is not one line of JSON", line)
		}
	})
}

func BenchmarkAppend(b *testing.B) {
	r := Record{Account: "app", Server: "shop", Tool: "orders_get", Outcome: OK, Arguments: []byte(`{"id":7}`), AuditArgs: []string{"id"}}
	var line []byte
	b.ReportAllocs()
	for b.Loop() {
		line = r.Append(line[:0])
	}
}
