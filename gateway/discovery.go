package gateway

import (
	"regexp"
	"slices"
	"strings"

	"mcpdb/hcl"
	"mcpdb/runtime/oauth"
)

// discovery tells OAuth clients where to sign in, as RFC 9728 has it. It knows
// nothing of servers, so it cannot give away which exist.
type discovery struct {
	url     string
	whole   string   // an audience that stands for the whole gateway, or ""
	issuers []string // nil if there is nowhere to sign in
	scopes  []string // of the first issuer, which is the one that clients use
}

func newDiscovery(url string, accounts []*hcl.Account) discovery {
	// An issuer known only by a key file is likely an application with no sign-in.
	var providers, applications []*hcl.JWT
	for _, a := range accounts {
		switch j := a.JWT; {
		case j == nil || !strings.HasPrefix(j.Issuer, "https://") && !strings.HasPrefix(j.Issuer, "http://"):
		case j.PublicKeyFile == "":
			providers = append(providers, j)
		default:
			applications = append(applications, j)
		}
	}
	d := discovery{url: url}
	for _, j := range slices.Concat(providers, applications) {
		if !slices.Contains(d.issuers, j.Issuer) {
			d.issuers = append(d.issuers, j.Issuer)
		}
		if j.Issuer != d.issuers[0] {
			continue
		}
		d.scopes = append(d.scopes, j.Scopes...)
		if d.whole == "" && slices.Contains([]string{url, url + "/", url + "/mcp", url + routePrefix}, j.Audience) {
			d.whole = j.Audience
		}
	}
	slices.Sort(d.scopes)
	d.scopes = slices.Compact(d.scopes)
	return d
}

var resourcePath = regexp.MustCompile(`^(/mcp(/[\w.-]+){0,2})?$`)

// isResourcePath reports whether a path is safe to repeat in a URL.
func isResourcePath(path string) bool { return len(path) <= 200 && resourcePath.MatchString(path) }

// resource describes what is at path: the whole gateway, if tokens are issued for that.
func (d *discovery) resource(path string) *oauth.Resource {
	r := &oauth.Resource{URL: d.whole, Issuers: d.issuers, Scopes: d.scopes}
	if r.URL == "" {
		if r.URL = d.url; isResourcePath(path) {
			r.URL += path
		}
	}
	return r
}

// metadata returns the document for path, or nil if there is none.
func (d *discovery) metadata(path string) *oauth.Resource {
	if path = strings.TrimSuffix(path, "/"); d.issuers == nil || !isResourcePath(path) {
		return nil
	}
	return d.resource(path)
}

// challenge returns the WWW-Authenticate header for a request to path.
func (d *discovery) challenge(path string, cause error) string {
	if d.issuers == nil {
		return new(oauth.Resource).Challenge(cause)
	}
	return d.resource(path).Challenge(cause)
}
