package audit

import (
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// lenient reads even what a call was refused for.
var lenient = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// members walks a JSON object as far as it is well-formed.
type members struct {
	reader *value.Reader
	name   []byte // unquoted
	value  jsontext.Value
	text   []byte
}

var spareMembers = sync.Pool{New: func() any { return new(members) }}

func membersOf(object []byte) *members {
	m := spareMembers.Get().(*members)
	m.reader = value.NewReader(object, lenient...)
	if m.reader.PeekKind() == '{' {
		_, _ = m.reader.ReadToken() // it has just been seen
	}
	return m
}

func (m *members) next() bool {
	if m.reader.StackDepth() == 0 || m.reader.PeekKind() != '"' {
		return false
	}
	quoted, err := m.reader.ReadValue()
	if err != nil {
		return false
	}
	m.name, _ = jsontext.AppendUnquote(m.name[:0], quoted) // invalid UTF-8 is replaced
	m.value, err = m.reader.ReadValue()
	return err == nil
}

func (m *members) close() {
	m.reader.Release()
	spareMembers.Put(m)
}

// compact returns the value without white space or needless escapes.
func (m *members) compact() []byte {
	m.text, _ = jsontext.AppendFormat(m.text[:0], m.value, lenient...) // it is well-formed
	return m.text
}

// stringified returns the content of a string, and any other value as JSON.
func (m *members) stringified() []byte {
	if m.value.Kind() != '"' {
		return m.compact()
	}
	m.text, _ = jsontext.AppendUnquote(m.text[:0], m.value) // invalid UTF-8 is replaced
	return m.text
}

// appendArguments appends "args" and "values", and reports whether it cut a value.
func (r *Record) appendArguments(dst []byte) (_ []byte, cut bool) {
	if r.Response == nil {
		dst = r.appendNames(dst)
	} else {
		dst, cut = r.appendStringified(dst)
	}
	if len(r.AuditArgs) == 0 {
		return dst, cut
	}
	const open = `,"values":{`
	c := chooser{names: r.AuditArgs, dst: append(dst, open...), room: 2 * len(r.AuditArgs)}
	c.choose(r.Arguments, "")
	if len(c.dst) == len(dst)+len(open) {
		return dst, cut
	}
	return append(c.dst, '}'), cut || c.cut
}

func (r *Record) appendNames(dst []byte) []byte {
	dst = append(dst, `,"args":[`...)
	m := membersOf(r.Arguments)
	defer m.close()
	for n := 0; n < maxArgs && m.next(); n++ {
		dst = appendText(separate(dst), m.name)
	}
	return append(dst, ']')
}

func (r *Record) appendStringified(dst []byte) (_ []byte, cut bool) {
	dst = append(dst, `,"args":{`...)
	m := membersOf(r.Arguments)
	defer m.close()
	for n := 0; m.next(); n++ {
		if n == maxArgs {
			return append(dst, '}'), true
		}
		text := m.stringified()
		kept := shorten(text, r.Response.MaxBytes)
		cut = cut || len(kept) < len(text)
		dst = appendQuoted(append(appendText(separate(dst), m.name), ':'), kept)
	}
	return append(dst, '}'), cut
}

// chooser appends the values of the arguments that have one of some names.
type chooser struct {
	names []string
	dst   []byte
	room  int // for each name as an argument and as a column; only repeats need more
	cut   bool
}

func (c *chooser) choose(object []byte, prefix string) {
	m := membersOf(object)
	defer m.close()
	for c.room > 0 && m.next() {
		switch i := slices.IndexFunc(c.names, func(name string) bool { return name == string(m.name) }); {
		case i >= 0:
			c.add(prefix+c.names[i], m)
		case prefix == "" && string(m.name) == tool.RowParam:
			c.choose(m.value, tool.RowParam+".")
		}
	}
}

func (c *chooser) add(name string, m *members) {
	c.room--
	c.dst = append(appendText(separate(c.dst), name), ':')
	if text := m.compact(); len(text) <= maxValue {
		c.dst = append(c.dst, text...)
		return
	}
	c.dst, c.cut = appendQuoted(c.dst, shorten(m.stringified(), maxValue)), true
}
