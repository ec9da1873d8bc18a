package value_test

import (
	"errors"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/runtime/value"
)

var (
	int64Type = &value.Type{Kind: value.Integer, Bits: 64}
	textType  = &value.Type{Kind: value.Text}
	order     = &value.Type{Kind: value.Record, Fields: []value.Field{
		{Name: "id", Type: int64Type, Required: true},
		{Name: "note", Type: textType, Default: `"none"`},
		{Name: "grid", Type: &value.Type{Kind: value.Array, Elem: int64Type, MaxDimensions: 2}},
	}}
)

// decodings gives, for each type, JSON that it takes with what that decodes to, and JSON that it refuses.
var decodings = map[string]struct {
	typ     *value.Type
	takes   map[string]string
	refuses []string
}{
	"integer": {
		&value.Type{Kind: value.Integer, Bits: 16},
		map[string]string{`-32768`: "-32768", `"+007"`: "7", `1.0`: "1", `12e2`: "1200", `-0`: "0"},
		[]string{`32768`, `1.5`, `1e-1`, `""`, `" 1"`, `"0x1"`, `"1_0"`, `"NaN"`, `true`, `[1]`, `1e999999999`},
	},
	"integer that a double may have rounded": {
		int64Type,
		map[string]string{`9007199254740991`: "9007199254740991", `9007199254740993`: "9007199254740993", `"9007199254740992"`: "9007199254740992"},
		[]string{`9007199254740992`, `-9007199254740994`, `1e18`, `1152921504606846976`, `1152921504606847000`},
	},
	"decimal": {
		&value.Type{Kind: value.Decimal, Precision: 4, Scale: 2, Infinite: true},
		map[string]string{`99.99`: "99.99", `1.500`: "1.500", `".5"`: "0.5", `15e-2`: "0.15", `"NaN"`: "NaN"},
		[]string{`100`, `0.001`, `"Infinity"`, `"."`, `"1e"`},
	},
	"negative scale": {&value.Type{Kind: value.Decimal, Precision: 2, Scale: -3}, map[string]string{`99000`: "99000", `0`: "0"}, []string{`1500`, `100000`}},
	"large scale":    {&value.Type{Kind: value.Decimal, Precision: 2, Scale: 4}, map[string]string{`0.0099`: "0.0099"}, []string{`0.01`, `0.00001`}},
	"float": {
		&value.Type{Kind: value.Float, Bits: 32},
		map[string]string{`0.1`: "0.1", `1e30`: "1e30", `-0`: "-0"},
		[]string{`1e39`, `1e-60`, `"inf"`, `"Infinity"`, `"0x1p2"`},
	},
	"bounds": {
		&value.Type{Kind: value.Decimal, Min: "-1.5", Max: "10", Infinite: true},
		map[string]string{`-1.50`: "-1.50", `9.99`: "9.99", `1e1`: "10"},
		[]string{`-1.51`, `10.01`, `"NaN"`},
	},
	"text":  {&value.Type{Kind: value.Text, Length: 2}, map[string]string{`"é😀"`: "é😀", `""`: ""}, []string{`"abc"`, `"\u0000"`, `"\ud800"`, "\"\xff\"", `1`}},
	"bytes": {&value.Type{Kind: value.Bytes}, map[string]string{`"AP8="`: "\x00\xff"}, []string{`"AP8"`, `"\\x00"`}},
	"date": {
		&value.Type{Kind: value.Date},
		map[string]string{`"2024-02-29"`: "2024-02-29"},
		[]string{`"2026-02-29"`, `"2026-13-01"`, `"0000-01-01"`, `"2026-1-1"`, `"infinity"`, `"2026-01-01T00:00"`, `20260101`},
	},
	"timestamptz": {
		&value.Type{Kind: value.TimestampTZ, Scale: 3, Infinite: true},
		map[string]string{
			`"2026-07-01 12:00+0545"`: "2026-07-01T06:15:00Z", `"2026-07-01t12:00:00.120000z"`: "2026-07-01T12:00:00.12Z",
			`"9999-12-31T23:00-02"`: "+10000-01-01T01:00:00Z", `"0000-01-01T00:00+01:00"`: "-0001-12-31T23:00:00Z",
		},
		[]string{`"2026-07-01T12:00"`, `"2026-07-01"`, `"2026-07-01T24:00Z"`, `"2026-07-01T12:00:00.0001Z"`, `"2026-07-01T12:00+16:00"`},
	},
	"time": {&value.Type{Kind: value.Time}, map[string]string{`"24:00"`: "24:00"}, []string{`"24:00:01"`, `"12:00Z"`, `"12:00:00.5"`}},
	"interval": {
		&value.Type{Kind: value.Interval, Scale: 6, Smallest: "days"},
		map[string]string{`"P-1Y2W"`: "P-1Y2W", `"PT0S"`: "PT0S"},
		[]string{`"P"`, `"P1DT"`, `"PT1H"`, `"1 day"`, `"P0.5D"`},
	},
	"years and months": {
		&value.Type{Kind: value.Interval, Native: value.YearToMonth, Precision: 2},
		map[string]string{`"P-99Y-11M"`: "P-99Y-11M", `"P0Y-1M"`: "P0Y-1M", `"PT0S"`: "PT0S"},
		[]string{`"P1Y-1M"`, `"P1D"`, `"PT1S"`, `"P99Y12M"`, `"P99999999999999999999Y"`},
	},
	"days and seconds": {
		&value.Type{Kind: value.Interval, Native: value.DayToSecond, Precision: 1, Scale: 1},
		map[string]string{`"P9DT23H59M59.9S"`: "P9DT23H59M59.9S"},
		[]string{`"P1M"`, `"P1DT-0.5S"`, `"PT240H"`, `"PT0.01S"`},
	},
	"Oracle's number": {
		&value.Type{Kind: value.Decimal, Name: "NUMBER", Digits: 38},
		map[string]string{
			"0." + strings.Repeat("3", 40): "0." + strings.Repeat("3", 40), `"9e125"`: "9" + strings.Repeat("0", 125),
			`1e-130`: "0." + strings.Repeat("0", 129) + "1",
		},
		[]string{"3." + strings.Repeat("3", 39), "0.0" + strings.Repeat("3", 40), `"1e126"`, `9e-131`},
	},
	"digits":         {&value.Type{Kind: value.Decimal, Digits: 3}, map[string]string{`12300`: "12300"}, []string{`1.234`}},
	"text not empty": {&value.Type{Kind: value.Text, NotEmpty: true}, map[string]string{`" "`: " "}, []string{`""`}},
	"bounded bytes":  {&value.Type{Kind: value.Bytes, NotEmpty: true, Length: 1}, map[string]string{`"AA=="`: "\x00"}, []string{`""`, `"AP8="`}},
	"bounded list":   {&value.Type{Kind: value.Array, Elem: int64Type, Length: 2}, map[string]string{`[1,2]`: "{1 2}"}, []string{`[1,2,3]`}},
	"integer vector": {
		&value.Type{Kind: value.Vector, Elem: &value.Type{Kind: value.Integer, Bits: 8}},
		map[string]string{`[-128,127]`: "{-128 127}"},
		[]string{`[128]`, `[0.5]`, `[]`, `{"length":2,"indices":[0],"values":[1]}`},
	},
	"map": {
		&value.Type{Kind: value.Map, Elem: int64Type},
		map[string]string{`{"a":1,"A":2}`: "{1 2}"},
		[]string{`{"":1}`, `{"\u0000":1}`, `{"a":1,"a":2}`, `{"a":"b"}`, `[1]`, `{"a":1`},
	},
	"cidr": {&value.Type{Kind: value.CIDR}, map[string]string{`"10.0.0.0/8"`: "10.0.0.0/8"}, []string{`"10.0.0.1/8"`, `"fe80::1%eth0"`, `"10/8"`}},
	"json": {&value.Type{Kind: value.JSON}, map[string]string{`{ "a" : [1.10, "\u00e9"] }`: `{"a":[1.10,"\u00e9"]}`}, []string{`{"a":1,"a":2}`, `{`}},
	"range": {
		&value.Type{Kind: value.Range, Elem: int64Type},
		map[string]string{`"[1, 5)"`: "[){1 5}", `"(,\"2\"]"`: "(]{null 2}", `"empty"`: "empty"},
		[]string{`"[1,5"`, `"[1,2,3]"`, `"[a,b]"`, `"[1,2) "`, `"1,2"`},
	},
	"multirange": {
		&value.Type{Kind: value.Multirange, Elem: int64Type},
		map[string]string{`"{[1,2), empty}"`: "{[){1 2} empty}", `"{}"`: ""},
		[]string{`"{"`, `"{[1,2),}"`, `"[1,2)"`, `"{}x"`},
	},
	"vector": {
		&value.Type{Kind: value.Vector, Length: 2, Elem: &value.Type{Kind: value.Float, Bits: 32}},
		map[string]string{`[1,2.5]`: "{1 2.5}"},
		[]string{`[1]`, `[1,null]`, `[[1,2]]`},
	},
	"record": {
		order,
		map[string]string{`{"grid":[[1],[null]],"id":1,"note":null}`: "{1 none {{1} {null}}}"},
		[]string{`{}`, `{"id":null}`, `{"id":1,"grid":[[[1]]]}`, `{"id":1,"grid":[[1],2]}`, `[]`},
	},
}

func show(v value.Value) string {
	if v.Null {
		return "null"
	}
	if v.Items == nil {
		return v.Text
	}
	items := make([]string, len(v.Items))
	for i, item := range v.Items {
		items[i] = show(item)
	}
	return v.Text + "{" + strings.Join(items, " ") + "}"
}

func TestDecode(t *testing.T) {
	for name, tt := range decodings {
		t.Run(name, func(t *testing.T) {
			for input, want := range tt.takes {
				if v, err := tt.typ.Decode([]byte(input)); err != nil || show(v) != want {
					t.Errorf("Decode(%s) = %q, %v; want %q", input, show(v), err, want)
				}
			}
			for _, input := range tt.refuses {
				if v, err := tt.typ.Decode([]byte(input)); err == nil {
					t.Errorf("Decode(%s) = %q, want an error", input, show(v))
				}
			}
		})
	}
}

func TestErrorsNameTheArgument(t *testing.T) {
	input := &value.Type{Kind: value.Record, Fields: []value.Field{{Name: "orders", Type: &value.Type{Kind: value.Array, Elem: order}}}}
	for arguments, want := range map[string]string{
		`{"orders":[{"id":1},{"id":1,"note":5}]}`: `Argument "orders[1].note" must be a string without NUL characters.`,
		`{"orders":[{"id":1,"Notes":""}]}`:        `Argument "orders[0].Notes" is unknown. Did you mean "note"? Accepted: id, note, grid.`,
		`{"orders":[],"orders":[]}`:               `Argument "orders" is given more than once.`,
	} {
		if _, err := input.Decode([]byte(arguments)); err == nil || err.Error() != want {
			t.Errorf("Decode(%s)\n got: %v\nwant: %s", arguments, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, tt := range decodings {
		for input := range tt.takes {
			f.Add(input)
		}
		for _, input := range tt.refuses {
			f.Add(input)
		}
	}
	f.Fuzz(func(t *testing.T, input string) {
		if !jsontext.Value(input).IsValid() {
			return
		}
		for name, tt := range decodings {
			v, err := tt.typ.Decode([]byte(input))
			if _, explained := errors.AsType[*value.Error](err); err != nil && !explained {
				t.Errorf("%s: %q gave %v", name, input, err)
			}
			if kind := tt.typ.Kind; v.Given() && v.Items == nil && kind != value.Bytes && kind != value.JSON && (tt.typ.Elem == nil || kind == value.Range) {
				if again, err := tt.typ.Parse(v.Text); err != nil || again.Text != v.Text {
					t.Errorf("%s: %q gave %q, and that gave %q, %v", name, input, v.Text, again.Text, err)
				}
			}
		}
	})
}

// A Writer's bytes are the inside of a JSON string that holds the result.
func FuzzWriter(f *testing.F) {
	for _, text := range []string{"", `"\`, "\x00\n\x7f é\u2028😀", "\xff", `{"a b" : [1.10, "\\\"\n"]}`, "-1.5e+3", "01", "1."} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var w value.Writer
		result := func() string {
			var result string
			err := json.Unmarshal(append(w.Bytes, '"'), &result)
			if err != nil || len(result) != w.Size() || result != string(value.AppendUnescaped(nil, w.Bytes[1:])) {
				t.Fatalf("%q was written as %s, of size %d: %v", text, w.Bytes, w.Size(), err)
			}
			return result
		}
		w.Reset([]byte(`"`))
		if err := w.String([]byte(text)); (err == nil) != utf8.ValidString(text) {
			t.Fatalf("String(%q) = %v", text, err)
		} else if want, _ := jsontext.AppendQuote(nil, text); err == nil && result() != string(want) {
			t.Errorf("String(%q) wrote %s", text, result())
		}

		compact := jsontext.Value(text)
		valid := compact.IsValid() && compact.Compact() == nil
		if w.Clear(); valid {
			if w.JSON([]byte(text)); result() != string(compact) {
				t.Errorf("JSON(%q) wrote %s", text, result())
			}
		}
		if want := valid && compact.Kind() == '0' && string(compact) == text; value.IsNumber([]byte(text)) != want {
			t.Errorf("IsNumber(%q) = %t", text, !want)
		}
	})
}

func TestPropertyName(t *testing.T) {
	for name, want := range map[string]string{
		"Unit Price": "unit_price", "größe": "grosse", "Ærø": "aero", "名前": "u540du524d", "2nd": "_2nd", "?column?": "_column_", "": "_",
	} {
		if got := value.PropertyName(name); got != want {
			t.Errorf("PropertyName(%q) = %q, want %q", name, got, want)
		}
	}
	long := strings.Repeat("名", 20)
	a, b := value.PropertyName(long+"a"), value.PropertyName(long+"b")
	if a == b || !regexp.MustCompile(`^[a-z_][a-z0-9_]{63}$`).MatchString(a) {
		t.Errorf("two long names became %q and %q", a, b)
	}
}

func TestOffsetCannotCarryAYearOutOfRange(t *testing.T) {
	for _, text := range []string{"9999-12-31T23:00-02:00", "0001-01-01T00:00+01:00"} {
		if _, err := (&value.Type{Kind: value.TimestampTZ}).Parse(text); err == nil || !strings.Contains(err.Error(), "must be in the years 1 to 9999") {
			t.Errorf("%s gave %v", text, err)
		}
	}
}
