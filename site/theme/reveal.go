package theme

import (
	"fmt"
	"unicode"
	"unicode/utf8"
)

// blanks are letters and marks that Unicode calls graphic, but that draw nothing.
var blanks = []*unicode.RangeTable{
	unicode.Other_Default_Ignorable_Code_Point,
	unicode.Variation_Selector,
	unicode.Zs,
	{R16: []unicode.Range16{{Lo: 0x2800, Hi: 0x2800, Stride: 1}}}, // the empty Braille pattern
}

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
		case !unicode.IsGraphic(r) || unicode.In(r, blanks...):
			out = fmt.Appendf(out, "⟨%U⟩", r)
		default:
			out = append(out, text[i:i+size]...)
		}
		i += size
	}
	return out
}
