package oracle

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"mcpdb/db"
	executor "mcpdb/runtime/oracle"
	"mcpdb/runtime/source"
)

// auditTimeout bounds a whole audit. The driver needs a deadline to limit each round trip.
const auditTimeout = 10 * time.Minute

// Placeholder implements [db.Auditor].
func (Engine) Placeholder() string { return ":b" }

// Audit implements [db.Auditor].
func (Engine) Audit(ctx context.Context, src source.Source, request db.AuditRequest) (*db.Audit, error) {
	pool, err := executor.Connect(ctx, src)
	if err != nil {
		return nil, err
	}
	defer pool.Close() //nolint:errcheck // nothing was written
	return audit(ctx, pool, request)
}

// auditor asks one session. After the first error every view looks empty.
type auditor struct {
	*db.Audit
	ctx  context.Context
	conn *sql.Conn
	err  error
}

func audit(ctx context.Context, pool *sql.DB, request db.AuditRequest) (*db.Audit, error) {
	ctx, cancel := context.WithTimeout(ctx, auditTimeout)
	defer cancel()
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close() //nolint:errcheck // nothing was written
	a := &auditor{Audit: &db.Audit{Refusals: map[int]db.Refusal{}}, ctx: ctx, conn: conn}
	a.Account = strings.Join(a.list(`select user from sys.dual`), "")
	for i, statement := range request.Statements {
		if refusal := a.parse(statement); refusal != nil {
			a.Refusals[i] = *refusal
		}
	}
	if request.Contexts && a.parse("begin "+contextPackage.String()+".clear_all; end;") != nil {
		a.Report(db.NoContextPackage, `cannot use %s, which sets the context; a DBA must run install.sql and then grant.sql, which "mcpdb oracle-scripts DIR" writes`, contextPackage)
	}
	a.readObjectPrivileges()
	a.readImplied(request.Grants, a.readPowers())
	return a.Audit, a.err
}

// deniedCodes are how Oracle says that an account may not use an object, or see that it is there.
var deniedCodes = []string{"ORA-00942", "ORA-01031", "ORA-02289", "ORA-06550", "ORA-41900"}

func (a *auditor) parse(statement string) *db.Refusal {
	if a.err != nil {
		return nil
	}
	refusal, err := executor.Parse(a.ctx, a.conn, statement)
	if a.err = err; refusal == nil {
		return nil
	}
	return &db.Refusal{Message: refusal.Code + ": " + refusal.Message, Denied: slices.Contains(deniedCodes, refusal.Code)}
}

func (a *auditor) rows(query string, width int, binds ...any) (records [][]string) {
	if a.err != nil {
		return nil
	}
	rows, err := a.conn.QueryContext(a.ctx, query, binds...)
	if err != nil {
		a.err = fmt.Errorf("read the account's privileges: %w", err)
		return nil
	}
	for a.err == nil && rows.Next() {
		record, targets := make([]string, width), make([]any, width)
		for i := range record {
			targets[i] = &record[i]
		}
		records, a.err = append(records, record), rows.Scan(targets...)
	}
	a.err = errors.Join(a.err, rows.Err(), rows.Close())
	return records
}

func (a *auditor) list(query string, binds ...any) []string {
	return slices.Concat(a.rows(query, 1, binds...)...)
}
