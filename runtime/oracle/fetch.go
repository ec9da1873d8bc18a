//go:build cgo

package oracle

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"

	"github.com/godror/godror"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/oracle/wire"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// fetcher reads the queries and cursors of one call.
type fetcher struct {
	ctx          context.Context
	quoteWide    bool
	characterSet characterSet
	// failed is an error that ends the transaction, unlike one in showing a value.
	failed error
}

// toolRows reads the rows that are the call's result.
func (f *fetcher) toolRows(call *engine.Call, source driver.Rows) error {
	values := make([]driver.Value, len(source.Columns()))
	count, ended := f.fetch(&call.Rows, source, call.Tool.Undescribed)
	// A write must run to its end, however many of its rows are shown.
	for call.Writes() && !ended && f.next(source, values) {
		count++
	}
	call.Affected = count
	return f.failed
}

// fetch adds rows until they end or no more are taken. With undescribed, it first
// gives rows the columns that source has.
func (f *fetcher) fetch(rows *engine.Rows, source driver.Rows, undescribed bool) (count int64, ended bool) {
	given := describe(source)
	if undescribed {
		rows.Columns, rows.Failure = engine.ExposedColumns(given, f.quoteWide)
	}
	r := &row{
		fetcher: f, columns: rows.Columns, positions: locate(rows, given, f.characterSet),
		values: make([]driver.Value, len(given)), maxBytes: rows.MaxBytes,
	}
	for rows.Failure == nil {
		if !f.next(source, r.values) {
			return count, true
		}
		if count++; !rows.Add(r) {
			break
		}
	}
	if errors.Is(rows.Failure, errTooLarge) {
		rows.Failure, rows.Cut = nil, engine.CutBytes
	}
	return count, false
}

func (f *fetcher) next(source driver.Rows, values []driver.Value) (found bool) {
	if f.failed == nil {
		f.failed = f.ctx.Err()
	}
	if f.failed == nil {
		found, f.failed = next(source, values)
	}
	return found
}

func next(source driver.Rows, values []driver.Value) (found bool, err error) {
	switch err := source.Next(values); {
	case err == io.EOF: //nolint:errorlint // the driver also wraps io.EOF around real errors
		return false, nil
	case err != nil:
		return false, err
	}
	for _, v := range values {
		if handle, ok := v.(io.Closer); ok { // a nested cursor or an object, which is never shown
			_ = handle.Close()
		}
	}
	return true, nil
}

// row is the row just fetched. It implements [engine.Row].
type row struct {
	*fetcher
	columns   []tool.Column
	positions []int
	values    []driver.Value
	maxBytes  int
}

func (r *row) Write(w *value.Writer, column int) error {
	text, err := r.text(column)
	switch {
	case err != nil:
		return err
	case text == nil:
		w.Plain("null")
		return nil
	}
	return wire.WriteScalar(w, r.columns[column].Type, text)
}

func (r *row) Stored(column int) (value.Kind, []byte) {
	switch text, _ := r.text(column); { // Write has met any error
	case text == nil:
		return "", nil
	case r.columns[column].Type.Kind == value.Bytes:
		return value.Bytes, text
	default:
		return value.Text, text
	}
}

// text returns a column's wire text, or nil for NULL.
func (r *row) text(column int) ([]byte, error) {
	v := r.values[r.positions[column]]
	lob, isLob := v.(*godror.Lob)
	if !isLob {
		return wireText(r.columns[column].Type, v)
	}
	data, err := readLob(lob, r.maxBytes)
	if err != nil && !errors.Is(err, errTooLarge) {
		r.failed = err
	}
	return data, err
}

var errTooLarge = errors.New("it is larger than a result may be")

// readLob stops once it has more than limit bytes. The LOB is its statement's to close.
func readLob(lob *godror.Lob, limit int) ([]byte, error) {
	// Given less room than a chunk, at most 32 KiB, the driver reads a megabyte ahead;
	// given less than four bytes, as by [io.LimitReader], it fails.
	data, buffer := []byte{}, make([]byte, 64<<10)
	for {
		n, err := lob.Read(buffer)
		switch data = append(data, buffer[:n]...); {
		case len(data) > limit:
			return nil, errTooLarge
		case errors.Is(err, io.EOF):
			return data, nil
		case err != nil:
			return nil, err
		}
	}
}
