// Package call runs one tool: it checks the arguments, chooses and binds the
// SQL, has the engine run it, and words the answer.
//
// Every transport goes through [Runner.Run], so they cannot differ in what they
// check or say.
package call

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/engine"
	"mcpdb/runtime/tool"
)

// Runner runs the tools of one server. It is safe for concurrent use.
type Runner struct {
	server  *tool.Server
	engine  engine.Engine
	log     *slog.Logger
	limiter *rate.Limiter // nil without a rate
	tools   map[string]*Tool
}

// Tool is a tool, ready to be called.
type Tool struct {
	*tool.Tool
	// binds is worked out at the first call, so that a server starts at once.
	binds func() *bindings
}

// NewRunner makes the runner for a server. Faults that an operator must see go to log.
func NewRunner(server *tool.Server, e engine.Engine, log *slog.Logger) *Runner {
	r := &Runner{server: server, engine: e, log: log, tools: make(map[string]*Tool, len(server.Tools))}
	if limit := server.Limits.Rate; limit > 0 {
		r.limiter = rate.NewLimiter(rate.Limit(limit), server.Limits.Bucket())
	}
	for _, t := range server.Tools {
		r.tools[t.Name] = &Tool{t, sync.OnceValue(func() *bindings { return newBindings(t) })}
	}
	return r
}

// Tool returns the tool of that name, or nil.
func (r *Runner) Tool(name string) *Tool { return r.tools[name] }

// Answer is what a call came to.
type Answer struct {
	Outcome audit.Outcome
	// Problem is the text of a tool error. It is empty if the call succeeded.
	Problem string
	// Truncated is the JSON of a second block, for a result that is not whole.
	Truncated string
	Rows      int
	// Sent is when the call went to the database, and zero if it never did.
	Sent         time.Time
	DatabaseTime time.Duration
}

// state holds the memory of one call, for the next to reuse.
type state struct {
	binder binder
	call   engine.Call
	result engine.Result
	// sent and took are the timings of the database call.
	sent time.Time
	took time.Duration
}

var states = sync.Pool{New: func() any { return new(state) }}

// Run calls t. If it succeeds, the result is appended to dst as a
// [value.Writer] writes it.
func (r *Runner) Run(ctx context.Context, dst []byte, t *Tool, arguments []byte, pins Context) ([]byte, Answer) {
	s := states.Get().(*state)
	defer states.Put(s)
	s.sent, s.took = time.Time{}, 0
	answer, err := r.run(ctx, s, dst, t, arguments, pins)
	written := s.result.Bytes
	s.result.Bytes = nil
	if err != nil {
		written, answer = dst, r.refusal(t, err)
	}
	answer.Sent, answer.DatabaseTime = s.sent, s.took
	return written, answer
}

func (r *Runner) run(ctx context.Context, s *state, dst []byte, t *Tool, arguments []byte, pins Context) (Answer, error) {
	limits := &r.server.Limits
	switch {
	case r.limiter != nil && !r.limiter.Allow():
		return Answer{}, errRate
	case pins.Refusal != nil:
		return Answer{}, pins.Refusal
	case len(pins.Values) != len(r.server.Contexts):
		return Answer{}, &ContextError{"This server was given no context."}
	case len(arguments) > limits.MaxRequestBytes:
		return Answer{}, oversized(arguments, limits.MaxRequestBytes)
	}
	b := &s.binder
	if err := b.load(r.server, t, arguments, pins.Values); err != nil {
		return Answer{}, err
	}
	s.call = engine.Call{Tool: t.Tool, Context: pins.Values, Statement: s.call.Statement}
	b.render(&s.call, r.engine.Placeholder())
	s.result = engine.Result{MaxRows: b.limit, MaxBytes: limits.MaxResultBytes, LastKey: s.result.LastKey}
	s.result.Reset(dst)
	s.call.Rows = openResult(t.Tool, &s.result)

	s.sent = time.Now()
	ctx, cancel := context.WithDeadline(ctx, s.sent.Add(limits.Timeout.Duration()))
	defer cancel()
	err := r.engine.Run(ctx, &s.call)
	if s.took = time.Since(s.sent); err != nil {
		return Answer{}, interrupted(ctx, err)
	}
	if s.call.Affected == 0 && r.intercepted(ctx, s) {
		return takenOver(&s.result), nil
	}
	return closeResult(&s.call, b)
}

// intercepted reports whether a write that changed no row had one to change.
func (r *Runner) intercepted(ctx context.Context, s *state) bool {
	t := s.call.Tool
	if t.Probe == nil || s.binder.misfit() != nil {
		return t.Shape == tool.Inserted
	}
	probe := engine.Call{
		Tool:    &tool.Tool{Name: t.Name, Effect: tool.Read, Shape: tool.OneRow, SQL: t.Probe},
		Context: s.call.Context,
		Rows:    engine.Rows{Result: &engine.Result{MaxRows: 1, MaxBytes: s.result.MaxBytes}, Single: true},
	}
	s.binder.write(&probe.Statement, t.Probe)
	// The write is committed, so a failure here must not be reported as its failure.
	return r.engine.Run(ctx, &probe) != nil || probe.Rows.Added() > 0
}
