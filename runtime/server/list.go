package server

import (
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpdb/runtime/tool"
)

// listing is one tool as tools/list shows it.
type listing struct {
	tool    *tool.Tool
	sdk     *mcp.Tool
	encoded []byte
}

func list(definition *tool.Server) []listing {
	listings := make([]listing, len(definition.Tools))
	for i, t := range definition.Tools {
		l := definition.Listing(t)
		hints := &l.Annotations
		shown := &mcp.Tool{
			Name: l.Name, Description: l.Description, InputSchema: l.InputSchema,
			Annotations: &mcp.ToolAnnotations{
				ReadOnlyHint: hints.ReadOnly, IdempotentHint: hints.Idempotent, DestructiveHint: hints.Destructive, OpenWorldHint: &hints.OpenWorld,
			},
		}
		if l.OutputSchema != nil {
			shown.OutputSchema = l.OutputSchema
		}
		listings[i] = listing{t, shown, l.JSON()}
	}
	return listings
}

// appendTools appends the array of tools that a caller may see.
func appendTools(dst []byte, listings []listing, p *peer) []byte {
	dst = append(dst, '[')
	first := len(dst)
	for i := range listings {
		if !p.allows(listings[i].tool) {
			continue
		}
		if len(dst) > first {
			dst = append(dst, ',')
		}
		dst = append(dst, listings[i].encoded...)
	}
	return append(dst, ']')
}
