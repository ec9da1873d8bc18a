// Package sqltext reads as much of SQL as mcpdb must: where its strings, quoted
// names and comments are, so that the rest can be searched.
//
// [Parse] finds the :name binds of a curated statement, and [Syntax.Identifiers]
// reads a dotted name. The database does the real parsing.
package sqltext

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Syntax is the engine whose rules a text is read by.
type Syntax int

const (
	// SQLite also quotes names as [name] and `name`, and case never counts.
	SQLite Syntax = iota
	// Postgres has $tag$ and E'' strings, nested comments and array slices. It
	// lower-cases a bare name, and minds the case of a quoted one.
	Postgres
	// Oracle has q'[]' strings, # in names, and PL/SQL. It upper-cases a bare
	// name, and minds the case of a quoted one.
	Oracle
)

// TokenKind classifies a token.
type TokenKind int

// The kinds of token. White space and comments give none.
const (
	Word       TokenKind = iota // a keyword, bare name or number
	QuotedName                  // Value has the quotes removed
	String
	Bind // :name or :context.name; Value has the colon removed
	Symbol
)

// Token is one piece of a statement.
type Token struct {
	Kind       TokenKind
	Value      string
	Start, End int
}

// Is reports whether t is the given keyword, in lower case, or symbol.
func (t Token) Is(text string) bool {
	return (t.Kind == Word || t.Kind == Symbol) && lowerASCII(t.Value) == text
}

func lowerASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if 'A' <= r && r <= 'Z' {
			return r - 'A' + 'a'
		}
		return r
	}, text)
}

// Key returns the form in which two names of the catalog are equal if they mean the same.
func (s Syntax) Key(name string) string {
	if s == SQLite {
		return lowerASCII(name)
	}
	return name
}

// fold returns the [Syntax.Key] of a name that is written without quotes.
func (s Syntax) fold(name string) string {
	if s == Oracle {
		return strings.ToUpper(name)
	}
	return lowerASCII(name)
}

// Identifiers reads a name such as Sales."Order" into its parts, each as a [Syntax.Key].
func (s Syntax) Identifiers(label string) ([]string, error) {
	tokens, err := s.Tokens(label)
	if err != nil {
		return nil, err
	}
	var parts []string
	for i, t := range tokens {
		switch {
		case i%2 == 1 && t.Is(".") && i+1 < len(tokens):
		case i%2 == 0 && t.Kind == Word:
			parts = append(parts, s.truncate(s.fold(t.Value)))
		case i%2 == 0 && t.Kind == QuotedName && t.Value != "":
			parts = append(parts, s.truncate(s.Key(t.Value)))
		default:
			return nil, errors.New("it is not a name in SQL; one with spaces or signs needs double quotes inside the string")
		}
	}
	if len(parts) == 0 {
		return nil, errors.New("it is empty")
	}
	return parts, nil
}

// truncate cuts a name where the engine does.
func (s Syntax) truncate(name string) string {
	const longest = 63
	if s != Postgres || len(name) <= longest {
		return name
	}
	return strings.ToValidUTF8(name[:longest], "")
}

// Tokens splits sql up. It fails if a string, name or comment is never closed.
func (s Syntax) Tokens(sql string) ([]Token, error) {
	if strings.Contains(sql, "\x00") { // where the database would stop reading
		return nil, errors.New("it holds a NUL character")
	}
	var tokens []Token
	brackets := 0
	for at := 0; at < len(sql); {
		rest := sql[at:]
		if length := s.blank(rest); length != 0 {
			if length < 0 {
				return nil, unclosed(sql, at, "comment")
			}
			at += length
			continue
		}
		// In a[1:n], the colon is a slice's.
		slice := s == Postgres && brackets > 0 && at > 0 && (s.isNamePart(sql[at-1]) || sql[at-1] == ')' || sql[at-1] == ']')
		t, length := s.token(rest, slice)
		if length < 0 {
			return nil, unclosed(sql, at, "quote")
		}
		if t.Is("[") {
			brackets++
		} else if t.Is("]") {
			brackets--
		}
		t.Start, t.End, at = at, at+length, at+length
		tokens = append(tokens, t)
	}
	return tokens, nil
}

func unclosed(sql string, at int, what string) error {
	return fmt.Errorf("the %s that opens on line %d is never closed", what, 1+strings.Count(sql[:at], "\n"))
}

// blank measures the white space or comment that text starts with: 0 if there
// is none, and -1 if it has no end.
func (s Syntax) blank(text string) int {
	switch {
	case strings.ContainsRune(" \t\n\r\f\v", rune(text[0])):
		return 1
	case strings.HasPrefix(text, "--"):
		ends := "\n"
		if s == Postgres {
			ends = "\n\r"
		}
		if end := strings.IndexAny(text, ends); end >= 0 {
			return end
		}
		return len(text)
	case !strings.HasPrefix(text, "/*"):
		return 0
	}
	for at, depth := 2, 1; at+1 < len(text); at++ {
		if pair := text[at : at+2]; pair == "*/" {
			if at, depth = at+1, depth-1; depth == 0 {
				return at + 1
			}
		} else if pair == "/*" && s == Postgres {
			at, depth = at+1, depth+1
		}
	}
	return -1
}

var (
	dollarTag = regexp.MustCompile(`^\$(?:[A-Za-z_\x{80}-\x{10FFFF}][\w\x{80}-\x{10FFFF}]*)?\$`)
	// PostgreSQL joins strings across a line break, and the second keeps the first's escapes.
	continuation = regexp.MustCompile(`^'(?:[ \t\f\v]|--[^\n\r]*)*[\n\r](?:[\s\v]|--[^\n\r]*[\n\r])*'`)
	bindName     = regexp.MustCompile(`^:((?i:context\.)?[A-Za-z_]\w*)`)
)

func (s Syntax) isNamePart(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c >= 0x80 || c == '#' && s == Oracle
}

// token reads the token that text starts with. Its length is -1 if it has no end.
func (s Syntax) token(text string, slice bool) (t Token, length int) {
	switch c := text[0]; {
	case c == '\'':
		return quoted(String, text, '\'', false)
	case c == '"', c == '`' && s == SQLite:
		return quoted(QuotedName, text, c, false)
	case c == '[' && s == SQLite:
		if name, _, closed := strings.Cut(text[1:], "]"); closed {
			return Token{Kind: QuotedName, Value: name}, len(name) + 2
		}
		return t, -1
	case c|0x20 == 'e' && s == Postgres && strings.HasPrefix(text[1:], "'"):
		if t, length = quoted(String, text[1:], '\'', true); length >= 0 {
			length++
		}
		return t, length
	case c == '$' && s == Postgres && dollarTag.MatchString(text):
		tag := dollarTag.FindString(text)
		if body, _, closed := strings.Cut(text[len(tag):], tag); closed {
			return Token{Kind: String, Value: body}, len(body) + 2*len(tag)
		}
		return t, -1
	case (c|0x20 == 'q' || c|0x20 == 'n') && s == Oracle && oracleQuote.MatchString(text):
		return oracleString(text)
	case strings.HasPrefix(text, "::"), s == Oracle && (strings.HasPrefix(text, ":=") || strings.HasPrefix(text, "=>")):
		return Token{Kind: Symbol, Value: text[:2]}, 2
	case c == ':' && !slice && bindName.MatchString(text):
		bind := bindName.FindString(text)
		return Token{Kind: Bind, Value: bind[1:]}, len(bind)
	case s.isNamePart(c):
		endsAtDollar := s == Postgres && '0' <= c && c <= '9' // in 1$$, a string opens
		for length < len(text) && s.isNamePart(text[length]) && (!endsAtDollar || text[length] != '$') {
			length++
		}
		return Token{Kind: Word, Value: text[:length]}, length
	}
	return Token{Kind: Symbol, Value: text[:1]}, 1
}

// quoted reads up to the closing quote, which stands for itself when doubled.
func quoted(kind TokenKind, text string, quote byte, backslashes bool) (Token, int) {
	var contents strings.Builder
	for at := 1; at < len(text); at++ {
		switch more := at+1 < len(text); {
		case more && (text[at] == '\\' && backslashes || text[at] == quote && text[at+1] == quote):
			at++
		case text[at] == quote && backslashes && continuation.MatchString(text[at:]):
			at += len(continuation.FindString(text[at:])) - 1
			continue
		case text[at] == quote:
			return Token{Kind: kind, Value: contents.String()}, at + 1
		}
		contents.WriteByte(text[at])
	}
	return Token{}, -1
}

// Words makes a set of the words in list.
func Words(list string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		words[word] = true
	}
	return words
}
