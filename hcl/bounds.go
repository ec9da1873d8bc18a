package hcl

import (
	"bytes"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Bounds on a project's size, as listed in docs/limits.md.
const (
	maxConfigBytes    = 4 << 20
	maxIncludedBytes  = 1 << 20
	maxLocalBytes     = 16 << 20
	maxPrintedBytes   = 1 << 20 // of diagnostics
	maxNesting        = 256
	maxForEach        = 10_000
	maxBlocks         = 100_000
	maxNumberLength   = 100 // HCL keeps about 150 digits and rounds the rest
	maxExponentLength = 3
	maxHints          = 100 // mistakes that get a hint which takes a look at every name
)

// maxWork is what a project's [meter] allows.
var maxWork float64 = 256 << 20 // a variable for the tests

var closerOf = map[hclsyntax.TokenType]hclsyntax.TokenType{
	hclsyntax.TokenOBrace:          hclsyntax.TokenCBrace,
	hclsyntax.TokenOBrack:          hclsyntax.TokenCBrack,
	hclsyntax.TokenOParen:          hclsyntax.TokenCParen,
	hclsyntax.TokenOQuote:          hclsyntax.TokenCQuote,
	hclsyntax.TokenOHeredoc:        hclsyntax.TokenCHeredoc,
	hclsyntax.TokenTemplateInterp:  hclsyntax.TokenTemplateSeqEnd,
	hclsyntax.TokenTemplateControl: hclsyntax.TokenTemplateSeqEnd,
}

// checkComplexity refuses text that would overflow the stack of HCL's
// recursive parser, or that holds a number it cannot keep exactly.
func checkComplexity(text []byte, filename string) *Diagnostic {
	type bracket struct {
		closer hclsyntax.TokenType
		depth  int // outside it
	}
	open := []bracket{{closer: hclsyntax.TokenNil, depth: -1}}
	depth := 0

	tokens, _ := hclsyntax.LexConfig(text, filename, hcl.InitialPos) // the parser reports these
	for _, token := range tokens {
		innermost := open[len(open)-1]
		if token.Type == innermost.closer {
			open, depth = open[:len(open)-1], innermost.depth
		}
		if deepens(token.Type) {
			depth++
		}
		if closer, opens := closerOf[token.Type]; opens {
			open = append(open, bracket{closer, depth})
			depth++
		}
		switch {
		case token.Type == hclsyntax.TokenComma, token.Type == hclsyntax.TokenEqual:
			depth = innermost.depth + 1
		case depth > maxNesting:
			return Errorf(token.Range, "Nested too deeply", "Brackets and chained operators go at most %d deep. Move a part into a local.", maxNesting)
		case token.Type == hclsyntax.TokenNumberLit && numberTooLong(token.Bytes):
			return Errorf(token.Range, "Number too long", "A number has at most %d digits, and %d in its exponent. Write this one as a string.", maxNumberLength, maxExponentLength)
		}
	}
	return nil
}

// deepens reports whether a token adds a level to the rest of its expression.
func deepens(token hclsyntax.TokenType) bool {
	switch token {
	case hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenAnd, hclsyntax.TokenOr,
		hclsyntax.TokenPlus, hclsyntax.TokenMinus, hclsyntax.TokenStar, hclsyntax.TokenSlash, hclsyntax.TokenPercent,
		hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual, hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq,
		hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq, hclsyntax.TokenCBrack, hclsyntax.TokenTemplateControl:
		return true
	}
	return false
}

func numberTooLong(number []byte) bool {
	digits, exponent, _ := bytes.Cut(bytes.ToLower(number), []byte("e"))
	return len(digits) > maxNumberLength || len(bytes.TrimLeft(exponent, "+-")) > maxExponentLength
}

// tooLargeForLocal stops locals that each double the one before.
func tooLargeForLocal(value cty.Value) bool { return size(value, maxLocalBytes) > maxLocalBytes }
