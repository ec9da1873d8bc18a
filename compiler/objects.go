package compiler

import (
	"fmt"
	"slices"
	"strings"

	"mcpdb/compiler/plan"
	"mcpdb/db"
	"mcpdb/hcl"
	"mcpdb/runtime/tool"
)

// This file copies into the plan what a reviewer needs of the lock file.

func (r *resolver) tableObject(t *table) plan.Object {
	o := plan.Object{
		Kind: t.Kind, Name: t.FullName().String(), Comment: t.Comment, Scope: r.tableScope(t),
		PrimaryKey: t.PrimaryKey, RowSecurity: t.RowSecurity, CheckOption: t.CheckOption,
	}
	for i, c := range t.columns {
		o.Columns = append(o.Columns, plan.Column{
			Name: c.Name, Type: c.Type, NotNull: c.NotNull, Default: c.Default, Generated: t.Columns[i].Generated,
			Hidden: c.hidden, Pin: c.context, Comment: c.Comment,
		})
	}
	for _, index := range t.Indexes {
		if index.Unique && !index.Partial {
			o.UniqueKeys = append(o.UniqueKeys, plan.Key{Name: index.Name, Columns: index.Columns})
		}
	}
	// A release names a table that is not selected only if a tool can reach it.
	for _, ref := range t.references {
		o.ForeignKeys = append(o.ForeignKeys, plan.ForeignKey{
			Name: ref.name, Columns: columnNames(ref.from), Parent: ref.parent.FullName().String(), References: columnNames(ref.to),
			PinThrough: ref == t.through,
		})
	}
	for _, c := range t.Cascades {
		if onDelete(c) && t.allows(hcl.Delete) || !onDelete(c) && t.allows(hcl.Update) {
			o.Cascades = append(o.Cascades, plan.Cascade(c))
		}
	}
	if t.Kind != db.KindTable {
		o.Code = []plan.Code{{Kind: t.Kind, Name: o.Name, Text: string(t.Definition)}}
	}
	o.Code = slices.Concat(o.Code, codeOf("trigger", t.Triggers), codeOf("policy", t.Policies))
	return o
}

func codeOf(kind string, sources []db.Source) (code []plan.Code) {
	for _, source := range sources {
		code = append(code, plan.Code{Kind: kind, Name: source.Name, Text: string(source.Definition)})
	}
	return code
}

// noteChildLookups tells each table which tools of its parents return its rows.
func (r *resolver) noteChildLookups(tables []*table) {
	readers := map[string][]string{}
	for _, parent := range tables {
		for _, made := range parent.tools {
			// A tool that reads a table has that table's very slice of columns.
			reads := func(ref *reference) bool {
				return made.Effect == tool.Read && len(ref.child.shown) > 0 && &made.Columns[0] == &ref.child.shown[0]
			}
			if i := slices.IndexFunc(parent.children, reads); i >= 0 && parent.children[i].child != parent {
				child := parent.children[i].child.FullName().String()
				readers[child] = append(readers[child], made.Name)
			}
		}
	}
	for i := range r.plan.Objects {
		r.plan.Objects[i].ReadBy = readers[r.plan.Objects[i].Name]
	}
}

// routineObjectName tells a routine from its overloads.
func routineObjectName(routine *db.Routine) string {
	return fmt.Sprintf("%s(%s)", db.Name{Schema: routine.Schema, Package: routine.Package, Name: routine.Name}, routine.Signature)
}

// addCode adds the text of routines and packages, and the digests of all other code.
func addCode(p *plan.Plan, catalog *db.Catalog) {
	routines := index(catalog.Routines, func(routine *db.Routine) []string { return []string{routineObjectName(routine)} })
	needs := needsByObject(catalog)
	for i := range p.Objects {
		o := &p.Objects[i]
		o.Needs = sortedSet(needs[o.Name])
		switch routine := routines[o.Name]; {
		case routine == nil || routine.Kind != o.Kind:
		case routine.Package != "":
			o.Comment, o.Package = routine.Comment, routine.Schema+"."+routine.Package
		default:
			o.Comment, o.Code = routine.Comment, []plan.Code{{Kind: o.Kind, Name: o.Name, Text: string(routine.Definition)}}
		}
	}
	for _, pkg := range catalog.Packages {
		name := pkg.Schema + "." + pkg.Name
		p.Packages = append(p.Packages,
			plan.Code{Kind: "package", Name: name, Text: string(pkg.Specification)},
			plan.Code{Kind: "package body", Name: name, Text: string(pkg.Body)})
	}
	for _, digests := range []map[string]string{catalog.OtherRoutines, catalog.OtherCode} {
		for name, digest := range digests {
			p.OtherCode = append(p.OtherCode, plan.Digest{Name: name, SHA256: digest})
		}
	}
	slices.SortStableFunc(p.OtherCode, func(a, b plan.Digest) int { return strings.Compare(a.Name, b.Name) })
	p.Schema = catalog.Schema
}

// needsByObject lists what the lock file adds to each object's grants, so that an edit of that shows in a diff.
func needsByObject(catalog *db.Catalog) map[string][]string {
	needs := map[string][]string{}
	for key, reach := range catalog.Reach {
		_, object, _ := strings.Cut(key, " ")
		for _, need := range reach.Needs {
			needs[object] = append(needs[object], need.String())
		}
	}
	return needs
}
