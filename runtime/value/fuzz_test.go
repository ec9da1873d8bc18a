package value_test

import (
	"math/big"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"mcpdb/runtime/value"
)

// A number is taken exactly when math/big finds that it fits, and keeps its value.
func FuzzNumbers(f *testing.F) {
	for _, text := range []string{"0", "-0.0", "+007", ".5", "5.", "99.99", "15e-2", "1e400", "1e-400", "0e5", "-9223372036854775808", "1_0", "0x1", "1/2", "1e+-1", "1e999999999"} {
		f.Add(text, uint8(3), int8(2))
	}
	decimal := regexp.MustCompile(`^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?0*([1-3]?\d?\d|400))?$`)
	power := func(n int) *big.Rat {
		p := new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(max(n, -n))), nil))
		if n < 0 {
			p.Inv(p)
		}
		return p
	}
	f.Fuzz(func(t *testing.T, text string, digits uint8, places int8) {
		precision, scale := 1+int(digits), int(places)
		var exact *big.Rat
		if decimal.MatchString(text) {
			exact, _ = new(big.Rat).SetString(text)
		}
		for typ, fits := range map[*value.Type]func() bool{
			{Kind: value.Decimal}:           func() bool { return true },
			{Kind: value.Integer, Bits: 64}: func() bool { return exact.IsInt() && exact.Num().IsInt64() },
			{Kind: value.Decimal, Min: "-1.5", Max: "10"}: func() bool {
				return exact.Cmp(big.NewRat(-3, 2)) >= 0 && exact.Cmp(big.NewRat(10, 1)) <= 0
			},
			{Kind: value.Decimal, Precision: precision, Scale: scale}: func() bool {
				shifted := new(big.Rat).Mul(exact, power(scale))
				return shifted.IsInt() && shifted.Abs(shifted).Cmp(power(precision)) < 0
			},
		} {
			v, err := typ.Parse(text)
			if want := exact != nil && fits(); want != (err == nil) {
				t.Errorf("%q as %s: %v", text, typ.Accepts(), err)
			} else if want {
				if kept, ok := new(big.Rat).SetString(v.Text); !ok || kept.Cmp(exact) != 0 {
					t.Errorf("%q as %s became %q", text, typ.Accepts(), v.Text)
				}
			}
		}
	})
}

// A timestamp is the instant that package time reads, and its standard form is accepted too.
func FuzzTimestamps(f *testing.F) {
	for _, text := range []string{
		"2024-02-29T23:59:59.123456789+05:45", "2023-02-29T00:00:00Z", "2026-01-01T24:00:00Z", "2026-12-31T23:59:60Z", "2026-01-01 00:00z",
		"0001-01-01T00:00:00+01:00", "9999-12-31T23:59:59-01:00", "0000-12-31T23:30:00-01:00",
	} {
		f.Add(text)
	}
	typ := &value.Type{Kind: value.TimestampTZ, Scale: 9}
	usual := regexp.MustCompile(`^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d{1,9})?(Z|[+-](0\d|1[0-5]):[0-5]\d)$`)
	f.Fuzz(func(t *testing.T, text string) {
		v, err := typ.Parse(text)
		if again, againErr := typ.Parse(v.Text); err == nil && (againErr != nil || again.Text != v.Text) {
			t.Errorf("%q became %q, and that %q: %v", text, v.Text, again.Text, againErr)
		}
		if !usual.MatchString(text) {
			return
		}
		want := ""
		if instant, err := time.Parse(time.RFC3339Nano, text); err == nil && instant.UTC().Year() >= 1 && instant.UTC().Year() <= 9999 {
			want = instant.UTC().Format(time.RFC3339Nano)
		}
		if v.Text != want {
			t.Errorf("%q became %q, not %q: %v", text, v.Text, want, err)
		}
	})
}

// A duration that has no months is as long as package time finds it, and is written as it is read.
func FuzzSpans(f *testing.F) {
	for _, text := range []string{"PT1H2M3.5S", "PT-90M", "PT-0.5S", "PT1H-1S", "P1Y13M", "P2W", "PT0S", "P99999999999999999D"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		s, ok := value.ParseSpan(text)
		if !ok {
			return
		}
		if again, ok := value.ParseSpan(s.String()); ok && again != s || !ok && max(s.Seconds, s.Months) < 1e16 {
			t.Errorf("%q is %+v, written %q, which is %+v", text, s, s, again)
		}
		clock, onlyClock := strings.CutPrefix(text, "PT")
		if d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(clock, "-", ""))); onlyClock && err == nil && len(s.Fraction) <= 9 && int64(d/time.Second) != s.Seconds {
			t.Errorf("%q is %d seconds, not %v", text, s.Seconds, d)
		}
	})
}

// No text in a bound can end the bound, or the range.
func FuzzRanges(f *testing.F) {
	for _, bound := range []string{"", "a", `",)`, `\`, "empty", " ", `[1,"a""b\\")x`} {
		f.Add(bound, `"`)
	}
	f.Fuzz(func(t *testing.T, lower, upper string) {
		spans := []value.Value{{Kind: value.Range, Text: "[)", Items: []value.Value{{Kind: value.Text, Text: lower}, {Kind: value.Text, Text: upper}}}}
		if read, _, ok := value.CutRange(lower); ok {
			spans = append(spans, read)
		}
		for _, want := range spans {
			text := string(value.AppendRange(nil, want))
			if got, rest, ok := value.CutRange(text + upper); !ok || rest != upper || !cmp.Equal(got, want) {
				t.Errorf("%+v was written as %q, and read as %+v before %q", want, text, got, rest)
			}
		}
	})
}
