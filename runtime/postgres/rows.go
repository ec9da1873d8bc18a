package postgres

import (
	"bytes"
	"strconv"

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

	cells    []cell // one for each of the result's columns
	values   [][]byte
	full     bool
	unwanted int
}

// cell says where one of the result's columns is among the statement's, and how it comes.
type cell struct {
	*value.Type
	position int
	form     form
}

// form spares the commonest values the encoder's long way.
type form uint8

const (
	asAny    form = iota
	asString      // text
	asDigits      // an integer, which is JSON as it stands
	asStamp       // see [stampFormats]
)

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
	r.take(s, values)
	r.full = !r.rows.Add(r)
	return true
}

// take makes values the row at hand.
func (r *reader) take(s *statement, values [][]byte) {
	if r.values = values; r.cells == nil {
		r.cells = locate(r.rows, s, r.formats)
	}
}

func (r *reader) complete(tag []byte) {
	*r.affected, _ = strconv.ParseInt(string(tag[bytes.LastIndexByte(tag, ' ')+1:]), 10, 64) // CALL has no count
}

func (r *reader) Write(w *value.Writer, column int) error {
	c := &r.cells[column]
	if data := r.values[c.position]; data != nil {
		switch c.form {
		case asString:
			return w.String(data)
		case asDigits:
			w.Number(data, c.Quoted)
			return nil
		case asStamp:
			return writeStamp(w, c.Type, data)
		}
	}
	return r.encoder.write(w, c.Type, r.values[c.position], 0)
}

func (r *reader) Stored(column int) (value.Kind, []byte) {
	c := &r.cells[column]
	switch data := r.values[c.position]; {
	case data == nil:
		return "", nil
	case c.form == asStamp:
		standard := appendStamp(r.encoder.buffer(0), c.Kind, data)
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
