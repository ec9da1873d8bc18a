package sqlite

import (
	"context"
	"fmt"

	"mcpdb/db"
	"mcpdb/runtime/source"
	lite "mcpdb/runtime/sqlite"
)

// List implements [db.Lister]. It leaves out the tables in which virtual ones keep their data.
func (Engine) List(ctx context.Context, src source.Source) (listed []db.Listed, err error) {
	conn, err := lite.Connect(src, true)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	conn.SetContext(ctx)
	rows, err := conn.Query(`select name, iif(type = 'view', 'view', 'table') from pragma_table_list
		where schema = 'main' and type <> 'shadow' and name not like 'sqlite\_%' escape '\'`)
	if err != nil {
		return nil, fmt.Errorf("list the catalog: %w", err)
	}
	for _, row := range rows {
		listed = append(listed, db.Listed{Name: db.Name{Schema: "main", Name: row[0]}, Block: "table", Kind: row[1], Visible: true})
	}
	return listed, nil
}
