package plan

import (
	"cmp"
	"unicode"
	"unicode/utf8"
)

// Target is what a tool works on, in the words of the metrics' labels.
type Target struct {
	Tool   string
	Object string
	Type   string // "table", "view", "procedure", "sequence" or "statement"
}

var targetTypes = map[string]string{"materialized view": "view", "duality view": "view", "function": "procedure", "query": "statement"}

// Targets returns the target of each tool.
func (p *Plan) Targets() []Target {
	var targets []Target
	for _, o := range p.Objects {
		name := o.Name
		if o.Kind == "query" { // as MCPDBWizard spelt it, so that dashboards carry over
			first, size := utf8.DecodeRuneInString(name)
			name = string(unicode.ToUpper(first)) + name[size:]
		}
		for _, tool := range o.Tools {
			targets = append(targets, Target{tool, name, cmp.Or(targetTypes[o.Kind], o.Kind)})
		}
	}
	return targets
}
