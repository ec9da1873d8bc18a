package server

import (
	"time"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/link"
)

// stderrPrefix marks an audit record among the lines of the log.
const stderrPrefix = "MCP-CALL "

// newRecord starts the record of a request that runs no tool.
func newRecord(outcome audit.Outcome, tool string, arguments []byte) *audit.Record {
	return &audit.Record{Start: time.Now(), Outcome: outcome, Tool: tool, Arguments: arguments}
}

// audit completes a record, and the figures of its call, and hands both on.
func (s *Server) audit(p *peer, started *audit.Record, figures link.Call) {
	record, who := *started, p.caller
	record.Server, record.AuditArgs, record.Duration = s.definition.Name, s.definition.AuditArgs, time.Since(record.Start)
	record.Account, record.TokenID, record.Subject, record.Remote = who.Account, who.TokenID, who.Subject, who.Remote
	record.Release, record.TraceID = who.Release, who.TraceID
	for i, value := range p.context.Values {
		record.Context = append(record.Context, audit.Pair{Name: s.definition.Contexts[i], Value: value})
	}
	if p.context.Refusal != nil { // the trail should tell whose credential it was that tried
		for _, field := range who.Grant.Context {
			record.Context = append(record.Context, audit.Pair(field))
		}
	}
	figures.Outcome, figures.Duration, figures.Rows, figures.RequestBytes = record.Outcome, record.Duration, record.Rows, len(record.Arguments)
	if p.reply != nil {
		p.reply.Call = figures
	}
	if p.viaGateway {
		p.reply.Audit = record.Append(p.reply.Audit)
		return
	}
	s.keep(&record, figures.DatabaseStart != 0)
	if s.monitor != nil {
		s.monitor.Observe(figures)
	}
}

// keep writes a record to stderr and to the trail, which alone gets the response.
func (s *Server) keep(record *audit.Record, ran bool) {
	brief := *record
	brief.Response = nil
	line := brief.Append(append(make([]byte, 0, 512), stderrPrefix...))
	_, _ = s.stderr.Write(line) // there is nowhere left to report a failure
	if line = line[len(stderrPrefix):]; record.Response != nil {
		line = record.Append(line[:0])
	}
	if ran {
		s.trail.Append(line)
	} else {
		s.trail.AppendRefusal(line)
	}
}
