package server

import (
	"bytes"
	"encoding/base64"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/call"
	"mcpdb/runtime/link"
)

// envelope is what a message says it is, as far as it can be read. It serves to
// refuse one that two readers could take differently, and to record any refusal.
type envelope struct {
	id           jsontext.Value // nil unless it is a string or a number
	method, tool string
	arguments    []byte
	batch        bool
	// repeats says that a key appears twice outside the arguments, which the tool checks.
	repeats bool
}

func readEnvelope(body []byte) *envelope {
	e := &envelope{batch: bytes.HasPrefix(bytes.TrimSpace(body), []byte("["))}
	message := e.members(body)
	params := e.members(message["params"])
	e.members(params["_meta"])
	if id := message["id"]; id.IsValid() && (id.Kind() == '"' || id.Kind() == '0') {
		e.id = id
	}
	if e.method = unquote(message["method"]); e.method == methodCall {
		e.tool, e.arguments = unquote(params["name"]), params["arguments"]
	}
	return e
}

func (e *envelope) members(object []byte) map[string]jsontext.Value {
	members := map[string]jsontext.Value{}
	for name, member := range call.Members(object) {
		_, seen := members[name]
		members[name], e.repeats = member, e.repeats || seen
	}
	return members
}

func unquote(quoted []byte) string {
	text, _ := jsontext.AppendUnquote(nil, quoted) // what is no string names nothing
	return string(text)
}

// agreesWith reports whether the headers that mirror the body do so. Older revisions
// give them no meaning, but a proxy that decides by them may not know that.
func (e *envelope) agreesWith(header link.Header) bool {
	for _, field := range header {
		if e.method != "" && field.Name == headerMethod && field.Value != e.method ||
			e.method == methodCall && field.Name == headerName && decodeHeader(field.Value) != e.tool {
			return false
		}
	}
	return true
}

// decodeHeader undoes the encoding that a client may give any name.
func decodeHeader(text string) string {
	encoded, opens := strings.CutPrefix(text, "=?base64?")
	encoded, closes := strings.CutSuffix(encoded, "?=")
	if decoded, err := base64.StdEncoding.DecodeString(encoded); opens && closes && err == nil {
		return string(decoded)
	}
	return text
}

// refusal returns the record of a message that was not acted on.
func (e *envelope) refusal(reason string, status int) *audit.Record {
	record := newRecord(audit.BadRequest, e.tool, e.arguments)
	record.Reason, record.Status = reason, status
	return record
}
