package gateway

import (
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/runtime/audit"
	servercall "mcpdb/runtime/call"
)

// describe notes what a request asked for, as its server would have. Whoever
// reads of an unknown outcome needs to know where to look.
func (c *call) describe(r *http.Request) {
	var message struct {
		Method string `json:"method"`
		Params struct {
			Name      string         `json:"name"`
			Arguments jsontext.Value `json:"arguments"`
		} `json:"params"`
	}
	if json.Unmarshal(c.request.Body, &message) == nil && message.Method == "tools/call" {
		c.record.Tool, c.record.Arguments, c.record.AuditArgs = message.Params.Name, message.Params.Arguments, c.grant.server.auditArgs
	}
	c.noteContext(r)
}

// noteContext notes an admitted call's pins: all of them, or the credential's if
// the server would refuse those in the URL.
func (c *call) noteContext(r *http.Request) {
	names, grant := c.grant.server.Contexts, &c.request.Caller.Grant
	context := servercall.ContextFromURL(names, r.URL.RawQuery, grant)
	if context.Refusal != nil {
		for _, field := range grant.Context {
			c.record.Context = append(c.record.Context, audit.Pair(field))
		}
		return
	}
	for i, value := range context.Values {
		c.record.Context = append(c.record.Context, audit.Pair{Name: names[i], Value: value})
	}
}
