package postgres

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"github.com/hashicorp/golang-lru/v2/simplelru"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"mcpdb/runtime/engine"
)

// maxStatements bounds the prepared statements of one connection.
const maxStatements = 256

// pipeline queues statements and runs them in one round trip. It speaks the
// protocol itself, because pgconn cannot stop a query after so many rows.
type pipeline struct {
	conn     *pgconn.PgConn
	literals literals

	statements *simplelru.LRU[string, *statement] // nil behind a pooler
	names      int
	evicted    []string
	unnamed    statement

	steps []step
	// done counts the steps that succeeded in the last flush, its end as one more,
	// and bound those that got as far as running.
	done, bound int
	// started says that some step has run since the transaction cleared it.
	started bool
	// reported says that the server announced a change of setting.
	reported bool
	// abandoned says that the last flush stopped reading halfway.
	abandoned bool

	params [][]byte
	buffer []byte
}

// statement is a prepared statement.
type statement struct {
	name     string
	prepared bool
	columns  []string // nil until it is described
	types    []TypeID
	binary   bool
	// formats asks for the timestamps in binary. It is nil if there are none.
	formats []int16
}

// step is one queued statement.
type step struct {
	statement *statement
	parsed    bool     // by this step
	rows      receiver // nil to drop them
}

// receiver takes the results of a step.
type receiver interface {
	// row reports whether the rest of the pipeline is still worth reading.
	row(s *statement, values [][]byte) bool
	complete(tag []byte)
}

func (p *pipeline) keepStatements() {
	p.statements, _ = simplelru.NewLRU(maxStatements, func(_ string, s *statement) { // fails only for size zero
		p.evicted = append(p.evicted, s.name)
	})
}

// forgetStatements has every statement prepared anew.
func (p *pipeline) forgetStatements() {
	if p.statements != nil {
		p.statements.Purge()
	}
}

func (p *pipeline) statement(sql string) *statement {
	if p.statements == nil {
		return &statement{}
	}
	s, ok := p.statements.Get(sql)
	if !ok {
		p.names++
		s = &statement{name: "mcpdb_" + strconv.Itoa(p.names)}
		p.statements.Add(sql, s)
	}
	return s
}

// queue adds a statement. With a maxRows above zero, the database stops there.
func (p *pipeline) queue(sql string, args []engine.Arg, maxRows int, rows receiver) {
	p.queueAs(p.statement(sql), sql, args, maxRows, rows)
}

// queueAfresh adds a statement that must run even if what comes before it drops
// the prepared ones.
func (p *pipeline) queueAfresh(sql string) {
	p.unnamed.prepared = false
	p.queueAs(&p.unnamed, sql, nil, 0, nil)
}

func (p *pipeline) queueAs(s *statement, sql string, args []engine.Arg, maxRows int, rows receiver) {
	wire := p.conn.Frontend()
	if len(p.steps) == 0 { // first, where no error can cause them to be skipped
		for _, name := range p.evicted {
			wire.SendClose(&pgproto3.Close{ObjectType: 'S', Name: name})
		}
		p.evicted = p.evicted[:0]
	}
	p.steps = append(p.steps, step{s, !s.prepared, rows})
	if !s.prepared {
		wire.SendParse(&pgproto3.Parse{Name: s.name, Query: sql})
		s.prepared, s.columns = true, nil
	}
	bind := pgproto3.Bind{PreparedStatement: s.name, Parameters: p.encode(args)}
	if r, ok := rows.(*reader); ok && r.many && s.columns != nil {
		r.formats, bind.ResultFormatCodes = s.formats, s.formats
	}
	wire.SendBind(&bind)
	if rows != nil && s.columns == nil {
		wire.SendDescribe(&pgproto3.Describe{ObjectType: 'P'})
	}
	wire.SendExecute(&pgproto3.Execute{MaxRows: uint32(maxRows)})
}

func (p *pipeline) encode(args []engine.Arg) [][]byte {
	if p.buffer == nil || cap(p.buffer) > 64<<10 {
		p.buffer = make([]byte, 0, 1024) // never nil, which would make an empty string NULL
	}
	p.params, p.buffer = p.params[:0], p.buffer[:0]
	for _, arg := range args {
		var param []byte
		if start := len(p.buffer); arg.Value.Given() {
			p.buffer = p.literals.append(p.buffer, arg.Type, arg.Value)
			param = p.buffer[start:]
		}
		p.params = append(p.params, param)
	}
	return p.params
}

// flush sends what is queued and reads the results. If it returns a
// [*refusal], the connection is ready for more; after any other error it is not.
func (p *pipeline) flush() error {
	wire := p.conn.Frontend()
	wire.SendSync(&pgproto3.Sync{})
	p.done, p.bound = 0, 0
	defer func() { p.steps = p.steps[:0] }()
	if err := wire.Flush(); err != nil {
		return err
	}
	var refused error
	for parsed := -1; ; {
		message, err := p.conn.ReceiveMessage(context.Background())
		if err != nil {
			return err
		}
		switch message := message.(type) {
		case *pgproto3.DataRow:
			if step := &p.steps[p.done]; step.rows != nil && !step.rows.row(step.statement, message.Values) {
				p.abandoned = true
				return errAbandoned
			}
		case *pgproto3.ParseComplete:
			parsed = p.done
		case *pgproto3.BindComplete:
			p.bound++
			p.started = true
		case *pgproto3.RowDescription:
			p.steps[p.done].statement.describe(message)
		case *pgproto3.NoData:
			p.steps[p.done].statement.columns = []string{}
		case *pgproto3.CommandComplete:
			if rows := p.steps[p.done].rows; rows != nil {
				rows.complete(message.CommandTag)
			}
			p.done++
		case *pgproto3.PortalSuspended:
			p.done++
		case *pgproto3.ParameterStatus:
			p.reported = true
		case *pgproto3.ErrorResponse:
			refused = &refusal{pgconn.ErrorResponseToPgError(message), p.stale(message.Code)}
			for _, skipped := range p.steps[parsed+1:] {
				skipped.statement.prepared = skipped.statement.prepared && !skipped.parsed
			}
		case *pgproto3.ReadyForQuery:
			if refused == nil {
				p.done++
			}
			return refused
		}
	}
}

// stale reports whether the step at hand was refused before it could run, for a
// reason that preparing it anew may cure: it was deallocated, or the types of its
// columns or parameters have changed.
func (p *pipeline) stale(code string) bool {
	if p.bound > p.done || p.done == len(p.steps) {
		return false
	}
	step := &p.steps[p.done]
	return step.statement.name != "" && !step.parsed && slices.Contains(staleCodes, code)
}

var staleCodes = []string{"26000", "0A000", "42804", "42846", "42883"}

func (s *statement) describe(description *pgproto3.RowDescription) {
	s.columns, s.types = make([]string, len(description.Fields)), make([]TypeID, len(description.Fields))
	for i, field := range description.Fields {
		s.columns[i], s.types[i] = string(field.Name), TypeID{field.DataTypeOID, field.TypeModifier}
		s.binary = field.Format != 0
	}
	s.formats = stampFormats(s.types)
}

var errAbandoned = errors.New("the rest of the rows were not read")

// refusal is an error after which the server skipped the rest of the pipeline.
type refusal struct {
	*pgconn.PgError
	stale bool
}
