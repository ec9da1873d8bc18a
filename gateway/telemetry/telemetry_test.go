package telemetry

import (
	"bytes"
	"context"
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
	common "go.opentelemetry.io/proto/otlp/common/v1"

	"mcpdb/gateway/telemetry/otlptest"
	"mcpdb/runtime/audit"
	"mcpdb/runtime/link"
	"mcpdb/runtime/metrics"
	"mcpdb/runtime/trail"
)

const (
	traceID  = "4bf92f3577b34da6a3ce929d0e0e4736"
	parentID = "00f067aa0ba902b7"
	sampled  = "00-" + traceID + "-" + parentID + "-01"
)

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

type fixture struct {
	*Telemetry
	dir    string
	log    lockedBuffer
	server *metrics.Server
	stop   func()
}

func open(t *testing.T, config Config) *fixture {
	f := &fixture{dir: t.TempDir()}
	config.Dir = f.dir
	var err error
	if f.Telemetry, err = Open(config, slog.New(slog.NewTextHandler(&f.log, nil))); err != nil {
		t.Fatal(err)
	}
	f.server = f.Server("shop", []metrics.Tool{{Name: "get", Object: "public.orders", Type: "table"}})
	f.stop = sync.OnceFunc(func() {
		if err := f.Close(t.Context()); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(f.stop)
	return f
}

// call reports a call whose record holds private values.
func (f *fixture) call(trace Trace) {
	start := time.Now().Add(-time.Second)
	record := audit.Record{
		Start: start, Account: "app", Subject: "private", Server: "shop", Tool: "get", Outcome: audit.OK, TraceID: trace.ID,
		Arguments: []byte(`{"id":"private"}`), AuditArgs: []string{"id"},
	}
	f.Replied(trace, start, f.server, &link.Caller{Account: "app", Subject: "private", Release: "abc"}, &link.Reply{
		Status: http.StatusOK, Audit: record.Append(nil),
		Call: link.Call{Tool: "get", Outcome: audit.OK, Rows: 3, DatabaseStart: start.UnixNano() + 100, DatabaseTime: 50},
	})
}

func (f *fixture) file(t *testing.T) string {
	names, _ := filepath.Glob(filepath.Join(f.dir, "*"))
	text, err := os.ReadFile(names[0])
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func (f *fixture) scrape(t *testing.T, state metrics.State) string {
	w := httptest.NewRecorder()
	f.Metrics(func(context.Context) metrics.State { return state }).ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	return w.Body.String()
}

func wantEqual[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func show(attributes []*common.KeyValue) (text string) {
	for _, a := range attributes {
		if text += " " + a.GetKey() + "=" + a.GetValue().GetStringValue(); a.GetValue().GetIntValue() != 0 {
			text += fmt.Sprint(a.GetValue().GetIntValue())
		}
	}
	return text
}

func TestEveryCopyGetsEveryRecord(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "Authorization=Bearer%20key")
	collector := otlptest.Start(t, "Bearer key")
	var stdout lockedBuffer
	f := open(t, Config{Stdout: &stdout, AuditOTLP: collector.URL + "/"})
	f.Event(audit.Record{Event: audit.Started, Outcome: audit.OK})
	f.call(Trace{ID: traceID})
	f.Replied(Trace{}, time.Now(), f.server, &link.Caller{}, &link.Reply{}) // as for tools/list
	f.Refused(Trace{}, &audit.Record{Start: time.UnixMilli(1234), Outcome: audit.BadToken})
	eventually(t, "the collector", func() bool { return len(collector.Records()) == 3 })
	f.stop()

	var bodies string
	records := collector.Records()
	for _, record := range records {
		bodies += record.GetBody().GetStringValue() + "\n"
	}
	wantEqual(t, "stdout", f.file(t), stdout.String())
	wantEqual(t, "collector", f.file(t), bodies)
	wantEqual(t, "attributes", " mcpdb.account=app mcpdb.server=shop gen_ai.tool.name=get mcpdb.outcome=ok", show(records[1].GetAttributes()[1:]))
	wantEqual(t, "trace", traceID, hex.EncodeToString(records[1].GetTraceId()))
	wantEqual(t, "time", 1234_000_000, records[2].GetTimeUnixNano())
	wantEqual(t, "log", "", f.log.String())
}

func TestSpans(t *testing.T) {
	collector := otlptest.Start(t, "")
	f := open(t, Config{TraceOTLP: collector.URL + "/v1/traces", Sample: 1})
	caller, own := f.Trace(http.Header{"Traceparent": {sampled}}, nil), f.Trace(nil, nil)
	f.call(caller)
	f.Refused(caller, &audit.Record{Start: time.Now(), Outcome: audit.BadToken})
	f.Refused(own, &audit.Record{Start: time.Now(), Account: "app", Server: "private", Outcome: audit.Forbidden, Reason: "no-grant", Status: 403})
	eventually(t, "the collector", func() bool { return len(collector.Spans()) >= 3 })

	var got []string
	spans := collector.Spans()
	for _, s := range spans {
		got = append(got, fmt.Sprintf("%x under %x: %s %s %s%s", s.GetTraceId(), s.GetParentSpanId(), s.GetName(), s.GetKind(), s.GetStatus().GetCode(), show(s.GetAttributes())))
	}
	wantEqual(t, "spans", []string{
		traceID + " under " + hex.EncodeToString(spans[1].GetSpanId()) + ": database get SPAN_KIND_CLIENT STATUS_CODE_UNSET " +
			"mcpdb.db_object=public.orders mcpdb.object_type=table db.response.returned_rows=3",
		traceID + " under " + parentID + ": tools/call get SPAN_KIND_SERVER STATUS_CODE_UNSET mcp.method.name=tools/call gen_ai.tool.name=get " +
			"mcpdb.account=app mcpdb.server=shop mcpdb.release=abc mcpdb.outcome=ok http.response.status_code=200",
		own.ID + " under : request SPAN_KIND_SERVER STATUS_CODE_ERROR " +
			"mcpdb.account=app mcpdb.outcome=forbidden mcpdb.reason=no-grant http.response.status_code=403 error.type=forbidden",
	}, got)
	start := spans[1].GetStartTimeUnixNano()
	wantEqual(t, "the database's times", []uint64{100, 150}, []uint64{spans[0].GetStartTimeUnixNano() - start, spans[0].GetEndTimeUnixNano() - start})
}

func TestWhichCallsAreTraced(t *testing.T) {
	f := open(t, Config{TraceOTLP: otlptest.Start(t, "").URL})
	other := strings.Repeat("ab", 16)
	tests := []struct{ name, header, body, want string }{
		{"no parent", "", "", " false"},
		{"sampled by the caller", sampled, "", traceID + " true"},
		{"not sampled by the caller", strings.TrimSuffix(sampled, "1") + "0", "", traceID + " false"},
		{"malformed", "00-nonsense", "", " false"},
		{"_meta wins", sampled, `{"params":{"_meta":{"traceparent":"00-` + other + `-` + parentID + `-01"}}}`, other + " true"},
		{"malformed _meta", sampled, `{"params":{"_meta":{"traceparent":1}}}`, traceID + " true"},
		{"an argument is no parent", "", `{"params":{"arguments":{"traceparent":"` + sampled + `"}}}`, " false"},
	}
	for _, tt := range tests {
		trace := f.Trace(http.Header{"Traceparent": {tt.header}}, []byte(tt.body))
		wantEqual(t, tt.name, tt.want, fmt.Sprint(trace.ID, " ", trace.sampled))
	}

	f.sample = 0.25
	n := 0
	for range 10_000 {
		if f.Trace(nil, nil).sampled {
			n++
		}
	}
	if n < 2000 || n > 3000 {
		t.Errorf("a quarter of 10,000 is not %d", n)
	}
}

func TestCollectorRestartLosesNothing(t *testing.T) {
	collector := otlptest.Start(t, "")
	collector.Down.Store(true)
	f := open(t, Config{AuditOTLP: collector.URL, TraceOTLP: collector.URL, Sample: 1})
	for range 1000 {
		f.call(f.Trace(nil, nil))
	}
	eventually(t, "the warning", func() bool { return strings.Contains(f.log.String(), "cannot reach the collector") })
	wantEqual(t, "while down", trail.Stats{Pending: 1000}, f.copies[0].counts())
	collector.Down.Store(false)
	eventually(t, "delivery", func() bool { return f.copies[0].counts().Pending+f.spans.counts().Pending == 0 })
	wantEqual(t, "records and spans", []int{1000, 2000}, []int{len(collector.Records()), len(collector.Spans())})
}

func TestHungCollectorIsLoggedAndTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log lockedBuffer
		back := time.Now().Add(time.Hour)
		q := startQueue("sink", func(ctx context.Context, _ []int) error {
			if time.Now().Before(back) {
				<-ctx.Done()
			}
			return ctx.Err()
		}, slog.New(slog.NewTextHandler(&log, nil)))
		defer q.close(t.Context())
		q.add(1, 1)
		time.Sleep(attemptTimeout + time.Second)
		wantEqual(t, "warnings", 1, strings.Count(log.String(), "cannot reach the collector"))
		time.Sleep(time.Hour + time.Minute)
		wantEqual(t, "counts", trail.Stats{Written: 1}, q.counts())
	})
}

func TestMalformedCredentialIsNotLogged(t *testing.T) {
	t.Setenv("OTEL_EXPORTER_OTLP_HEADERS", "Authorization: Bearer private")
	log := open(t, Config{AuditOTLP: otlptest.Start(t, "").URL}).log.String()
	if !strings.Contains(log, "invalid OTEL_EXPORTER_OTLP_HEADERS") || strings.Contains(log, "private") {
		t.Errorf("the log is\n%s", log)
	}
}

func TestCollectorThatRefusesIsLoggedAndCounted(t *testing.T) {
	f := open(t, Config{AuditOTLP: otlptest.Start(t, "Bearer key").URL})
	f.call(Trace{})
	eventually(t, "the error", func() bool { return strings.Contains(f.log.String(), "401") })
	wantEqual(t, "counts", trail.Stats{Dropped: 1}, f.copies[0].counts())
}

func TestBlockedStdoutHoldsUpNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reader, stdout := io.Pipe()
		defer reader.Close() //nolint:errcheck // it cannot fail
		f := open(t, Config{Stdout: stdout})
		line := []byte(strings.Repeat("x", 1<<20-1) + "\n")
		for range 20 {
			f.Replied(Trace{}, time.Now(), f.server, &link.Caller{}, &link.Reply{Audit: line})
			time.Sleep(time.Second)
		}
		wantEqual(t, "stdout", trail.Stats{Pending: 16, Dropped: 4}, f.copies[0].counts())
		wantEqual(t, "files", trail.Stats{Written: 20}, f.trail.Stats())
		f.stop()
		for _, want := range []string{`fallen too far behind: calls go on" sink=audit_stdout`, "delivered=0 lost=20"} {
			if !strings.Contains(f.log.String(), want) {
				t.Errorf("the log lacks %q:\n%s", want, f.log.String())
			}
		}
	})
}

func TestMetrics(t *testing.T) {
	f := open(t, Config{Stdout: io.Discard})
	f.Refused(Trace{}, &audit.Record{Server: "a caller's text", Outcome: audit.Forbidden, Reason: "no-grant"})
	f.Count(&audit.Record{Outcome: audit.Forbidden, Reason: "no-grant"})
	f.Event(audit.Record{Event: audit.Reloaded, Outcome: audit.OK})
	f.Event(audit.Record{Event: audit.ServerExited, Server: "shop", Outcome: audit.OK})
	f.Event(audit.Record{Event: audit.ServerExited, Server: "shop", Outcome: audit.Error})
	f.stop()
	got := "\n"
	state := metrics.State{Stale: true, CertificateExpiry: time.Unix(1000, 0), Servers: []metrics.ServerState{{Name: "shop", Release: "abc"}}}
	for line := range strings.Lines(f.scrape(t, state)) {
		if rest, ours := strings.CutPrefix(line, "mcpdb_gateway_"); ours {
			got += rest
		}
	}
	wantEqual(t, "metrics", `
certificate_expiry_timestamp_seconds 1000
export_delivered_total{sink="audit_stdout"} 4
export_dropped_total{sink="audit_stdout"} 0
export_pending{sink="audit_stdout"} 0
refusals_total{outcome="forbidden",reason="no-grant"} 2
reloads_total{outcome="error"} 0
reloads_total{outcome="ok"} 1
server_info{release="abc",server="shop"} 1
server_restarts_total{server="shop"} 1
server_up{server="shop"} 0
stale 1
`, got)
}

func TestCallAllocatesNothingByDefault(t *testing.T) {
	f := open(t, Config{})
	header, caller := http.Header{"Traceparent": {sampled}}, new(link.Caller)
	reply := &link.Reply{Audit: []byte("{}\n"), Call: link.Call{Tool: "get", Outcome: audit.OK}}
	wantEqual(t, "allocations", 0, testing.AllocsPerRun(1000, func() { f.Replied(f.Trace(header, nil), time.Time{}, f.server, caller, reply) }))
}
