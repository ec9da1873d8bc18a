package telemetry

import (
	"bytes"
	"context"
	"encoding/binary"
	"math/rand/v2"
	"net/http"

	"github.com/go-json-experiment/json"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"
)

// Trace is the trace that a request is part of. The zero Trace is none.
type Trace struct {
	ID      string            // in hex
	parent  trace.SpanContext // has no span ID if the trace starts here
	sampled bool
}

// Trace finds the caller's trace in a request's _meta or header, or else may start
// one. The body may be nil.
func (t *Telemetry) Trace(header http.Header, body []byte) Trace {
	if t.spans == nil {
		return Trace{}
	}
	parent := metaParent(body)
	if !parent.IsValid() && header["Traceparent"] != nil {
		parent = extract(propagation.HeaderCarrier(header))
	}
	if parent.IsValid() {
		return Trace{parent.TraceID().String(), parent, parent.IsSampled()}
	}
	if rand.Float64() >= t.sample {
		return Trace{}
	}
	var id trace.TraceID
	randomize(id[:])
	return Trace{id.String(), trace.SpanContext{}.WithTraceID(id), true}
}

func metaParent(body []byte) trace.SpanContext {
	if !bytes.Contains(body, []byte(`"traceparent"`)) {
		return trace.SpanContext{}
	}
	var message struct {
		Params struct {
			Meta struct {
				Parent string `json:"traceparent"`
				State  string `json:"tracestate"`
			} `json:"_meta"`
		} `json:"params"`
	}
	_ = json.Unmarshal(body, &message) // judging the body is the server's job
	meta := message.Params.Meta
	return extract(propagation.MapCarrier{"traceparent": meta.Parent, "tracestate": meta.State})
}

// maxTraceState is the most that W3C Trace Context asks to have passed on.
const maxTraceState = 512

func extract(carrier propagation.TextMapCarrier) trace.SpanContext {
	parent := trace.SpanContextFromContext(propagation.TraceContext{}.Extract(context.Background(), carrier))
	if len(carrier.Get("tracestate")) > maxTraceState {
		return parent.WithTraceState(trace.TraceState{})
	}
	return parent
}

// randomize fills an ID, whose length is a multiple of 8.
func randomize(id []byte) {
	for ; len(id) > 0; id = id[8:] {
		binary.BigEndian.PutUint64(id, max(1, rand.Uint64()))
	}
}
