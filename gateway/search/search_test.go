package search

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"mcpdb/runtime/audit"
)

func folder(tb testing.TB, files map[string]string) string {
	dir := tb.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

// run returns the times of the matches, and what was skipped.
func run(t *testing.T, dir string, q Query) (times []int64, skipped []string) {
	t.Helper()
	err := Run(t.Context(), dir, &q, func(line []byte) error {
		var record struct {
			Time int64 `json:"ts"`
		}
		err := json.Unmarshal(line, &record)
		times = append(times, record.Time)
		return err
	}, func(err error) { skipped = append(skipped, strings.ReplaceAll(err.Error(), dir, "")) })
	if err != nil {
		t.Fatal(err)
	}
	return times, skipped
}

func wantEqual[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%.2000s", what, diff)
	}
}

func TestQueries(t *testing.T) {
	dir := folder(t, map[string]string{"a.jsonl": `
{"ts":1,"account":"app","subject":"sue","server":"shop","tool":"orders_get","outcome":"ok","context":{"WHO":"O'Neil \"Zoë\""}}
{"ts":2,"account":"\u0061pp","tool":"orders_list","outcome":"timeout","context":{"WHO":"O\u0027Neil \u0022Zo\u00eb\""}}
{"ts":3,"account":"app2","tool":"rooms_get","values":{"id":42}}
{"ts":4,"values":{"id":"42"}}
{"ts":5,"values":{"id":4.20e1}}
{"ts":6,"values":{"ids":[1,{"id":42}],"flag":true}}
{"ts":7,"args":{"id":"42"}}
{"ts":8,"args":{"row":"{\"id\":42}"}}
{"ts":42,"ms":42,"rows":42,"account":"42","args":["42"],"response":"42","context":{"42":"420"},"values":{"a":{"42":-42},"b":"042","c":[4.2,null]}}
{"ts":50,"args":{"note":"[42 or so"},"values":{"big":12345678901234567890}}
{"ts":60,"event":"reload","outcome":"ok"}
`})
	tests := []struct {
		query Query
		want  []int64
	}{
		{Query{Value: `O'Neil "Zoë"`}, []int64{1, 2}},
		{Query{Value: "O'Neil"}, nil},
		{Query{Value: "WHO"}, nil},
		{Query{Value: "42"}, []int64{3, 4, 5, 6, 7, 8}},
		{Query{Value: "042"}, []int64{42}},
		{Query{Value: "true"}, []int64{6}},
		{Query{Value: "null"}, nil},
		{Query{Value: "12345678901234567890"}, []int64{50}},
		{Query{Value: "12345678901234567891"}, nil},
		{Query{Account: "app"}, []int64{1, 2}},
		{Query{Account: "app", Outcome: "ok"}, []int64{1}},
		{Query{Subject: "sue", Server: "shop"}, []int64{1}},
		{Query{Tool: "*_get"}, []int64{1, 3}},
		{Query{Tool: "orders"}, nil},
		{Query{Event: "reload"}, []int64{60}},
		{Query{Value: "42", Since: time.UnixMilli(4), Until: time.UnixMilli(6)}, []int64{4, 5, 6}},
	}
	for _, tt := range tests {
		got, skipped := run(t, dir, tt.query)
		wantEqual(t, fmt.Sprintf("%+v", tt.query), tt.want, got)
		wantEqual(t, "skipped", nil, skipped)
	}
}

func TestAnyRecordedValueIsFoundAndShownSafely(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringN(1, 20, -1).Draw(t, "text")
		arguments, _ := json.Marshal(map[string][]string{"id": {text}})
		record := rapid.SampledFrom([]audit.Record{
			{Tool: text, Context: []audit.Pair{{Name: text, Value: text}}},
			{Arguments: arguments, AuditArgs: []string{"id"}},
			{Arguments: arguments, Response: &audit.Response{}},
		}).Draw(t, "record")
		line := trim(record.Append(nil))
		for value, want := range map[string]bool{text: true, text + "x": false} {
			if _, got, err := newMatcher(&Query{Value: value}).match(line); got != want || err != nil {
				t.Errorf("%q in %s: got %v, %v", value, line, got, err)
			}
		}
		for _, shown := range [][]byte{AppendText(nil, line), AppendJSON(nil, line)} {
			if bytes.IndexFunc(shown, func(r rune) bool { return !strconv.IsPrint(r) }) != len(shown)-1 {
				t.Errorf("shown as %q", shown)
			}
		}
		var stored, shown any
		if json.Unmarshal(line, &stored) != nil || json.Unmarshal(AppendJSON(nil, line), &shown) != nil || !cmp.Equal(stored, shown) {
			t.Errorf("%v is shown as %v", stored, shown)
		}
	})
}

func TestText(t *testing.T) {
	record := audit.Record{
		Start: time.UnixMilli(1700000000123), Account: "app", Server: "shop", Release: strings.Repeat("ab", 32), Tool: "x outcome=ok\x1b[2J",
		Outcome: audit.UnknownTool, Arguments: []byte(`{"id":7,"card":1}`), AuditArgs: []string{"id"}, Context: []audit.Pair{{Name: "WHO", Value: "Zoë B"}},
	}
	wantEqual(t, "line", `2023-11-14T22:13:20.123Z account=app server=shop release=abababababab tool="x outcome=ok\x1b[2J" outcome=unknown-tool `+
		`ms=0 args.id=7 context.WHO="Zoë B" rows=0`+"\n", string(AppendText(nil, trim(record.Append(nil)))))
}

func TestOrderAcrossWritersAndSlowCalls(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var texts [3][]byte
	var want []int64
	for n := range int64(20_000) {
		at := 100_000 + n - random.Int64N(5)
		if n%1000 == 0 {
			at -= random.Int64N(30_000)
		}
		record, writer := audit.Record{Start: time.UnixMilli(at)}, random.IntN(len(texts))
		texts[writer], want = record.Append(texts[writer]), append(want, at)
	}
	slices.Sort(want)
	dir := folder(t, map[string]string{"a.jsonl": string(texts[0]), "b.jsonl": string(texts[1]), "c.jsonl": string(texts[2])})
	got, _ := run(t, dir, Query{})
	wantEqual(t, "all", want, got)
	got, _ = run(t, dir, Query{Since: time.UnixMilli(90_000), Until: time.UnixMilli(101_000)})
	wantEqual(t, "some", slices.DeleteFunc(want, func(at int64) bool { return at < 90_000 || at > 101_000 }), got)
}

func TestDamageSpoilsNothingElse(t *testing.T) {
	dir := folder(t, map[string]string{
		"saved.jsonl":  "\ufeff{\"ts\":1}\r\n\r\n  { \"id\": 1, \"ts\": 2 }",
		"torn.jsonl":   "{\"ts\":3}\n{\"ts\":4,\"to\n{\"ts\":5}{\"ts\":5}\n[6]\n{}\n{\"ts\":7}\n{\"ts\":8,",
		"zeros.jsonl":  strings.Repeat("\x00", maxLine+1) + "\n{\"ts\":9,\"long\":\"" + strings.Repeat("x", 3*blockSize) + "\"}\nx\n",
		"old.jsonl.gz": "",
		"notes.txt":    "x",
	})
	got, skipped := run(t, dir, Query{})
	wantEqual(t, "times", []int64{1, 2, 3, 7, 9}, got)
	want := []string{`"/old.jsonl.gz": only files that end in .jsonl are searched`}
	for _, line := range []int{2, 3, 4, 5, 7} {
		want = append(want, damaged("/torn.jsonl", line).Error())
	}
	want = append(want, damaged("/zeros.jsonl", 1).Error(), damaged("/zeros.jsonl", 3).Error())
	wantEqual(t, "skipped", want, slices.Sorted(slices.Values(skipped)))
}

func TestSinceSkipsOnlyEarlierDays(t *testing.T) {
	dir := folder(t, map[string]string{
		"1970-01-01T000000.000Z-0123abcd.jsonl": "not even read",
		"1970-01-02T000000.000Z-0123abcd.jsonl": `{"ts":172799999}`,
	})
	got, skipped := run(t, dir, Query{Since: time.UnixMilli(172799999)})
	wantEqual(t, "times", []int64{172799999}, got)
	wantEqual(t, "skipped", nil, skipped)
}

func TestParseTime(t *testing.T) {
	now := time.Date(2026, 3, 10, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{
		"2026-03-01":                "03-01 00:00:00.000 to 03-01 23:59:59.999",
		"2026-03-01T09:30:00+01:00": "03-01 08:30:00.000 to 03-01 08:30:00.999",
		"2026-03-01t09:30:00.123z":  "03-01 09:30:00.123 to 03-01 09:30:00.123",
		"90m":                       "03-10 10:30:00.000 to 03-10 10:30:00.000",
		"7d":                        "03-03 12:00:00.000 to 03-03 12:00:00.000",
		"2026-03-01T09:30:00":       "",
		"2026-02-30":                "",
		"-1h":                       "",
		"7":                         "",
	} {
		got := ""
		if first, last, err := ParseTime(text, now); err == nil {
			const layout = "01-02 15:04:05.000"
			got = first.UTC().Format(layout) + " to " + last.UTC().Format(layout)
		}
		wantEqual(t, text, want, got)
	}
}

// BenchmarkMillion finds one customer of 50,000 among a million records.
func BenchmarkMillion(b *testing.B) {
	dir := b.TempDir()
	var text []byte
	for n := range 1_000_000 {
		record := audit.Record{
			Start: time.UnixMilli(1700000000000 + int64(n)), Account: "portal", Subject: fmt.Sprint("user", n%50_000), Remote: "192.0.2.1",
			Server: "hotel_customer", Release: strings.Repeat("ab", 32), Tool: "room_bookings_get_by_pk", Outcome: audit.OK, Rows: 1,
			Arguments: fmt.Appendf(nil, `{"booking_id":%d}`, n), AuditArgs: []string{"booking_id"},
			Context: []audit.Pair{{Name: "CUSTOMER_NAME", Value: fmt.Sprint("CUSTOMER ", n%50_000)}},
		}
		if text = record.Append(text); (n+1)%100_000 == 0 {
			if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(n, ".jsonl")), text, 0o600); err != nil {
				b.Fatal(err)
			}
			text = text[:0]
		}
	}
	b.ReportAllocs()
	for b.Loop() {
		found := 0
		err := Run(b.Context(), dir, &Query{Value: "CUSTOMER 123"}, func([]byte) error { found++; return nil }, func(err error) { b.Error(err) })
		if err != nil || found != 20 {
			b.Fatalf("found %d, error %v", found, err)
		}
	}
}
