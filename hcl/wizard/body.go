package wizard

import (
	"slices"
	"strconv"
	"strings"

	hcl2 "github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"mcpdb/hcl"
)

// body is the inside of a block or a file, before [hclwrite.Format] indents it.
// Each item is an argument, a comment or a block, or "" for a blank line.
type body []string

func attribute(name, expression string) body { return body{name + " = " + expression} }

func (b *body) expression(name, expression string) { *b = append(*b, attribute(name, expression)...) }

// text adds an argument, unless it is empty.
func (b *body) text(name, value string) {
	if value != "" {
		b.expression(name, hcl.Quote(value))
	}
}

// number adds an argument, unless it is zero.
func (b *body) number(name string, value int) {
	if value != 0 {
		b.expression(name, strconv.Itoa(value))
	}
}

// comment must be given none of the config's own text.
func (b *body) comment(text string) { *b = append(*b, "# "+text) }

func (b *body) gap() {
	if len(*b) > 0 && (*b)[len(*b)-1] != "" {
		*b = append(*b, "")
	}
}

const longestOneLiner = 90

// block adds a block, which has a label unless that is nil. A short one takes
// one line, and a longer one is set apart.
func (b *body) block(kind string, label *string, inner body) {
	if label != nil {
		kind += " " + hcl.Quote(*label)
	}
	switch text := inner.String(); {
	case text == "":
		*b = append(*b, kind+" {}")
	case !strings.ContainsAny(text, "\n#") && len(kind)+len(text) <= longestOneLiner:
		*b = append(*b, kind+" { "+text+" }")
	default:
		b.gap()
		*b = append(*b, kind+" {\n"+text+"\n}", "")
	}
}

func (b body) String() string { return strings.Trim(strings.Join(b, "\n"), "\n") }

func (b body) format() []byte { return hclwrite.Format([]byte(b.String() + "\n")) }

var templateSigns = strings.NewReplacer("${", "$${", "%{", "%%{")

// quoteSQL writes a query's SQL as a heredoc if it has several lines or quoted
// names, and if HCL reads that back unchanged.
func quoteSQL(sql string) string {
	if !strings.ContainsAny(sql, "\n\"\\") {
		return hcl.Quote(sql)
	}
	lines := strings.Split(templateSigns.Replace(sql), "\n")
	for i, line := range lines {
		if strings.TrimSpace(line) != "" { // HCL takes no indent off a blank line
			lines[i] = "      " + line
		}
	}
	heredoc := "<<-SQL\n" + strings.Join(lines, "\n") + "\n    SQL"
	// A character that a reviewer would not see is better escaped.
	unfit := func(line string) bool {
		return strings.TrimSpace(line) == "SQL" || hcl.OneLine(line) != strings.ReplaceAll(line, "\t", " ")
	}
	if slices.ContainsFunc(lines, unfit) || !evaluatesTo(heredoc+"\n", sql+"\n") {
		return hcl.Quote(sql)
	}
	return heredoc
}

func evaluatesTo(expression, want string) bool {
	parsed, diags := hclsyntax.ParseExpression([]byte(expression), "", hcl2.InitialPos)
	if diags.HasErrors() {
		return false
	}
	got, diags := parsed.Value(nil)
	return !diags.HasErrors() && got.RawEquals(cty.StringVal(want))
}

func databaseReference(name string) string {
	if hclsyntax.ValidIdentifier(name) {
		return "database." + name
	}
	return "database[" + hcl.Quote(name) + "]"
}
