package gateway

import (
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"

	"mcpdb/hcl"
	"mcpdb/runtime/origin"
)

// table is all that decides where a request may go. It never changes once published.
type table struct {
	url       string
	hosts     origin.Hosts
	origins   origin.Origins
	accounts  map[string]*account
	tokens    map[string]*token  // by id
	issuers   map[string]*issuer // by name
	discovery discovery
	servers   []*server
	sites     map[string]siteFiles // by release block

	// incomplete is set while a release is not served, so that a granted server may yet appear.
	incomplete bool
	closed     []error // why some grants or accounts open nothing
	warnings   map[string]bool
}

// account is a caller, and all that it may reach.
type account struct {
	name   string
	grants map[string]*grant // by server name
	memory *atomic.Int64     // its share of the budget, which outlasts a reload
}

// newTable takes from last the state that outlasts a reload.
func newTable(config *hcl.Gateway, accounts []*hcl.Account, deployments map[string]*deployment, last *table, log *slog.Logger) *table {
	t := &table{
		url: PublicURL(config), hosts: hostNames(config), sites: map[string]siteFiles{}, warnings: map[string]bool{},
		accounts: map[string]*account{}, tokens: map[string]*token{}, issuers: map[string]*issuer{},
	}
	var err error
	if t.origins, err = origin.ParseOrigins(config.Origins); err != nil {
		t.closed = append(t.closed, err)
	}
	if givenNames(config) == nil {
		t.warn(`listening on every address, but accepting only loopback names; set public_url or hosts`)
	}
	for _, r := range config.Releases {
		d := deployments[r.Name.Value]
		t.servers = append(t.servers, d.servers()...)
		if d.serving == nil {
			t.incomplete = true
		} else if d.serving.site != nil {
			t.sites[r.Name.Value] = d.serving.site
		}
	}

	for _, config := range accounts {
		a := t.addAccount(config, last.accounts[config.Name.Value])
		for _, c := range config.Tokens {
			t.tokens[c.ID.Value] = &token{id: c.ID.Value, account: a, hash: c.SHA256, expires: c.Expires}
		}
		if config.JWT != nil {
			t.addHolder(a, config.JWT, last, log)
		}
	}
	t.discovery = newDiscovery(t.url, accounts)
	if config.TLS.BehindProxy && config.PublicURL == "" && t.discovery.issuers != nil {
		t.warn(`OAuth clients cannot sign in through a proxy until public_url is set`)
	}
	return t
}

func (t *table) addAccount(config *hcl.Account, before *account) *account {
	if before == nil {
		before = &account{memory: new(atomic.Int64)}
	}
	a := &account{name: config.Name.Value, grants: map[string]*grant{}, memory: before.memory}
	for _, c := range config.Grants {
		a.grants[c.Server.Value] = t.newGrant(a.name, c, before.grants[c.Server.Value])
	}
	t.accounts[a.name] = a
	return a
}

func (t *table) warn(format string, args ...any) { t.warnings[fmt.Sprintf(format, args...)] = true }

func (t *table) anyServerUp() bool {
	return slices.ContainsFunc(t.servers, func(s *server) bool { return s.process.isUp() })
}
