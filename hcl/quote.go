package hcl

import (
	"fmt"
	"strings"
	"unicode"
)

// Quote writes text as an HCL string, or label, that means just that text.
func Quote(text string) string {
	var b strings.Builder
	for i, r := range text {
		opensTemplate := r == '{' && i > 0 && (text[i-1] == '$' || text[i-1] == '%')
		switch {
		case r == '"', r == '\\':
			b.WriteString(`\` + string(r))
		case opensTemplate, unseen(r):
			fmt.Fprintf(&b, `\u%04x`, r)
		default:
			b.WriteRune(r)
		}
	}
	return `"` + b.String() + `"`
}

// OneLine keeps a database's text from ending a comment, or steering a terminal.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if unseen(r) {
			return ' '
		}
		return r
	}, text)
}

func unseen(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
