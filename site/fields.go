package site

import (
	"strings"

	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// fieldRow is one line of a table of arguments or columns.
type fieldRow struct {
	value.Field
	// within is the path to a field of a record, such as "row." or "stays[].".
	within string
	// source is the statement's name for a column that the caller sees renamed.
	source string
}

// fieldRows lists fields, each followed by those nested in it.
func fieldRows(within string, fields ...value.Field) []fieldRow {
	var rows []fieldRow
	for _, f := range fields {
		if f.Ignored { // in no schema, and never bound
			continue
		}
		rows = append(rows, fieldRow{Field: f, within: within})
		path, t := within+f.Name, f.Type
		for t.Elem != nil {
			path, t = path+"[]", t.Elem
		}
		rows = append(rows, fieldRows(path+".", t.Fields...)...)
	}
	return rows
}

func columnRows(columns []tool.Column) []fieldRow {
	var rows []fieldRow
	for _, c := range columns {
		column := fieldRows("", value.Field{Name: c.Name, Type: c.Type, Description: c.Description})
		if !strings.EqualFold(c.Source, c.Name) {
			column[0].source = c.Source
		}
		rows = append(rows, column...)
	}
	return rows
}

// rule is a fact about a field's values, such as "at most" and "30".
type rule struct {
	label  string
	values []string
}

func (r fieldRow) rules() []rule {
	var rules []rule
	add := func(label, text string) {
		if text != "" {
			rules = append(rules, rule{label, []string{text}})
		}
	}
	add("from column", r.source)
	add("default", r.Default)
	for t, each := r.Type, ""; t != nil; t, each = t.Elem, "each " {
		if len(t.Enum) > 0 {
			rules = append(rules, rule{each + "one of", t.Enum})
		}
		add(each+"at least", t.Min)
		add(each+"at most", t.Max)
	}
	return rules
}

// fieldPath spells the way from a record down to one of its fields, as ".address.city".
func fieldPath(t *value.Type, path []int) (spelt string) {
	for _, field := range path {
		spelt, t = spelt+"."+t.Fields[field].Name, t.Fields[field].Type
	}
	return spelt
}
