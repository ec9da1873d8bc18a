package server

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpdb/runtime/call"
	"mcpdb/runtime/link"
)

// Handle answers a request from the gateway. It is a [link.Handler].
func (s *Server) Handle(ctx context.Context, request *link.Request, reply *link.Reply) {
	s.handle(ctx, request, &peer{
		caller:     &request.Caller,
		viaGateway: true,
		context:    call.ContextFromURL(s.definition.Contexts, request.Query, &request.Caller.Grant),
		reply:      reply,
	})
}

// handle fills in the peer's reply.
func (s *Server) handle(ctx context.Context, request *link.Request, p *peer) {
	if !s.shortPath(ctx, request, p) {
		s.longPath(ctx, request, p)
	}
}

// longPath answers any request, and records whatever it refuses.
func (s *Server) longPath(ctx context.Context, request *link.Request, p *peer) {
	e, reply := readEnvelope(request.Body), p.reply
	refuse := func(reason string, code int, text string) {
		reply.Status, reply.Header = http.StatusBadRequest, append(reply.Header, resultHeader...)
		reply.Body = appendError(reply.Body, e.id, code, text)
		s.audit(p, e.refusal(reason, reply.Status), link.Call{})
	}
	switch agrees := e.agreesWith(request.Header); {
	case e.batch: // only 2025-03-26 has them, and one would multiply every cap by its length
		refuse(reasonBatch, jsonrpc.CodeInvalidRequest, "send one JSON-RPC message at a time, and no batch")
	case e.repeats:
		refuse(reasonRepeatedKey, jsonrpc.CodeInvalidRequest, textRepeatedKey)
	case !agrees && !jsontext.Value(request.Body).IsValid(jsontext.AllowDuplicateNames(true)): // so its name could not be read
		refuse("", jsonrpc.CodeParseError, "the body is not valid JSON, or is nested past the limit on depth")
	case !agrees:
		refuse("header-mismatch", mcp.CodeHeaderMismatch, "header mismatch: Mcp-Method and Mcp-Name must equal the method and name in the body")
	default:
		s.sdkPath(ctx, request, *p)
		refused := request.Method == http.MethodPost && reply.Status >= http.StatusBadRequest
		if reply.Call.Outcome == "" && (refused || e.method == methodCall) {
			s.audit(p, e.refusal("", reply.Status), link.Call{})
		}
	}
}

// What HTTP and stdio both say of a message that they refuse.
const (
	reasonBatch       = "batch"
	reasonRepeatedKey = "repeated-key"
	textRepeatedKey   = "an object in the message has the same key twice"
)

// appendError appends the answer to a message, whose id may not be known. text is plain ASCII.
func appendError(dst []byte, id jsontext.Value, code int, text string) []byte {
	if id == nil {
		id = jsontext.Value("null")
	}
	return fmt.Appendf(dst, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", id, code, text)
}

// sdkPath has the SDK answer a request.
func (s *Server) sdkPath(ctx context.Context, request *link.Request, p peer) {
	in := &http.Request{
		Method: request.Method,
		URL:    &url.URL{Path: endpoint},
		Header: http.Header{},
		Body:   io.NopCloser(bytes.NewReader(request.Body)),
	}
	request.Header.CopyTo(in.Header)
	if name := in.Header.Get(headerName); name != "" {
		in.Header.Set(headerName, decodeHeader(name)) // the SDK would compare it as it is
	}
	out := replyWriter{p.reply, http.Header{}}
	// This returns only when the call has, even if the client has gone.
	s.sdkHTTP.ServeHTTP(out, in.WithContext(withPeer(ctx, &p)))
	out.WriteHeader(http.StatusOK)
}

// replyWriter collects what the SDK writes.
type replyWriter struct {
	reply  *link.Reply
	header http.Header
}

func (w replyWriter) Header() http.Header { return w.header }

func (w replyWriter) WriteHeader(status int) {
	if w.reply.Status != 0 {
		return
	}
	w.reply.Status = status
	for _, name := range []string{"Content-Type", "Cache-Control", "Allow"} {
		if value := w.header.Get(name); value != "" {
			w.reply.Header = append(w.reply.Header, link.Field{Name: name, Value: value})
		}
	}
}

func (w replyWriter) Write(data []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	w.reply.Body = append(w.reply.Body, data...)
	return len(data), nil
}
