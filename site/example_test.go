package site

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

func TestExampleValues(t *testing.T) {
	tests := []struct {
		value.Type
		want string
	}{
		{value.Type{Kind: value.Text, Length: 2}, `"a"`},
		{value.Type{Kind: value.Text, Enum: []string{"it's\u202e", "b"}}, `"it's\u202e"`},
		{value.Type{Kind: value.Integer, Bits: 32, Min: "10", Max: "20"}, `10`},
		{value.Type{Kind: value.Integer, Bits: 64, Max: "-5", Quoted: true}, `"-5"`},
		{value.Type{Kind: value.Integer, Bits: 64, Min: "9007199254740996"}, `"9007199254740996"`},
		{value.Type{Kind: value.Decimal, Precision: 2, Scale: 2}, `0`},
		{value.Type{Kind: value.Boolean, Enum: []string{"false"}}, `false`},
		{value.Type{Kind: value.Date, Min: "2030-01-01", Loose: true}, `"2030-01-01"`},
		{value.Type{Kind: value.Interval, Native: value.YearToMonth}, `"P1Y"`},
		{value.Type{Kind: value.MAC, Length: 8}, `"02:00:00:00:00:00:00:01"`},
		{value.Type{Kind: value.Range, Elem: date}, `"[2026-07-01,2026-07-02)"`},
		{value.Type{Kind: value.Multirange, Elem: date}, `"{}"`},
		{value.Type{Kind: value.Array, Elem: integer, Dimensions: 2, MaxDimensions: 6}, `[[1]]`},
		{value.Type{Kind: value.Vector, Elem: &value.Type{Kind: value.Float, Bits: 32}, Length: 3}, `[1.5, 1.5, 1.5]`},
		{value.Type{Kind: value.Map, Elem: date}, `{"key": "2026-07-01"}`},
		{value.Type{Kind: value.Record, Fields: []value.Field{{Name: "a", Type: integer}, {Name: "b", Type: text, Ignored: true}}}, `{"a": 1}`},
		{value.Type{Kind: value.Record, Fields: []value.Field{{Name: "a", Type: integer}, {Name: "b", Type: date, Required: true}}}, `{"b": "2026-07-01"}`},
		{value.Type{Kind: value.Integer, Bits: 32, Min: "2", Max: "1"}, ``},
	}
	for _, tt := range tests {
		if got, _ := exampleJSON(&tt.Type); got != tt.want {
			t.Errorf("exampleJSON(%+v) = %s, want %s", tt.Type, got, tt.want)
		}
	}
	for kind := range samples {
		if _, ok := exampleJSON(&value.Type{Kind: kind, Bits: 64, Length: 6, Elem: integer}); !ok {
			t.Errorf("no sample of a %s is accepted", kind)
		}
	}
}

func TestExampleCallSurvivesAShell(t *testing.T) {
	row := &value.Type{Kind: value.Record, Fields: []value.Field{
		{Name: "id", Type: integer, Required: true},
		{Name: "mood", Type: &value.Type{Kind: value.Text, Enum: []string{"it's $HOME `id`"}}},
		{Name: "note", Type: text},
	}}
	update := &tool.Tool{
		Name: "guests_update", Effect: tool.Update,
		Params: []value.Field{{Name: tool.RowParam, Type: row, Required: true}, {Name: tool.ClearParam, Type: text}},
		Pins:   []tool.Pin{{Context: "TENANT", Type: text}, {Context: "TENANT", Type: integer}},
	}
	call := exampleCall(&tool.Server{Name: "hotel", Contexts: []string{"TENANT", "ROLE"}}, update)
	out, err := exec.CommandContext(t.Context(), "sh", "-c", `printf '%s\n' `+call).Output()
	if err != nil {
		t.Fatal(err)
	}
	want := []string{"mcpdb", "call", "hotel", "guests_update", "{\"row\": {\"id\": 1, \"mood\": \"it's $HOME `id`\"}}", "--context", "TENANT=1", "--context", "ROLE=example", ""}
	if diff := cmp.Diff(want, strings.Split(string(out), "\n")); diff != "" {
		t.Errorf("the words of %s mismatch (-want +got):\n%s", call, diff)
	}
	if row.Fields[1].Required {
		t.Error("making an example changed the tool")
	}
}
