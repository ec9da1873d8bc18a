package compiler

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"mcpdb/compiler/plan"
	"mcpdb/db"
	"mcpdb/hcl"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// prefix starts the names of an object's tools.
func (r *resolver) prefix(o *db.Object) string {
	if o.Synonym == "" && o.Schema != r.catalog.Schema {
		return hcl.ToolPrefix(o.Schema, o.Name)
	}
	return hcl.ToolPrefix(cmp.Or(o.Synonym, o.Name))
}

// tablePrefix is the prefix of t's tools, which its block may choose.
func (r *resolver) tablePrefix(t *table) string { return textOr(t.config.Prefix, r.prefix(&t.Object)) }

// shownName is an object's name in a description.
func (r *resolver) shownName(o *db.Object) string {
	if o.Synonym != "" || o.Schema == r.catalog.Schema {
		return cmp.Or(o.Synonym, o.Name)
	}
	return o.FullName().String()
}

var toolName = regexp.MustCompile(`^[a-z_][a-z0-9_]*$`)

// addTool adds t to the plan, under the last object. rename shows how to give it another name.
func (r *resolver) addTool(t *tool.Tool, at hcl.Range, rename string) {
	switch other, taken := r.origins[t.Name]; {
	case !toolName.MatchString(t.Name):
		r.errorf(at, "Invalid tool name", "Not every client takes %q. Use lower-case letters, digits and _, and no digit first, as in %q.", t.Name, value.PropertyName(t.Name))
	case len(t.Name) > value.MaxName:
		r.errorf(at, "Tool name is too long", "%q has %d characters, and clients take %d. Give it a shorter name:\n\n    %s", t.Name, len(t.Name), value.MaxName, rename)
	case taken:
		r.errorf(at, "Tool name is taken", "The block at %s line %d also makes a tool called %q. Give one of them another name:\n\n    %s", other.Filename, other.Start.Line, t.Name, rename)
	}
	r.origins[t.Name] = at
	object := &r.plan.Objects[len(r.plan.Objects)-1]
	r.plan.Server.Tools, object.Tools = append(r.plan.Server.Tools, t), append(object.Tools, t.Name)
}

func (r *resolver) addObject(object plan.Object) { r.plan.Objects = append(r.plan.Objects, object) }

// manyTools is where some clients stop, and models start to choose badly.
const manyTools = 40

func (r *resolver) warnAboutClients() {
	server, at := r.plan.Server, r.server.Name.Range
	if count := len(server.Tools); count > manyTools {
		r.warnf(at, "Many tools", "%s has %d tools, and some clients take only %d. Consider several servers, or a tools list on each table.", server.Name, count, manyTools)
	} else if count == 0 {
		r.warnf(at, "No tools", "%s has no tools. Add a table or query block.", server.Name)
	}
	var long []string
	prefix := "mcp__" + server.Name + "__"
	for _, t := range server.Tools {
		if len(prefix)+len(t.Name) > value.MaxName {
			long = append(long, t.Name)
		}
	}
	if len(long) > 0 {
		r.warnf(at, "Long tool names", "A client that adds a prefix such as %q would push these names over %d characters: %s.", prefix, value.MaxName, some(long, 200))
	}
}

// some lists as many items as fit in about limit bytes, and counts the rest.
func some(items []string, limit int) string {
	size := 0
	for i, item := range items {
		if size += len(item) + len(", "); size > limit && i > 0 {
			return fmt.Sprintf("%s and %d more", strings.Join(items[:i], ", "), len(items)-i)
		}
	}
	return strings.Join(items, ", ")
}
