package compiler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"mcpdb/compiler/listing"
	"mcpdb/db"
	"mcpdb/hcl"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// writePrivileges is what the account needs for each operation, besides SELECT.
var writePrivileges = map[hcl.Operation]string{hcl.Create: "INSERT", hcl.Update: "UPDATE", hcl.Delete: "DELETE"}

func (t *trial) describeTables(r *resolver) {
	locked := index(r.catalog.Tables, func(table *db.Table) []db.Name { return t.keys(&table.Object) })
	var tables []*table
	byName, candidates := map[db.Name]*table{}, map[*table]*candidate{}
	blocks := map[*db.Table]*hcl.Table{}
	for i, label := range t.existing.Tables {
		blocks[locked[label]] = t.existing.tables[i]
	}
	for i, c := range t.candidates["table"] {
		found := locked[t.Tables[i]]
		if found == nil {
			continue
		}
		config := t.tables[i]
		c.object.Comment, c.object.Columns = found.Comment, listColumns(r, found, c.Unreadable, hiddenBy(r, blocks[found], found))
		for _, column := range c.object.Columns {
			if column.Problem != "" {
				config.Hide = append(config.Hide, hcl.Text{Value: column.Name})
			}
		}
		table := r.newTable(config, found)
		if c.object.Problem = firstError(r); c.object.Problem == "" {
			tables, byName[t.key(found.FullName())], candidates[table] = append(tables, table), table, c
		}
	}
	for _, table := range tables {
		if table.Document == nil {
			r.link(table, byName)
		}
	}
	for _, table := range tables {
		listTools(r, table, candidates)
		firstError(r) // a duality view warns of the operations that it forbids
	}
}

// hiddenBy names the columns that a block hides, so that one which replaces it shows no more.
func hiddenBy(r *resolver, block *hcl.Table, t *db.Table) (names []string) {
	if block == nil {
		return nil
	}
	for _, c := range r.newTable(&hcl.Table{Name: block.Name, Hide: block.Hide, Columns: block.Columns}, t).columns {
		if c.hidden {
			names = append(names, c.Name)
		}
	}
	firstError(r) // which is for lock to report
	return names
}

func columnLabel(r *resolver, name string) string {
	return db.Label(r.engine.Syntax(), db.Name{Name: name})
}

func columnLabels(r *resolver, columns []*column) (labels []string) {
	for _, c := range columns {
		labels = append(labels, columnLabel(r, c.Name))
	}
	return labels
}

// listColumns gives a table's columns, each with the reason to hide it if there is one.
func listColumns(r *resolver, t *db.Table, unreadable, hidden []string) (columns []listing.Column) {
	if t.Document != nil {
		return nil
	}
	properties := map[string]string{}
	for _, c := range t.Columns { // of two that would share a name, one that has it already keeps it
		if strings.EqualFold(value.PropertyName(c.Name), c.Name) && properties[value.PropertyName(c.Name)] == "" {
			properties[value.PropertyName(c.Name)] = columnLabel(r, c.Name)
		}
	}
	for _, c := range t.Columns {
		listed := listing.Column{Name: columnLabel(r, c.Name), Type: c.Type, Key: slices.Contains(t.PrimaryKey, c.Name)}
		property := value.PropertyName(c.Name)
		switch _, err := r.columnType(c.Type); {
		case slices.Contains(unreadable, c.Name):
			listed.Problem = "the account has not been granted SELECT on it"
		case err != nil:
			listed.Problem = err.Error()
		case slices.Contains(hidden, c.Name):
			listed.Problem = "the server's block hides it"
		case cmp.Or(properties[property], listed.Name) != listed.Name:
			listed.Problem = fmt.Sprintf("it would be called %s, as %s is", property, properties[property])
		default:
			properties[property] = listed.Name
		}
		columns = append(columns, listed)
	}
	return columns
}

// listTools tries each operation of a table by itself.
func listTools(r *resolver, t *table, candidates map[*table]*candidate) {
	c, children, operations := candidates[t], t.children, t.config.Operations.Value
	defer func() { t.children, t.config.Operations.Value = children, operations }()
	t.children = nil
	uses := map[string]int{}
	for _, op := range operations {
		t.config.Operations.Value = []hcl.Operation{op}
		tools, reason := offeredTools(r, t, op)
		if slices.Contains(c.Lacks, writePrivileges[op]) {
			reason = "the account has not been granted it"
		}
		if reason != "" {
			c.object.Refusals = append(c.object.Refusals, listing.Refusal{Operation: string(op), Reason: reason})
			continue
		}
		if op == hcl.Read {
			tools = append(tools, childLookups(r, t, children, candidates)...)
		}
		for _, offered := range tools {
			// Which tool a repeated name means would depend on what else is selected.
			if uses[offered.Name]++; uses[offered.Name] == 1 {
				c.object.Tools = append(c.object.Tools, offered)
			}
		}
	}
	c.object.Tools = slices.DeleteFunc(c.object.Tools, func(t listing.Tool) bool { return t.Child != "" && uses[t.Name] > 1 })
}

// offeredTools returns the tools of the one operation that t allows, or why there are none.
func offeredTools(r *resolver, t *table, op hcl.Operation) (tools []listing.Tool, reason string) {
	for _, o := range r.offers(t) {
		made, err := o.make()
		if err != nil {
			return nil, err.Error()
		}
		offered := listing.Tool{Name: o.name, Operation: string(op)}
		offered.Needs, offered.NeedsAny = neededColumns(r, t, made)
		tools = append(tools, offered)
	}
	if tools == nil {
		reason = "the " + t.Kind + " does not allow it"
	}
	return tools, reason
}

// neededColumns reads from a tool's arguments which columns it cannot do without: all
// that are required and, for an update, any one that it can change.
func neededColumns(r *resolver, t *table, made *tool.Tool) (all, anyOf []string) {
	fields := made.Params
	if t.Document == nil && (made.Effect == tool.Create || made.Effect == tool.Update) {
		fields = made.Params[0].Type.Fields
	}
	byName := index(fields, func(f value.Field) []string { return []string{f.Name} })
	for _, c := range visible(t.columns) {
		f := byName[c.property]
		if made.Paged && (c.property == tool.LimitParam || c.property == tool.CursorParam) {
			f = byName[c.property+"_value"]
		}
		if f.Required {
			all = append(all, columnLabel(r, c.Name))
		} else if made.Effect == tool.Update && f.Name != "" && !f.Ignored {
			anyOf = append(anyOf, columnLabel(r, c.Name))
		}
	}
	return all, anyOf
}

// childLookups gives the tool that each foreign key into t adds to its own.
func childLookups(r *resolver, t *table, children []*reference, candidates map[*table]*candidate) (tools []listing.Tool) {
	own := len(r.offers(t))
	for _, ref := range children {
		t.children = []*reference{ref}
		for _, o := range r.offers(t)[own:] {
			tools = append(tools, listing.Tool{
				Name: o.name, Operation: string(hcl.Read), Needs: columnLabels(r, ref.to),
				Child: candidates[ref.child].object.Label, ChildNeeds: columnLabels(r, ref.from),
			})
		}
	}
	t.children = nil
	slices.SortStableFunc(tools, func(a, b listing.Tool) int { return cmp.Compare(a.Name, b.Name) })
	return tools
}
