package postgres

import (
	"testing"

	"mcpdb/runtime/value"
)

func TestMomentsInOtherStylesAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"2026-07-01 06:15:00+00":           "2026-07-01T06:15:00Z",
		"2026-07-01 06:15:00.000001+00":    "2026-07-01T06:15:00.000001Z",
		"2026-07-01 00:00:00.5+05:45":      "2026-06-30T18:15:00.5Z",
		"0001-01-01 00:00:00+00 BC":        "0000-01-01T00:00:00Z",
		"12345-01-01 00:00:00+00":          "+12345-01-01T00:00:00Z",
		"2026-07-01 06:15:00":              "",
		"07/01/2026 06:15:00+00":           "",
		`2026-07-01 06:15:0"+00`:           "",
		"Wed Jul 01 06:15:00 2026 UTC +00": "",
	} {
		got, ok := appendMoment(nil, value.TimestampTZ, []byte(text))
		if string(got) != want || ok != (want != "") {
			t.Errorf("appendMoment(%q) = %q, %t; want %q", text, got, ok, want)
		}
	}
}
