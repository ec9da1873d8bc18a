package diff

import (
	"regexp"
	"slices"
	"strconv"

	"mcpdb/runtime/tool"
)

// On Oracle a write copies each long value into a numbered local, inside a block that
// is there only for them. So to hide one such column changes more than its own part.

var (
	stagedLocal = regexp.MustCompile(`\bl_value_\d+_*\b`)
	countInto   = regexp.MustCompile(`^select count\(\*\) into l_found_* from `)
	// A bare block declares and returns nothing but a count of rows.
	bareBlockHead = regexp.MustCompile(`^(declare\s+l_found_* number;\s+)?begin$`)
	bareBlockEnd  = regexp.MustCompile(`^;\s+:o1 := (sql%rowcount|nvl\(l_found_*, sql%rowcount\));\s+end;$`)
)

// withoutStaging numbers a write's locals afresh, and takes it out of a block that has none left.
func withoutStaging(t tool.Tool) tool.Tool {
	if len(t.SQL) < 3 || !same(t.Outs[:min(1, len(t.Outs))], []tool.Out{{Name: "o1", Form: tool.RowCount}}) {
		return t
	}
	start, end := 1, len(t.SQL)-1
	numbers := map[string]string{}
	if t.SQL[0].Text == "declare\n" {
		start = 2
		for _, local := range t.SQL[0].Parts {
			if name := stagedLocal.FindString(local.Text); name != "" {
				numbers[name] = "l_value#" + strconv.Itoa(len(numbers)+1)
			}
		}
	}
	if start < end && len(t.Outs) == 1 && bareBlockHead.MatchString(t.SQL[:start].String()) && bareBlockEnd.MatchString(t.SQL[end:].String()) {
		t.SQL, t.Outs = slices.Clone(t.SQL[start:end]), nil
		t.SQL[0].Else = countInto.ReplaceAllString(t.SQL[0].Else, "select 1 from ")
	}
	t.SQL = renamed(t.SQL, numbers)
	return t
}

func renamed(sql tool.SQL, names map[string]string) tool.SQL {
	return each(sql, func(f tool.Fragment) tool.Fragment {
		f.Parts, f.Text = renamed(f.Parts, names), stagedLocal.ReplaceAllStringFunc(f.Text, func(name string) string {
			if other, isLocal := names[name]; isLocal {
				return other
			}
			return name
		})
		return f
	})
}
