package hcl

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// meter bounds the work of a project's expressions, which HCL does not: one line
// of nested loops could run for years. It counts and does not time, so a project
// loads on every machine or on none. Its unit is about a byte of memory.
//
// Once it has run out, every expression is unknown, and loops end at once.
type meter struct {
	spent    float64 // so that no product overflows
	reported bool
}

func (m *meter) exhausted() bool { return m.spent > maxWork }

// spend reports whether there was that much left.
func (m *meter) spend(work float64) bool {
	m.spent += work
	return !m.exhausted()
}

// attach meters the parts of body's expressions that repeat, or whose values are
// gone through. The parentheses that it adds do not change what they mean.
func (m *meter) attach(body *hclsyntax.Body) {
	_ = hclsyntax.Walk(body, attacher{m})
}

type attacher struct{ *meter }

func (attacher) Enter(hclsyntax.Node) Diagnostics { return nil }

func (a attacher) Exit(node hclsyntax.Node) Diagnostics {
	switch e := node.(type) {
	case *hclsyntax.ForExpr:
		a.wrap(nil, &e.CollExpr, &e.KeyExpr, &e.ValExpr, &e.CondExpr)
	case *hclsyntax.SplatExpr:
		a.wrap(nil, &e.Source, &e.Each)
	case *hclsyntax.IndexExpr:
		a.wrap(workAsNumber, &e.Key)
	case *hclsyntax.UnaryOpExpr:
		a.wrap(workAsNumber, &e.Val)
	case *hclsyntax.BinaryOpExpr:
		if e.Op.Impl.Params()[0].Type == cty.Number {
			a.wrap(workAsNumber, &e.LHS, &e.RHS)
		} else {
			a.wrap(nil, &e.LHS, &e.RHS)
		}
	case *hclsyntax.ConditionalExpr:
		a.wrap(workToUnify, &e.TrueResult, &e.FalseResult)
	case *hclsyntax.FunctionCallExpr:
		for i := range e.Args {
			a.wrap(argumentWork[e.Name], &e.Args[i])
		}
	case *hclsyntax.TemplateExpr:
		for i, part := range e.Parts {
			if _, literal := part.(*hclsyntax.LiteralValueExpr); !literal {
				a.wrap(nil, &e.Parts[i])
			}
		}
	}
	return nil
}

func (m *meter) wrap(extra func(cty.Value) float64, exprs ...*hclsyntax.Expression) {
	for _, expr := range exprs {
		if *expr != nil {
			*expr = &metered{&hclsyntax.ParenthesesExpr{Expression: *expr, SrcRange: (*expr).Range()}, m, extra}
		}
	}
}

// metered is an expression that pays for being evaluated.
type metered struct {
	*hclsyntax.ParenthesesExpr
	meter *meter
	extra func(cty.Value) float64 // for what is then done with its value; may be nil
}

func (e *metered) Value(scope *hcl.EvalContext) (cty.Value, Diagnostics) {
	value, diags := e.meter.evaluate(e.Expression, scope)
	if e.extra != nil && !e.meter.spend(e.extra(value)) {
		return cty.DynamicVal, nil
	}
	return value, diags
}

// evaluate pays for the text of expr, and for its value or its mistakes.
func (m *meter) evaluate(expr hclsyntax.Expression, scope *hcl.EvalContext) (cty.Value, Diagnostics) {
	const stepWork, mistakeWork = 128, 1024
	at := expr.Range()
	if !m.spend(float64(stepWork + at.End.Byte - at.Start.Byte)) {
		return cty.DynamicVal, nil
	}
	value, diags := expr.Value(scope)
	if !m.spend(float64(mistakeWork*len(diags)) + size(value, maxWork-m.spent)) {
		return cty.DynamicVal, nil
	}
	return value, diags
}

// guard has the functions in [functionWork] pay before they run.
func (m *meter) guard(functions map[string]function.Function) map[string]function.Function {
	for name, work := range functionWork {
		inner := functions[name]
		functions[name] = function.New(&function.Spec{
			Params: inner.Params(), VarParam: inner.VarParam(),
			Type: function.StaticReturnType(cty.DynamicPseudoType),
			Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
				if !cty.TupleVal(args).IsWhollyKnown() || !m.spend(work(args)) {
					return cty.DynamicVal, nil
				}
				return inner.Call(args)
			},
		})
	}
	return functions
}
