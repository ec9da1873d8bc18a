package hcl

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"pgregory.net/rapid"
)

func TestQuotedTextStaysText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.RuneFrom([]rune("$%{}\"\\\n\r\t\x1b\u202eaé🙂 ~u"))).Draw(t, "text")
		src := "block " + Quote(text) + " { value = " + Quote(text) + " }"
		file, diags := hclsyntax.ParseConfig([]byte(src), "", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatalf("%s: %v", src, diags)
		}
		block := file.Body.(*hclsyntax.Body).Blocks[0]
		if value, diags := block.Body.Attributes["value"].Expr.Value(nil); diags.HasErrors() || value.AsString() != text || block.Labels[0] != text {
			t.Fatalf("%s gives %q and %#v", src, block.Labels[0], value)
		}
	})
}
