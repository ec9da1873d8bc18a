//go:build !cgo

package oracle

import (
	"context"
	"database/sql"
	"errors"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/source"
	"mcpdb/runtime/tool"
)

var errNoCgo = errors.New("this program was built without cgo, which Oracle's driver needs; install a C compiler and build it again with CGO_ENABLED=1")

// Open fails, for want of cgo.
func Open(*tool.Server) (engine.Engine, error) { return nil, errNoCgo }

// Connect fails, for want of cgo.
func Connect(context.Context, source.Source) (*sql.DB, error) { return nil, errNoCgo }

// Parse fails, for want of cgo.
func Parse(context.Context, *sql.Conn, string) (*engine.DatabaseError, error) { return nil, errNoCgo }
