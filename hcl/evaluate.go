package hcl

import (
	"iter"
	"maps"
	"reflect"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// References have types of their own, so that no string can pass for one.
var (
	databaseReference = cty.Capsule("database reference", reflect.TypeFor[string]())
	contextReference  = cty.Capsule("context reference", reflect.TypeFor[string]())
)

// referenceTo decodes a reference into the name of its block.
func referenceTo(kind cty.Type, example string) decoder[string] {
	return func(v cty.Value) (string, error) {
		if v.IsNull() || !v.Type().Equals(kind) {
			return "", mistakef("Use a reference such as %s, without quotes, not %s.", example, describe(v))
		}
		return *v.EncapsulatedValue().(*string), nil
	}
}

// evaluate returns nil for a nil attribute.
func (b *block) evaluate(attr *hclsyntax.Attribute) *argument {
	if attr == nil {
		return nil
	}
	arg := &argument{block: b, name: attr.Name, expr: attr.Expr, at: attr.Expr.Range(), value: cty.DynamicVal}
	if !b.checkReferences(attr.Expr) {
		return arg
	}
	value, diags := b.meter.evaluate(attr.Expr, b.scope)
	b.reportIn(attr.Expr, diags...)
	switch {
	case b.meter.exhausted():
		if b.lostNames = true; !b.meter.reported {
			b.meter.reported = true
			arg.errorf("Too much work", "A project's expressions may go through %d MiB of values in all, and this one passes that. Look for loops inside loops, or a large value that is used many times.", int(maxWork)>>20)
		}
	case diags.HasErrors():
	case value.IsWhollyKnown():
		arg.value = value
	case !b.trial && !b.diags.HasErrors():
		// Some functions answer null this way. The argument must not vanish.
		arg.errorf("Invalid "+arg.name, "This expression has no value. Is null passed to a function?")
	}
	return arg
}

// checkReferences reports each local, database or context that expr names
// and nobody declared. HCL would say only that an object lacks an attribute.
func (b *block) checkReferences(expr hclsyntax.Expression) bool {
	ok := true
	for _, ref := range expr.Variables() {
		kind := ref.RootName()
		members, inScope := b.scope.Variables[kind]
		name, named := memberName(ref)
		if !inScope || !named || members.Type().HasAttribute(name) {
			continue
		}
		ok = false
		b.reportUndeclared(ref, name, maps.Keys(members.Type().AttributeTypes()))
	}
	return ok
}

func (l *loader) reportUndeclared(ref hcl.Traversal, name string, declared iter.Seq[string]) {
	kind := ref.RootName()
	if l.lostFile && (kind == "local" || kind == "database") {
		return
	}
	suggestion := ""
	if len(l.diags) < maxHints {
		suggestion = Suggest(name, slices.Sorted(declared))
	}
	l.errorf(ref.SourceRange(), "Unknown reference", "There is no %s.%s.%s", kind, name, suggestion)
}

// memberName returns the x of local.x or local["x"].
func memberName(ref hcl.Traversal) (string, bool) {
	if len(ref) > 1 {
		switch step := ref[1].(type) {
		case hcl.TraverseAttr:
			return step.Name, true
		case hcl.TraverseIndex:
			return primitive[string](step.Key, cty.String)
		}
	}
	return "", false
}

var eachKey = &hclsyntax.ScopeTraversalExpr{
	Traversal: hcl.Traversal{hcl.TraverseRoot{Name: "each"}, hcl.TraverseAttr{Name: "key"}},
}

// reportIn reports mistakes in expr. HCL's writer prints the variables of a
// diagnostic's expression; any local could be a password, so it gets only
// each.key, which tells the instances of a block apart.
func (b *block) reportIn(expr hclsyntax.Expression, diags ...*Diagnostic) {
	usesEach := len(diags) > 0 && slices.ContainsFunc(expr.Variables(), func(ref hcl.Traversal) bool { return ref.RootName() == "each" })
	for _, diag := range diags {
		diag.Expression, diag.EvalContext = nil, nil
		if usesEach {
			diag.Expression, diag.EvalContext = eachKey, b.scope
		}
		b.report(diag)
	}
}
