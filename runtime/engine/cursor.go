package engine

import (
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// WriteCursor writes a column that is a cursor, as an array. fetch adds the cursor's rows
// to inner, which shares r's caps and leaves room for the columns after it. write is
// [Row.Write] for those that are not cursors.
func (r *Rows) WriteCursor(column int, write func(*value.Writer, int) error, fetch func(inner *Rows) error) error {
	r.Byte('[')
	if err := fetch(&Rows{Result: r.Result, Reserve: r.roomAfter(column, write)}); err != nil {
		return err
	}
	r.Byte(']')
	return nil
}

// roomAfter is enough room for the rest of the row, with its cursors empty.
func (r *Rows) roomAfter(column int, write func(*value.Writer, int) error) int {
	var rest value.Writer
	for i := column + 1; i < len(r.Columns); i++ {
		rest.Key(',', r.Columns[i].Name)
		if r.Columns[i].Type.Kind == value.Cursor {
			rest.Plain("[]")
		} else {
			_ = write(&rest, i) // an error shows when the column's turn comes
		}
	}
	return rest.Size() + len("]}") + r.Reserve
}

// ExposedColumns names and types the columns of a cursor or query that no lock file describes.
func ExposedColumns(given []value.Field, quoteWide bool) ([]tool.Column, error) {
	record, err := (&value.Type{Kind: value.Record, Fields: given}).Exposed(quoteWide)
	if err != nil {
		return nil, err
	}
	columns := make([]tool.Column, len(given))
	for i, f := range record.Fields {
		columns[i] = tool.Column{Name: f.Name, Source: given[i].Name, Type: f.Type}
	}
	return columns, nil
}
