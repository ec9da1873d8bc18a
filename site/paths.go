package site

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"regexp"
	"strings"
)

// The files that do not belong to a server. A site is one flat folder.
const (
	overviewFile   = "index.html"
	accessFile     = "access.html"
	changesFile    = "changes.html"
	provenanceFile = "provenance.html"
	styleFile      = "site.css"
	scriptFile     = "site.js"
	searchFile     = "search.js"
)

var (
	portable    = regexp.MustCompile(`^[a-z0-9_][a-z0-9_.]*[a-z0-9_]$`)
	notPortable = regexp.MustCompile(`[^a-z0-9_.]+`)
)

// slug makes a file's name from a kind and any name. It depends on nothing else, so links
// last from one release to the next, and two names differ even where case is ignored.
func slug(kind, name string) string {
	kind = fmt.Sprintf("%.20s-", notPortable.ReplaceAllString(kind, "_"))
	if len(name) <= 64 && portable.MatchString(name) {
		return kind + name
	}
	readable, _, _ := strings.Cut(strings.ToLower(name), "(") // a routine's signature
	readable = notPortable.ReplaceAllString(readable, "_")
	digest := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s%.48s-%x", kind, readable, digest[:4])
}

// anchor is the id of a named part of a page.
func anchor(kind, name string) string { return kind + "-" + url.QueryEscape(name) }
