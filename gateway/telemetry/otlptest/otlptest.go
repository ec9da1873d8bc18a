// Package otlptest is a collector for tests: it decodes OTLP over HTTP, and keeps what it gets.
package otlptest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	logs "go.opentelemetry.io/proto/otlp/logs/v1"
	traces "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
)

// Collector listens on loopback until its test ends.
type Collector struct {
	URL string
	// Down has it cut every connection.
	Down atomic.Bool

	mu      sync.Mutex
	records []*logs.LogRecord
	spans   []*traces.Span
}

// Start starts a collector that takes only requests with this Authorization header.
func Start(tb testing.TB, authorization string) *Collector {
	c := new(Collector)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		switch {
		case err != nil || c.Down.Load():
			panic(http.ErrAbortHandler)
		case r.Header.Get("Authorization") != authorization:
			w.WriteHeader(http.StatusUnauthorized)
		case !c.keep(r.URL.Path, body):
			tb.Errorf("the collector cannot decode a request for %s", r.URL.Path)
		}
	}))
	tb.Cleanup(server.Close)
	c.URL = server.URL
	return c
}

func (c *Collector) keep(path string, body []byte) bool {
	var logData logs.LogsData
	var traceData traces.TracesData
	message := map[string]proto.Message{"/v1/logs": &logData, "/v1/traces": &traceData}[path]
	if message == nil || proto.Unmarshal(body, message) != nil {
		return false
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, resource := range logData.GetResourceLogs() {
		for _, scope := range resource.GetScopeLogs() {
			c.records = append(c.records, scope.GetLogRecords()...)
		}
	}
	for _, resource := range traceData.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			c.spans = append(c.spans, scope.GetSpans()...)
		}
	}
	return true
}

// Records returns the log records so far.
func (c *Collector) Records() []*logs.LogRecord {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.records)
}

// Spans returns the spans so far.
func (c *Collector) Spans() []*traces.Span {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.spans)
}
