package hcl

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/rogpeppe/go-internal/lockedfile"
)

// AddToken writes a token block into an account's block and returns the name
// of the file, relative to the project. A zero expires means never. The rest
// of the file stays as it is.
//
// It edits the files as they are now, taking turns with other processes, and
// does not change p.
func (p *Project) AddToken(account, id string, sha256 [32]byte, expires time.Time) (file string, err error) {
	if err := tokenID(id); err != nil {
		return "", fmt.Errorf("token id %w", err)
	}
	unlock, err := lockForEditing(p.Dir)
	if err != nil {
		return "", fmt.Errorf("lock the project: %w", err)
	}
	defer unlock()

	current, diags := Load(p.Dir)
	if diags.HasErrors() {
		return "", diags
	}
	target, err := current.blockForToken(account, id)
	if err != nil {
		return "", err
	}
	file = target.TypeRange.Filename
	if err := appendToBlock(p.Dir, target, tokenBlock(id, sha256, expires)); err != nil {
		return "", fmt.Errorf("add the token to %s: %w", file, err)
	}
	return file, nil
}

// lockForEditing locks a file of its own, because an edit replaces the file
// that it changes.
func lockForEditing(dir string) (unlock func(), err error) {
	dir = filepath.Join(dir, DefaultStateDir)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return lockedfile.MutexAt(filepath.Join(dir, "edit.lock")).Lock()
}

func (p *Project) blockForToken(account, id string) (*hclsyntax.Block, error) {
	accounts := namesOf(p.Accounts)
	i := slices.Index(accounts, account)
	switch {
	case i < 0:
		return nil, mistakef("There is no account %q.%s To create it, add this block:\n\n  account %[1]q {}", account, Suggest(account, accounts))
	case p.Accounts[i].source.Body.Attributes["for_each"] != nil:
		return nil, mistakef("Account %q comes from for_each at %s, and a token belongs to one account. Give it a block of its own.", account, place(p.Accounts[i].source.TypeRange))
	case slices.ContainsFunc(p.Accounts[i].Grants, func(g *Grant) bool { return g.ContextFromClaims != nil }):
		return nil, mistakef("Account %q takes contexts from claims, which only a JWT has. Give the token an account of its own.", account)
	case slices.Contains(namesOf(tokensOf(p.Accounts)), id):
		return nil, mistakef("There already is a token %q.", id)
	}
	return p.Accounts[i].source, nil
}

func tokenBlock(id string, sha256 [32]byte, expires time.Time) []byte {
	if expires.IsZero() {
		return fmt.Appendf(nil, "  token %q { sha256 = \"%x\" }\n", id, sha256)
	}
	return fmt.Appendf(nil, "  token %q {\n    sha256  = \"%x\"\n    expires = %q\n  }\n", id, sha256, expires.UTC().Format(time.RFC3339))
}

// appendToBlock puts lines at the end of a top-level block. It splices bytes,
// because hclwrite would reformat the file and cannot open a one-line block.
func appendToBlock(dir string, loaded *hclsyntax.Block, lines []byte) error {
	name := loaded.TypeRange.Filename
	src, err := readConfig(filepath.Join(dir, name))
	if err != nil {
		return err
	}
	// The loaded block's offsets are into plain text, not the stored bytes.
	file, diags := hclsyntax.ParseConfig(src.raw, name, hcl.InitialPos)
	blocks := file.Body.(*hclsyntax.Body).Blocks
	i := slices.IndexFunc(blocks, func(b *hclsyntax.Block) bool {
		return b.TypeRange.Start.Line == loaded.TypeRange.Start.Line && b.Type == loaded.Type && slices.Equal(b.Labels, loaded.Labels)
	})
	if diags.HasErrors() || i < 0 {
		return mistake("it changed meanwhile; try again")
	}

	start, end := blocks[i].OpenBraceRange.End.Byte, blocks[i].CloseBraceRange.Start.Byte
	newline := src.withLineEnds(lf)
	body := bytes.TrimRight(src.raw[start:end], " \t")
	if len(body) > 0 && !bytes.Contains(body, lf) {
		body = slices.Concat(newline, []byte("  "), bytes.TrimSpace(body))
	}
	if !bytes.HasSuffix(body, lf) {
		body = slices.Concat(body, newline)
	}
	return src.replace(slices.Concat(src.raw[:start], body, src.withLineEnds(lines), src.raw[end:]))
}
