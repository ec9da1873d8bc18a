package gateway

import (
	"net"
	"net/url"
	"slices"

	"mcpdb/gateway/certs"
	"mcpdb/hcl"
	"mcpdb/runtime/origin"
)

// givenNames returns the names that a config says clients use. The first is the one to show.
func givenNames(config *hcl.Gateway) (names []string) {
	if u, err := url.Parse(config.PublicURL); err == nil && u.Host != "" {
		names = append(names, u.Hostname())
	}
	if acme := config.TLS.ACME; acme != nil {
		names = append(names, acme.Domains...)
	}
	if host, _, _ := net.SplitHostPort(config.Listen); host != "" && !net.ParseIP(host).IsUnspecified() {
		names = append(names, host)
	}
	return append(names, config.Hosts...)
}

// hostNames returns all the names and addresses by which clients may call.
func hostNames(config *hcl.Gateway) origin.Hosts {
	return origin.NewHosts(slices.Concat(givenNames(config), []string{"localhost", "127.0.0.1", "::1"})...)
}

// PublicURL returns the scheme and host at which clients call a gateway with that config.
func PublicURL(config *hcl.Gateway) string {
	if config.PublicURL != "" {
		return config.PublicURL
	}
	_, port, _ := net.SplitHostPort(config.Listen)
	address := net.JoinHostPort(hostNames(config)[0], port)
	switch {
	case config.TLS.Off:
		return "http://" + address
	case port == "443":
		return "https://" + address[:len(address)-len(":443")]
	}
	return "https://" + address
}

// LocalCAFile returns the root that clients of a gateway with that config must
// trust, or "" if its certificate does not come from the local CA.
func LocalCAFile(config *hcl.Gateway) string {
	if config.TLS != (hcl.TLS{}) {
		return ""
	}
	return certs.RootFile(config.StateDir)
}

func certsConfig(config *hcl.Gateway, listener net.Addr) certs.Config {
	c := certs.Config{
		StateDir: config.StateDir, Names: hostNames(config), Listener: listener,
		CertFile: config.TLS.CertFile, KeyFile: config.TLS.KeyFile,
	}
	if acme := config.TLS.ACME; acme != nil {
		c.ACME = &certs.ACME{Domains: acme.Domains, Email: acme.Email, CA: acme.CA, CARoot: acme.CARoot, HTTPListen: acme.HTTPListen}
	}
	return c
}
