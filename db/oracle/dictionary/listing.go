package dictionary

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpdb/db"
)

// List names what the account might select, as [db.Lister] does. An object for which
// it has a synonym of its own is listed under that.
func List(ctx context.Context, source Source) ([]db.Listed, error) {
	in := &inspector{ctx: ctx, source: source, catalog: &db.Catalog{Schema: source.Schema()}, memos: map[memoKey]any{}}
	var listed []db.Listed
	seen := map[db.Name]bool{}
	for _, owner := range in.owners() {
		for _, name := range slices.Sorted(maps.Keys(in.namespace(owner))) {
			label := db.Name{Schema: owner, Name: name}
			o, problem := in.find(label)
			switch {
			case problem != nil, seen[o.FullName()], strings.HasPrefix(name, identitySequence):
			case o.Synonym != "" && (owner != source.Schema() || o.Schema == owner):
			default:
				seen[o.FullName()], listed = true, append(listed, in.listed(label, o)...)
			}
		}
	}
	return listed, in.err
}

// identitySequence starts the names of the sequences behind identity columns.
const identitySequence = "ISEQ$$_"

// owners lists the account's schema, and then the others that are not Oracle's own.
func (in *inspector) owners() []string {
	own := in.source.Schema()
	in.namespace(own) // which has an export read the files that name its owners
	var others []string
	switch source := in.source.(type) {
	case snapshot:
		others = source.Owners()
	case *Live:
		// Each owner costs several queries, and a database may have thousands of accounts that own nothing.
		rows, err := source.query(in.ctx, `select username from sys.all_users where oracle_maintained = :b1
			intersect select owner from sys.all_objects order by 1`, "N", 1)
		if others = slices.Concat(rows...); err != nil && in.err == nil {
			in.err = fmt.Errorf("read ALL_USERS: %w", err)
		}
	}
	return append([]string{own}, slices.DeleteFunc(others, func(owner string) bool { return owner == own || owner == public })...)
}

// listed gives what blocks could select of o, which label leads to.
func (in *inspector) listed(label db.Name, o db.Object) (listed []db.Listed) {
	item := db.Listed{Name: label, Kind: o.Kind, Visible: label.Schema == in.source.Schema()}
	for block, kinds := range blockKinds {
		if item.Block = block; slices.Contains(kinds, o.Kind) {
			return []db.Listed{item}
		}
	}
	if o.Kind != kindPackage {
		return nil
	}
	item.Block, item.Kind = "routine", db.KindProcedure
	for _, overloads := range in.members(o.Schema)[o.Name] {
		for _, p := range overloads {
			item.Name, item.Overload = db.Name{Schema: label.Schema, Package: label.Name, Name: p.Member}, p.Overload
			listed = append(listed, item)
		}
	}
	invalid := func(row objectRow) bool { return row.Status == "INVALID" && row.Type == "PACKAGE" }
	if listed == nil && slices.ContainsFunc(allObjects.of(in, o.Schema)[o.Name], invalid) {
		item.Kind = kindPackage // inspecting it says why it has no routines
		return []db.Listed{item}
	}
	return listed
}

// members gives each package of a schema its routines, each with its overloads.
func (in *inspector) members(owner string) map[string][][]procedureRow {
	return memo(in, "members", owner, func() map[string][][]procedureRow {
		byPackage := map[string][][]procedureRow{}
		for _, overloads := range allProcedures.of(in, owner) {
			if p := overloads[0]; p.ObjectType == "PACKAGE" && p.Member != "" {
				byPackage[p.Object] = append(byPackage[p.Object], overloads)
			}
		}
		return byPackage
	})
}
