package oracle

import (
	"context"
	"fmt"

	"mcpdb/db"
	"mcpdb/db/oracle/dictionary"
	executor "mcpdb/runtime/oracle"
	"mcpdb/runtime/source"
)

// Inspect implements [db.Engine].
func (e Engine) Inspect(ctx context.Context, src source.Source, selection db.Selection) (catalog *db.Catalog, problems []db.Problem, err error) {
	err = readLive(ctx, src, func(live *dictionary.Live) error {
		catalog, problems, err = dictionary.Inspect(ctx, live, e, selection)
		return err
	})
	return catalog, problems, err
}

// List implements [db.Lister].
func (Engine) List(ctx context.Context, src source.Source) (listed []db.Listed, err error) {
	err = readLive(ctx, src, func(live *dictionary.Live) error {
		listed, err = dictionary.List(ctx, live)
		return err
	})
	return listed, err
}

// readLive connects for as long as read takes.
func readLive(ctx context.Context, src source.Source, read func(*dictionary.Live) error) error {
	pool, err := executor.Connect(ctx, src)
	if err != nil {
		return suggestExport(err)
	}
	defer pool.Close() //nolint:errcheck // nothing was written
	conn, err := pool.Conn(ctx)
	if err != nil {
		return suggestExport(err)
	}
	defer conn.Close() //nolint:errcheck // nothing was written
	live, err := dictionary.OpenLive(ctx, conn)
	if err != nil {
		return err
	}
	return read(live)
}

// suggestExport adds the way to lock that needs no client library, cgo or connection.
func suggestExport(err error) error {
	return fmt.Errorf("%w. To lock with no connection, run %s and give its files to --from DIR", err, dictionary.ExportScript)
}

// InspectExport implements [db.Exportable].
func (e Engine) InspectExport(ctx context.Context, dir string, src source.Source, selection db.Selection) (*db.Catalog, []db.Problem, error) {
	export, err := e.openExport(dir, src)
	if err != nil {
		return nil, nil, err
	}
	return dictionary.Inspect(ctx, export, e, selection)
}

// ListExport implements [db.ExportLister].
func (e Engine) ListExport(ctx context.Context, dir string, src source.Source) ([]db.Listed, error) {
	export, err := e.openExport(dir, src)
	if err != nil {
		return nil, err
	}
	return dictionary.List(ctx, export)
}

// openExport takes the URL's user for the account's own schema.
func (e Engine) openExport(dir string, src source.Source) (*dictionary.Export, error) {
	schema, err := e.account(src)
	if err != nil {
		return nil, err
	}
	return dictionary.OpenExport(dir, schema)
}
