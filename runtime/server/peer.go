package server

import (
	"mcpdb/runtime/call"
	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
)

// peer is where a request came from.
type peer struct {
	caller *link.Caller
	// viaGateway says that the caller's grant applies, and that the reply carries the record.
	viaGateway bool
	context    call.Context
	reply      *link.Reply // nil on stdio
	spool      *spool      // nil except on stdio
}

func (p *peer) allows(t *tool.Tool) bool {
	return !p.viaGateway || p.caller.Grant.Allows(t.Name, t.Effect != tool.Read)
}
