package theme

import (
	"fmt"
	"unicode/utf8"

	"mcpdb/compiler/plan"
)

// Reveal spells out, as ⟨U+202E⟩, each character of text that a browser would hide,
// show as a plain space, or obey by reordering the rest. A model and a database
// read them, so a reviewer must too. It may be given a whole page.
func Reveal(text []byte) []byte {
	out := make([]byte, 0, len(text))
	for i := 0; i < len(text); {
		r, size := utf8.DecodeRune(text[i:])
		switch {
		case r >= ' ' && r <= '~', r == '\n', r == '\t', r == '\r' && i+1 < len(text) && text[i+1] == '\n':
			out = append(out, text[i])
		case r == utf8.RuneError && size == 1:
			out = fmt.Appendf(out, "⟨0x%02X⟩", text[i])
		case plan.Invisible(r):
			out = fmt.Appendf(out, "⟨%U⟩", r)
		default:
			out = append(out, text[i:i+size]...)
		}
		i += size
	}
	return out
}
