package call

import (
	"fmt"
	"strconv"

	"github.com/go-json-experiment/json"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/engine"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// openResult writes what comes before a tool's rows.
func openResult(t *tool.Tool, result *engine.Result) engine.Rows {
	rows := engine.Rows{Result: result, Columns: t.Columns, PageKey: t.PageKey, Bare: t.Bare}
	switch t.Shape {
	case tool.Rows:
		result.Byte('[')
		rows.Reserve = len("]")
	case tool.RowSet, tool.ValueSet:
		result.Key('{', "result")
		result.Byte('[')
		rows.Bare, rows.Reserve = t.Shape == tool.ValueSet, len("]}")
	default:
		rows.Single = true
	}
	return rows
}

// closeResult writes what comes after the rows, or in their place.
func closeResult(call *engine.Call, b *binder) (Answer, error) {
	t, result := call.Tool, call.Rows.Result
	answer := Answer{Outcome: audit.OK, Rows: result.Count}
	if call.Writes() && t.Shape == tool.Rows {
		answer.Rows = max(answer.Rows, int(call.Affected)) // changed, even if not shown
	}
	// A write is committed by now, so it is a success whatever became of its rows.
	if !call.Writes() {
		switch {
		case result.Failure != nil:
			return answer, result.Failure
		case call.Rows.Single && call.Rows.Added() == 0 && result.Cut != "":
			return answer, fmt.Errorf("the result is larger than this server's limit of %d bytes", result.MaxBytes)
		}
	}
	if err := b.misfit(); err != nil && call.Affected == 0 {
		return answer, err
	}

	switch shown := call.Rows.Added() > 0; {
	case t.Shape == tool.Rows:
		result.Byte(']')
	case t.Shape == tool.RowSet || t.Shape == tool.ValueSet:
		result.Plain("]}")
	case shown && (len(t.Columns) > 0 || t.Shape == tool.Outputs):
	case t.Shape == tool.Outputs:
		result.Plain("{}")
	default:
		writeStatus(call, b, &answer)
	}
	if result.Cut != "" || result.Failure != nil {
		answer.Truncated = truncation(call)
	}
	return answer, nil
}

// takenOver is the answer to a write that was committed without the row that it was after.
func takenOver(result *engine.Result) Answer {
	result.Clear()
	result.JSON([]byte(`{"executed":true,"rowCount":0,"note":"A trigger, rule or policy took over or skipped this write. Read the data to see what became of it, and do not just repeat it."}`))
	return Answer{Outcome: audit.OK}
}

// writeStatus writes the answer of a call that has no row to show.
func writeStatus(call *engine.Call, b *binder, answer *Answer) {
	result, shape := call.Rows.Result, call.Tool.Shape
	result.Clear()
	done := call.Affected > 0 || shape == tool.Executed
	if answer.Rows = int(call.Affected); !done {
		answer.Outcome = audit.NotFound
	}
	result.Key('{', shape.StatusKey())
	result.Plain(strconv.FormatBool(done))
	switch {
	case shape == tool.Executed:
		result.Key(',', "rowCount")
		result.Plain(strconv.FormatInt(call.Affected, 10))
	case shape == tool.Updated && done && b.row >= 0:
		b.listFields(&result.Writer, "ignored_nulls", func(f *value.Field, s *slot) bool { return s.Null && !s.cleared && !f.Ignored })
		b.listFields(&result.Writer, "ignored_generated", func(f *value.Field, s *slot) bool { return s.Given() && f.Ignored && f.Equals == "" })
	}
	result.Byte('}')
}

// listFields writes a member that names the fields of the row for which match holds.
func (b *binder) listFields(w *value.Writer, key string, match func(*value.Field, *slot) bool) {
	fields, listed := b.types[b.row].Fields, false
	for i := range fields {
		if !match(&fields[i], &b.values[b.firstField+i]) {
			continue
		}
		if listed {
			w.Byte(',')
		} else {
			w.Key(',', key)
			w.Byte('[')
		}
		w.Quote()
		w.Plain(fields[i].Name)
		w.Quote()
		listed = true
	}
	if listed {
		w.Byte(']')
	}
}

// truncation is the second block of a result that is not whole.
func truncation(call *engine.Call) string {
	result := call.Rows.Result
	note := struct {
		Truncated bool   `json:"truncated"`
		Rows      int    `json:"rows"`
		Reason    string `json:"reason"`
		Next      string `json:"next,omitzero"`
	}{Truncated: true, Rows: result.Count}
	switch {
	case result.Failure != nil:
		note.Reason = "the write is stored, but " + result.Failure.Error()
	case result.Cut == engine.CutBytes:
		note.Reason = fmt.Sprintf("a result holds at most %d bytes", result.MaxBytes)
	default:
		note.Reason = fmt.Sprintf("there are more than %d rows", result.MaxRows)
		if result.MaxRows == 1 {
			note.Reason = "there is more than one row"
		}
	}
	if len(call.Tool.PageKey) > 0 && result.Count > 0 {
		note.Next = encodeCursor(call.Tool.Name, result.LastKey)
	}
	text, _ := json.Marshal(note) // its strings are the server's own
	return string(text)
}
