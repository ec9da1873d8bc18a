// Package site renders the pages that show a reviewer what each server can do.
//
// Fill in a [Review] and call [Review.Render]. The pages are static: they open from
// file://, fetch nothing, and need their one script only for search. Whatever text
// a config or a database supplied stays text.
package site

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"regexp"

	"github.com/a-h/templ"

	"mcpdb/compiler/plan"
	"mcpdb/site/theme"
)

// Review is what a site shows. Each part but Plans may be nil, and then has no page.
type Review struct {
	Plans      []*plan.Plan
	Access     *plan.Access
	Comparison *Comparison
	Provenance *Provenance
}

// Comparison says how a project differs from an older one, or from a release.
type Comparison struct {
	Changes []plan.Change
	// ServersOnly says that the older side has no accounts or gateway to compare.
	ServersOnly bool
}

// Provenance says how a release was built and signed. It cannot give the manifest's
// digest, since the manifest gives the site's.
type Provenance struct {
	Go       string // the toolchain's version
	CC       string // the C compiler's version, if one was used
	Target   string // os/arch
	Runtime  string // SHA-256 of the runtime's source, in hex
	Revision string // of the project, if the build was told
	Key      string // SHA-256 of the public key in PKIX DER, in hex
	Binaries []Binary
}

// Binary is one compiled server.
type Binary struct {
	Server string
	Path   string // in the release, with forward slashes
	SHA256 string // in hex
}

var (
	//go:embed site.css
	style string
	//go:embed site.js
	script string
)

// contentPolicy allows the site's own files and nothing inline. It names file:
// because browsers disagree about what 'self' means there.
const contentPolicy = "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'self' file:; script-src 'self' file:; img-src data:"

// page is one file of HTML.
type page struct {
	link
	content templ.Component
}

// link leads to a page, or to a part of one.
type link struct{ text, href string }

// Render returns the site's files by name; a reader starts at "index.html".
// The same review, with its plans in any order, always gives the same bytes.
func (r Review) Render() (map[string][]byte, error) {
	m := newModel(r)
	index, err := searchIndex(m)
	if err != nil {
		return nil, fmt.Errorf("render the site's index: %w", err)
	}
	stamp := "/* " + m.stamp() + " */\n"
	files := map[string][]byte{
		styleFile:  []byte(stamp + theme.CSS + "\n" + style),
		scriptFile: []byte(stamp + script),
		searchFile: fmt.Appendf(nil, "%ssearchIndex(%s);\n", stamp, index),
	}
	var html bytes.Buffer
	for _, p := range m.pages() {
		if files[p.href] != nil {
			return nil, fmt.Errorf("render the site: two pages are named %s", p.href)
		}
		html.Reset()
		if err := p.content.Render(context.Background(), &html); err != nil {
			return nil, fmt.Errorf("render %s: %w", p.href, err)
		}
		revealed := theme.Reveal(html.Bytes())
		if len(revealed) != html.Len() {
			revealed, m.invisible = markRevealed(revealed), append(m.invisible, p.link)
		}
		files[p.href] = revealed
	}
	return files, nil
}

// pages ends with the overview, which tells of what was found in rendering the rest.
func (m *model) pages() (pages []page) {
	for _, s := range m.servers {
		pages = append(pages, page{link{s.name(), s.file}, serverPage(m, s)})
		for _, o := range s.objects {
			pages = append(pages, page{link{s.name() + " / " + o.title, o.file}, objectPage(m, o)})
		}
		for _, p := range s.packages {
			pages = append(pages, page{link{s.name() + " / " + p.title, p.file}, packagePage(m, s, p)})
		}
	}
	if m.Access != nil {
		pages = append(pages, page{link{"Access", accessFile}, accessPage(m)})
	}
	if m.Comparison != nil {
		pages = append(pages, page{link{"Changes", changesFile}, changesPage(m)})
	}
	return append(pages, page{link{"Provenance", provenanceFile}, provenancePage(m)}, page{link{"Overview", overviewFile}, overviewPage(m)})
}

// revealedOrTag also matches the places where no element may stand. Only templ writes a "<".
var revealedOrTag = regexp.MustCompile(`(?s)<title>.*?</title>|<svg.*?</svg>|<[^>]*>|⟨(?:U\+|0x)[0-9A-F]+⟩`)

func markRevealed(html []byte) []byte {
	return revealedOrTag.ReplaceAllFunc(html, func(match []byte) []byte {
		if match[0] == '<' {
			return match
		}
		return fmt.Appendf(nil, "<mark>%s</mark>", match)
	})
}

func revealed(text string) string { return string(theme.Reveal([]byte(text))) }
