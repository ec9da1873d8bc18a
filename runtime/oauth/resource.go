package oauth

import (
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json"
)

// MetadataPath is where a host describes its resources. A resource's own path follows it.
const MetadataPath = "/.well-known/oauth-protected-resource"

// Resource is a protected resource, as RFC 9728 has it.
type Resource struct {
	// URL identifies it. Clients ask for tokens with this audience, and accept it only
	// if the URL that they call begins with it.
	URL     string   `json:"resource"`
	Issuers []string `json:"authorization_servers"`
	Scopes  []string `json:"scopes_supported,omitempty"`
}

// MetadataURL returns where r is described: [MetadataPath] goes between host and path.
func (r *Resource) MetadataURL() string {
	u, err := url.Parse(r.URL)
	if err != nil || u.Host == "" {
		return ""
	}
	return u.Scheme + "://" + u.Host + MetadataPath + strings.TrimSuffix(u.EscapedPath(), "/")
}

// ServeHTTP answers with the metadata, which any web page may read.
func (r *Resource) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	header := w.Header()
	header.Set("Access-Control-Allow-Origin", "*")
	switch request.Method {
	case http.MethodGet, http.MethodHead:
		header.Set("Content-Type", "application/json")
		_ = json.MarshalWrite(w, struct { // a client that has gone needs no answer
			*Resource
			Methods []string `json:"bearer_methods_supported"`
		}{r, []string{"header"}})
	case http.MethodOptions:
		header.Set("Access-Control-Allow-Headers", "*")
		w.WriteHeader(http.StatusNoContent)
	default:
		header.Set("Allow", "GET, HEAD, OPTIONS")
		w.WriteHeader(http.StatusMethodNotAllowed)
	}
}

// Challenge returns the WWW-Authenticate header for a token that failed with err, or
// for no token if err is nil. The status to go with it is 403 for [ErrScope], else 401.
func (r *Resource) Challenge(err error) string {
	var parameters []string
	add := func(name, value string) {
		if value != "" {
			parameters = append(parameters, name+`="`+quoted.Replace(value)+`"`)
		}
	}
	if errors.Is(err, ErrScope) {
		add("error", "insufficient_scope")
	} else if err != nil {
		add("error", "invalid_token")
	}
	add("scope", strings.Join(r.Scopes, " "))
	add("resource_metadata", r.MetadataURL())
	return strings.TrimSpace("Bearer " + strings.Join(parameters, ", "))
}

var quoted = strings.NewReplacer(`\`, `\\`, `"`, `\"`)
