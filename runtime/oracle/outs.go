//go:build cgo

package oracle

import (
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/oracle/wire"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// outs holds the [destination] of each of a tool's Outs.
type outs []any

func bindOuts(r *request, t *tool.Tool) outs {
	o := make(outs, len(t.Outs))
	for i, out := range t.Outs {
		carrier := wire.OutCarrier(t, out)
		o[i] = destination(carrier)
		r.allow(carrier)
		r.bind(out.Name, sql.Out{Dest: o[i]})
	}
	return o
}

// closeCursors must come before their statement is closed.
func (o outs) closeCursors() {
	for _, dest := range o {
		if rows, ok := dest.(*driver.Rows); ok && *rows != nil {
			_ = (*rows).Close() // it only frees memory
		}
	}
}

// read gives the call what its block returned: a cursor of its rows, or else one row.
func (o outs) read(f *fetcher, call *engine.Call) error {
	var (
		source   *driver.Rows
		count    *int64
		tooLarge bool
	)
	binds := make([]wire.Bind, len(o))
	row := &outRow{fetcher: f, rows: &call.Rows, cursors: map[int]driver.Rows{}}
	for i, out := range call.Tool.Outs {
		var err error
		switch cursor, isCursor := o[i].(*driver.Rows); {
		case out.Form == tool.RowSource:
			source = cursor
		case isCursor:
			row.cursors[out.Column] = *cursor
		default:
			binds[i], err = received(o[i], call.Rows.MaxBytes)
		}
		if errors.Is(err, errTooLarge) {
			tooLarge = true
		} else if err != nil {
			return err
		}
		if out.Form == tool.RowCount {
			n, err := strconv.ParseInt(binds[i].Text, 10, 64)
			if err != nil {
				return fmt.Errorf("the block gave no row count: %w", err)
			}
			count = &n
		}
	}
	var err error
	switch {
	case source != nil:
		if *source != nil {
			err = f.toolRows(call, *source)
		}
	case len(call.Tool.Columns) == 0, count != nil && *count == 0:
	case tooLarge:
		call.Affected, call.Rows.Cut = 1, engine.CutBytes
	default:
		call.Affected, row.Outputs = 1, wire.NewOutputs(call.Tool, binds)
		call.Rows.Add(row)
		err = f.failed
	}
	if count != nil {
		call.Affected = *count
	}
	return err
}

// outRow is a block's one row, whose cursors are fetched as it is written.
type outRow struct {
	*wire.Outputs
	fetcher *fetcher
	rows    *engine.Rows
	cursors map[int]driver.Rows // by column
}

// Stored is not called, since one row needs no paging.
func (*outRow) Stored(int) (value.Kind, []byte) { return "", nil }

func (r *outRow) Write(w *value.Writer, column int) error {
	cursor, isCursor := r.cursors[column]
	if !isCursor {
		return r.Outputs.Write(w, column)
	}
	return r.rows.WriteCursor(column, r.Outputs.Write, func(inner *engine.Rows) error {
		if cursor == nil {
			return nil
		}
		r.fetcher.fetch(inner, cursor, true)
		return errors.Join(r.fetcher.failed, inner.Failure)
	})
}
