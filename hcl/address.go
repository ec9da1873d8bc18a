package hcl

import (
	"net"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

var (
	dnsName      = regexp.MustCompile(`^[\w-]+(\.[\w-]+)*$`)
	emailAddress = pattern(`^[^@\s]+@[^@\s]+$`, `write an address such as "ops@example.com"`)
)

func listenAddress(address string) error {
	host, port, splitErr := net.SplitHostPort(address)
	if _, err := strconv.ParseUint(port, 10, 16); splitErr != nil || err != nil {
		return mistakef("Use a host and a port from 0 to 65535, such as %q.", defaultListen)
	}
	if host == "" {
		return nil
	}
	return hostName(host)
}

func hostOf(address string) string {
	host, _, _ := net.SplitHostPort(address)
	return host
}

func onLoopback(address string) bool { return isLoopback(hostOf(address)) }

func isLoopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

func hostName(host string) error {
	if net.ParseIP(host) == nil && !dnsName.MatchString(host) {
		return mistakef("%q is not a host name or an IP address. Leave out any scheme, port or path.", host)
	}
	return nil
}

func acmeDomain(name string) error {
	if strings.Contains(name, "*") {
		return mistake("A wildcard needs a DNS challenge, which the gateway does not answer. List each name, or give cert_file and key_file.")
	}
	return hostName(name)
}

// webURL parses an http or https URL that has no user, query or fragment.
func webURL(s string) (*url.URL, bool) {
	u, err := url.Parse(s)
	return u, err == nil && (u.Scheme == "http" || u.Scheme == "https") &&
		u.User == nil && hostName(u.Hostname()) == nil && !strings.ContainsAny(s, "?#")
}

func parsePublicURL(s string) (string, error) {
	u, ok := webURL(s)
	switch {
	case !ok || u.Path != "" && u.Path != "/":
		return "", mistake(`Use a scheme, a host and perhaps a port, with no path, as in "https://mcp.example.com".`)
	case u.Scheme == "http" && !isLoopback(u.Hostname()):
		return "", mistake("Use https. Plain http is only for this machine's own addresses.")
	}
	return u.Scheme + "://" + strings.ToLower(u.Host), nil
}

func webOrigin(s string) error {
	if u, ok := webURL(s); s != "*" && (!ok || u.Path != "" && u.Path != "/") {
		return mistakef(`%q is not an origin. Write a scheme, a host and perhaps a port, as in "https://app.example.com", or "*" for all.`, s)
	}
	return nil
}

func collectorURL(s string) error {
	if _, ok := webURL(s); !ok {
		return mistake(`Use the base URL of an OTLP/HTTP collector, such as "http://collector:4318".`)
	}
	return nil
}
