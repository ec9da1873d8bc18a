package postgres

import (
	"context"
	"errors"
	"slices"

	"github.com/jackc/pgx/v5/pgproto3"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

func hasCursors(t *tool.Tool) bool {
	return slices.ContainsFunc(t.Columns, func(c tool.Column) bool { return c.Type.Kind == value.Cursor })
}

// withCursors runs the call's statement and, while the transaction that they
// belong to is open, writes the rows of the cursors it returns in their place.
func (t *transaction) withCursors(ctx context.Context, maxRows int) error {
	call := t.call
	outer := &collector{room: call.Rows.Room()}
	t.queue(string(call.Statement.SQL), call.Statement.Args, maxRows, outer)
	if err := t.flush(); err != nil {
		return err
	}
	// Each fetch has to be read to its end, to go on with the row around it.
	t.conn.Frontend().SetMaxBodyLen(0)
	row := &cursorRow{reader: t.newReader(&call.Rows, &call.Affected), t: t, ctx: ctx}
	defer t.types.forgetUserTypes()
	for _, values := range outer.rows {
		if row.take(outer.statement, values); !call.Rows.Add(row) {
			break
		}
	}
	return row.failed
}

// cursorRow is a row whose cursors are fetched as it is written.
type cursorRow struct {
	*reader
	t   *transaction
	ctx context.Context
	// failed is an error that ends the transaction, unlike one in showing a value.
	failed error
}

func (r *cursorRow) Write(w *value.Writer, column int) error {
	if r.rows.Columns[column].Type.Kind != value.Cursor {
		return r.reader.Write(w, column)
	}
	return r.rows.WriteCursor(column, r.reader.Write, func(inner *engine.Rows) error {
		if name := r.values[r.cells[column].position]; name != nil {
			return r.fetch(string(name), inner)
		}
		return nil
	})
}

// fetchSize is how many of a cursor's rows are asked for at once. It bounds what
// is read in vain when the result fills up.
const fetchSize = 256

// fetch executes the cursor's portal, so its name never enters SQL.
func (r *cursorRow) fetch(portal string, rows *engine.Rows) error {
	s, columns, err := r.describe(portal)
	if err != nil {
		return err
	}
	rows.Columns = columns
	const running = -1
	count := int64(running)
	inner := r.t.newReader(rows, &count)
	inner.mustRead = true
	for count == running && !inner.full && r.failed == nil {
		r.t.conn.Frontend().SendExecute(&pgproto3.Execute{Portal: portal, MaxRows: uint32(min(rows.Room(), fetchSize))})
		r.t.steps = append(r.t.steps, step{statement: s, rows: inner})
		r.failed = r.t.flush()
	}
	return errors.Join(r.failed, rows.Failure)
}

func (r *cursorRow) describe(portal string) (*statement, []tool.Column, error) {
	s := new(statement)
	r.t.conn.Frontend().SendDescribe(&pgproto3.Describe{ObjectType: 'P', Name: portal})
	r.t.steps = append(r.t.steps, step{statement: s})
	if r.failed = r.t.flush(); r.failed != nil {
		return nil, nil, r.failed
	}
	var fields []value.Field
	for i, name := range s.columns {
		var t *value.Type
		if t, r.failed = r.t.types.nested(r.ctx, s.types[i]); r.failed != nil {
			return nil, nil, r.failed
		}
		fields = append(fields, value.Field{Name: name, Type: t})
	}
	if s.binary {
		return nil, nil, errors.New("the cursor is declared BINARY")
	}
	columns, err := engine.ExposedColumns(fields, r.t.server.QuoteWide)
	return s, columns, err
}
