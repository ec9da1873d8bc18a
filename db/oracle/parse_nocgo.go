//go:build !cgo

package oracle

import (
	"context"
	"database/sql"
	"errors"

	"mcpdb/db"
)

// parseOnly is never reached, since there is no connection without cgo.
func parseOnly(context.Context, *sql.Conn, string) (*db.Refusal, error) {
	return nil, errors.ErrUnsupported
}
