package listing

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mcpdb/hcl"
)

// Chosen returns each object that has a tool under those operations, with only such tools.
func (l *Listing) Chosen(operations []string) (objects []*Object) {
	readable := map[string]bool{}
	for _, o := range l.Objects {
		if o.Block == "table" && o.Problem == "" {
			readable[o.Label] = slices.Contains(operations, "read")
		}
	}
	for _, o := range l.Objects {
		chosen := *o
		chosen.Tools = slices.DeleteFunc(slices.Clone(o.Tools), func(t Tool) bool {
			return t.Operation != "" && !slices.Contains(operations, t.Operation) || t.Child != "" && !readable[t.Child]
		})
		if len(chosen.Tools) > 0 {
			objects = append(objects, &chosen)
		}
	}
	return objects
}

// Blocks returns the HCL that selects what is [Listing.Chosen], indented to go in a server
// block, and the number of its tools. The picker's script writes the same text.
func (l *Listing) Blocks(operations []string) (text string, tools int) {
	var blocks []string
	for _, o := range l.Chosen(operations) {
		blocks, tools = append(blocks, o.block()), tools+len(o.Tools)
	}
	return strings.Join(blocks, "\n"), tools
}

func (o *Object) block() string {
	var lines []string
	if o.Scopes != nil {
		lines = append(lines, "# Whose data is this? Keep one of these lines:")
	}
	for _, scope := range o.Scopes {
		lines = append(lines, "# "+scope)
	}
	if o.Block == "table" {
		lines = append(lines, o.tableLines()...)
	} else {
		lines = append(lines, o.callLines()...)
	}
	head := "  " + o.Block + " " + hcl.Quote(o.Label)
	if lines == nil {
		return head + " {}\n"
	}
	return head + " {\n    " + strings.Join(lines, "\n    ") + "\n  }\n"
}

func (o *Object) tableLines() (lines []string) {
	var settings []setting
	if operations := o.Operations(); !slices.Equal(operations, []string{"read"}) {
		settings = append(settings, setting{"operations", hcl.QuoteList(operations)})
	}
	var hidden []string
	for _, c := range o.Columns {
		if c.Problem != "" {
			hidden, lines = append(hidden, c.Name), append(lines, "# "+hcl.OneLine(c.Name+": "+c.Problem))
		}
	}
	if hidden != nil {
		settings = append(settings, setting{"hide", hcl.QuoteList(hidden)})
	}
	lines = append(append(lines, aligned(settings)...), "tools = [")
	var renames []string
	for _, t := range o.Tools {
		if lines = append(lines, "  "+hcl.Quote(t.Name)+","); t.Rename != "" {
			renames = append(renames, fmt.Sprintf("tool %s { name = %s }", hcl.Quote(t.Name), hcl.Quote(t.Rename)))
		}
	}
	return slices.Concat(lines, []string{"]"}, renames)
}

// callLines is for a routine or a sequence.
func (o *Object) callLines() []string {
	var settings []setting
	add := func(applies bool, name, value string) {
		if applies {
			settings = append(settings, setting{name, value})
		}
	}
	add(o.Signature != "", "signature", hcl.Quote(o.Signature))
	add(o.Overload > 0, "overload", strconv.Itoa(o.Overload))
	add(o.Tools[0].Rename != "", "name", hcl.Quote(o.Tools[0].Rename))
	add(o.Block == "routine", "writes", strconv.FormatBool(!o.OnlyReads))
	return aligned(settings)
}

type setting struct{ name, value string }

func aligned(settings []setting) (lines []string) {
	width := 0
	for _, s := range settings {
		width = max(width, len(s.name))
	}
	for _, s := range settings {
		lines = append(lines, fmt.Sprintf("%-*s = %s", width, s.name, s.value))
	}
	return lines
}
