package hcl

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Quote writes text as an HCL string, or label, that means just that text.
func Quote(text string) string {
	return `"` + needsEscape.ReplaceAllStringFunc(text, escape) + `"`
}

// QuoteList writes a list of strings, on one line.
func QuoteList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

var (
	needsEscape = regexp.MustCompile(`[$%]+\{|["\\\p{Cc}\x{061c}\x{200e}\x{200f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)
	escapes     = map[string]string{`"`: `\"`, `\`: `\\`, "\n": `\n`, "\r": `\r`, "\t": `\t`, "${": "$${", "%{": "%%{"}
)

// escape falls back on the last character's number, since HCL misreads a run such as $$${.
func escape(match string) string {
	last, size := utf8.DecodeLastRuneInString(match)
	return cmp.Or(escapes[match], fmt.Sprintf(`%s\u%04x`, match[:len(match)-size], last))
}

// OneLine keeps a database's text from ending a comment, or steering a terminal.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return ' '
		}
		return r
	}, text)
}
