package search

import (
	"bytes"
	"errors"
	"math"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/runtime/value"
)

// Query asks for the records that have all of its fields that are not empty.
type Query struct {
	Account, Subject, Server, Outcome, Event string
	Tool                                     string // a pattern for [path.Match]
	// Value is a pin, a recorded argument, or an item or field of one.
	Value        string
	Since, Until time.Time // both are included
}

type matcher struct {
	*Query
	since, until int64
	number       decimal // Value, if isNumber
	isNumber     bool
	tests        int // how many fields a record must match
}

func newMatcher(q *Query) *matcher {
	m := &matcher{Query: q, since: math.MinInt64, until: math.MaxInt64}
	if !q.Since.IsZero() {
		m.since = q.Since.UnixMilli()
	}
	if !q.Until.IsZero() {
		m.until = q.Until.UnixMilli()
	}
	if text := jsontext.Value(q.Value); text.Kind() == '0' && text.IsValid() {
		m.number, m.isNumber = parseDecimal(q.Value)
	}
	for _, field := range []string{q.Account, q.Subject, q.Server, q.Outcome, q.Event, q.Tool} {
		if field != "" {
			m.tests++
		}
	}
	return m
}

func (m *matcher) covers(at int64) bool { return m.since <= at && at <= m.until }

var errDamaged = errors.New("not an audit record")

// match returns the time of a line, and whether the query asks for it.
func (m *matcher) match(line []byte) (at int64, matched bool, err error) {
	timeErr, passed, hasValue := errDamaged, 0, m.Value == ""
	test := func(want string, raw []byte) {
		if want != "" && string(unquote(raw)) == want {
			passed++
		}
	}
	err = members(line, func(name, raw []byte) {
		switch string(name) {
		case "ts":
			at, timeErr = strconv.ParseInt(string(raw), 10, 64)
		case "account":
			test(m.Account, raw)
		case "subject":
			test(m.Subject, raw)
		case "server":
			test(m.Server, raw)
		case "outcome":
			test(m.Outcome, raw)
		case "event":
			test(m.Event, raw)
		case "tool":
			if m.Tool != "" {
				if ok, _ := path.Match(m.Tool, string(unquote(raw))); ok { // a malformed pattern matches nothing
					passed++
				}
			}
		case "context", "values":
			hasValue = hasValue || m.holds(raw)
		case "args":
			hasValue = hasValue || m.holdsStringified(raw)
		}
	})
	return at, passed == m.tests && hasValue && m.covers(at), errors.Join(err, timeErr)
}

// holds reports whether Value is among the scalars of some JSON. A name is not one.
func (m *matcher) holds(text []byte) bool {
	r := value.NewReader(text, repeats)
	defer r.Release()
	for {
		kind := r.PeekKind()
		if kind != '"' && kind != '0' && kind != 't' && kind != 'f' {
			if _, err := r.ReadToken(); err != nil {
				return false
			}
			continue
		}
		inside, position := r.StackIndex(r.StackDepth())
		raw, err := r.ReadValue()
		if err != nil {
			return false
		}
		if isName := inside == '{' && position%2 == 0; !isName && m.equals(raw) {
			return true
		}
	}
}

func (m *matcher) equals(raw jsontext.Value) bool {
	if raw.Kind() != '0' || !m.isNumber {
		return string(unquote(raw)) == m.Value
	}
	number, ok := parseDecimal(string(raw))
	return ok && number == m.number
}

// holdsStringified searches "args" where it holds values. Each is a string, so
// a list or a row is JSON within one.
func (m *matcher) holdsStringified(args jsontext.Value) (found bool) {
	if args.Kind() != '{' {
		return false
	}
	_ = members(args, func(_, raw []byte) { // it is well-formed
		text := jsontext.Value(unquote(raw))
		nested := text.Kind() == '{' || text.Kind() == '['
		found = found || string(text) == m.Value || nested && m.holds(text) && text.IsValid(repeats)
	})
	return found
}

// decimal is a number in a form that is the same however JSON spells it.
type decimal struct {
	negative bool
	digits   string // with no zero at either end
	exponent int64
}

func parseDecimal(text string) (d decimal, ok bool) {
	text, d.negative = strings.CutPrefix(strings.TrimSpace(text), "-")
	if i := strings.IndexAny(text, "eE"); i >= 0 {
		var err error
		if d.exponent, err = strconv.ParseInt(text[i+1:], 10, 32); err != nil {
			return d, false
		}
		text = text[:i]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	all := strings.TrimLeft(whole+fraction, "0")
	if d.digits = strings.TrimRight(all, "0"); d.digits == "" {
		return decimal{}, true
	}
	d.exponent += int64(len(all) - len(d.digits) - len(fraction))
	return d, true
}

// repeats are kept in a record as the caller sent them.
var repeats = jsontext.AllowDuplicateNames(true)

// members visits each member of an object, and fails unless that is all the text holds.
func members(text []byte, visit func(name, raw []byte)) error {
	r := value.NewReader(text, repeats)
	defer r.Release()
	if first, err := r.ReadToken(); err != nil || first.Kind() != '{' {
		return errDamaged
	}
	for r.PeekKind() == '"' {
		name, nameErr := r.Slice()
		raw, err := r.Slice()
		if nameErr != nil || err != nil {
			return errDamaged
		}
		visit(unquote(name), raw)
	}
	if _, err := r.ReadToken(); err != nil || r.InputOffset() != int64(len(text)) {
		return errDamaged
	}
	return nil
}

// unquote returns the content of a well-formed string, and any other value as it is.
func unquote(raw []byte) []byte {
	switch {
	case raw[0] != '"':
		return raw
	case bytes.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, raw)
	return text
}
