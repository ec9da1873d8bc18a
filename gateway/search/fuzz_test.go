package search

import (
	"bytes"
	stdjson "encoding/json"
	"fmt"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// The filter finds what decoding the whole line with encoding/json finds.
func FuzzMatch(f *testing.F) {
	const start = `{"id":"01234567-0123-0123-0123-0123456789ab","ts":5,"account":"\u0061",`
	for _, wanted := range []string{"1.50", "b", "name", "true", "null", "-0"} {
		f.Add([]byte(start+`"context":{"name":"b"},"values":{"n":[15e-1,{"x":true},null,0]}}`), "a", wanted)
	}
	f.Add([]byte(start+`"values":{"n":"1.5"}} x`), "", "1.5")
	f.Add([]byte(`{"id":{"nested":"0123456789012345678901234"},"ts":7,"account":"a"}`), "a", "")
	longExponent := regexp.MustCompile(`[eE][+-]?\d{4}`) // too much for math/big
	f.Fuzz(func(t *testing.T, line []byte, account, wanted string) {
		line = trim(line)
		at, matched, err := newMatcher(&Query{Account: account, Value: wanted}).match(line)
		if !stdjson.Valid(line) && err == nil {
			t.Fatalf("%q was taken for a record", line)
		}
		var record map[string]any
		decoder := stdjson.NewDecoder(bytes.NewReader(line))
		if decoder.UseNumber(); !jsontext.Value(line).IsValid() || decoder.Decode(&record) != nil || longExponent.Match(line) || longExponent.MatchString(wanted) {
			return
		}
		ts, _ := record["ts"].(stdjson.Number)
		wantAt, timeErr := ts.Int64()
		if (timeErr == nil) != (err == nil) || err == nil && at != wantAt {
			t.Fatalf("%s has the time %d: %v", line, at, err)
		}
		name, named := record["account"].(string)
		if _, present := record["account"]; err != nil || present && !named || record["args"] != nil {
			return
		}
		want := (account == "" || name == account) && (wanted == "" || plainlyHolds([]any{record["context"], record["values"]}, wanted))
		if matched != want {
			t.Errorf("%s matches %q and %q: %t", line, account, wanted, matched)
		}
	})
}

func plainlyHolds(v any, wanted string) bool {
	switch v := v.(type) {
	case map[string]any:
		return plainlyHolds(slices.Collect(maps.Values(v)), wanted)
	case []any:
		return slices.ContainsFunc(v, func(item any) bool { return plainlyHolds(item, wanted) })
	case stdjson.Number:
		have, _ := new(big.Rat).SetString(string(v))
		want, isNumber := new(big.Rat).SetString(string(bytes.TrimSpace([]byte(wanted))))
		return isNumber && stdjson.Valid([]byte(wanted)) && have.Cmp(want) == 0
	}
	return v != nil && fmt.Sprint(v) == wanted
}
