package compiler

import (
	"fmt"
	"slices"
	"strings"

	"mcpdb/compiler/listing"
	"mcpdb/hcl"
	"mcpdb/runtime/value"
)

// renameTools gives a name of its own to each tool whose name is too long, or taken.
func renameTools(objects []*listing.Object) {
	taken, generated := map[string]bool{}, map[string]bool{}
	for _, o := range objects {
		for _, t := range o.Tools {
			generated[t.Name] = true
		}
	}
	// Of orders and "Orders", the first keeps its names.
	objects = slices.SortedStableFunc(slices.Values(objects), func(a, b *listing.Object) int {
		return strings.Count(a.Label, `"`) - strings.Count(b.Label, `"`)
	})
	tries := map[string]int{}
	for _, o := range objects {
		for i := range o.Tools {
			t := &o.Tools[i]
			wanted := t.Name
			if o.Signature != "" && o.Signature != "()" { // the types tell overloads apart better than numbers
				wanted += "_" + strings.Join(strings.FieldsFunc(hcl.ToolPrefix(o.Signature), func(r rune) bool { return r == '_' }), "_")
			}
			name := wanted
			for len(name) > value.MaxName || taken[name] || name != t.Name && generated[name] {
				suffix := ""
				if tries[wanted]++; tries[wanted] > 1 {
					suffix = fmt.Sprint("_", tries[wanted])
				}
				name = shorten(wanted, value.MaxName-len(suffix)) + suffix
			}
			if taken[name] = true; name != t.Name {
				t.Rename = name
			}
		}
	}
}

// shorten cuts the middle out of a name, since its end says what the tool does.
func shorten(name string, limit int) string {
	if len(name) <= limit {
		return name
	}
	ending := name[len(name)-limit/2:]
	ending = ending[max(0, strings.Index(ending, "_")):] // from the start of a word
	start := name[:limit-len(ending)]
	if cut := strings.LastIndex(start, "_"); cut > 0 {
		start = start[:cut]
	}
	return start + ending
}
