package gateway

import (
	"bytes"
	"fmt"
	"html"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"mcpdb/compiler/release"
	"mcpdb/runtime/origin"
)

// siteFiles is a release's review site, by path. It is kept in memory, so that it
// is the site of the servers that run, whatever becomes of their folder.
type siteFiles map[string][]byte

func readSite(r *release.Release) (site siteFiles, err error) {
	site = siteFiles{}
	for _, file := range r.Manifest.Files {
		if path, found := strings.CutPrefix(file.Path, release.SiteDir+"/"); found {
			if site[path], err = r.ReadFile(file.Path); err != nil {
				return nil, err
			}
		}
	}
	return site, nil
}

// serveSite has each release's site at /RELEASE/.
func (g *Gateway) serveSite(w http.ResponseWriter, r *http.Request) {
	if !g.initial.Site.BehindProxy && !(origin.Hosts{}).Allow(r.Host) { // or any web page could read it, by rebinding its name
		http.Error(w, "The review site answers only to loopback names.", http.StatusForbidden)
		return
	}
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	sites := g.table.Load().sites
	name, path, inside := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
	if inside && (path == "" || strings.HasSuffix(path, "/")) {
		path += "index.html"
	}
	switch content, found := sites[name][path]; {
	case found:
		http.ServeContent(w, r, path, time.Time{}, bytes.NewReader(content))
	case sites[name] != nil && !inside:
		http.Redirect(w, r, "/"+name+"/", http.StatusFound)
	case r.URL.Path != "/":
		http.NotFound(w, r)
	case len(sites) == 1:
		http.Redirect(w, r, "/"+slices.Collect(maps.Keys(sites))[0]+"/", http.StatusFound)
	default:
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		fmt.Fprint(w, `<!doctype html><html lang="en"><title>Releases</title><h1>Releases</h1><ul>`)
		for _, name := range slices.Sorted(maps.Keys(sites)) {
			fmt.Fprintf(w, `<li><a href="./%s/">%[1]s</a>`, html.EscapeString(name))
		}
	}
}
