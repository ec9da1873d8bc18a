package search

import (
	"bytes"
	"fmt"
	"strconv"
	"time"
	"unicode/utf16"
	"unicode/utf8"
)

// shortRelease is how much of a release's digest tells it from the others.
const shortRelease = 12

// AppendText appends a line that [Run] found, for a person to read: the time, and
// then NAME=VALUE pairs. Text that could pass for anything else is quoted.
func AppendText(dst, line []byte) []byte {
	at, err := quickTime(line)
	if err != nil {
		at, _, _ = newMatcher(&Query{}).match(line) // it has matched before
	}
	dst = time.UnixMilli(at).UTC().AppendFormat(dst, "2006-01-02T15:04:05.000Z")
	_ = members(line, func(name, raw []byte) { // likewise
		switch string(name) {
		case "id", "ts", "response", "responseBytes", "responseSha256":
		case "release":
			digest := unquote(raw)
			dst = appendPair(dst, "", name, digest[:min(len(digest), shortRelease)])
		case "context":
			dst = appendMembers(dst, "context.", raw)
		case "args", "values":
			dst = appendMembers(dst, "args.", raw)
		default:
			dst = appendPair(dst, "", name, unquote(raw))
		}
	})
	return append(dst, '\n')
}

// appendMembers appends nothing for a list of names.
func appendMembers(dst []byte, prefix string, object []byte) []byte {
	_ = members(object, func(name, raw []byte) { dst = appendPair(dst, prefix, name, unquote(raw)) })
	return dst
}

func appendPair(dst []byte, prefix string, name, text []byte) []byte {
	dst = appendWord(append(append(dst, ' '), prefix...), name)
	return appendWord(append(dst, '='), text)
}

func appendWord(dst, text []byte) []byte {
	odd := func(r rune) bool {
		return r <= ' ' || r == '"' || r == '=' || r == '\\' || r >= 0x7f && !strconv.IsPrint(r)
	}
	if len(text) == 0 || bytes.ContainsFunc(text, odd) {
		return strconv.AppendQuote(dst, string(text))
	}
	return append(dst, text...)
}

// AppendJSON appends a line that [Run] found, as equal JSON in which every
// character that a terminal might act on is escaped.
func AppendJSON(dst, line []byte) []byte {
	for {
		i := bytes.IndexFunc(line, func(r rune) bool { return r < ' ' || r >= 0x7f && !strconv.IsPrint(r) })
		if i < 0 {
			return append(append(dst, line...), '\n')
		}
		r, size := utf8.DecodeRune(line[i:])
		dst, line = append(dst, line[:i]...), line[i+size:]
		if r < ' ' { // white space, since a string cannot hold it
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			dst = fmt.Appendf(dst, `\u%04x`, unit)
		}
	}
}
