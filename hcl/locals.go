package hcl

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// local is one argument of a locals block.
type local struct {
	attr              *hclsyntax.Attribute
	value             cty.Value // unknown until finished, and after an error
	started, finished bool
	concealed         bool
}

// evaluateLocals returns the object that "local" stands for.
func evaluateLocals(root *block) cty.Value {
	var attrs []*hclsyntax.Attribute
	for _, b := range root.nested("locals") {
		_, diags := b.syntax.Body.JustAttributes()
		root.report(diags...)
		attrs = slices.AppendSeq(attrs, maps.Values(b.syntax.Body.Attributes))
	}
	slices.SortFunc(attrs, func(a, b *hclsyntax.Attribute) int { return compareRanges(a.NameRange, b.NameRange) })
	attrs = distinct(root.loader, "local", attrs, func(attr *hclsyntax.Attribute) (string, Text) {
		return asWritten(Text{attr.Name, attr.NameRange})
	})

	root.locals = make(map[string]*local, len(attrs))
	for _, attr := range attrs {
		root.locals[attr.Name] = &local{attr: attr, value: cty.DynamicVal}
	}
	values := make(map[string]cty.Value, len(attrs))
	for _, attr := range attrs {
		values[attr.Name] = root.locals[attr.Name].resolve(root, nil)
	}
	return cty.ObjectVal(values)
}

// resolve evaluates the local after those it needs. Path holds the names of
// the locals that are waiting for it.
func (l *local) resolve(root *block, path []string) cty.Value {
	if l.finished {
		return l.value
	}
	name := l.attr.Name
	if l.started {
		cycle := name
		if len(root.diags) < maxHints {
			cycle = strings.Join(path[slices.Index(path, name):], " needs local.")
		}
		root.errorf(l.attr.NameRange, "Cycle in locals", "local.%s needs local.%s.", cycle, name)
		return l.value
	}
	l.started = true
	defer func() { l.finished = true }()

	needed, ok := l.resolveNeeded(root, append(path, name))
	if !ok {
		return l.value
	}
	b := *root
	b.define("local", cty.ObjectVal(needed))
	if arg := b.evaluate(l.attr); tooLargeForLocal(arg.value) {
		arg.errorf("Local too large", "A local holds at most %d MiB.", maxLocalBytes>>20)
	} else {
		l.value = arg.value
	}
	return l.value
}

func (l *local) resolveNeeded(root *block, path []string) (needed map[string]cty.Value, ok bool) {
	needed, ok = map[string]cty.Value{}, true
	for _, ref := range l.attr.Expr.Variables() {
		if ref.RootName() != "local" {
			continue
		}
		switch name, named := memberName(ref); {
		case !named:
			root.errorf(ref.SourceRange(), "Cycle in locals", "A local cannot use all the locals, being one of them. Name one, as in local.NAME.")
			ok = false
		case root.locals[name] == nil:
			root.reportUndeclared(ref, name, maps.Keys(root.locals))
			ok = false
		default:
			needed[name] = root.locals[name].resolve(root, path)
		}
	}
	return needed, ok
}
