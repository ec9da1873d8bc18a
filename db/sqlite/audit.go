package sqlite

import (
	"context"

	"mcpdb/db"
	"mcpdb/runtime/source"
	lite "mcpdb/runtime/sqlite"
)

// Placeholder implements [db.Auditor].
func (Engine) Placeholder() string { return "?" }

// Audit implements [db.Auditor]. SQLite has no accounts, so there are only the statements.
func (Engine) Audit(ctx context.Context, src source.Source, request db.AuditRequest) (*db.Audit, error) {
	conn, err := lite.Connect(src, true)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	conn.SetContext(ctx)
	audit := &db.Audit{Refusals: map[int]db.Refusal{}}
	for i, sql := range request.Statements {
		if prepared, err := conn.Prepare(sql); err != nil {
			audit.Refusals[i] = db.Refusal{Message: err.Error()}
		} else {
			prepared.Close()
		}
	}
	return audit, ctx.Err()
}
