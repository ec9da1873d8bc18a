package metrics

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcpdb/db/postgres/pgtest"
	"mcpdb/runtime/audit"
	"mcpdb/runtime/link"
	"mcpdb/runtime/trail"
)

var tools = []Tool{{"get", `SHOP."a\b"`, "table"}, {"unused", "SHOP.P", "procedure"}}

func scrape(t *testing.T, m *Metrics) string {
	state := State{
		Servers: []ServerState{{Name: "shop", Pool: link.PoolStats{Active: 1, Idle: 2, Max: 3, Borrowed: 4, Created: 5, Destroyed: 6, CreateFailed: 7}}},
		Audit:   trail.Stats{Written: 8, Dropped: 9, Pending: 10},
	}
	w := httptest.NewRecorder()
	m.Handler(func(context.Context) State { return state }).ServeHTTP(w, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	return w.Body.String()
}

func busy() *Metrics {
	m := New(Labels{Host: "h"})
	s := m.Server("shop", tools)
	s.Observe(&link.Call{Tool: "get", Outcome: audit.Timeout, Duration: time.Hour}) // falls out of the window
	s = m.Server("shop", tools)                                                     // as after a reload
	for n := range window {
		s.Observe(&link.Call{Tool: "get", Outcome: audit.OK, Duration: time.Duration(window-n) * time.Second, RequestBytes: 1, ResponseBytes: 2})
	}
	s.Observe(&link.Call{Tool: "a caller's text", Outcome: audit.UnknownTool})
	s.Observe(&link.Call{}) // as for tools/list
	return m
}

func TestScrape(t *testing.T) {
	shorten := strings.NewReplacer(
		`config="shop",db_object="SHOP.\"a\\b\"",host="h",object_type="table"`, "TABLE",
		`config="shop",db_object="",host="h",object_type=""`, "NONE",
		`config="shop",host="h",server="shop"`, "SERVER",
		`,server="shop",tool=`, ",",
	)
	got := "\n"
	for line := range strings.Lines(scrape(t, busy())) {
		if rest, ours := strings.CutPrefix(line, "mcpdbwizard_mcp_"); ours {
			got += shorten.Replace(rest)
		}
	}
	const want = `
audit_delivered_total{SERVER} 8
audit_dropped_total{SERVER} 9
audit_pending{SERVER} 10
call_duration_seconds{NONE,"",quantile="0.5"} 0
call_duration_seconds{NONE,"",quantile="0.75"} 0
call_duration_seconds{NONE,"",quantile="0.9"} 0
call_duration_seconds_sum{NONE,""} 0
call_duration_seconds_count{NONE,""} 1
call_duration_seconds{TABLE,"get",quantile="0.5"} 1024
call_duration_seconds{TABLE,"get",quantile="0.75"} 1536
call_duration_seconds{TABLE,"get",quantile="0.9"} 1844
call_duration_seconds_sum{TABLE,"get"} 2.101776e+06
call_duration_seconds_count{TABLE,"get"} 2049
call_duration_seconds_max{NONE,""} 0
call_duration_seconds_max{TABLE,"get"} 2048
calls_total{NONE,outcome="unknown-tool",""} 1
calls_total{TABLE,outcome="ok","get"} 2048
calls_total{TABLE,outcome="timeout","get"} 1
pool_active{SERVER} 1
pool_borrowed_total{SERVER} 4
pool_create_failed_total{SERVER} 7
pool_created_total{SERVER} 5
pool_destroyed_total{SERVER} 6
pool_idle{SERVER} 2
pool_max{SERVER} 3
request_bytes_total{NONE,""} 0
request_bytes_total{TABLE,"get"} 2048
response_bytes_total{NONE,""} 0
response_bytes_total{TABLE,"get"} 4096
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("metrics (-want +got):\n%s", diff)
	}
}

func TestPromtoolAccepts(t *testing.T) {
	if _, err := exec.LookPath("promtool"); err != nil {
		pgtest.Missing(t, "promtool", "it comes with Prometheus")
	}
	promtool := exec.CommandContext(t.Context(), "promtool", "check", "metrics")
	promtool.Stdin = strings.NewReader(scrape(t, busy()))
	if output, err := promtool.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, output)
	}
}

func TestLabelsFromTheEnvironmentNeedNotBeUTF8(t *testing.T) {
	if got := scrape(t, New(Labels{Host: "h\xff", Config: "c\xff"})); !strings.Contains(got, `pool_max{config="c?",host="h?",server="shop"} 3`) {
		t.Errorf("got\n%s", got)
	}
}

func TestObserveAllocatesNothing(t *testing.T) {
	s, call := busy().Server("shop", tools), &link.Call{Tool: "get", Outcome: audit.OK}
	if n := testing.AllocsPerRun(100, func() { s.Observe(call) }); n != 0 {
		t.Errorf("got %v allocations", n)
	}
}

func BenchmarkObserve(b *testing.B) {
	s, call := busy().Server("shop", tools), &link.Call{Tool: "get", Outcome: audit.OK, Duration: time.Millisecond}
	for b.Loop() {
		s.Observe(call)
	}
}
