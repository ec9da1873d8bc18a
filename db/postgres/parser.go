package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	pg "mcpdb/runtime/postgres"
)

// parser has the server parse statements, and neither plan nor run them. The tree that
// debug_print_parse gives lists the very privileges that the executor will check.
// It works inside a read-only transaction whose search path is pg_catalog.
type parser struct {
	ctx  context.Context
	conn *pgconn.PgConn
	// searchPath is the account's, and routineNames those whose call can need a privilege.
	searchPath   string
	routineNames map[string]bool
}

// parsed is a routine's body, or a query.
type parsed struct {
	trees      []*node
	procedures []int64
	// unknown completes sentences that start with the routine's name.
	unknown []string
}

const calledQuery = `
select oid::int8 as oid from pg_catalog.pg_proc where prokind = 'p' and proname = $2::name and case when $1 = ''
  then pg_catalog.pg_function_is_visible(oid) else pronamespace = (select oid from pg_catalog.pg_namespace where nspname = $1::name) end`

// parse reads the text of f. A trigger's function is given the type of its table's rows.
func (p *parser) parse(f *function, rowType string) (*parsed, error) {
	b := &body{text: f.Source, isRoutine: func(name string) bool { return p.routineNames[name] }, variables: map[string]string{}}
	for i, typeName := range f.ArgumentTypes {
		b.variables["$"+strconv.Itoa(i+1)] = nullOf(typeName)
		if i < len(f.ArgumentNames) {
			b.variables[f.ArgumentNames[i]] = nullOf(typeName)
		}
	}
	if rowType != "" {
		maps.Copy(b.variables, map[string]string{"new": nullOf(rowType), "old": nullOf(rowType), "tg_op": nullOf("text"), "tg_table_name": nullOf("name")})
	}
	if b.read() != nil {
		return &parsed{unknown: []string{"has text that cannot be read"}}, nil //nolint:nilerr // which the script then says
	}
	result := new(parsed)
	for _, s := range b.opaque {
		result.unknown = append(result.unknown, fmt.Sprintf("uses %s at line %d", strings.ToUpper(s.sql), b.line(s)))
	}

	// The outer savepoint takes the settings back, and the inner one each refusal.
	err := cmp.Or(
		p.exec("savepoint routine; set local debug_pretty_print = off; set local client_min_messages = log"),
		p.conn.ExecParams(p.ctx, "select set_config('search_path', $1, true)", [][]byte{[]byte(cmp.Or(f.SearchPath, p.searchPath))}, nil, nil, nil).Read().Err,
	)
	if err != nil {
		return nil, err
	}
	for _, name := range b.procedures {
		name = append([]string{"", ""}, name...)
		called, err := pg.Select[found](p.ctx, p.conn, calledQuery, name[len(name)-2], name[len(name)-1])
		if err != nil {
			return nil, err
		}
		for _, procedure := range called {
			result.procedures = append(result.procedures, int64(procedure.OID))
		}
	}
	if err := p.exec("set local debug_print_parse = on; savepoint statement"); err != nil {
		return nil, err
	}
	for _, s := range b.statements {
		tree, err := p.parseWithVariables(b, s.sql, f.Name)
		if refused, ok := errors.AsType[*pgconn.PgError](err); ok {
			result.unknown = append(result.unknown, fmt.Sprintf("has a statement at line %d that cannot be prepared by itself (%s)", b.line(s), refused.Code))
		} else if err != nil {
			return nil, err
		} else {
			result.trees = append(result.trees, tree)
		}
	}
	return result, p.exec("rollback to routine; release routine")
}

func (p *parser) exec(sql string) error { return p.conn.Exec(p.ctx, sql).Close() }

// parseWithVariables leaves it to the server to say which names are not columns.
func (p *parser) parseWithVariables(b *body, sql, routine string) (*node, error) {
	sql = b.replaceNumbered(sql)
	for range len(sql) { // which is more than it has names
		tree, err := p.tree(sql)
		refused, ok := errors.AsType[*pgconn.PgError](err)
		if !ok {
			return tree, err
		}
		if err := p.exec("rollback to statement"); err != nil {
			return nil, err
		}
		if refused.Routine != "errorMissingColumn" && refused.Routine != "errorMissingRTE" || refused.Position < 1 {
			return nil, refused
		}
		characters := []rune(sql)
		sql = b.replaceVariable(sql, len(string(characters[:min(len(characters), int(refused.Position)-1)])), routine)
	}
	return nil, &pgconn.PgError{Code: "42703"}
}

// tree speaks the protocol itself, since the driver's Prepare drops the notice that holds the tree.
func (p *parser) tree(sql string) (tree *node, refusal error) {
	p.conn.Frontend().SendParse(&pgproto3.Parse{Query: sql})
	p.conn.Frontend().SendSync(&pgproto3.Sync{})
	if err := p.conn.Frontend().Flush(); err != nil {
		return nil, err
	}
	for {
		message, err := p.conn.ReceiveMessage(p.ctx)
		if err != nil {
			return nil, err
		}
		switch message := message.(type) {
		case *pgproto3.NoticeResponse:
			if tree == nil && strings.HasPrefix(message.Detail, "{QUERY") {
				tree = parseTree(message.Detail)
			}
		case *pgproto3.ErrorResponse:
			refusal = pgconn.ErrorResponseToPgError(message)
		case *pgproto3.ReadyForQuery:
			if tree == nil && refusal == nil { // a server that only speaks PostgreSQL's protocol
				refusal = &pgconn.PgError{Code: "0A000"}
			}
			return tree, refusal
		}
	}
}
