package gateway

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"time"

	"mcpdb/runtime/link"
)

// maxReloadWait is how long a call waits for a reload to bring the server that its grant fits.
const maxReloadWait = 10 * time.Second

// admit finds where a request may go, by the latest table, and notes in the call's
// record what it learns. It notes no text from a stranger.
func (g *Gateway) admit(r *http.Request, c *call) *refusal {
	for {
		reloading := g.reloading.Load() > 0
		c.table = g.table.Load()
		refused := c.admit(r)
		if refused == notGranted && c.grant != nil && c.grant.server == nil && (reloading || c.table.incomplete) {
			refused = notServed
		}
		if refused != notServed && refused != misfit {
			return refused
		}
		// Accounts change before servers do, and no call need fail in between.
		waiting, cancel := context.WithDeadline(r.Context(), c.record.Start.Add(maxReloadWait))
		await(waiting, func() bool { return g.table.Load() != c.table || g.reloading.Load() == 0 })
		late := waiting.Err() != nil
		cancel()
		if late || !reloading && g.table.Load() == c.table {
			return refused
		}
	}
}

func (c *call) admit(r *http.Request) *refusal {
	record := &c.record
	who, refused := c.table.authenticate(r.Context(), r.Header["Authorization"], record.Start)
	c.account, c.grant = who.account, nil
	record.Account, record.TokenID, record.Server, record.Release = "", who.tokenID, "", ""
	if who.identity != nil {
		record.Subject = who.identity.Subject
	}
	if refused != nil {
		return refused
	}
	record.Account = who.account.name

	owner, name := splitRoute(r.URL.Path)
	c.grant = who.account.grants[name]
	if c.grant == nil || c.grant.server == nil || owner != "" && owner != c.grant.server.Owner {
		record.Server = askedFor(r)
		return notGranted
	}
	record.Server, record.Release = c.grant.server.Name, c.grant.server.release.Digest
	if c.grant.misfit {
		return misfit
	}

	caller := &c.request.Caller
	context, complete := c.grant.appendContext(caller.Grant.Context[:0], who.identity)
	*caller = link.Caller{
		Account: record.Account, TokenID: record.TokenID, Subject: record.Subject,
		Remote: record.Remote, Release: record.Release, Grant: c.grant.fixed,
	}
	caller.Grant.Context = context
	if !complete {
		return noClaim
	}
	return nil
}

// askedFor returns a route to record. Some clients put their token in the URL too.
func askedFor(r *http.Request) string {
	_, secret, _ := strings.Cut(r.Header.Get("Authorization"), ".")
	return fmt.Sprintf("%.200s", strings.ReplaceAll(strings.TrimPrefix(r.URL.Path, routePrefix), secret, "***"))
}

// customer returns the contexts that an admitted call's claims decided.
func (c *call) customer() []link.Field {
	return c.request.Caller.Grant.Context[len(c.grant.fixed.Context):]
}

// remoteAddress believes only the last forwarded address, which the proxy itself wrote.
func remoteAddress(r *http.Request, behindProxy bool) string {
	if behindProxy {
		if lists := r.Header["X-Forwarded-For"]; len(lists) > 0 {
			list := lists[len(lists)-1]
			last := strings.TrimSpace(list[strings.LastIndexByte(list, ',')+1:])
			if address, err := netip.ParseAddr(last); err == nil && address.Zone() == "" {
				return last
			}
		}
	}
	host, _, _ := net.SplitHostPort(r.RemoteAddr)
	return host
}
