// Package sqlite runs tools on an SQLite file, without cgo.
//
// A server passes [Open] to its runtime. [Connect] also serves the code that
// reads the catalog.
package sqlite

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	lib "modernc.org/sqlite/lib"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
)

// maxStatements bounds the prepared statements of one connection.
const maxStatements = 256

type executor struct {
	contexts []string
	pool     *engine.Pool[*session]
	// writer holds a token while a write runs. SQLite allows one at a time, and a
	// queue is fairer and quicker than polling for its lock.
	writer chan struct{}
}

// session is a connection and its prepared statements.
type session struct {
	*Conn
	statements *simplelru.LRU[string, *Stmt]
	// spoilt says that it may hold temporary objects, so it is closed and not reused.
	spoilt bool
}

// Open implements [engine.Open].
func Open(server *tool.Server) (engine.Engine, error) {
	if _, err := server.Database.Address(); err != nil {
		return nil, err
	}
	connect := func(context.Context) (*session, error) {
		c, err := Connect(server.Database, false)
		if err != nil {
			return nil, err
		}
		statements, err := simplelru.NewLRU(maxStatements, func(_ string, s *Stmt) { s.Close() })
		return &session{Conn: c, statements: statements}, err
	}
	pool, err := engine.NewPool(server.Pool, connect, func(s *session) {
		s.statements.Purge()
		s.Close()
	})
	return &executor{server.Contexts, pool, make(chan struct{}, 1)}, err
}

func (*executor) Placeholder() string { return "?" }

func (e *executor) Stats() link.PoolStats { return e.pool.Stats() }

func (e *executor) Close() { e.pool.Close() }

func (e *executor) Run(ctx context.Context, call *engine.Call) error {
	if call.Writes() {
		select {
		case e.writer <- struct{}{}:
			defer func() { <-e.writer }()
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	lease, err := e.pool.Acquire(ctx)
	if err != nil {
		return err
	}
	s := lease.Value()
	s.SetContext(ctx)
	s.context = func(name string) (string, bool) {
		if i := slices.Index(e.contexts, strings.ToUpper(name)); i >= 0 {
			return call.Context[i], true
		}
		return "", false
	}
	defer func() {
		s.ctx, s.context = context.Background(), nil
		lib.Xsqlite3_set_last_insert_rowid(s.tls, s.db, 0) // it may be another context's key
		e.pool.Return(lease, s.inTransaction() && s.exec("rollback") != nil || s.spoilt, false)
	}()
	if !call.Writes() { // one statement is a transaction of its own
		return s.run(call)
	}
	return s.write(call)
}

func (s *session) write(call *engine.Call) error {
	// Taking the lock first means never having to give up a snapshot halfway.
	if err := s.exec("begin immediate"); err != nil {
		return err
	}
	for _, guard := range call.Guards {
		if err := s.guard(guard); err != nil {
			return err
		}
	}
	if err := s.run(call); err != nil {
		return err
	}
	// A key may be stored in two spellings, such as a timestamp with and without its T.
	if shape := call.Tool.Shape; call.Affected > 1 && (shape == tool.Updated || shape == tool.Deleted) {
		return refusal(lib.SQLITE_CONSTRAINT, "the key matches more than one row", "")
	}
	s.spoilt = s.writesTemp()
	return s.exec("commit")
}

func (s *session) guard(guard engine.Guard) error {
	stmt, err := s.bound(guard.Statement)
	if err != nil {
		return err
	}
	defer stmt.reset()
	found, err := stmt.step()
	if found {
		return refusal(lib.SQLITE_CONSTRAINT_FOREIGNKEY, "", guard.Constraint)
	}
	return err
}

func (s *session) run(call *engine.Call) error {
	stmt, err := s.bound(call.Statement)
	if err != nil {
		return err
	}
	defer stmt.reset()
	if !call.Writes() && !stmt.ReadOnly() {
		return refusal(lib.SQLITE_READONLY, "the statement writes, and this tool only reads", "")
	}
	changedBefore := lib.Xsqlite3_total_changes64(s.tls, s.db)
	current := &row{Stmt: stmt, columns: call.Rows.Columns}
	// A write must run to its end, however many of its rows are shown.
	for wanted := true; wanted || call.Writes(); call.Affected++ {
		more, err := stmt.step()
		if err != nil {
			return err
		}
		if !more {
			break
		}
		if current.positions == nil {
			current.positions = call.Rows.Locate(stmt.Columns())
		}
		wanted = wanted && call.Rows.Add(current)
	}
	// After a statement such as CREATE, changes() is still that of an earlier call.
	if call.Affected == 0 && lib.Xsqlite3_total_changes64(s.tls, s.db) > changedBefore {
		call.Affected = lib.Xsqlite3_changes64(s.tls, s.db)
	}
	return nil
}

// bound returns a prepared statement with its arguments set.
func (s *session) bound(statement engine.Statement) (*Stmt, error) {
	sql := string(statement.SQL)
	stmt, ok := s.statements.Get(sql)
	if !ok {
		var err error
		if stmt, err = s.Prepare(sql); err != nil {
			return nil, err
		}
		s.statements.Add(sql, stmt)
	}
	for i, arg := range statement.Args {
		if err := stmt.bind(i+1, arg); err != nil {
			stmt.reset()
			return nil, err
		}
	}
	return stmt, nil
}
