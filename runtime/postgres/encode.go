package postgres

import (
	"bytes"
	"encoding/hex"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/value"
)

// encoder turns PostgreSQL's text form of a value into JSON. Text is used, and
// not the binary form, because every type has it and its digits need no sums.
// Timestamps in bulk are the exception: see [stampFormats].
type encoder struct {
	// scratch has a buffer for each level of nesting, to unescape into.
	scratch [][]byte
}

// notA is the error for text that its type in the lock file does not explain.
func notA(t *value.Type) error {
	return &engine.DriftError{Problem: "it does not hold a value of type " + t.Label()}
}

func (e *encoder) write(w *value.Writer, t *value.Type, text []byte, depth int) error {
	if text == nil {
		w.Plain("null")
		return nil
	}
	ok := true
	switch t.Kind {
	case value.Integer, value.Decimal, value.Float:
		ok = writeNumber(w, text, t.Quoted)
	case value.Boolean:
		ok = writeBoolean(w, text)
	case value.Date, value.Timestamp, value.TimestampTZ:
		w.Quote()
		w.Bytes, ok = appendMoment(w.Bytes, t.Kind, text)
		w.Quote()
	case value.Interval:
		w.Quote()
		w.Bytes, ok = appendInterval(w.Bytes, text)
		w.Quote()
	case value.TimeTZ:
		if n := len(text); n > 3 && (text[n-3] == '+' || text[n-3] == '-') {
			text = append(append(e.buffer(depth), text...), ":00"...)
		}
		return w.String(text)
	case value.Money:
		w.Number(appendMoney(e.buffer(depth), text, t.Scale), t.Quoted)
	case value.Bytes:
		digits, isHex := bytes.CutPrefix(text, []byte(`\x`))
		data, err := hex.AppendDecode(e.buffer(depth), digits)
		w.Base64(e.keep(depth, data))
		ok = isHex && err == nil
	case value.JSON, value.Vector:
		if ok = jsontext.Value(text).IsValid(jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)); ok {
			w.JSON(text)
		}
	case value.Array:
		return e.array(w, t, text, depth)
	case value.Record:
		return e.record(w, t, text, depth)
	case value.Range, value.Multirange:
		return writeRanges(w, t, text)
	default:
		return w.String(text)
	}
	if !ok {
		return notA(t)
	}
	return nil
}

func (e *encoder) buffer(depth int) []byte {
	for len(e.scratch) <= depth {
		e.scratch = append(e.scratch, make([]byte, 0, 256))
	}
	return e.scratch[depth][:0]
}

// keep holds on to a buffer that has grown, unless it has grown large.
func (e *encoder) keep(depth int, buffer []byte) []byte {
	if cap(buffer) <= 64<<10 {
		e.scratch[depth] = buffer
	}
	return buffer
}

func writeNumber(w *value.Writer, text []byte, quoted bool) bool {
	switch {
	case value.IsNumber(text):
		w.Number(text, quoted)
	case string(text) == "NaN", string(text) == "Infinity", string(text) == "-Infinity":
		w.Number(text, true)
	default:
		return false
	}
	return true
}

func writeBoolean(w *value.Writer, text []byte) bool {
	switch string(text) {
	case "t":
		w.Plain("true")
	case "f":
		w.Plain("false")
	default:
		return false
	}
	return true
}

// appendMoney reads an amount in any locale, whose digits are all that is certain.
func appendMoney(dst, text []byte, scale int) []byte {
	if bytes.ContainsAny(text, "-(") {
		dst = append(dst, '-')
	}
	start := len(dst)
	for _, c := range text {
		if '0' <= c && c <= '9' {
			dst = append(dst, c)
		}
	}
	for len(dst)-start <= scale {
		dst = append(dst[:start+1], dst[start:]...)
		dst[start] = '0'
	}
	if point := len(dst) - scale; scale > 0 {
		dst = append(dst[:point+1], dst[point:]...)
		dst[point] = '.'
	}
	return dst
}

var errDimensions = errors.New("it holds an array of several dimensions, which would look like one of its own elements")

// array writes {1,"a b",NULL} or {{1,2},{3,4}}.
func (e *encoder) array(w *value.Writer, t *value.Type, text []byte, depth int) error {
	if len(text) > 0 && text[0] == '[' { // subscripts that do not start at one
		_, text, _ = bytes.Cut(text, []byte("="))
	}
	if len(text) < 2 || text[0] != '{' || text[len(text)-1] != '}' {
		return notA(t)
	}
	delimiter := delimiterOf(t)
	for dimension := 0; len(text) > 0; {
		switch text[0] {
		case '{':
			if dimension++; dimension > max(1, t.MaxDimensions) {
				return errDimensions
			}
			w.Byte('[')
		case '}':
			dimension--
			w.Byte(']')
		case delimiter:
			w.Byte(',')
		default:
			quoted := text[0] == '"'
			item, rest := e.cutItem(text, delimiter, '}', depth)
			if !quoted && string(item) == "NULL" {
				item = nil
			}
			if err := e.write(w, t.Elem, item, depth+1); err != nil {
				return err
			}
			text = rest
			continue
		}
		text = text[1:]
	}
	return nil
}

func delimiterOf(t *value.Type) byte {
	if t.Delimiter == "" {
		return ','
	}
	return t.Delimiter[0]
}

// record writes (1,"a b",).
func (e *encoder) record(w *value.Writer, t *value.Type, text []byte, depth int) error {
	if len(t.Fields) == 0 && string(text) == "()" {
		w.Plain("{}")
		return nil
	}
	before, expected := byte('{'), byte('(')
	for i := range t.Fields {
		if len(text) < 2 || text[0] != expected {
			return notA(t)
		}
		var item []byte
		if text = text[1:]; text[0] != ',' && text[0] != ')' {
			item, text = e.cutItem(text, ',', ')', depth)
		}
		w.Key(before, t.Fields[i].Name)
		if err := e.write(w, t.Fields[i].Type, item, depth+1); err != nil {
			return err
		}
		before, expected = ',', ','
	}
	if len(text) == 0 || len(t.Fields) == 0 { // fields added since the lock come last, and are left out
		return notA(t)
	}
	w.Byte('}')
	return nil
}

// cutItem takes one element or field off the front of text, and unquotes it.
func (e *encoder) cutItem(text []byte, delimiter, end byte, depth int) (item, rest []byte) {
	at := 0
	if text[0] != '"' {
		for at < len(text) && text[at] != delimiter && text[at] != end {
			at++
		}
		return text[:at], text[at:]
	}
	item = e.buffer(depth)
	for at = 1; at < len(text)-1; at++ {
		if c := text[at]; c == '\\' || c == '"' && text[at+1] == '"' {
			at++
		} else if c == '"' {
			break
		}
		item = append(item, text[at])
	}
	return e.keep(depth, item), text[min(at+1, len(text)):]
}

// writeRanges writes [1,6) or {[1,3),[5,7)}, with any dates in their standard form.
func writeRanges(w *value.Writer, t *value.Type, text []byte) error {
	kind := t.Elem.Kind
	if !kind.HasDate() {
		return w.String(text)
	}
	var out []byte
	for rest := string(text); rest != ""; {
		span, after, ok := value.CutRange(rest)
		if !ok { // a multirange's punctuation
			out, rest = append(out, rest[0]), rest[1:]
			continue
		}
		for i, bound := range span.Items {
			standard, ok := appendMoment(nil, kind, []byte(bound.Text))
			if bound.Given() && !ok {
				return notA(t)
			}
			span.Items[i].Text = string(standard)
		}
		out, rest = value.AppendRange(out, span), after
	}
	return w.String(out)
}
