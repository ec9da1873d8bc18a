package hcl

import (
	"maps"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// block is a block being decoded. It notes each argument and nested block
// that is asked for, so a decode function is its own schema and whatever it
// does not read is refused.
type block struct {
	*loader
	syntax *hclsyntax.Block
	scope  *hcl.EvalContext
	label  Text // with for_each, each.key
	schema hcl.BodySchema

	// A trial stands in for a for_each without instances, to find the
	// mistakes in its body. Its label and result mean nothing.
	trial bool

	// decoded, if set, sees each block once its schema is complete. The manual is checked against that.
	decoded func(*block)
}

// define adds a variable for this block and those inside it.
func (b *block) define(name string, value cty.Value) {
	variables := maps.Clone(b.scope.Variables)
	variables[name] = value
	b.scope = &hcl.EvalContext{Variables: variables, Functions: b.scope.Functions}
}

// written reports whether the block has the argument, whatever its value.
func (b *block) written(name string) bool {
	return b.syntax.Body.Attributes[name] != nil
}

// attribute accepts an argument and returns it unevaluated, or nil.
func (b *block) attribute(name string, required bool) *hclsyntax.Attribute {
	b.schema.Attributes = append(b.schema.Attributes, hcl.AttributeSchema{Name: name, Required: required})
	return b.syntax.Body.Attributes[name]
}

// optional returns nil for an argument that is absent or null.
func (b *block) optional(name string) *argument {
	arg := b.evaluate(b.attribute(name, false))
	if arg == nil || arg.value.IsNull() {
		return nil
	}
	return arg
}

// required returns nil for an argument that is absent, which is an error.
func (b *block) required(name string) *argument {
	return b.evaluate(b.attribute(name, true))
}

// name returns the label, having checked it.
func (b *block) name(rule nameRule) Text {
	if err := rule(b.label.Value); err != nil && !b.trial {
		b.errorf(b.label.Range, "Invalid "+b.syntax.Type+" name", "%v", err)
	}
	return b.label
}

// rename lets a name argument replace the label.
func (b *block) rename(arg *argument) {
	if name := one(arg, asString); name != nil {
		b.label = *name
	} else if arg != nil && !b.trial {
		b.lostNames = true
	}
}

// exclusive refuses two arguments that are both set.
func (b *block) exclusive(first, second *argument, advice string) {
	if first != nil && second != nil {
		second.errorf("Conflicting arguments", "%q and %q exclude each other. %s", first.name, second.name, advice)
	}
}

// nested accepts one kind of block and returns those that are well labelled.
func (b *block) nested(kind string, labels ...string) []*block {
	b.schema.Blocks = append(b.schema.Blocks, hcl.BlockHeaderSchema{Type: kind, LabelNames: labels})
	var children []*block
	for _, syntax := range b.syntax.Body.Blocks {
		if syntax.Type != kind || len(syntax.Labels) != len(labels) {
			continue
		}
		child := &block{loader: b.loader, syntax: syntax, scope: b.scope, trial: b.trial, decoded: b.decoded}
		if len(labels) > 0 {
			child.label = Text{syntax.Labels[0], syntax.LabelRanges[0]}
		}
		children = append(children, child)
	}
	return children
}

// refuseTheRest reports what is missing from the block and what nobody read.
func (b *block) refuseTheRest() {
	if b.decoded != nil {
		b.decoded(b)
	}
	_, diags := b.syntax.Body.Content(&b.schema)
	for _, diag := range diags {
		b.report(diag)
	}
}

func decodeBlock[T any](b *block, decode func(*block) T) T {
	b.blocks++
	defer b.refuseTheRest()
	return decode(b)
}

// decodeNamed decodes the blocks of a kind that takes one label.
func decodeNamed[T any](parent *block, kind string, decode func(*block) T) []T {
	var results []T
	for _, b := range parent.nested(kind, "name") {
		results = append(results, decodeBlock(b, decode))
	}
	return results
}

// decodeSingle decodes a block that takes no label and appears at most once.
func decodeSingle[T any](parent *block, kind string, decode func(*block) T) (result T) {
	blocks := distinct(parent.loader, "block", parent.nested(kind), func(b *block) (string, Text) {
		return asWritten(Text{kind, b.syntax.TypeRange})
	})
	if len(blocks) > 0 {
		result = decodeBlock(blocks[0], decode)
	}
	return result
}
