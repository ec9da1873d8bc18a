package hcl

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// Narrow returns p without the access that its edited version, which does not load,
// may have withdrawn. A mistake in a config must neither hold back a revocation nor
// shut out callers that the edit did not touch, and what it means cannot be known.
// So this goes by text: a token, jwt or grant block holds only while it still stands
// in its account, unchanged but for layout and comments. Nothing is ever added.
func (p *Project) Narrow(edited *Project) *Project {
	if len(edited.files) == 0 { // the folder could not be read
		return p
	}
	texts := map[string]map[string]string{} // by file, then by label
	expanded, remaining := map[string]bool{}, map[string]bool{}
	for _, a := range edited.Accounts {
		expanded[a.source.Labels[0]], remaining[a.Name.Value] = true, true
	}

	narrowed := *p
	narrowed.Accounts, narrowed.Gateway = nil, p.narrowGateway(edited)
	for _, a := range p.Accounts {
		label := a.source.Labels[0]
		file := a.source.TypeRange.Filename
		if edited.couldNotRead(file) {
			narrowed.Accounts = append(narrowed.Accounts, a)
			continue
		}
		if texts[file] == nil {
			texts[file] = accountTexts(edited.textFor(file))
		}
		text := texts[file][bare(p.sourceAt(a.source.LabelRanges[0]))]
		if a.source.Body.Attributes["for_each"] != nil && expanded[label] && !remaining[a.Name.Value] {
			text = ""
		}
		rest := text // blocks seldom move, so each is looked for after the last one first
		narrowed.Accounts = append(narrowed.Accounts, a.narrow(func(at Range) bool {
			block := essence(p.sourceAt(at))
			_, after, found := strings.Cut(rest, block)
			if found {
				rest = after
			}
			return found || strings.Contains(text, block)
		}))
	}
	return &narrowed
}

// narrow keeps a JWT even when it opens nothing, or its tokens could pass for a wider account's.
func (a *Account) narrow(stands func(Range) bool) *Account {
	narrowed := &Account{Name: a.Name, JWT: a.JWT, source: a.source}
	for _, attribute := range a.source.Body.Attributes {
		if !stands(attribute.Range()) {
			return narrowed
		}
	}
	gone := slices.DeleteFunc(slices.Clone(a.source.Body.Blocks), func(b *hclsyntax.Block) bool { return stands(b.Range()) })
	isGone := func(kind string, at Range) bool {
		return slices.ContainsFunc(gone, func(b *hclsyntax.Block) bool { return b.Type == kind && b.Range().Overlaps(at) })
	}
	narrowed.Tokens = slices.DeleteFunc(slices.Clone(a.Tokens), func(t *Token) bool { return isGone("token", t.ID.Range) })
	if a.JWT == nil || !isGone("jwt", a.JWT.Range) {
		narrowed.Grants = slices.DeleteFunc(slices.Clone(a.Grants), func(g *Grant) bool { return isGone("grant", g.Range) })
	}
	return narrowed
}

// narrowGateway drops the releases that have surely been removed. Any other whose
// block has changed trusts no key, since the edit may have withdrawn one.
func (p *Project) narrowGateway(edited *Project) *Gateway {
	before := p.gatewayBlocks()
	if len(before) == 0 || edited.couldNotRead(p.Gateway.Range.Filename) {
		return p.Gateway
	}
	text := essence(edited.textFor(p.Gateway.Range.Filename))
	narrowed, after := *p.Gateway, edited.gatewayBlocks()
	narrowed.Releases = nil
	for _, r := range p.Gateway.Releases {
		block := before[r.Name.Value]
		header := essence(p.sourceAt(block.DefRange()))
		switch {
		case strings.Contains(text, essence(p.sourceAt(block.Range()))):
			narrowed.Releases = append(narrowed.Releases, r)
		case edited.Gateway == nil || after[r.Name.Value] != nil || strings.Contains(text, header):
			held := *r
			held.Trust = nil
			narrowed.Releases = append(narrowed.Releases, &held)
		}
	}
	return &narrowed
}

// gatewayBlocks returns the gateway's blocks by label: its releases, misspelt ones included.
func (p *Project) gatewayBlocks() map[string]*hclsyntax.Block {
	if p.Gateway == nil || p.files[p.Gateway.Range.Filename] == nil {
		return nil
	}
	blocks := map[string]*hclsyntax.Block{}
	for _, outer := range p.files[p.Gateway.Range.Filename].Body.(*hclsyntax.Body).Blocks {
		for _, b := range outer.Body.Blocks {
			if outer.Type == "gateway" && len(b.Labels) == 1 {
				blocks[b.Labels[0]] = b
			}
		}
	}
	return blocks
}

// These go by lines, since the lexer reads all that follows a stray quote as a string.
var (
	stringOrComment = regexp.MustCompile(quotedText.String() + `|#.*|//.*|(?s:/\*.*?\*/)`)
	stringOrSpace   = regexp.MustCompile(quotedText.String() + `|\s+`)
	accountHeader   = regexp.MustCompile(`(?m)^\s*account\s*(` + quotedText.String() + `|\s[\w-]+)`)
)

func (p *Project) couldNotRead(name string) bool {
	file, listed := p.files[name]
	return listed && file == nil
}

// textFor returns a config file without its comments or, if it may have been renamed,
// all of them. Others count only then, or a backup would keep a deleted block in force.
func (p *Project) textFor(name string) string {
	var text strings.Builder
	for _, other := range slices.Sorted(maps.Keys(p.files)) {
		if file := p.files[other]; file != nil && isConfig(other) && (other == name || p.files[name] == nil) {
			text.WriteString(keepStrings(stringOrComment, string(file.Bytes)) + "\n")
		}
	}
	return text.String()
}

// accountTexts returns, by label, the essence of what follows each account's header up to the next.
func accountTexts(text string) map[string]string {
	texts := map[string]string{}
	for _, header := range slices.Backward(accountHeader.FindAllStringSubmatchIndex(text, -1)) {
		texts[bare(text[header[2]:header[3]])] += keepStrings(stringOrSpace, text[header[1]:])
		text = text[:header[0]]
	}
	return texts
}

func bare(label string) string { return strings.Trim(strings.TrimSpace(label), `"`) }

// essence is text without its layout and comments.
func essence(text string) string {
	return keepStrings(stringOrSpace, keepStrings(stringOrComment, text))
}

// keepStrings removes what matches, unless it is a quoted string.
func keepStrings(pattern *regexp.Regexp, text string) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		if match[0] == '"' {
			return match
		}
		return ""
	})
}
