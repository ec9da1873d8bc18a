package server

import (
	"context"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpdb/runtime/call"
	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
)

var resultHeader = link.Header{
	{Name: "Content-Type", Value: "application/json"},
	{Name: "Cache-Control", Value: "no-cache, no-transform"},
}

func modernFields(definition *tool.Server) string {
	info, _ := json.Marshal(identity(definition)) // a name and a digest, both ASCII
	return `,"resultType":"complete","_meta":{"` + mcp.MetaKeyServerInfo + `":` + string(info) + `}`
}

// shortPath answers a plain tools/call or tools/list as the SDK would, at a small
// part of the cost. It reports false, having done nothing, for any other request.
func (s *Server) shortPath(ctx context.Context, request *link.Request, p *peer) bool {
	m, ok := s.readMessage(request)
	if !ok {
		return false
	}
	reply := p.reply
	body := append(append(append(reply.Body, `{"jsonrpc":"2.0","id":`...), m.id...), `,"result":{`...)
	if string(m.method) == methodList {
		body = appendTools(append(body, `"ttlMs":0,"cacheScope":"private","tools":`...), s.listings(), p)
	} else if t := s.find(p, string(m.name)); t != nil {
		body = s.appendCall(ctx, body, p, t, m.arguments)
	} else {
		return false
	}
	if m.version != nil {
		body = append(body, s.modernFields...)
	}
	body = append(body, "}}"...)
	reply.Status, reply.Header, reply.Body = http.StatusOK, append(reply.Header, resultHeader...), body
	return true
}

func (s *Server) appendCall(ctx context.Context, body []byte, p *peer, t *call.Tool, arguments []byte) []byte {
	const textBlock = `{"type":"text","text":`
	body = append(body, `"content":[`+textBlock+`"`...)
	start := len(body)
	body, answer := s.call(ctx, body, p, t, arguments)
	if answer.Problem != "" {
		body, _ = jsontext.AppendQuote(body[:start-1], answer.Problem) // invalid UTF-8 is replaced
		return append(body, `}],"isError":true`...)
	}
	escaped := body[start:]
	body = append(body, `"}`...)
	if answer.Truncated != "" {
		body, _ = jsontext.AppendQuote(append(body, `,`+textBlock...), answer.Truncated)
		body = append(body, '}')
	}
	body = append(body, ']')
	if s.definition.Structured {
		body = appendStructured(append(body, `,"structuredContent":`...), t.Tool, escaped)
	}
	return body
}
