package hcl

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// RemoveToken deletes a token's block from the project in dir, and returns the
// label of its account and the name of the file. The rest of the file stays as
// it is. Only that file need parse, so that no other mistake delays a revocation.
func RemoveToken(dir, id string) (account, file string, err error) {
	names, diags := configFiles(dir)
	if diags.HasErrors() {
		return "", "", diags
	}
	unlock, err := lockForEditing(dir)
	if err != nil {
		return "", "", fmt.Errorf("lock the project: %w", err)
	}
	defer unlock()

	var ids, unread []string
	for _, name := range names {
		src, _ := parseFile(dir, name)
		if src.body == nil {
			unread = append(unread, name)
			continue
		}
		// The parsed blocks' offsets are into plain text, not the stored bytes.
		stored, _ := hclsyntax.ParseConfig(src.raw, name, hcl.InitialPos)
		raw := src.raw
		for _, a := range slices.Backward(blocksOf(stored.Body.(*hclsyntax.Body), "account")) {
			for _, token := range slices.Backward(blocksOf(a.Body, "token")) {
				if ids = append(ids, token.Labels[0]); token.Labels[0] == id { // every copy, if it is repeated
					account, file, raw = a.Labels[0], name, cutBlock(raw, token.Range())
				}
			}
		}
		if len(raw) < len(src.raw) {
			if err := src.replace(raw); err != nil {
				return "", "", fmt.Errorf("remove the token from %s: %w", name, err)
			}
		}
	}
	switch {
	case file != "":
		return account, file, nil
	case unread != nil:
		return "", "", mistakef("There is no token %q in the files that parse. If it is in %s, delete its block by hand: a gateway obeys that even so.", id, unread[0])
	}
	return "", "", mistakef("There is no token %q.%s", id, Suggest(id, ids))
}

func blocksOf(body *hclsyntax.Body, kind string) []*hclsyntax.Block {
	return slices.DeleteFunc(slices.Clone(body.Blocks), func(b *hclsyntax.Block) bool { return b.Type != kind || len(b.Labels) != 1 })
}

// cutBlock takes the block's lines with it, unless something else is on them.
func cutBlock(text []byte, block Range) []byte {
	before, after := text[:block.Start.Byte], text[block.End.Byte:]
	restOfLine, nextLines, _ := bytes.Cut(after, lf)
	if unindented := bytes.TrimRight(before, " \t"); bytes.HasSuffix(unindented, lf) && len(bytes.TrimSpace(restOfLine)) == 0 {
		return slices.Concat(unindented, nextLines)
	}
	return slices.Concat(before, bytes.TrimLeft(after, " \t"))
}
