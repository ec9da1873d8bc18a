package hcl

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// MaxOverload is the greatest overload of a routine.
const MaxOverload = 10_000

var (
	asByteLimit = between(1<<10, 256<<20)
	asScope     = oneOf[string](ScopeShared, ScopeDatabase)
)

func decodeServer(b *block) *Server {
	b.rename(b.optional("name"))
	s := &Server{
		Name:             b.name(serverName),
		Database:         b.database(b.required("database")),
		Owner:            valueOf(one(b.optional("owner"), following(segmentName))),
		Instructions:     valueOf(one(b.optional("instructions"), asString)),
		StructuredOutput: valueOf(one(b.optional("structured_output"), asBool)),
		Limits:           decodeSingle(b, "limits", decodeLimits),
		AuditArgs:        valueOf(list(b.optional("audit_args"), asNonBlank)),
		Parts:            decodeParts(b),
		Contexts:         declareContexts(b),
	}

	wideNumbers := one(b.optional("wide_numbers"), oneOf[string]("number", "string"))
	s.WideNumbers = s.StructuredOutput || valueOf(wideNumbers) == "string"
	if s.StructuredOutput && valueOf(wideNumbers) == "number" {
		b.errorf(wideNumbers.Range, "Conflicting arguments", `structured_output needs wide_numbers = "string". Remove this line.`)
	}

	s.Tables = distinct(b.loader, "table", decodeEach(b, "table", s.decodeTable), exactly)
	s.Routines = decodeEach(b, "routine", s.decodeRoutine) // overloads share a name
	s.Sequences = distinct(b.loader, "sequence", decodeEach(b, "sequence", decodeSequence), exactly)
	s.Queries = distinct(b.loader, "query", decodeEach(b, "query", decodeQuery), exactly)
	return s
}

func (l *loader) database(arg *argument) *Database {
	name := one(arg, referenceTo(databaseReference, "database.NAME"))
	if name == nil {
		return nil
	}
	databases := l.project.Databases
	return databases[slices.Index(namesOf(databases), name.Value)]
}

func decodeLimits(b *block) Limits {
	return Limits{
		MaxRows:         valueOf(one(b.optional("max_rows"), between(1, 1_000_000))),
		MaxResultBytes:  valueOf(one(b.optional("max_result_bytes"), asByteLimit)),
		MaxRequestBytes: valueOf(one(b.optional("max_request_bytes"), asByteLimit)),
		Timeout:         valueOf(one(b.optional("timeout"), asDuration)),
		Rate:            valueOf(one(b.optional("rate"), asRate)),
	}
}

func asRate(v cty.Value) (float64, error) {
	rate, ok := primitive[float64](v, cty.Number)
	if !ok || rate <= 0 || rate > 1e9 {
		return 0, mistake("Use a number of calls a second, above 0 and at most 1000000000.")
	}
	return rate, nil
}

// declareContexts decodes a server's context blocks and defines "context".
func declareContexts(server *block) []Text {
	references := map[string]cty.Value{}
	contexts := decodeNamed(server, "context", func(b *block) Text {
		label := b.name(contextName)
		name := canonicalContext(label.Value)
		for _, spelling := range []string{name, strings.ToLower(name), label.Value} {
			references[spelling] = cty.CapsuleVal(contextReference, &name)
		}
		return Text{name, label.Range}
	})
	server.define("context", cty.ObjectVal(references))
	return distinct(server.loader, "context", contexts, asWritten)
}

func (s *Server) decodeRoutine(b *block) *Routine {
	r := &Routine{
		Name:        b.name(anyName),
		ToolName:    one(b.optional("name"), asNonBlank),
		Description: one(b.optional("description"), asString),
		Signature:   one(b.optional("signature"), asString),
		Overload:    one(b.optional("overload"), between(1, MaxOverload)),
		Writes:      valueOr(one(b.optional("writes"), asBool), true),
		Scope:       one(b.optional("scope"), asScope),
	}
	switch engine := orZero(s.Database).Engine; {
	case engine == oracle && r.Signature != nil:
		b.errorf(r.Signature.Range, "Not in this engine", `Oracle numbers its overloads. Remove this line, and "mcpdb lock" lists the values for overload.`)
	case engine == postgres && r.Overload != nil:
		b.errorf(r.Overload.Range, "Not in this engine", `PostgreSQL tells overloads by their types. Remove this line, and "mcpdb lock" lists the values for signature.`)
	}
	return r
}

func decodeSequence(b *block) *Sequence {
	return &Sequence{
		Name:        b.name(anyName),
		ToolName:    one(b.optional("name"), asNonBlank),
		Description: one(b.optional("description"), asString),
	}
}
