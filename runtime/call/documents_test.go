package call

import (
	"context"
	"log/slog"
	"strconv"
	"testing"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// documents is an engine whose every statement meets that many rows, each one document.
type documents int

func (documents) Stats() link.PoolStats { return link.PoolStats{} }

func (documents) Placeholder() string { return ":b" }
func (documents) Close()              {}

func (d documents) Run(_ context.Context, call *engine.Call) error {
	call.Affected = int64(d)
	for id := 1; id <= int(d) && !call.Writes() && call.Rows.Add(document(id)); {
		id++
	}
	return nil
}

type document int

func (document) Stored(int) (value.Kind, []byte) { return "", nil }

func (d document) Write(w *value.Writer, _ int) error {
	w.Key('{', "_id")
	w.Plain(strconv.Itoa(int(d)) + "}")
	return nil
}

func TestDocumentsAreShownBare(t *testing.T) {
	data := []tool.Column{{Name: "data", Type: &value.Type{Kind: value.JSON}}}
	server := &tool.Server{
		Limits: tool.Limits{MaxRows: 10, MaxResultBytes: 1000, MaxRequestBytes: 1000, Timeout: 1000},
		Tools: []*tool.Tool{
			{
				Name: "all", Effect: tool.Read, Shape: tool.Rows, Bare: true, Columns: data, Paged: true, Limit: "maxDocuments",
				Params: []value.Field{{Name: "other", Type: &value.Type{Kind: value.Text}}, {Name: "maxDocuments", Type: &value.Type{Kind: value.Integer, Bits: 32}}},
			},
			{Name: "one", Effect: tool.Read, Shape: tool.OneRow, Bare: true, Columns: data},
			{Name: "update", Effect: tool.Update, Shape: tool.Updated, Params: []value.Field{{Name: "document", Type: data[0].Type}}},
		},
	}
	for _, tt := range []struct {
		stored                documents
		tool, arguments, want string
		truncated             bool
	}{
		{2, "all", `{}`, `[{"_id":1},{"_id":2}]`, false},
		{2, "all", `{"maxDocuments":1}`, `[{"_id":1}]`, true},
		{1, "one", `{}`, `{"_id":1}`, false},
		{0, "one", `{}`, `{"found":false}`, false},
		{1, "update", `{"document":{"_id":1}}`, `{"updated":true}`, false},
		{0, "update", `{"document":{"_id":1}}`, `{"updated":false}`, false},
	} {
		runner := NewRunner(server, tt.stored, slog.New(slog.DiscardHandler))
		written, answer := runner.Run(t.Context(), nil, runner.Tool(tt.tool), []byte(tt.arguments), Context{})
		got, err := strconv.Unquote(`"` + string(written) + `"`) // it is written as the inside of a string
		if err != nil || got != tt.want || (answer.Truncated != "") != tt.truncated {
			t.Errorf("%s(%s) of %d documents = %s, %+v; want %s", tt.tool, tt.arguments, tt.stored, written, answer, tt.want)
		}
	}
}
