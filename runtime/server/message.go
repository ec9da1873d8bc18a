package server

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpdb/runtime/link"
	"mcpdb/runtime/value"
)

// This file recognises the requests that may take the short path. It need not
// understand every valid one: whatever is unusual is left to the SDK.

const (
	methodCall = "tools/call"
	methodList = "tools/list"

	headerMethod = "Mcp-Method"
	headerName   = "Mcp-Name"

	modernVersion = "2026-07-28"
)

// message is a request's body. Its slices point into that body.
type message struct {
	id        []byte // as JSON
	method    []byte
	name      []byte
	arguments []byte // as JSON
	// The newest revision sends these with every request.
	version, capabilities, client []byte
}

func (s *Server) readMessage(request *link.Request) (m message, ok bool) {
	h, ok := readHeader(request.Header)
	if !ok || request.Method != http.MethodPost || !m.read(request.Body) {
		return m, false
	}
	switch string(m.method) {
	case methodCall:
		ok = m.name != nil
	case methodList:
		ok = m.name == nil && m.arguments == nil
	default:
		return m, false
	}
	switch h.version {
	case "", "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25":
		return m, ok && m.version == nil && (h.method == "" || h.method == string(m.method)) && (h.name == "" || h.name == string(m.name))
	case modernVersion:
		return m, ok && string(m.version) == modernVersion && h.method == string(m.method) && h.name == string(m.name) &&
			wellFormed[mcp.ClientCapabilities](&s.clients.capabilities, m.capabilities) &&
			(m.client == nil || wellFormed[mcp.Implementation](&s.clients.identities, m.client))
	}
	return m, false
}

type header struct{ contentType, accept, version, method, name string }

func readHeader(fields link.Header) (h header, ok bool) {
	for _, field := range fields {
		var into *string
		switch field.Name {
		case "Content-Type":
			into = &h.contentType
		case "Accept":
			into = &h.accept
		case "Mcp-Protocol-Version":
			into = &h.version
		case headerMethod:
			into = &h.method
		case headerName:
			into = &h.name
		}
		if into == nil || *into != "" || field.Value == "" {
			return h, false
		}
		*into = field.Value
	}
	first, second, _ := strings.Cut(h.accept, ",")
	second = strings.TrimSpace(second)
	const plain, stream = "application/json", "text/event-stream"
	return h, (h.contentType == plain || strings.EqualFold(h.contentType, plain+"; charset=utf-8")) &&
		(first == plain && second == stream || first == stream && second == plain)
}

// reader walks a JSON text. The decoder refuses repeated names and invalid UTF-8.
type reader struct{ *value.Reader }

func (m *message) read(body []byte) bool {
	r := reader{value.NewReader(body)}
	defer r.Release()
	var protocol []byte
	ok := r.object(func(name []byte) bool {
		switch string(name) {
		case "jsonrpc":
			return r.text(&protocol)
		case "id":
			return r.scalar(&m.id)
		case "method":
			return r.text(&m.method)
		case "params":
			return m.readParams(r)
		}
		return false
	})
	_, err := r.ReadToken()
	return ok && errors.Is(err, io.EOF) && string(protocol) == "2.0" && m.id != nil
}

func (m *message) readParams(r reader) bool {
	return r.object(func(name []byte) bool {
		switch string(name) {
		case "name":
			return r.text(&m.name)
		case "arguments":
			return r.value(&m.arguments) && !tooDeep(m.arguments)
		case "_meta":
			return m.readMeta(r)
		}
		return false
	})
}

func (m *message) readMeta(r reader) bool {
	return r.object(func(name []byte) bool {
		switch string(name) {
		case mcp.MetaKeyProtocolVersion:
			return r.text(&m.version)
		case mcp.MetaKeyClientCapabilities:
			return r.value(&m.capabilities)
		case mcp.MetaKeyClientInfo:
			return r.value(&m.client)
		}
		var unused []byte // such as a progress token
		return r.scalar(&unused)
	})
}

// tooDeep reports whether JSON may come near the SDK's limit on nesting.
func tooDeep(text []byte) bool {
	const safeDepth = 900
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) < safeDepth {
		return false
	}
	d := value.NewReader(text)
	defer d.Release()
	for d.StackDepth() < safeDepth {
		if _, err := d.ReadToken(); err != nil {
			return false
		}
	}
	return true
}

// object calls member for each name. It must read the value or report false.
func (r reader) object(member func(name []byte) bool) bool {
	if first, err := r.ReadToken(); err != nil || first.Kind() != '{' {
		return false
	}
	for r.PeekKind() != '}' {
		var name []byte
		if !r.text(&name) || !member(name) {
			return false
		}
	}
	_, err := r.ReadToken()
	return err == nil
}

func (r reader) value(into *[]byte) bool {
	raw, err := r.Slice()
	*into = raw
	return err == nil
}

// text reads a string that has no escapes.
func (r reader) text(into *[]byte) bool {
	var raw []byte
	if !r.value(&raw) || raw[0] != '"' || bytes.IndexByte(raw, '\\') >= 0 {
		return false
	}
	*into = raw[1 : len(raw)-1]
	return true
}

// scalar reads a string, or a whole number that a double holds.
func (r reader) scalar(into *[]byte) bool {
	const doubleDigits = 15
	if !r.value(into) {
		return false
	}
	return (*into)[0] == '"' || len(*into) <= doubleDigits && len(bytes.Trim(*into, "0123456789")) == 0
}

// knownClients remembers self-descriptions that were found well-formed, since a
// client repeats its own in every request.
type knownClients struct{ capabilities, identities knownTexts }

type knownTexts struct {
	texts sync.Map
	count atomic.Int32
}

// wellFormed reports whether text is an object that decodes as a T.
func wellFormed[T any](known *knownTexts, text []byte) bool {
	const maxKnown, maxLength = 256, 4096
	if len(text) == 0 || len(text) > maxLength || text[0] != '{' {
		return false
	}
	if _, ok := known.texts.Load(string(text)); ok {
		return true
	}
	if tooDeep(text) || json.Unmarshal(text, new(any)) != nil || json.Unmarshal(text, new(T)) != nil {
		return false
	}
	if known.count.Load() < maxKnown {
		known.count.Add(1)
		known.texts.Store(string(text), struct{}{})
	}
	return true
}
