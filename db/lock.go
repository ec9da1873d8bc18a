package db

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/runtime/value"
)

// Format is the version of the lock files that this package writes.
const Format = 1

// LockFile is the name of a server's lock file.
func LockFile(server string) string { return server + ".lock.json" }

// Text is source text. A lock file holds it line by line, to read well in a diff.
type Text string

// Digest stands, in a lock file, for code whose text it does not hold.
func Digest(code Text) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(code))) }

// MarshalJSON implements [json.Marshaler].
func (t Text) MarshalJSON() ([]byte, error) { return json.Marshal(strings.Split(string(t), "\n")) }

// UnmarshalJSON implements [json.Unmarshaler].
func (t *Text) UnmarshalJSON(data []byte) error {
	var lines []string
	err := json.Unmarshal(data, &lines)
	*t = Text(strings.Join(lines, "\n"))
	return err
}

// ErrNewerFormat is the error for a lock file that a later mcpdb wrote.
var ErrNewerFormat = fmt.Errorf("this mcpdb reads up to %d", Format)

// Bounds on a lock file, as listed in docs/limits.md.
const (
	maxLockBytes   = 64 << 20
	maxLockObjects = 1_000_000 // each takes far more memory than its "{}"
)

var errTooLarge = fmt.Errorf("it is over %d MiB or %d JSON objects, which is too much for one server", maxLockBytes>>20, maxLockObjects)

func tooLarge(data []byte) bool {
	return len(data) > maxLockBytes || bytes.Count(data, []byte("{")) > maxLockObjects
}

// Read loads a lock file. Its error wraps [os.ErrNotExist] if there is none.
func Read(path string) (*Catalog, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // a link to a device has no end
		return nil, errors.New("it is not a regular file")
	case info.Size() > maxLockBytes:
		return nil, errTooLarge
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if tooLarge(data) {
		return nil, errTooLarge
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var c Catalog
	if err := json.Unmarshal(data, &c, json.RejectUnknownMembers(true)); err != nil || c.Format > Format {
		return nil, unreadable(data, err)
	}
	if err := c.check(); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	for name, t := range c.Types {
		t.Name = name
	}
	return &c, nil
}

// unreadable explains a file that is not a Catalog of this format.
func unreadable(data []byte, err error) error {
	var header struct {
		Format int `json:"format"`
	}
	if json.Unmarshal(data, &header) == nil && header.Format > Format {
		return fmt.Errorf("it has format %d, and %w", header.Format, ErrNewerFormat)
	}
	offset := int64(len(data))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = syntax.ByteOffset
	} else if meaning, ok := errors.AsType[*json.SemanticError](err); ok {
		offset = meaning.ByteOffset
	}
	return fmt.Errorf("it is damaged at line %d", 1+bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n")))
}

// TypeNames returns the set of types that c's objects name.
func (c *Catalog) TypeNames() map[string]bool {
	names := map[string]bool{}
	for _, t := range c.Tables {
		for _, column := range t.Columns {
			names[column.Type] = true
		}
		if t.Document != nil && t.Document.ID != "" {
			names[t.Document.ID] = true
		}
	}
	for _, r := range c.Routines {
		if r.Returns != "" {
			names[r.Returns] = true
		}
		for _, p := range r.Params {
			names[p.Type] = true
		}
	}
	for _, s := range c.Sequences {
		names[s.Type] = true
	}
	for _, q := range c.Queries {
		for _, column := range q.Columns {
			names[column.Type] = true
		}
		for _, bind := range q.Binds {
			if bind.Type != "" {
				names[bind.Type] = true
			}
		}
	}
	return names
}

// Encode returns the lock file, with a line for each column, key and line of SQL.
func (c *Catalog) Encode() ([]byte, error) {
	file := *c
	file.Format, file.Types = Format, map[string]*value.Type{}
	for name := range c.TypeNames() {
		unnamed := *c.Types[name]
		unnamed.Name = "" // the key says it
		file.Types[name] = &unnamed
	}
	compact, err := json.Marshal(&file, json.Deterministic(true))
	if err != nil {
		return nil, err
	}
	out, err := layOut(nil, compact, "\n")
	if out = append(out, '\n'); tooLarge(out) {
		return nil, errTooLarge
	}
	return out, err
}

// layOut appends v, on one line if it is an item that holds no further items.
func layOut(dst []byte, v jsontext.Value, newline string) ([]byte, error) {
	const itemDepth = len("\n    ")
	if kind := v.Kind(); kind != '{' && kind != '[' || len(newline) >= itemDepth && isFlat(v) {
		return jsontext.AppendFormat(dst, v, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	}
	d := jsontext.NewDecoder(bytes.NewBuffer(v))
	_, err := d.ReadToken()
	dst = append(dst, v[0])
	for separator := ""; err == nil && d.PeekKind() != '}' && d.PeekKind() != ']'; separator = "," {
		dst = append(dst, separator+newline+"  "...)
		var member jsontext.Value
		if member, err = d.ReadValue(); err == nil && v.Kind() == '{' {
			dst = append(append(dst, member...), ": "...)
			member, err = d.ReadValue()
		}
		if err == nil {
			dst, err = layOut(dst, member, newline+"  ")
		}
	}
	return append(append(dst, newline...), v[len(v)-1]), err
}

// isFlat reports whether v holds no object, and no list but a short one.
func isFlat(v jsontext.Value) bool {
	const shortList = 80
	d := jsontext.NewDecoder(bytes.NewBuffer(v))
	for start := int64(0); ; {
		token, err := d.ReadToken()
		switch {
		case err != nil:
			return true
		case token.Kind() == '[':
			start = d.InputOffset()
		case token.Kind() == '{' && d.StackDepth() > 1, token.Kind() == ']' && d.InputOffset()-start > shortList:
			return false
		}
	}
}
