package telemetry

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/link"
	"mcpdb/runtime/metrics"
)

const (
	keyAccount = attribute.Key("mcpdb.account")
	keyServer  = attribute.Key("mcpdb.server")
	keyOutcome = attribute.Key("mcpdb.outcome")
	keyTool    = attribute.Key("gen_ai.tool.name")
)

// span is what a request's spans are made from, away from the path of the call.
// It has no room for an argument, a pin or a subject.
type span struct {
	Trace
	start, end                       time.Time
	status                           int
	account, server, release, reason string
	tool                             metrics.Tool
	call                             link.Call
}

// spanBytes is about what a queued span keeps alive, or takes on the wire.
const spanBytes = 1 << 10

func (t *Telemetry) addSpan(s span) {
	// The call's texts are parts of the whole reply's, which is not to be kept.
	s.call.Tool, s.call.Outcome = "", audit.Outcome([]byte(s.call.Outcome))
	t.spans.add(s, spanBytes)
}

// spanExporter returns nil without a collector.
func spanExporter(collector string) (sender[span], error) {
	if collector == "" {
		return nil, nil
	}
	address, addressErr := endpoint(collector, "traces")
	self, err := identity()
	if err := errors.Join(addressErr, err); err != nil {
		return nil, fmt.Errorf("traces: %w", err)
	}
	exporter, err := otlptracehttp.New(context.Background(), otlptracehttp.WithEndpointURL(address),
		otlptracehttp.WithRetry(otlptracehttp.RetryConfig(retries)), otlptracehttp.WithTimeout(0)) // the queue sets the deadline
	if err != nil {
		return nil, fmt.Errorf("traces: %w", err)
	}
	var made madeSpans
	tracer := sdktrace.NewTracerProvider(
		sdktrace.WithResource(self), sdktrace.WithSampler(sdktrace.AlwaysSample()), sdktrace.WithSpanProcessor(&made),
	).Tracer(scope)
	var first *span
	return func(ctx context.Context, spans []span) error {
		// A batch that is sent again keeps its span IDs, in case it did arrive.
		if first != &spans[0] {
			first, made.spans = &spans[0], nil
			for i := range spans {
				spans[i].replay(ctx, tracer)
			}
		}
		return exporter.ExportSpans(ctx, made.spans)
	}, nil
}

// replay makes the span of the request and, within it, that of the database call.
func (s *span) replay(ctx context.Context, tracer trace.Tracer) {
	name, method := "request", ""
	if s.tool.Name != "" {
		name, method = "tools/call "+s.tool.Name, "tools/call"
	}
	ctx, request := tracer.Start(trace.ContextWithSpanContext(ctx, s.parent), name,
		trace.WithSpanKind(trace.SpanKindServer), trace.WithTimestamp(s.start), trace.WithAttributes(present(
			attribute.String("mcp.method.name", method), keyTool.String(s.tool.Name),
			keyAccount.String(s.account), keyServer.String(s.server), attribute.String("mcpdb.release", s.release),
			keyOutcome.String(string(s.call.Outcome)), attribute.String("mcpdb.reason", s.reason),
			attribute.Int("http.response.status_code", s.status),
		)...))
	defer s.finish(request, s.end)
	if s.call.DatabaseStart == 0 {
		return
	}
	start := time.Unix(0, s.call.DatabaseStart)
	_, database := tracer.Start(ctx, "database "+s.tool.Name,
		trace.WithSpanKind(trace.SpanKindClient), trace.WithTimestamp(start), trace.WithAttributes(present(
			attribute.String("mcpdb.db_object", s.tool.Object), attribute.String("mcpdb.object_type", s.tool.Type),
			attribute.Int("db.response.returned_rows", s.call.Rows),
		)...))
	s.finish(database, start.Add(s.call.DatabaseTime))
}

func (s *span) finish(made trace.Span, end time.Time) {
	if outcome := string(s.call.Outcome); failed(s.call.Outcome) {
		made.SetAttributes(attribute.String("error.type", outcome))
		made.SetStatus(codes.Error, outcome)
	}
	made.End(trace.WithTimestamp(end))
}

func failed(outcome audit.Outcome) bool { return outcome != audit.OK && outcome != audit.NotFound }

// present leaves out empty strings.
func present(attributes ...attribute.KeyValue) []attribute.KeyValue {
	return slices.DeleteFunc(attributes, func(a attribute.KeyValue) bool {
		return a.Value.Type() == attribute.STRING && a.Value.AsString() == ""
	})
}

// madeSpans is the processor that keeps spans for an export.
type madeSpans struct{ spans []sdktrace.ReadOnlySpan }

func (m *madeSpans) OnEnd(s sdktrace.ReadOnlySpan)                 { m.spans = append(m.spans, s) }
func (*madeSpans) OnStart(context.Context, sdktrace.ReadWriteSpan) {}
func (*madeSpans) ForceFlush(context.Context) error                { return nil }
func (*madeSpans) Shutdown(context.Context) error                  { return nil }
