package plan

import "unicode"

// blanks are letters and marks that Unicode calls printable, but that draw nothing.
var blanks = []*unicode.RangeTable{
	unicode.Other_Default_Ignorable_Code_Point,
	unicode.Variation_Selector,
	{R16: []unicode.Range16{{Lo: 0x2800, Hi: 0x2800, Stride: 1}}}, // the empty Braille pattern
}

// Invisible reports whether r could hide in a line, pass for a space, reorder text or move
// a cursor. Whatever shows a reviewer the text of a config or a database spells it out.
func Invisible(r rune) bool {
	return r != '\t' && (!unicode.IsPrint(r) || unicode.In(r, blanks...))
}
