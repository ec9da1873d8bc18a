// Package origin keeps web pages from calling an MCP endpoint.
//
// A page can reach any address that its browser can, from its own origin or by
// rebinding its name. So a request's Host must be one of some [Hosts], and its
// Origin, if it has one, must be a page of those or one of some [Origins].
package origin

import (
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// Any stands for every host or origin in a list of them.
const Any = "*"

// IsLoopback reports whether a name or address, without a port, is this machine's own.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.IsLoopback() || strings.EqualFold(host, "localhost")
}

// Hosts are the names and addresses by which clients may call. Those of
// loopback are allowed whether they are listed or not.
type Hosts []string

// NewHosts puts names in their usual spelling, keeps their order and drops repeats.
func NewHosts(names ...string) Hosts {
	var hosts Hosts
	for _, name := range names {
		if name = canonicalHost(name); !slices.Contains(hosts, name) {
			hosts = append(hosts, name)
		}
	}
	return hosts
}

func canonicalHost(name string) string {
	if strings.Contains(name, ":") {
		if address, err := netip.ParseAddr(strings.Trim(name, "[]")); err == nil {
			return address.Unmap().WithZone("").String()
		}
	}
	return strings.ToLower(name)
}

// Allow checks a Host header. It ignores the port, which a container or a
// balancer may have mapped.
func (h Hosts) Allow(hostPort string) bool {
	host := canonicalHost((&url.URL{Host: hostPort}).Hostname())
	return slices.Contains(h, host) || slices.Contains(h, Any) || IsLoopback(host)
}

// AllowPages checks the values of an Origin header. It passes a request that no
// browser sent, or that a page on any port of these hosts did.
func (h Hosts) AllowPages(header []string) bool {
	return !slices.ContainsFunc(header, func(text string) bool {
		page, ok := parse(text)
		return !ok || page.scheme != "http" && page.scheme != "https" || !h.Allow(net.JoinHostPort(page.host, page.port))
	})
}

// Origins are the pages that may call, compared by scheme, host and port.
type Origins struct {
	any    bool
	listed []page
}

// ParseOrigins reads origins such as "https://app.example.com", or [Any].
func ParseOrigins(texts []string) (Origins, error) {
	var origins Origins
	for _, text := range texts {
		if text == Any {
			origins.any = true
		} else if page, ok := parse(text); ok {
			origins.listed = append(origins.listed, page)
		} else {
			return Origins{}, fmt.Errorf("%q is not an origin: write a scheme, a host and perhaps a port, as in https://app.example.com", text)
		}
	}
	return origins, nil
}

// Allow checks the values of an Origin header. A request without one passes.
// The origin "null", which any page can give itself, passes only with [Any].
func (o Origins) Allow(header []string) bool {
	return o.any || !slices.ContainsFunc(header, func(text string) bool {
		page, ok := parse(text)
		return !ok || !slices.Contains(o.listed, page)
	})
}

type page struct{ scheme, host, port string }

var defaultPorts = map[string]string{"http": "80", "https": "443"}

func parse(text string) (page, bool) {
	u, err := url.Parse(text)
	if err != nil || u.Scheme == "" || u.Hostname() == "" || u.User != nil || u.Path != "" && u.Path != "/" || strings.ContainsAny(text, "?#*") {
		return page{}, false
	}
	port := u.Port()
	if port == "" {
		port = defaultPorts[u.Scheme]
	}
	return page{u.Scheme, canonicalHost(u.Hostname()), port}, true
}
