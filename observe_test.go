package main

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpdb/db/postgres/pgtest"
	"mcpdb/gateway/telemetry/otlptest"
	"mcpdb/runtime/audit"
)

const observedSchema = `
create table room_bookings (booking_id int primary key, customer_name text not null, note text);
insert into room_bookings values (4, 'SUZY BISHOP', null), (5, 'SAM', null);`

const observedConfig = `
database "hotel" { url = "postgres://nobody@127.0.0.1:1/overridden" }
server "hotel_customer" {
  database   = database.hotel
  audit_args = ["booking_id"]
  context "CUSTOMER_NAME" {}
  table "room_bookings" {
    operations = ["read", "create"]
    pin        = { customer_name = context.CUSTOMER_NAME }
  }
}
gateway {
  listen       = "127.0.0.1:0"
  admin_listen = "127.0.0.1:0"
  tls { off = true }
  drain { delay = "0s" }
  release "main" {
    path  = "dist"
    trust = ["k.pub"]
  }
  audit { otlp = %[1]q }
  traces {
    otlp   = %[1]q
    sample = 0
  }
}
account "suzy_app" {
  grant "hotel_customer" {
    tools            = ["*"]
    context_from_url = ["CUSTOMER_NAME"]
  }
}`

// observed is observedConfig, built and running.
type observed struct {
	*workspace
	collector         *otlptest.Collector
	url, admin, token string
	release           string
}

// ask returns the status and the text of an answer. The header is in pairs.
func (o *observed) ask(method, url, body string, header ...string) string {
	r := running{t: o.t, client: http.DefaultClient}
	got := r.send(method, url, strings.NewReader(body), header...)
	return fmt.Sprint(got.StatusCode, " ", got.text)
}

func (o *observed) call(customer, tool, arguments string, header ...string) string {
	return o.ask(http.MethodPost, o.url+"?CUSTOMER_NAME="+customer, request(1, legacy, tool, arguments), append(header, "Authorization", "Bearer "+o.token)...)
}

// search returns what "mcpdb audit" prints, less what differs from run to run.
func (o *observed) search(flags ...string) string {
	found := strings.ReplaceAll(o.run("mcpdb", append([]string{"audit"}, flags...)...), o.release[:12], "RELEASE")
	return regexp.MustCompile(`(?m)^\S+Z |\b(ms|token_id|remote)=\S+ `).ReplaceAllString(found, "")
}

func (o *observed) wantFound(want string, flags ...string) {
	o.t.Helper()
	if diff := cmp.Diff(want, o.search(flags...)); diff != "" {
		o.t.Errorf("audit %v (-want +got):\n%s", flags, diff)
	}
}

func (o *observed) metrics() string {
	return strings.TrimPrefix(o.ask(http.MethodGet, o.admin+"/metrics", ""), "200 ")
}

func TestObservingAGateway(t *testing.T) {
	t.Parallel()
	w, _ := newWorkspace(t, observedSchema)
	o := &observed{workspace: w, collector: otlptest.Start(t, "Bearer key")}
	w.env = append(w.env, "OTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer%20key")
	w.write("main.hcl", fmt.Sprintf(observedConfig, o.collector.URL))
	w.run("sh", "-ec", "mcpdb lock; mcpdb keygen k; mcpdb build --key k.key")
	o.token = w.run("mcpdb", "token", "new", "suzy_app")
	o.release = fmt.Sprintf("%x", sha256.Sum256([]byte(read(t, filepath.Join(w.dir, "dist/manifest.json")))))
	said, stop := w.launch(w.command("mcpdb", "gateway"))
	o.url, o.admin = await(t, said, `Serving (\S+)`), await(t, said, `metrics are at (\S+)`)

	o.auditsCalls()
	o.traces()
	o.auditsReloads()
	o.servesMetrics(t)
	for _, block := range blocks(t, "docs/audit.md", "sh") {
		mustHold(t, w.run("sh", "-ec", block), `context.CUSTOMER_NAME="SUZY BISHOP"`, `"tool":"room_bookings_insert"`, "reason=no-grant", "event=reload")
	}
	o.outlastsAnUnwritableTrail(said)
	stop()

	all := strings.Split(w.run("sh", "-ec", "cat .mcpdb/audit/*"), "\n")
	mustHold(t, all[len(all)-1], `"event":"stop","outcome":"ok"`)
	var copied []string
	for _, record := range o.collector.Records() {
		copied = append(copied, record.GetBody().GetStringValue())
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(all)), slices.Sorted(slices.Values(copied))); diff != "" {
		t.Errorf("records (-files +collector):\n%s", diff)
	}
	if text := strings.Join(all, "\n"); strings.Contains(text, "private") || strings.Contains(text, o.token) {
		t.Errorf("the trail holds a secret, or an argument that audit_args does not list:\n%s", text)
	}
}

const bySuzyApp = "account=suzy_app server=hotel_customer release=RELEASE tool=room_bookings_"

func (o *observed) auditsCalls() {
	o.call("SUZY+BISHOP", "room_bookings_get_by_pk", `{"booking_id":4}`)
	o.call("SAM", "room_bookings_get_by_pk", `{"booking_id":4}`)
	o.call("SUZY+BISHOP", "room_bookings_insert", `{"row":{"booking_id":40,"note":"private"}}`)
	o.call("SAM", "stranger\u202e", `{}`)
	o.ask(http.MethodPost, o.url, "{}", "Authorization", "Bearer private")
	o.ask(http.MethodPost, o.url+"_stranger", "{}", "Authorization", "Bearer "+o.token)

	const suzyReads = bySuzyApp + `get_by_pk outcome=ok args.booking_id=4 context.CUSTOMER_NAME="SUZY BISHOP" rows=1` + "\n"
	o.wantFound(suzyReads+bySuzyApp+`insert outcome=ok args.row.booking_id=40 context.CUSTOMER_NAME="SUZY BISHOP" rows=1`, "--value", "SUZY BISHOP")
	o.wantFound(suzyReads+bySuzyApp+"get_by_pk outcome=not-found args.booking_id=4 context.CUSTOMER_NAME=SAM rows=0", "--value", "4", "--since", "1h")
	o.wantFound("", "--value", "4", "--until", "1h")
	o.wantFound("outcome=bad-token rows=0 status=401 reason=wrong-token", "--outcome", "bad-token")
	mustHold(o.t, o.search("--outcome", "unknown-tool"), `tool="stranger\u202e"`)
}

func (o *observed) traces() {
	const traceID, parentID = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	o.call("SAM", "room_bookings_get_by_pk", `{"booking_id":5}`, "Traceparent", "00-"+traceID+"-"+parentID+"-01")
	mustHold(o.t, o.search("--value", "5"), "trace_id="+traceID)
	eventually(o.t, "the collector got spans", func() bool { return len(o.collector.Spans()) > 0 })
	spans := o.collector.Spans()
	if len(spans) != 2 {
		o.t.Fatalf("got %v", spans)
	}
	database, call := spans[0], spans[1]
	got := []string{hex.EncodeToString(database.GetTraceId()), hex.EncodeToString(call.GetParentSpanId()), string(database.GetParentSpanId()), call.GetName()}
	if diff := cmp.Diff([]string{traceID, parentID, string(call.GetSpanId()), "tools/call room_bookings_get_by_pk"}, got); diff != "" {
		o.t.Errorf("spans (-want +got):\n%s", diff)
	}
	times := []uint64{call.GetStartTimeUnixNano(), database.GetStartTimeUnixNano(), database.GetEndTimeUnixNano() - 1, call.GetEndTimeUnixNano()}
	if !slices.IsSorted(times) || strings.Contains(fmt.Sprint(spans), "SAM") {
		o.t.Errorf("the database's span is not within the call's, or one holds a pin: %v", spans)
	}
}

func (o *observed) auditsReloads() {
	for _, edit := range []struct{ text, outcome string }{{"account {", "error"}, {`account "other" {}`, "ok"}} {
		o.write("more.hcl", edit.text)
		eventually(o.t, "a reload ended in "+edit.outcome, func() bool { return o.search("--event", "reload", "--outcome", edit.outcome) != "" })
	}
	o.wantFound("event=server-start server=hotel_customer release=RELEASE outcome=ok", "--event", "server-start")
}

func (o *observed) servesMetrics(t *testing.T) {
	eventually(t, "the pool was counted", func() bool { return regexp.MustCompile(`pool_borrowed_total\S+ [1-9]`).MatchString(o.metrics()) })
	text := o.metrics()
	mustHold(t, text,
		`object_type="table",outcome="ok",server="hotel_customer",tool="room_bookings_get_by_pk"} 2`,
		`db_object="public.room_bookings"`,
		`object_type="",outcome="unknown-tool",server="hotel_customer",tool=""} 1`,
		`mcpdb_gateway_refusals_total{outcome="forbidden",reason="no-grant"} 1`,
		`mcpdb_gateway_server_info{release="`+o.release+`",server="hotel_customer"} 1`,
		`mcpdb_gateway_server_up{server="hotel_customer"} 1`,
	)
	if strings.Contains(text, "stranger") || strings.Contains(text, "SUZY") {
		t.Errorf("a label holds a caller's text:\n%s", text)
	}
	page := read(t, "docs/metrics.md")
	for _, name := range regexp.MustCompile(`# TYPE (?:mcpdbwizard_mcp|mcpdb_gateway)_(\w+) (\w+)`).FindAllStringSubmatch(text, -1) {
		mustHold(t, page, "| `"+name[1]+"` | "+name[2]+" |")
	}
	rules := blocks(t, "docs/metrics.md", "yaml")[0]
	for _, name := range regexp.MustCompile(`mcpdb\w+`).FindAllString(rules, -1) {
		if !strings.Contains(name, "certificate") { // this gateway has none
			mustHold(t, text, "# TYPE "+name+" ")
		}
	}
	o.write("metrics.txt", text)
	o.write("rules.yml", rules)
	t.Run("promtool", func(t *testing.T) {
		if _, err := exec.LookPath("promtool"); err != nil {
			pgtest.Missing(t, "promtool", "it comes with Prometheus")
		}
		(&workspace{t, o.dir, o.env}).run("sh", "-ec", "promtool check metrics <metrics.txt; promtool check rules rules.yml")
	})
}

func (o *observed) outlastsAnUnwritableTrail(said func() string) {
	dir := filepath.Join(o.dir, ".mcpdb/audit")
	o.run("sh", "-ec", "mv .mcpdb/audit saved; touch .mcpdb/audit")
	stored, answer := 0, ""
	eventually(o.t, "a call was refused", func() bool {
		answer = o.call("BUSY", "room_bookings_insert", fmt.Sprintf(`{"row":{"booking_id":%d}}`, 100+stored))
		if !strings.HasPrefix(answer, `200 {"booking_id"`) {
			return true
		}
		stored++
		return false
	})
	mustHold(o.t, answer, `503 {"error":"audit-unavailable"`)
	mustHold(o.t, o.ask(http.MethodGet, o.admin+"/readyz", ""), "503 the audit trail cannot be written")
	mustHold(o.t, said(), `ERROR msg="cannot write the audit trail`)
	if !regexp.MustCompile(`audit_pending\S+ [1-9]`).MatchString(o.metrics()) {
		o.t.Error("no record is counted as waiting")
	}

	if err := os.Remove(dir); err != nil {
		o.t.Fatal(err)
	}
	eventually(o.t, "service returned", func() bool { return o.ask(http.MethodGet, o.admin+"/readyz", "") == "200 ok\n" })
	o.run("sh", "-ec", "mv saved/* .mcpdb/audit")
	rows := strings.Count(o.call("BUSY", "room_bookings_list", "{}"), "booking_id")
	records := strings.Count(o.search("--value", "BUSY", "--tool", "*_insert", "--outcome", "ok"), "outcome=ok")
	if rows != stored || records != stored {
		o.t.Errorf("%d inserts were answered, %d are stored, and %d are in the trail", stored, rows, records)
	}
	mustHold(o.t, o.search("--outcome", "audit-unavailable"), "tool=room_bookings_insert")
}

func TestManualListsEveryOutcomeAndEvent(t *testing.T) {
	page := read(t, "docs/audit.md")
	for word := range strings.FieldsSeq(strings.NewReplacer("[", "", "]", "").Replace(fmt.Sprint(audit.Outcomes, audit.Events))) {
		mustHold(t, page, " `"+word+"`")
	}
}
