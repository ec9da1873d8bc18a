package wire_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/oracle/wire"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

var (
	number    = &value.Type{Kind: value.Decimal, Name: "NUMBER", Native: wire.Number, Digits: 38}
	single    = &value.Type{Kind: value.Float, Native: wire.BinaryFloat, Bits: 32, Infinite: true}
	boolean   = &value.Type{Kind: value.Boolean, Native: wire.Boolean}
	text      = &value.Type{Kind: value.Text, Native: wire.Varchar, NotEmpty: true}
	raw       = &value.Type{Kind: value.Bytes, Native: wire.Raw, NotEmpty: true}
	date      = &value.Type{Kind: value.Timestamp, Native: wire.Date}
	timestamp = &value.Type{Kind: value.Timestamp, Native: wire.Timestamp, Scale: 9}
	zoned     = &value.Type{Kind: value.TimestampTZ, Native: wire.TimestampTZ, Scale: 9}
	months    = &value.Type{Kind: value.Interval, Native: wire.YearToMonth}
	seconds   = &value.Type{Kind: value.Interval, Native: wire.DayToSecond, Scale: 9}
	document  = &value.Type{Kind: value.JSON, Native: wire.JSON}
	vector    = &value.Type{Kind: value.Vector, Native: wire.Vector, Elem: single}
	bytes8    = &value.Type{Kind: value.Vector, Native: wire.Vector, Elem: &value.Type{Kind: value.Integer, Bits: 8}}
	object    = &value.Type{Kind: value.Record, Native: wire.Object, Fields: []value.Field{{Name: "day", Type: date}, {Name: "ids", Type: list(number)}}}
)

func list(elem *value.Type) *value.Type {
	return &value.Type{Kind: value.Array, Native: wire.NestedTable, Elem: elem}
}

func bind(t *testing.T, typ *value.Type, form tool.Form, json string) (wire.Bind, error) {
	t.Helper()
	v, err := typ.Decode([]byte(json))
	if err != nil {
		t.Fatalf("%.80s: %v", json, err)
	}
	return wire.In(engine.Arg{Name: "p", Type: typ, Value: v, Form: form})
}

func TestIn(t *testing.T) {
	asText := func(text string) wire.Bind { return wire.Bind{Carrier: wire.AsText, Text: text} }
	const objects = `[{"day":"2026-07-01","ids":[7,null]},null,{}]`
	tests := []struct {
		typ  *value.Type
		form tool.Form
		json string
		want wire.Bind
	}{
		{number, "", `"100.500"`, wire.Bind{Carrier: wire.AsNumber, Text: "100.5"}},
		{number, "", `100.0`, wire.Bind{Carrier: wire.AsNumber, Text: "100"}},
		{number, "", `null`, wire.Bind{Carrier: wire.AsNumber, Null: true}},
		{single, "", `0.1`, wire.Bind{Carrier: wire.AsDouble, Text: "0.1", Double: float64(float32(0.1))}},
		{boolean, "", `false`, wire.Bind{Carrier: wire.AsNumber, Text: "0"}},
		{raw, "", `"AP8="`, wire.Bind{Carrier: wire.AsBytes, Text: "\x00\xff"}},
		{date, "", `"2026-07-01"`, asText("2026-07-01T00:00:00")},
		{timestamp, "", `"0001-01-01T00:00:01.25"`, asText("0001-01-01T00:00:01.250000000")},
		{zoned, "", `"2026-07-01T12:00+05:45"`, asText("2026-07-01T06:15:00.000000000+00:00")},
		{months, "", `"P-14M"`, asText("-1-02")},
		{seconds, "", `"P1WT25H0.50S"`, asText("+8 01:00:00.5")},
		{seconds, "", `"PT0S"`, asText("+0 00:00:00")},
		{vector, "", `[1,2.5]`, asText("[1,2.5]")},
		{object, tool.Present, `null`, wire.Bind{Carrier: wire.AsNumber, Text: "0"}},
		{list(object), tool.Numbers, objects, wire.Bind{Carrier: wire.AsNumbers, List: []string{"3", "1", "2", "7", "", "0", "1", "-1"}}},
		{list(object), tool.Texts, objects, wire.Bind{Carrier: wire.AsTexts, List: []string{"2026-07-01T00:00:00", ""}}},
		{list(single), tool.Texts, `[1]`, wire.Bind{Carrier: wire.AsTexts, List: []string{"3F800000"}}},
		{list(text), tool.Texts, `[]`, wire.Bind{Carrier: wire.AsTexts, List: []string{""}}},
	}
	for _, tt := range tests {
		got, err := bind(t, tt.typ, tt.form, tt.json)
		if diff := cmp.Diff(tt.want, got); diff != "" || err != nil {
			t.Errorf("%s: %v (-want +got):\n%s", tt.json, err, diff)
		}
	}
}

func TestInRefuses(t *testing.T) {
	anyYear := *zoned // so that decoding lets it through
	anyYear.Infinite = true
	many := func(item string, count int) string { return "[" + strings.Repeat(item+",", count-1) + item + "]" }
	tests := []struct {
		typ        *value.Type
		form       tool.Form
		json, want string
	}{
		{&anyYear, "", `"9999-12-31T23:00-02:00"`, `"p" must be in the years 1 to 9999`},
		{&anyYear, "", `"0001-01-01T00:00+01:00"`, `"p" must be in the years 1 to 9999`},
		{list(object), tool.Texts, `[null,{"day":"1582-10-10"}]`, `"p[1].day" must not be from 5 to 14 October 1582`},
		{list(text), tool.Texts, `["` + strings.Repeat("é", 4096) + `"]`, `"p[0]" must be at most 8191 bytes long`},
		{list(raw), tool.Texts, `["` + strings.Repeat("AAAA", 1366) + `"]`, `"p[0]" must be at most 4095 bytes long`},
		{&value.Type{Kind: value.Map, Elem: number}, tool.Texts, `{"` + strings.Repeat("k", 8192) + `":1}`, "keys of at most 8191 bytes"},
		{list(text), tool.Texts, many(`"a"`, wire.MaxTexts+1), "holds 8193 strings"},
		{list(number), tool.Numbers, many("1", wire.MaxNumbers), "holds 32768 numbers"},
		{vector, "", many("1", 65536), "at most 65535 numbers"},
	}
	for _, tt := range tests {
		_, err := bind(t, tt.typ, tt.form, tt.json)
		if _, ok := errors.AsType[*value.Error](err); !ok || !strings.Contains(err.Error(), tt.want) {
			t.Errorf("%.60s gave %v, want %s", tt.json, err, tt.want)
		}
	}
}

func TestPagingCursorIsWireText(t *testing.T) {
	stored := func(typ *value.Type, text string) (wire.Bind, error) {
		return wire.In(engine.Arg{Type: typ, Value: value.Value{Kind: value.Text, Text: text}})
	}
	if got, err := stored(date, " 2026-07-01T14:30:00"); got.Text != "2026-07-01T14:30:00" || err != nil {
		t.Errorf("a date gave %v, %v", got, err)
	}
	if got, err := stored(number, "1; 2"); err == nil {
		t.Errorf("a damaged number gave %v", got)
	}
}

func written(write func(*value.Writer) error) string {
	var w value.Writer
	if err := write(&w); err != nil {
		return fmt.Sprint("error: ", err)
	}
	return string(value.AppendUnescaped(nil, w.Bytes))
}

func TestWriteScalar(t *testing.T) {
	tests := []struct {
		typ        *value.Type
		text, want string
	}{
		{number, "-0.12345678901234567890123456789", "-0.12345678901234567890123456789"},
		{number, "1,5", "error: the database gave no valid NUMBER"},
		{single, "0.10000000149011612", "0.1"},
		{single, "+Inf", `"Infinity"`},
		{date, " 1500-02-29T00:00:00", `"1500-02-29T00:00:00"`},
		{date, "-0044-03-15T00:00:00", "error: it holds a date before the year 1"},
		{timestamp, "2026-07-01T14:30:00.000000000", `"2026-07-01T14:30:00"`},
		{zoned, " 2026-07-01T00:30:00.120000000+02:00", `"2026-06-30T22:30:00.12Z"`},
		{months, "-000000001-06", `"P-1Y-6M"`},
		{months, "-1--6", `"P-1Y-6M"`},
		{seconds, "-000000003 04:05:06,500000000", `"P-3DT-4H-5M-6.5S"`},
		{seconds, "+00 00:00:00.000000", `"PT0S"`},
		{document, `{"a": 1.10}`, `{"a":1.10}`},
		{document, `{"a"`, "error: the database gave no valid json"},
		{vector, "[1.00000001E-001,-2.5E+000]", "[0.1,-2.5]"},
		{bytes8, "[1,-128]", "[1,-128]"},
		{vector, "[5,[2,4],[1,2]]", "error: it holds a sparse vector, and only dense ones are supported"},
	}
	for _, tt := range tests {
		if got := written(func(w *value.Writer) error { return wire.WriteScalar(w, tt.typ, []byte(tt.text)) }); got != tt.want {
			t.Errorf("%q gave %s, want %s", tt.text, got, tt.want)
		}
	}
}

func TestFlatMustMatchItsType(t *testing.T) {
	for _, numbers := range [][]string{nil, {"2", "1"}, {"1", "1", "1"}, {""}} {
		got := written(func(w *value.Writer) error { return wire.Flat{Numbers: numbers}.Write(w, list(number)) })
		if !strings.Contains(got, "do not match its type") {
			t.Errorf("%q gave %s", numbers, got)
		}
	}
}

func TestEmptyLOBIsNotNull(t *testing.T) {
	clob := tool.Column{Type: &value.Type{Kind: value.Text, Native: wire.Clob}}
	outputs := wire.NewOutputs(
		&tool.Tool{Columns: []tool.Column{clob, clob, {Type: text}}, Outs: []tool.Out{{Form: tool.RowCount}, {}, {Column: 1}, {Column: 2}}},
		[]wire.Bind{{Text: "1"}, {}, {Null: true}, {}},
	)
	for column, want := range []string{`""`, "null", "null"} {
		if got := written(func(w *value.Writer) error { return outputs.Write(w, column) }); got != want {
			t.Errorf("column %d is %s, want %s", column, got, want)
		}
	}
}
