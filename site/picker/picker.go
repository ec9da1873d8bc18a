// Package picker writes the page on which a person ticks database objects and gets the
// HCL that selects them. It is one file, which opens from disk and fetches nothing.
package picker

import (
	"bytes"
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"strings"

	"mcpdb/compiler/listing"
	"mcpdb/site/theme"
)

var (
	//go:embed picker.css
	ownStyle string
	style    = theme.CSS + ownStyle

	//go:embed blocks.js
	blocksScript string
	//go:embed picker.js
	pageScript string
	script     = blocksScript + pageScript
)

// Render returns the page.
func Render(l *listing.Listing) ([]byte, error) {
	var html bytes.Buffer
	err := page(l).Render(context.Background(), &html)
	return html.Bytes(), err
}

// contentPolicy allows the page's own style and script, and nothing else.
func contentPolicy() string {
	hash := func(text string) string {
		digest := sha256.Sum256([]byte(text))
		return "'sha256-" + base64.StdEncoding.EncodeToString(digest[:]) + "'"
	}
	return "default-src 'none'; base-uri 'none'; form-action 'none'; style-src " + hash(style) + "; script-src " + hash(script)
}

// group is a filter of the list, and how many objects pass it.
type group struct {
	name  string
	count int
}

func groups(l *listing.Listing) (present []group) {
	counts := map[string]int{}
	for _, o := range l.Objects {
		counts[groupOf(o)]++
	}
	for _, name := range []string{"Tables", "Views", "Routines", "Sequences"} {
		if counts[name] > 0 {
			present = append(present, group{name, counts[name]})
		}
	}
	return present
}

func groupOf(o *listing.Object) string {
	if strings.HasSuffix(o.Kind, "view") {
		return "Views"
	}
	return map[string]string{"table": "Tables", "routine": "Routines", "sequence": "Sequences"}[o.Block]
}

func reveal(text string) string { return string(theme.Reveal([]byte(text))) }

// columnNames hints at what a table holds, in no more than a line can show.
func columnNames(o *listing.Object) string {
	var names []string
	for _, c := range o.Columns[:min(len(o.Columns), 8)] {
		names = append(names, c.Name)
	}
	return strings.Join(names, ", ")
}

// Wrote reports whether a page is one of [Render]'s, and so may be replaced.
func Wrote(html []byte) bool {
	return bytes.Contains(html, []byte(" · mcpdb catalog</title>"))
}
