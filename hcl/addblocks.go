package hcl

import (
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// AddToServer writes blocks, already indented, at the end of a server's block, and
// returns the name of the file. The rest of the file stays as it is, and so does p.
func (p *Project) AddToServer(server *Server, blocks string) (file string, err error) {
	file = server.Name.Range.Filename
	for _, b := range p.files[file].Body.(*hclsyntax.Body).Blocks {
		if b.Type != "server" || !b.Range().Overlaps(server.Name.Range) || b.Body.Attributes["for_each"] != nil {
			continue
		}
		unlock, err := lockForEditing(p.Dir)
		if err != nil {
			return "", fmt.Errorf("lock the project: %w", err)
		}
		defer unlock()
		if err := appendToBlock(p.Dir, b, []byte("\n"+blocks)); err != nil {
			return "", fmt.Errorf("add to %s: %w", file, err)
		}
		return file, nil
	}
	return "", mistakef("Server %q comes from for_each at %s, so its block serves others too. Print the blocks with --hcl, and paste them.", server.Name.Value, place(server.Name.Range))
}
