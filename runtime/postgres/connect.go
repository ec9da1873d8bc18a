package postgres

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/source"
)

const connectTimeout = 10 * time.Second

// configure reads the address and the password as they are now.
func configure(src source.Source, application string) (config *pgconn.Config, insisted bool, err error) {
	address, err := src.Address()
	if err != nil {
		return nil, false, err
	}
	password, err := src.Password()
	if err != nil {
		return nil, false, err
	}
	config, insisted, err = parseAddress(address)
	if err != nil {
		return nil, false, err
	}
	if password != "" {
		config.Password = password
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = connectTimeout
	}
	if config.RuntimeParams["application_name"] == "" {
		config.RuntimeParams["application_name"] = application
	}
	config.RuntimeParams["client_encoding"] = "UTF8"
	config.DialFunc = dial
	config.BuildFrontend = func(r io.Reader, w io.Writer) *pgproto3.Frontend {
		// The driver's own buffer takes a system call for every 8 KiB of rows.
		return pgproto3.NewFrontend(bufio.NewReaderSize(r, 64<<10), w)
	}
	return config, insisted, nil
}

// Connect opens one connection, which the DBA sees under the name application.
// Its errors say what to do next.
func Connect(ctx context.Context, src source.Source, application string) (*pgconn.PgConn, error) {
	config, insisted, err := configure(src, application)
	if err != nil {
		return nil, &engine.UnavailableError{Reason: "the server's database settings are wrong", Err: err}
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err == nil {
		return conn, nil
	}
	place := fmt.Sprintf("connect to %s:%d as %q", config.Host, config.Port, config.User)
	refused, ok := errors.AsType[*pgconn.PgError](err)
	switch {
	case !ok:
		advice := "check the database's url, or set " + src.URLEnv
		if insisted && strings.Contains(err.Error(), "tls") { // the driver has no type for a refusal of TLS
			advice = verifyAdvice
		}
		return nil, &engine.UnavailableError{Reason: "the database cannot be reached", Err: fmt.Errorf("%w; %s", err, advice)}
	case refused.Code == "28P01":
		err = fmt.Errorf("%s: %s; put the password in %s, or name a file in %[3]s_FILE", place, refused.Message, src.PasswordEnv)
	default:
		err = fmt.Errorf("%s: %s", place, refused.Message)
	}
	return nil, &engine.UnavailableError{Reason: "the database refused the connection (" + refused.Code + " " + conditionName(refused.Code) + ")", Err: err}
}

// Select runs a catalog query, and decodes each row, by its column names, into a T.
func Select[T any](ctx context.Context, conn *pgconn.PgConn, sql string, args ...string) ([]T, error) {
	values := make([][]byte, len(args))
	for i, arg := range args {
		values[i] = []byte(arg)
	}
	result := conn.ExecParams(ctx, "select pg_catalog.to_json(found) from ("+sql+") found", values, nil, nil, nil).Read()
	if result.Err != nil {
		return nil, result.Err
	}
	rows := make([]T, len(result.Rows))
	for i, row := range result.Rows {
		if err := json.Unmarshal(row[0], &rows[i]); err != nil {
			return nil, err
		}
	}
	return rows, nil
}
