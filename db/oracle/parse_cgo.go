//go:build cgo

package oracle

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"strings"

	"github.com/godror/godror"

	"mcpdb/db"
)

// deniedCodes are how Oracle says that an account may not use an object, or see that it is there.
var deniedCodes = map[int]bool{942: true, 1031: true, 2289: true, 6550: true, 41900: true}

// parseOnly has the database parse a statement and not run it. That would still run DDL,
// which no tool holds. It goes round database/sql, which wants a value for each bind.
func parseOnly(ctx context.Context, conn *sql.Conn, statement string) (*db.Refusal, error) {
	err := conn.Raw(func(raw any) error {
		prepared, err := raw.(driver.ConnPrepareContext).PrepareContext(ctx, statement)
		if err != nil {
			return err
		}
		defer prepared.Close() //nolint:errcheck // it only frees memory
		if err := prepared.(driver.NamedValueChecker).CheckNamedValue(&driver.NamedValue{Value: godror.ParseOnly()}); !errors.Is(err, driver.ErrRemoveArgument) {
			return errors.Join(errors.New("the driver would run the statement"), err)
		}
		_, err = prepared.(driver.StmtExecContext).ExecContext(ctx, nil)
		return err
	})
	type oraError interface {
		error
		Code() int
		Message() string
	}
	if refused, ok := errors.AsType[oraError](err); ok && !godror.IsBadConn(err) {
		message := strings.Join(strings.Fields(refused.Message()), " ")
		return &db.Refusal{Message: fmt.Sprintf("ORA-%05d: %s", refused.Code(), message), Denied: deniedCodes[refused.Code()]}, nil
	}
	return nil, err
}
