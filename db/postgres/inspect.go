package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5/pgconn"

	"mcpdb/db"
	pg "mcpdb/runtime/postgres"
	"mcpdb/runtime/source"
	"mcpdb/runtime/value"
)

// inspector builds one catalog.
type inspector struct {
	ctx      context.Context
	conn     *pgconn.PgConn
	types    *pg.Types
	catalog  *db.Catalog
	problems []db.Problem
}

const minimumVersion = 12

// Inspect implements [db.Engine].
func (Engine) Inspect(ctx context.Context, src source.Source, selection db.Selection) (*db.Catalog, []db.Problem, error) {
	conn, err := pg.Connect(ctx, src, "mcpdb lock")
	if err != nil {
		return nil, nil, err
	}
	defer conn.Close(ctx) //nolint:errcheck // nothing was written
	in := &inspector{ctx: ctx, conn: conn, types: pg.NewTypes(conn), catalog: &db.Catalog{Engine: "postgres", Types: map[string]*value.Type{}}}
	if err := in.inspect(selection); err != nil {
		return nil, nil, fmt.Errorf("read the catalog: %w", err)
	}
	return in.catalog, in.problems, nil
}

func (in *inspector) inspect(selection db.Selection) error {
	session, err := pg.Select[struct {
		Schema  string `json:"schema"`
		Path    string `json:"path"`
		Version int    `json:"version"`
		// Standard is false if a backslash escapes in every string, and not only in E''.
		Standard bool `json:"standard"`
	}](in.ctx, in.conn, `select current_schema() as schema, current_setting('search_path') as path,
		current_setting('server_version_num')::int / 10000 as version, current_setting('standard_conforming_strings')::bool as standard`)
	if err != nil {
		return err
	}
	if version := session[0].Version; version < minimumVersion {
		return fmt.Errorf("the server is PostgreSQL %d, and mcpdb needs %d or later", version, minimumVersion)
	}
	in.catalog.Schema = session[0].Schema

	// Names are looked up on the account's search path.
	tables, err := in.findRelations("table", selection.Tables, "{r,p,f,v,m}")
	if err != nil {
		return err
	}
	sequences, err := in.findRelations("sequence", selection.Sequences, "{S}")
	if err != nil {
		return err
	}
	routines, err := in.findRoutines(selection.Routines)
	if err != nil {
		return err
	}
	for i, statement := range selection.Queries {
		if !session[0].Standard && strings.Contains(statement.Parsed.Text, `\`) {
			in.problems = append(in.problems, db.Problem{
				Block: "query", Index: i, Summary: "Backslash is ambiguous",
				Detail: "standard_conforming_strings is off, so the database would read this SQL otherwise than a reviewer does. Turn it on for this account, or write chr(92).",
			})
		} else if err := in.describeQuery(i, statement); err != nil {
			return err
		}
	}
	slices.SortFunc(in.catalog.Queries, func(a, b *db.Query) int { return strings.Compare(a.Name, b.Name) })
	return in.qualified(func() error {
		return cmp.Or(in.readTables(tables), in.readSequences(sequences), in.readRoutines(routines), in.readDigests(routines, session[0].Path))
	})
}

// qualified runs read in one snapshot, with settings under which the catalog
// prints every name in full and every constant in one way.
func (in *inspector) qualified(read func() error) error {
	const begin = `begin isolation level repeatable read read only;
		set local search_path = pg_catalog; set local jit = off; set local timezone = 'UTC';
		set local datestyle = 'ISO'; set local intervalstyle = 'postgres'; set local extra_float_digits = 3;
		set local bytea_output = 'hex'; set local standard_conforming_strings = on; set local quote_all_identifiers = off`
	if err := in.conn.Exec(in.ctx, begin).Close(); err != nil {
		return err
	}
	return cmp.Or(read(), in.conn.Exec(in.ctx, "rollback").Close())
}

// describe prepares a statement. Even that runs the checks of a domain in an array or
// row literal, so it is done where nothing can be written.
func (in *inspector) describe(sql string) (*pgconn.StatementDescription, error) {
	if err := in.conn.Exec(in.ctx, "begin read only").Close(); err != nil {
		return nil, err
	}
	described, err := in.conn.Prepare(in.ctx, "", sql, nil)
	return described, cmp.Or(err, in.conn.Exec(in.ctx, "rollback").Close())
}

// typeName adds a type to the catalog. It must be called under qualified.
func (in *inspector) typeName(id pg.TypeID, dimensions int) (string, error) {
	t, err := in.types.Describe(in.ctx, id)
	if err != nil {
		return "", err
	}
	if dimensions > 1 && dimensions <= t.MaxDimensions {
		deeper := *t
		deeper.Dimensions, deeper.Name = dimensions, t.Name+strings.Repeat("[]", dimensions-1)
		t = &deeper
	}
	in.catalog.Types[t.Name] = t
	return t.Name, nil
}

// found is an object that a label was seen to mean.
type found struct {
	Index   int    `json:"index"` // of the label
	OID     uint32 `json:"oid"`
	Visible bool   `json:"visible"`
}

// asJSON writes a query's argument, which is all plain strings and numbers.
func asJSON[T any](v T) string {
	encoded, _ := json.Marshal(v)
	return string(encoded)
}

const findRelationsQuery = `
select (wanted.n - 1)::int as index, c.oid::int8 as oid, pg_table_is_visible(c.oid) as visible
from json_array_elements($1) with ordinality wanted (label, n)
join pg_class c on c.relname = (label ->> 'name')::name and c.relkind = any ($2::"char"[])
where case when label ->> 'schema' is null then pg_table_is_visible(c.oid)
           else c.relnamespace = (select oid from pg_namespace where nspname = (label ->> 'schema')::name) end`

const relationLabelsQuery = `
select oid::regclass::text as label from pg_class where relkind = any ($1::"char"[]) and not relispartition order by 1`

func (in *inspector) findRelations(block string, names []db.Name, kinds string) ([]found, error) {
	relations, err := pg.Select[found](in.ctx, in.conn, findRelationsQuery, asJSON(names), kinds)
	if err != nil || len(relations) == len(names) {
		return relations, err
	}
	candidates, err := in.labels(relationLabelsQuery, kinds)
	present := make([]bool, len(names))
	for _, r := range relations {
		present[r.Index] = true
	}
	for i, name := range names {
		if !present[i] {
			in.missing(block, i, name, candidates)
		}
	}
	return relations, err
}

func (in *inspector) labels(query string, args ...string) ([]string, error) {
	rows, err := pg.Select[struct {
		Label string `json:"label"`
	}](in.ctx, in.conn, query, args...)
	labels := make([]string, len(rows))
	for i, row := range rows {
		labels[i] = row.Label
	}
	return labels, err
}

func (in *inspector) missing(block string, index int, name db.Name, candidates []string) {
	detail := fmt.Sprintf("The database has no %s %s", block, db.Qualified(Engine{}, name))
	if name.Schema == "" {
		detail += " on this account's search path"
	}
	in.problems = append(in.problems, db.Problem{Block: block, Index: index, Summary: "No such " + block, Detail: detail + ".", Candidates: candidates})
}
