package server

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/call"
	"mcpdb/runtime/link"
)

// ServeStdio serves one client, a message a line, with the context values in
// environ. It returns when in has ended and every call is answered, or ctx ends.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer, environ []string) error {
	p := &peer{caller: new(link.Caller), context: call.ContextFromEnv(s.definition.Contexts, environ), spool: newSpool()}
	if p.context.Refusal != nil {
		s.log.Warn("every call will be refused", "reason", p.context.Refusal)
	}
	err := s.sdk.Run(withPeer(ctx, p), &lineTransport{
		in:    bufio.NewReader(in),
		out:   out,
		spool: p.spool,
		// Well above the limit on arguments, whose refusal can name the call and the argument.
		maxLine: max(16<<20, 2*s.definition.Limits.MaxRequestBytes),
		refused: func(record *audit.Record) { s.audit(p, record, link.Call{}) },
	})
	if ctx.Err() != nil {
		return nil //nolint:nilerr // stopping was asked for
	}
	return err
}

// lineTransport differs from the SDK's stdio transport in two ways: a bad line
// is answered and does not end the session, and the end of the input does not
// cancel the calls that came before it.
type lineTransport struct {
	in      *bufio.Reader
	maxLine int
	refused func(*audit.Record)
	spool   *spool

	messages chan jsonrpc.Message // closed when the input has ended and all is answered
	closed   chan struct{}
	close    func()

	mu         sync.Mutex
	out        io.Writer
	unanswered map[jsonrpc.ID]*envelope
	answered   sync.WaitGroup
}

func (t *lineTransport) Connect(context.Context) (mcp.Connection, error) {
	t.messages, t.closed, t.unanswered = make(chan jsonrpc.Message), make(chan struct{}), map[jsonrpc.ID]*envelope{}
	t.close = sync.OnceFunc(func() { close(t.closed) })
	go t.pump()
	return t, nil
}

func (t *lineTransport) pump() {
	defer close(t.messages)
	defer t.answered.Wait()
	for {
		line, err := t.readLine()
		if message := t.accept(line); message != nil {
			select {
			case t.messages <- message:
			case <-t.closed:
				return
			}
		}
		if err != nil {
			return
		}
	}
}

// readLine returns the next line, of which it keeps little more than maxLine.
func (t *lineTransport) readLine() (line []byte, err error) {
	for {
		part, err := t.in.ReadSlice('\n')
		if len(line) <= t.maxLine {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// accept returns the message on a line, or answers the line itself.
func (t *lineTransport) accept(line []byte) jsonrpc.Message {
	if len(line) > t.maxLine {
		return t.refuse(new(envelope), reasonTooLarge, jsonrpc.CodeInvalidRequest, fmt.Sprintf("a message may take at most %d bytes", t.maxLine))
	}
	if line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))); len(line) == 0 {
		return nil
	}
	const notOne = "a line must hold one JSON-RPC 2.0 message, and no batch"
	e := readEnvelope(line)
	message, err := jsonrpc.DecodeMessage(line)
	switch {
	case e.repeats:
		return t.refuse(e, reasonRepeatedKey, jsonrpc.CodeInvalidRequest, textRepeatedKey)
	case err == nil:
	case !jsontext.Value(line).IsValid():
		return t.refuse(e, "", jsonrpc.CodeParseError, "the line is not valid JSON")
	case e.batch:
		return t.refuse(e, reasonBatch, jsonrpc.CodeInvalidRequest, notOne)
	default:
		return t.refuse(e, "", jsonrpc.CodeInvalidRequest, notOne)
	}
	switch request, ok := message.(*jsonrpc.Request); {
	case ok && request.IsCall() && !t.expect(request.ID, e):
		e.id = nil // or this would pass for the other's answer
		return t.refuse(e, "", jsonrpc.CodeInvalidRequest, "the id is that of a request that is still running")
	case ok && !request.IsCall() && e.method == methodCall:
		t.refused(e.refusal("", 0)) // without an id it can have no answer
		return nil
	}
	return message
}

func (t *lineTransport) expect(id jsonrpc.ID, e *envelope) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.unanswered[id] != nil {
		return false
	}
	t.unanswered[id] = e
	t.answered.Add(1)
	return true
}

func (t *lineTransport) refuse(e *envelope, reason string, code int, text string) jsonrpc.Message {
	t.refused(e.refusal(reason, 0))
	t.mu.Lock()
	defer t.mu.Unlock()
	_, _ = t.out.Write(appendError(nil, e.id, code, text)) // the next reply's write will report a failure
	return nil
}

func (t *lineTransport) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-t.messages:
		if ok {
			return message, nil
		}
	case <-t.closed:
	case <-ctx.Done():
	}
	return nil, io.EOF
}

func (t *lineTransport) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	t.mu.Lock()
	defer t.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok && t.unanswered[response.ID] != nil {
		// A call that got as far as its tool has a result, and a record already.
		if e := t.unanswered[response.ID]; e.method == methodCall && response.Error != nil && !strings.HasPrefix(response.Error.Error(), textUnknownTool) {
			t.refused(e.refusal("", 0))
		}
		delete(t.unanswered, response.ID)
		defer t.answered.Done()
	}
	if err == nil {
		parts := net.Buffers(t.spool.restore(append(line, '\n')))
		_, err = parts.WriteTo(t.out)
	}
	return err
}

func (t *lineTransport) Close() error {
	t.close()
	return nil
}

func (t *lineTransport) SessionID() string { return "" }
