//go:build cgo

package oracle

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/godror/godror"

	"mcpdb/runtime/engine"
)

const parseTimeout = time.Minute

// Parse has the database parse a statement and not run it, and returns its objection
// if it has one. DDL would run all the same, but no tool holds any.
func Parse(ctx context.Context, conn *sql.Conn, statement string) (*engine.DatabaseError, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	// This goes round database/sql, which wants a value for each bind.
	err := conn.Raw(func(raw any) error {
		l := &line{raw.(connection), within(ctx, parseTimeout)}
		return l.exec(&request{sql: statement, options: []godror.Option{godror.ParseOnly()}})
	})
	if refusal := Refusal(err); refusal != nil {
		return refusal, nil
	}
	return nil, err
}

// Refusal returns the database's objection to a statement, or nil if err is a
// failure of the connection or of the client library.
func Refusal(err error) *engine.DatabaseError {
	failure, ok := errors.AsType[driverError](err)
	if !ok || failure.Code() == 0 || isLost(err) || isTimeout(err) {
		return nil
	}
	return databaseError(failure)
}
