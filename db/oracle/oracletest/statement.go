//go:build cgo

package oracletest

import (
	"cmp"
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"reflect"
	"slices"
	"strings"

	"github.com/godror/godror"
)

// Parse comes before the SQL of a statement that is parsed and not run.
const Parse = "(parse) "

type statement struct {
	*session
	sql     string
	options []godror.Option
	// rows are those of the query, or of its OUT cursors.
	rows   []*rows
	closed bool
}

func (s *statement) NumInput() int { return len(placeholders(s.sql)) }

func (s *statement) CheckNamedValue(v *driver.NamedValue) error {
	if option, ok := v.Value.(godror.Option); ok {
		s.options = append(s.options, option)
		return driver.ErrRemoveArgument
	}
	return nil
}

// option reads a field of the unexported struct that godror's options fill in.
func (s *statement) option(field string) reflect.Value {
	options := reflect.New(reflect.TypeFor[godror.Option]().In(0).Elem())
	for _, option := range s.options {
		reflect.ValueOf(option).Call([]reflect.Value{options})
	}
	return options.Elem().FieldByName(field)
}

func (s *statement) Close() error {
	if s.closed {
		return nil
	}
	s.closed = true
	s.cursors--
	s.cache = append(s.cache, s.sql)
	s.cache = s.cache[max(0, len(s.cache)-cmp.Or(s.cacheSize, 20)):]
	if slices.ContainsFunc(s.rows, func(r *rows) bool { return !r.closed }) {
		return s.db.misuse("a statement was closed before its rows: %s", s.sql)
	}
	return nil
}

func (s *statement) Exec([]driver.Value) (driver.Result, error) {
	return nil, s.db.misuse("an Exec without a context keeps the last one's time limit")
}

func (s *statement) Query([]driver.Value) (driver.Rows, error) {
	return nil, s.db.misuse("a Query without a context keeps the last one's time limit")
}

func (s *statement) run(ctx context.Context, args []driver.NamedValue) Reply {
	if _, limited := ctx.Deadline(); !limited {
		return Reply{Err: s.db.misuse("a statement without a deadline keeps the last one's: %s", s.sql)}
	}
	in, err := s.checkBinds(args)
	if err != nil {
		return Reply{Err: s.db.misuse("%w, in: %s", err, s.sql)}
	}
	for attempt := 1; ; attempt++ {
		reply := s.execute(s.sql, in)
		failure, _ := errors.AsType[Error](reply.Err)
		if attempt == 3 || s.option("noRetry").Bool() || !slices.Contains([]int{4061, 4065, 4068}, failure.Number) {
			return reply
		}
	}
}

func (s *statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	reply := s.run(ctx, args)
	if reply.Err != nil {
		return nil, asBadConn(reply.Err)
	}
	return s.open(reply.Result), nil
}

func (s *statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	const parseOnly = 0x100 // DPI_MODE_EXEC_PARSE_ONLY
	if s.option("execMode").Uint() == parseOnly {
		return driver.ResultNoRows, s.db.respond(Sent{Session: s.id, SQL: Parse + s.sql}).Err
	}
	if ctx.Done() != nil {
		return nil, s.db.misuse("a context that ends while Exec is binding closes the connection under it: %s", s.sql)
	}
	reply := s.run(ctx, args)
	if reply.Err != nil {
		return nil, reply.Err
	}
	for _, arg := range args {
		if out, ok := arg.Value.(sql.Out); ok {
			if err := s.deliver(out.Dest, reply.Outs[arg.Name]); err != nil {
				return nil, err
			}
		}
	}
	return driver.RowsAffected(reply.Changed), nil
}

func (s *statement) deliver(dest, v any) error {
	to, from := reflect.ValueOf(dest).Elem(), reflect.ValueOf(v)
	lob, isLob := dest.(*godror.Lob)
	text, isText := v.(string)
	result, isResult := v.(Result)
	switch {
	case v == nil:
		to.SetZero()
		return nil
	case isLob && isText:
		lob.Reader = &lobReader{statement: s, data: strings.NewReader(text), isClob: lob.IsClob}
		return nil
	case isResult:
		s.openCursor()
		cursor := s.open(result)
		cursor.ownCursor, from = true, reflect.ValueOf(cursor)
	}
	switch {
	case !from.Type().AssignableTo(to.Type()):
		return s.db.misuse("a %T cannot take a %T, in: %s", dest, v, s.sql)
	case from.Kind() == reflect.Slice && from.Type().Elem().Kind() == reflect.String && from.Len() > to.Cap():
		return Error{6513, "PL/SQL: index for PL/SQL table out of range for host language array"}
	}
	to.Set(from)
	return nil
}
