package dictionary

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"mcpdb/db"
)

const (
	public = "PUBLIC"
	// contextSchema holds the package that sets contexts. A tool there could undo every pin.
	contextSchema  = "MCPDBWIZARD"
	contextPackage = "MCPDBWIZARD_CTX"

	kindSynonym = "synonym"
	kindPackage = "package"
	kindType    = "type"
)

// namespaceKinds are the object types that share one namespace in a schema.
var namespaceKinds = []string{
	db.KindTable, db.KindView, db.KindMaterializedView, db.KindSequence, db.KindFunction, db.KindProcedure, kindPackage, kindType,
}

// blockKinds lists what each block of the config can select.
var blockKinds = map[string][]string{
	"table":    {db.KindTable, db.KindView, db.KindMaterializedView, db.KindDualityView},
	"sequence": {db.KindSequence},
	"routine":  {db.KindFunction, db.KindProcedure},
}

// namespace returns the kind of each name in a schema.
func (in *inspector) namespace(owner string) map[string]string {
	return memo(in, "namespace", owner, func() map[string]string {
		kinds := map[string]string{}
		mark(kinds, allSynonyms.of(in, owner), kindSynonym)
		if owner == public {
			return kinds
		}
		mark(kinds, allTables.of(in, owner), db.KindTable)
		mark(kinds, allViews.of(in, owner), db.KindView)
		mark(kinds, allSequences.of(in, owner), db.KindSequence)
		for _, overloads := range allProcedures.of(in, owner) {
			if kind := strings.ToLower(overloads[0].ObjectType); slices.Contains(namespaceKinds, kind) {
				kinds[overloads[0].Object] = kind
			}
		}
		for name, objects := range allObjects.of(in, owner) {
			for _, o := range objects { // a materialized view is a table too
				if kind := strings.ToLower(o.Type); slices.Contains(namespaceKinds, kind) && kinds[name] != db.KindMaterializedView {
					kinds[name] = kind
				}
			}
		}
		mark(kinds, allDualityViews.of(in, owner), db.KindDualityView)
		for name, tables := range allTables.of(in, owner) {
			if t := tables[0]; t.Nested || t.Secondary || t.Dropped || t.OverflowOf != "" {
				delete(kinds, name) // Oracle's own storage for another object
			}
		}
		return kinds
	})
}

func mark[R row](kinds map[string]string, rows map[string][]R, kind string) {
	for name := range rows {
		kinds[name] = kind
	}
}

// find returns the object that a name means to the account: its own, or else a
// public synonym, followed to the end. Its Kind is empty if there is none.
func (in *inspector) find(label db.Name) (db.Object, *db.Problem) {
	at := db.Name{Schema: cmp.Or(label.Schema, in.catalog.Schema), Name: label.Name}
	if label.Schema == "" && in.namespace(at.Schema)[at.Name] == "" {
		at.Schema = public
	}
	var o db.Object
	for seen := map[db.Name]bool{}; in.namespace(at.Schema)[at.Name] == kindSynonym; {
		synonym, _ := allSynonyms.first(in, at.Schema, at.Name)
		switch {
		case seen[at]:
			return o, problemf("Synonyms form a loop", "The synonym %s leads back to itself.", at)
		case synonym.Link != "":
			return o, problemf("Object is in another database", "The synonym %s leads over the link %s, whose dictionary cannot be read. Use a query block.", at, synonym.Link)
		}
		seen[at], o.Synonym = true, label.Name
		at = db.Name{Schema: cmp.Or(synonym.TargetOwner, at.Schema), Name: synonym.Target}
	}
	o.Schema, o.Name, o.Kind = at.Schema, at.Name, in.namespace(at.Schema)[at.Name]
	switch {
	case o.Schema == contextSchema, o.Name == contextPackage:
		return o, problemf("Object sets the context", "%s is part of what pins each call to its caller, so it can never be a tool.", at)
	case o.Kind == "" && o.Synonym != "":
		return o, problemf("Synonym leads nowhere", "%s stands for %s, which does not exist or is not granted to this account.", label, at)
	}
	return o, nil
}

// selectObjects finds the tables or sequences that labels mean, each once and in order of name.
func (in *inspector) selectObjects(block string, labels []db.Name) []db.Object {
	chosen := map[db.Name]*choice{}
	for i, label := range labels {
		o, problem := in.find(label)
		switch {
		case problem != nil:
		case o.Kind == "":
			problem = in.missing(block, label, in.candidates(block, label.Schema))
		case !slices.Contains(blockKinds[block], o.Kind):
			problem = problemf("No such "+block, "%s is a %s, not a %s.", o.FullName(), o.Kind, block)
		case block == "table" && len(in.columns(o.FullName())) == 0:
			problem = problemf("Table has no columns", "ALL_TAB_COLS has none for %s.", o.FullName())
		}
		if problem != nil {
			in.report(block, i, problem)
			continue
		}
		chosen[o.FullName()] = chosen[o.FullName()].add(o, label)
	}
	var objects []db.Object
	for _, name := range slices.SortedFunc(maps.Keys(chosen), compareNames) {
		objects = append(objects, in.labelled(chosen[name]))
	}
	return objects
}

// choice is an object and the labels that selected it.
type choice struct {
	db.Object
	labels []db.Name
}

func (c *choice) add(o db.Object, label db.Name) *choice {
	if c == nil {
		c = &choice{Object: o}
	}
	c.labels = append(c.labels, label)
	return c
}

func (c *choice) aliases() []db.Name {
	return slices.Compact(slices.SortedFunc(slices.Values(c.labels), compareNames))
}

// labelled returns a chosen object as the lock file has it.
func (in *inspector) labelled(c *choice) db.Object {
	o := c.Object
	o.Visible = o.Schema == in.catalog.Schema
	if slices.ContainsFunc(c.labels, func(label db.Name) bool { return !slices.Contains(o.Names(), label) }) {
		o.Visible, o.Aliases = false, c.aliases()
	}
	return o
}

func compareNames(a, b db.Name) int { return slices.Compare(a.Parts(), b.Parts()) }

func (in *inspector) missing(block string, label db.Name, candidates []string) *db.Problem {
	p := problemf("No such "+block, "The account %s sees no %s %s.", in.catalog.Schema, block, in.label(label))
	if others := in.elsewhere(block, label); others != nil {
		p.Detail += " The export has it only in another schema, as " + strings.Join(others, " and ") + ". Use that name, or check the user in the URL."
	}
	p.Candidates = candidates
	return p
}

// elsewhere lists the labels under which other schemas of an export have what label names.
func (in *inspector) elsewhere(block string, label db.Name) (labels []string) {
	export, ok := in.source.(snapshot)
	if !ok {
		return nil
	}
	for _, owner := range export.Owners() {
		// The first of two parts may be a schema or a package.
		for _, pkg := range slices.Compact([]string{label.Package, cmp.Or(label.Package, label.Schema)}) {
			other := in.label(db.Name{Schema: owner, Package: pkg, Name: label.Name})
			if owner != public && owner != in.catalog.Schema && slices.Contains(in.candidates(block, owner), other) {
				labels = append(labels, other)
			}
		}
	}
	return labels
}

// candidates lists the labels of what a block could select in a schema, or in the account's own.
func (in *inspector) candidates(block, schema string) []string {
	return memo(in, "candidates for a "+block, schema, func() (labels []string) {
		owner := cmp.Or(schema, in.catalog.Schema)
		for name, kind := range in.namespace(owner) {
			if kind == kindSynonym || slices.Contains(blockKinds[block], kind) {
				labels = append(labels, in.label(db.Name{Schema: schema, Name: name}))
			}
		}
		for _, overloads := range allProcedures.of(in, owner) {
			if p := overloads[0]; block == "routine" && p.ObjectType == "PACKAGE" && p.Member != "" {
				labels = append(labels, in.label(db.Name{Schema: schema, Package: p.Object, Name: p.Member}))
			}
		}
		slices.Sort(labels)
		return labels
	})
}

// label writes a name as a config would.
func (in *inspector) label(name db.Name) string { return db.Label(in.dialect.Syntax(), name) }

// quoted writes a name as PL/SQL declares it.
func quoted(name db.Name) string { return `"` + strings.Join(name.Parts(), `"."`) + `"` }
