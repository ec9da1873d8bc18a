package postgres

import (
	"bytes"
	"strconv"

	"github.com/jackc/pgx/v5/pgproto3"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/value"
)

// maxUnwanted is how many bytes of a read are drained after the result is full.
// Past that, closing the connection is the cheaper way to stop it.
const maxUnwanted = 1 << 20

// reader passes a statement's rows to the result. It implements [engine.Row].
type reader struct {
	encoder  *encoder
	rows     *engine.Rows
	affected *int64
	mustRead bool // a commit's result follows the rows

	// many says that there may be rows enough for formats to be worth asking for.
	many    bool
	formats []int16 // of the statement's columns; nil if all are text

	positions []int // of each of the result's columns among the statement's
	values    [][]byte
	full      bool
	unwanted  int
}

func (t *transaction) newReader(rows *engine.Rows, affected *int64) *reader {
	return &reader{encoder: &t.encoder, rows: rows, affected: affected, mustRead: t.call.Writes()}
}

func (r *reader) row(s *statement, values [][]byte) bool {
	if r.full {
		for _, v := range values {
			r.unwanted += len(v)
		}
		return r.mustRead || r.unwanted < maxUnwanted
	}
	if r.positions == nil {
		r.positions = locate(r.rows, s)
	}
	r.values = values
	r.full = !r.rows.Add(r)
	return true
}

func (r *reader) complete(tag []byte) {
	*r.affected, _ = strconv.ParseInt(string(tag[bytes.LastIndexByte(tag, ' ')+1:]), 10, 64) // CALL has no count
}

func (r *reader) Write(w *value.Writer, column int) error {
	t, position := r.rows.Columns[column].Type, r.positions[column]
	switch data := r.values[position]; {
	case data == nil:
	case t.Kind == value.Text: // the most common, spared the encoder's long way
		return w.String(data)
	case r.isStamp(position):
		return writeStamp(w, t, data)
	}
	return r.encoder.write(w, t, r.values[position], 0)
}

func (r *reader) isStamp(position int) bool {
	return r.formats != nil && r.formats[position] == pgproto3.BinaryFormat
}

func (r *reader) Stored(column int) (value.Kind, []byte) {
	switch data := r.values[r.positions[column]]; {
	case data == nil:
		return "", nil
	case r.isStamp(r.positions[column]):
		standard := appendStamp(r.encoder.buffer(0), r.rows.Columns[column].Type.Kind, data)
		return value.Text, appendEra(r.encoder.buffer(1), string(standard))
	default:
		return value.Text, data
	}
}

// collector keeps copies of the first rows of a statement.
type collector struct {
	room      int
	statement *statement
	rows      [][][]byte
}

func (c *collector) row(s *statement, values [][]byte) bool {
	if len(c.rows) < c.room {
		kept := make([][]byte, len(values))
		for i, v := range values {
			kept[i] = bytes.Clone(v)
		}
		c.statement, c.rows = s, append(c.rows, kept)
	}
	return true
}

func (*collector) complete([]byte) {}
