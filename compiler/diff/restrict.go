package diff

import (
	"regexp"
	"slices"
	"strings"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// This file proves that a table's tool does less than it did. Hiding a column
// rewrites the SQL, but to just what the old SQL was for a caller who never gave
// that column and never read it. So each side is cut down to what both have, and
// whatever differs after that is a change of its own.

// common returns the two tools without what only one has, and says what that is.
func (r toolRecorder) common(was, now tool.Tool) (tool.Tool, tool.Tool) {
	lessWas, lostArguments, lostColumns := restrict(was, &now)
	lessNow, newArguments, newColumns := restrict(now, &was)
	say := func(direction plan.Direction, format string, names []string) {
		r.of(plan.ColumnChange).listing(direction, format, slices.DeleteFunc(names, func(name string) bool {
			return r.set.isExplained(r.place.Tool, strings.TrimPrefix(name, tool.RowParam+"."), direction)
		}))
	}
	say(plan.Wider, "callers can now give %s", newArguments)
	say(plan.Wider, "the result now has %s", newColumns)
	say(plan.Narrower, "callers can no longer give %s", lostArguments)
	say(plan.Narrower, "the result no longer has %s", lostColumns)
	if len(lostArguments)+len(newArguments) > 0 {
		return withoutStaging(lessWas), withoutStaging(lessNow)
	}
	return lessWas, lessNow
}

// restrict returns t as it is for a caller who gives only the optional arguments
// that other has too, and reads only other's columns. It lists those it took out.
func restrict(t tool.Tool, other *tool.Tool) (less tool.Tool, arguments, columns []string) {
	t.Params, arguments = fieldsAlsoIn("", t.Params, other.Params)
	never := setOf(arguments)
	if i := slices.IndexFunc(t.Params, func(f value.Field) bool { return f.Name == t.Clear }); i >= 0 {
		t.Params[i].Type = clearable(t.Params[i].Type, never)
	} else if never[t.Clear] {
		// It goes with the last column that it could clear, and so is no news.
		if len(arguments) > 1 {
			arguments = without(arguments, set{t.Clear: true})
		}
		t.Clear = ""
	}
	if len(never) > 0 {
		t.SQL, t.Probe, t.Guards = neverGiven(t.SQL, never), neverGiven(t.Probe, never), guardsLeft(t.Guards, never)
	}
	if never[tool.CursorParam] && len(t.SQL) > 0 {
		t.PageKey, t.SQL[len(t.SQL)-1].Text = nil, orderBy.ReplaceAllString(t.SQL[len(t.SQL)-1].Text, "$1")
	}
	t.SQL = withoutBlanks(t.SQL)

	columns = without(each(t.Columns, columnName), setOf(each(other.Columns, columnName)))
	if len(columns) == 0 || !dropColumns(&t, setOf(columns)) {
		return t, arguments, nil
	}
	return t, arguments, columns
}

// dropColumns reports whether it found the statement's list of columns, and so could cut it.
func dropColumns(t *tool.Tool, unread set) bool {
	cut := each(t.SQL, func(f tool.Fragment) tool.Fragment {
		f.Text = withoutColumns(f.Text, t.Columns, unread)
		return f
	})
	if same(cut, t.SQL) {
		return false
	}
	kept := slices.DeleteFunc(slices.Clone(t.Columns), func(c tool.Column) bool { return unread[c.Name] })
	t.PageKey = each(t.PageKey, func(place int) int {
		return slices.IndexFunc(kept, func(c tool.Column) bool {
			return place >= 0 && place < len(t.Columns) && c.Name == t.Columns[place].Name
		})
	})
	t.SQL, t.Columns = withoutBlanks(cut), kept
	return true
}

// fieldsAlsoIn leaves out the fields that others lack, if a caller can, and lists those by their binds.
func fieldsAlsoIn(within string, fields, others []value.Field) (kept []value.Field, left []string) {
	for other, field := range match(pair[[]value.Field]{others, fields}, fieldName) {
		switch {
		case field == nil:
		case other == nil && !field.Required && field.Default == "":
			left = append(left, within+field.Name)
		case other != nil && within == "" && field.Name == tool.RowParam && field.Type != nil && other.Type != nil:
			row, record := *field, *field.Type
			var columns []string
			record.Fields, columns = fieldsAlsoIn(tool.RowParam+".", record.Fields, other.Type.Fields)
			row.Type = &record
			kept, left = append(kept, row), append(left, columns...)
		default:
			kept = append(kept, *field)
		}
	}
	return kept, left
}

// clearable takes the columns that are never given out of those that may be cleared.
func clearable(names *value.Type, never set) *value.Type {
	if names == nil || names.Elem == nil {
		return names
	}
	list, name := *names, *names.Elem
	name.Enum = slices.DeleteFunc(slices.Clone(name.Enum), func(column string) bool { return never[tool.RowParam+"."+column] })
	list.Elem = &name
	return &list
}

// neverGiven settles the conditions on arguments that no caller gives, as [tool.SQL.Append] would.
func neverGiven(sql tool.SQL, never set) (left tool.SQL) {
	for _, f := range sql {
		anyOf, parts := without(f.WhenAny, never), neverGiven(f.Parts, never)
		if never[f.When] || never[f.WhenMisfit] || len(f.WhenAny) > 0 && len(anyOf) == 0 || len(f.Parts) > 0 && len(parts) == 0 {
			if f.Else != "" {
				left = append(left, tool.Fragment{Text: f.Else})
			}
			continue
		}
		f.WhenAny, f.Parts = anyOf, parts
		left = append(left, f)
	}
	return left
}

func guardsLeft(guards []tool.Guard, never set) (left []tool.Guard) {
	for _, g := range guards {
		anyOf := without(g.WhenAny, never)
		if len(without(g.WhenAll, never)) == len(g.WhenAll) && (len(anyOf) > 0 || len(g.WhenAny) == 0) {
			g.WhenAny, g.SQL = anyOf, neverGiven(g.SQL, never)
			left = append(left, g)
		}
	}
	return left
}

func withoutBlanks(sql tool.SQL) tool.SQL {
	return slices.DeleteFunc(slices.Clone(sql), func(f tool.Fragment) bool { return same(f, tool.Fragment{}) })
}

var (
	// resultList finds where a generated statement lists the columns that it gives back.
	resultList = regexp.MustCompile(`^select |^ returning |open :o2 for select `)
	// listToken is a quoted name or string, a bracket, or what ends an item of that list.
	listToken = regexp.MustCompile(`"[^"]*"|'[^']*'|[()]|, | from `)
	orderBy   = regexp.MustCompile(`^ order by .*?( limit | fetch first |)$`)
)

// withoutColumns takes the unread columns out of text, if it has a list with an item for each of columns.
func withoutColumns(text string, columns []tool.Column, unread set) string {
	opening := resultList.FindStringIndex(text)
	if opening == nil {
		return text
	}
	head := text[:opening[1]]
	items, tail := splitList(text[opening[1]:])
	if len(items) != len(columns) {
		return text
	}
	var kept []string
	for i, item := range items {
		if !unread[columns[i].Name] {
			kept = append(kept, item)
		}
	}
	if kept == nil && head == " returning " {
		return tail
	}
	return head + strings.Join(kept, ", ") + tail
}

// splitList returns the items that text starts with, up to its FROM or its end.
func splitList(text string) (items []string, rest string) {
	depth, start := 0, 0
	for _, at := range listToken.FindAllStringIndex(text, -1) {
		switch token := text[at[0]:at[1]]; {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case depth == 0 && token == ", ":
			items, start = append(items, text[start:at[0]]), at[1]
		case depth == 0 && token == " from ":
			return append(items, text[start:at[0]]), text[at[0]:]
		}
	}
	return append(items, text[start:]), ""
}
