package compiler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"mcpdb/compiler/listing"
	"mcpdb/db"
	"mcpdb/hcl"
	"mcpdb/runtime/source"
)

// ListOptions says what [List] reads.
type ListOptions struct {
	Database *hcl.Database
	// Server, if not nil, is the one whose contexts and blocks the listing allows for.
	Server *hcl.Server
	// Patterns match names in any letter case, with * and ?. None means everything.
	Patterns []string
	// Selecting says that what matches is to be exposed. A name without a wildcard then means one object.
	Selecting bool
	// Export is a folder to read Oracle's dictionary from.
	Export string
}

// candidate is a listed object on its way into the listing.
type candidate struct {
	db.Listed
	object *listing.Object
	// ownLabel has neither schema nor package, and fullLabel both.
	ownLabel, fullLabel string
}

// List reads what a database's account could expose. It selects every object as a
// config would, so the rules are those of [Lock] and [Resolve].
func List(ctx context.Context, project *hcl.Project, options ListOptions) (*listing.Listing, error) {
	engine, src := engines[options.Database.Engine], databaseSource(project, options.Database)
	listed, err := listObjects(ctx, engine, src, options.Export)
	if err != nil {
		return nil, err
	}
	candidates, err := matching(newCandidates(engine, listed), options)
	if err != nil {
		return nil, err
	}
	trial := newTrial(options, candidates)
	catalog, problems, err := trial.inspect(ctx, src, options.Export)
	if err != nil {
		return nil, err
	}
	trial.describe(newResolver(trial.selection, catalog, src), problems)

	l := &listing.Listing{Database: options.Database.Name.Value, Engine: options.Database.Engine, Schema: catalog.Schema}
	for _, c := range candidates {
		l.Objects = append(l.Objects, c.object)
	}
	if server := options.Server; server != nil {
		l.Server = server.Name.Value
		trial.allowFor(server, catalog)
	}
	renameTools(l.Objects)
	return l, nil
}

func listObjects(ctx context.Context, engine db.Engine, src source.Source, export string) ([]db.Listed, error) {
	if export == "" {
		return engine.(db.Lister).List(ctx, src)
	}
	if engine, ok := engine.(db.ExportLister); ok {
		return engine.ListExport(ctx, export, src)
	}
	return nil, errors.New("only Oracle's dictionary can be read from an export; leave out --from")
}

func newCandidates(engine db.Engine, listed []db.Listed) []*candidate {
	candidates := make([]*candidate, len(listed))
	for i, item := range listed {
		name := item.Name
		if item.Visible {
			name.Schema = ""
		}
		o := &listing.Object{
			Block: item.Block, Label: db.Label(engine.Syntax(), name), Kind: item.Kind,
			Signature: item.Signature, Overload: item.Overload, OnlyReads: item.OnlyReads,
		}
		needed := map[string]string{"table": "SELECT", "routine": "EXECUTE", "sequence": "USAGE"}[item.Block]
		if at := slices.IndexFunc(item.Lacks, func(p string) bool { return p == needed || p == db.SchemaUsage }); at >= 0 {
			o.Problem = fmt.Sprintf("The account has not been granted %s.", item.Lacks[at])
		} else if strings.ContainsFunc(o.Label, unicode.IsControl) {
			o.Problem = "Its name holds a control character, which no label can. Use a query block."
		}
		candidates[i] = &candidate{item, o, engine.Syntax().Label(item.Name.Name), db.Label(engine.Syntax(), item.Name)}
	}
	blockOrder := map[string]int{"table": 0, "routine": 1, "sequence": 2}
	slices.SortFunc(candidates, func(a, b *candidate) int {
		return cmp.Or(blockOrder[a.Block]-blockOrder[b.Block], strings.Compare(a.sortKey(), b.sortKey()),
			strings.Compare(a.object.Label, b.object.Label), strings.Compare(a.Signature, b.Signature), a.Overload-b.Overload)
	})
	return candidates
}

// sortKey puts the account's own objects first.
func (c *candidate) sortKey() string {
	if c.Visible {
		return "\x00" + c.Package + "\x00" + c.Name.Name
	}
	return c.Schema + "\x00" + c.Package + "\x00" + c.Name.Name
}
