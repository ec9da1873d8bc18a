package wizard

import (
	"maps"
	"slices"
	"strings"

	"mcpdb/hcl"
)

const descriptionKey = "MCP_DESC_"

var operations = []struct {
	letter string
	name   hcl.Operation
}{{"R", hcl.Read}, {"C", hcl.Create}, {"U", hcl.Update}, {"D", hcl.Delete}}

// tableTool is a tool of a table: its key among the descriptions, the letter that allows it, and the end of its name.
type tableTool struct{ key, letter, suffix string }

var (
	rowTools      = []tableTool{{"PK", "R", "get_by_pk"}, {"INS", "C", "insert"}, {"UPD", "U", "update"}, {"DEL", "D", "delete"}}
	documentTools = []tableTool{
		{"DOC_GET_ALL", "R", "doc_get_all"}, {"DOC_GET_BY_ID", "R", "doc_get_by_id"},
		{"DOC_INS", "C", "doc_insert"}, {"DOC_UPD", "U", "doc_update"}, {"DOC_DEL", "D", "doc_delete"},
	}
)

// toolsOf lists the tools of a table that can be known without a database: the
// fixed ones, and the lookups that have a description. Only its descriptions
// show a duality view to be one.
func toolsOf(e entry) (tools []tableTool, isDualityView bool) {
	var lookups []tableTool
	describesRows := false
	for _, field := range slices.Sorted(maps.Keys(e)) {
		key, isDescription := strings.CutPrefix(field, descriptionKey)
		switch kind, name, named := strings.Cut(key, "_"); {
		case !isDescription:
		case kind == "DOC":
			isDualityView = true
		default:
			describesRows = describesRows || e[field].value != ""
			if named {
				lookups = append(lookups, tableTool{key, "R", hcl.BaseName(name)})
			}
		}
	}
	if isDualityView && !describesRows {
		return documentTools, true
	}
	return slices.Concat(rowTools[:1], lookups, rowTools[1:]), false
}

func (c *conversion) writeTables() {
	var views, tables []entry
	for _, e := range c.doc.entries("TABLE") {
		if _, isDualityView := toolsOf(e); isDualityView {
			views = append(views, e)
		} else {
			tables = append(tables, e)
		}
	}
	selected := map[string]bool{}
	for _, e := range append(views, tables...) {
		if o, ok := c.object("table", e); ok && !c.isRepeated(selected, "table", o) {
			c.writeTable(o, e)
		}
	}
}

func (c *conversion) writeTable(o object, e entry) {
	crud := e["MCP_CRUD"]
	letters := strings.ToUpper(crud.value)
	switch {
	case !crud.given():
		letters = "CRUD"
		c.reviewf(o.line, "table %q has no CRUD letters, so as in MCPDBWizard callers may create, update and delete too.", o.label)
	case strings.Trim(letters, "CRUD, ") != "":
		c.failf(crud.line, "%s must hold only the letters C, R, U and D", crud.key)
		return
	}
	var allowed []string
	for _, operation := range operations {
		if strings.Contains(letters, operation.letter) {
			allowed = append(allowed, string(operation.name))
		}
	}
	if allowed == nil {
		c.leftOutf(crud.line, "table %q: it allowed no operation.", o.label)
		return
	}

	var b body
	if !slices.Equal(allowed, []string{string(hcl.Read)}) {
		b.expression("operations", hcl.QuoteList(allowed))
		c.has[tableWrites] = true
	}
	b.expression("keyed_only", "true")
	b.text("prefix", unless(o.oldPrefix, o.prefix))
	c.scope(&b, o.line, "table", o.label)
	b.gap()
	c.writeToolBlocks(&b, o, e, letters)
	c.objects.block("table", &o.label, b)
	c.Tables++
}

// writeToolBlocks gives a block to each tool that has a description, or that had a numbered name.
func (c *conversion) writeToolBlocks(b *body, o object, e entry, letters string) {
	tools, _ := toolsOf(e)
	uses := map[string]int{}
	for _, t := range tools {
		if !strings.Contains(letters, t.letter) {
			continue
		}
		name := o.oldPrefix + "_" + t.suffix
		var tool body
		tool.text("name", unless(c.claim(o.line, name), name))
		c.describe(&tool, e[descriptionKey+t.key])
		uses[name]++
		if label := numbered(name, uses[name]); tool != nil {
			b.block("tool", &label, tool)
		}
	}
}
