package tool

import (
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Listing is one tool as tools/list shows it.
type Listing struct {
	Annotations  Annotations    `json:"annotations"`
	Description  string         `json:"description,omitzero"`
	InputSchema  jsontext.Value `json:"inputSchema"`
	Name         string         `json:"name"`
	OutputSchema jsontext.Value `json:"outputSchema,omitzero"`
}

// Annotations tell a client how much care a tool calls for.
type Annotations struct {
	Destructive *bool `json:"destructiveHint,omitzero"` // nil for a read
	Idempotent  bool  `json:"idempotentHint"`
	OpenWorld   bool  `json:"openWorldHint"`
	ReadOnly    bool  `json:"readOnlyHint"`
}

// Listing describes one of the server's tools to clients.
func (s *Server) Listing(t *Tool) *Listing {
	changes := t.Effect == Update || t.Effect == Delete
	l := &Listing{
		Name:        t.Name,
		Description: t.Description,
		InputSchema: mustEncode(t.InputSchema()),
		Annotations: Annotations{ReadOnly: t.Effect == Read, Idempotent: changes},
	}
	if t.Effect != Read {
		l.Annotations.Destructive = new(changes || t.Effect == Write)
	}
	if s.Structured {
		l.OutputSchema = mustEncode(t.ResultSchema())
	}
	return l
}

// JSON returns the very bytes that a server sends.
func (l *Listing) JSON() []byte { return mustEncode(l) }

// mustEncode is for values that the compiler has already checked.
func mustEncode[T any](v T) jsontext.Value {
	encoded, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprintf("encode %T: %v", v, err))
	}
	return encoded
}
