package db

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"mcpdb/runtime/value"
)

// facts holds all that a catalog says, in a DBA's words.
type facts map[Place]string

// part notes something of an object, unless there is nothing to say.
func (f facts) part(of Place, part, name, text string) {
	if of.Part, of.Name = part, name; text == "" {
		return
	}
	if earlier, taken := f[of]; taken { // as two partitions' triggers may be named alike
		text = earlier + "\n" + text
	}
	f[of] = text
}

// words joins those whose condition holds.
type words []string

func (w words) and(holds bool, text string) words {
	if holds {
		return append(w, text)
	}
	return w
}

func (w words) String() string { return strings.Join(w, " ") }

func list(names []string) string {
	if len(names) == 0 {
		return ""
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// asJSON is for the details that few databases have.
func asJSON[T any](v T) string {
	encoded, _ := json.Marshal(v) // it is all plain data
	if text := string(encoded); !slices.Contains([]string{"null", "[]", "{}"}, text) {
		return text
	}
	return ""
}

func (c *Catalog) facts() facts {
	account := Place{Kind: kindAccount}
	f := facts{account: c.Engine}
	f.part(account, "default schema", "", c.Schema)
	f.part(account, "shadowed schemas", "", list(c.HiddenSchemas))
	for _, t := range c.Tables {
		f.addTable(t)
	}
	for _, r := range c.Routines {
		f.addRoutine(r)
	}
	for _, s := range c.Sequences {
		f.part(f.addObject(s.Object, s.FullName().String()), "type", "", s.Type)
	}
	for _, q := range c.Queries {
		at := Place{Kind: "query", Object: q.Name}
		f[at] = words{}.and(q.Undescribed, "not described").String()
		f.part(at, "SQL", "", string(q.SQL))
		f.addColumns(at, q.Columns)
		for _, bind := range q.Binds {
			f.part(at, "parameter", bind.Name, words{bind.Declared}.and(bind.Type != "", "bound as "+bind.Type).String())
		}
	}
	for _, p := range c.Packages {
		at := Place{Kind: "package", Object: p.Schema + "." + p.Name}
		f[at] = ""
		f.part(at, "specification", "", string(p.Specification))
		f.part(at, "body", "", string(p.Body))
	}
	for name := range c.TypeNames() {
		f.addType(name, c.Types[name])
	}
	for name, digest := range c.OtherRoutines {
		f[Place{Kind: kindOtherRoutine, Object: name}] = "sha256:" + digest
	}
	for name, digest := range c.OtherCode {
		f[Place{Kind: kindCode, Object: name}] = "sha256:" + digest
	}
	for key, reach := range c.Reach {
		lines := slices.Clone(reach.Unknown)
		for _, n := range reach.Needs {
			lines = append(lines, n.String())
		}
		f[Place{Kind: kindNeeds, Object: key}] = strings.Join(lines, "\n") + "\n"
	}
	return f
}

func (f facts) addObject(o Object, name string) Place {
	at := Place{Kind: o.Kind, Object: name}
	f[at] = ""
	f.part(at, "comment", "", o.Comment)
	f.part(at, "name", "", words{}.and(o.Visible, "found without its schema").and(o.Synonym != "", "through the synonym "+o.Synonym).
		and(len(o.Aliases) > 0, fmt.Sprint("selected as ", o.Aliases)).String())
	return at
}

func (f facts) addColumns(at Place, columns []Column) {
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
		f.part(at, "column", c.Name, words{c.Type}.and(c.NotNull, "not null").and(c.Generated, "generated").
			and(c.Default != "", "default "+c.Default).and(c.Comment != "", fmt.Sprintf("comment %q", c.Comment)).String())
	}
	f.part(at, "column order", "", strings.Join(names, ", "))
}

func (f facts) addTable(t *Table) {
	at := f.addObject(t.Object, t.FullName().String())
	f.addColumns(at, t.Columns)
	f.part(at, "primary key", "", list(t.PrimaryKey))
	f.part(at, "definition", "", string(t.Definition))
	f.part(at, "document", "", asJSON(t.Document))
	f.part(at, "row security", "", words{}.and(t.RowSecurity, "enabled").String())
	f.part(at, "check option", "", words{}.and(t.CheckOption, "enabled").String())
	f.part(at, "behaviour", "", words{}.and(t.ReadOnly, "takes no inserts;").and(t.Inherited, "has child tables;").and(t.ResolvesConflicts, "resolves conflicts;").String())
	for _, i := range t.Indexes {
		f.part(at, "index", i.Name, words{}.and(i.Partial, "partial").and(i.Unique, "unique").and(i.Constraint, "constraint").
			and(true, "on "+list(i.Columns)).and(len(i.Collations) > 0, "collate "+list(i.Collations)).String())
	}
	for _, k := range t.ForeignKeys {
		f.part(at, "foreign key", k.Name, fmt.Sprintf("%s references %s %s", list(k.Columns), k.ParentName(), list(k.References)))
	}
	for _, c := range t.Cascades {
		f.part(at, "cascade", c.Key+" into "+c.Table, c.Action)
	}
	for part, sources := range map[string][]Source{"key": t.OtherKeys, "trigger": t.Triggers, "policy": t.Policies} {
		for _, s := range sources {
			f.part(at, part, s.Name, cmp.Or(string(s.Definition), "hidden from the account"))
		}
	}
}

func (f facts) addRoutine(r *Routine) {
	at := f.addObject(r.Object, fmt.Sprintf("%s(%s)", Name{r.Schema, r.Package, r.Name}, r.Signature))
	var params []string
	for _, p := range r.Params {
		params = append(params, words{}.and(p.In, "in").and(p.Out, "out").and(p.Variadic, "variadic").and(p.Name != "", p.Name).
			and(true, p.Type).and(p.Default != "", "default "+p.Default).String())
	}
	f.part(at, "parameters", "", list(params))
	f.part(at, "result", "", words{}.and(r.Pipelined, "pipelined").and(r.ReturnsSet, "set of").and(r.Returns != "", r.Returns).String())
	f.part(at, "overload", "", words{fmt.Sprintf("selected as %q", r.SelectedAs)}.and(r.Overload > 0, fmt.Sprint("number ", r.Overload)).String())
	f.part(at, "definition", "", string(r.Definition))
}

// addType notes a type and each type inside it, so that a change is reported once, where it was made.
func (f facts) addType(name string, t *value.Type) {
	at := Place{Kind: kindType, Object: name}
	if _, done := f[at]; done || t == nil {
		return
	}
	rest := *t
	rest.Name, rest.Fields, rest.Enum, rest.Elem = "", nil, nil, nil
	f[at] = asJSON(rest)
	inner := func(t *value.Type, otherwise string) string {
		f.addType(cmp.Or(t.Name, otherwise), t)
		return cmp.Or(t.Name, otherwise)
	}
	if t.Elem != nil {
		f.part(at, "element", "", inner(t.Elem, "element of "+name))
	}
	var names []string
	for _, field := range t.Fields {
		names = append(names, field.Name)
		f.part(at, "field", field.Name, words{inner(field.Type, name+"."+field.Name)}.and(field.Description != "", fmt.Sprintf("comment %q", field.Description)).String())
	}
	f.part(at, "field order", "", strings.Join(names, ", "))
	f.part(at, "labels", "", list(t.Enum))
}
