//go:build unix

package gateway

import (
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"mcpdb/hcl"
)

func TestPagesOfAllowedOriginsCanCall(t *testing.T) {
	const page = "https://app.example.test"
	f := startShop(t)
	send := func(method string) response {
		req := f.request("/mcp/shop", "{}")
		req.Method = method
		req.Header.Set("Origin", page)
		if method == http.MethodOptions {
			req.Header.Del("Authorization")
			req.Header.Set("Access-Control-Request-Method", http.MethodPost)
		}
		return f.send(req)
	}
	summary := func(resp response) string { return fmt.Sprint(resp.status, resp.header["Access-Control-Allow-Origin"]) }
	wantEqual(t, "preflight", "403 []", summary(send(http.MethodOptions)))

	check(t, f.reload(func(p *hcl.Project) { p.Gateway.Origins = []string{page} }))
	wantEqual(t, "preflight", "204 ["+page+"]", summary(send(http.MethodOptions)))
	wantText(t, send(http.MethodOptions).header.Get("Access-Control-Allow-Headers"), "Authorization")
	wantEqual(t, "call", "200 ["+page+"]", summary(send(http.MethodPost)))

	check(t, f.reload(func(p *hcl.Project) { p.Gateway.Origins, p.Accounts = []string{page}, nil }))
	wantEqual(t, "refusal", "401 ["+page+"]", summary(send(http.MethodPost)))
	wantText(t, send(http.MethodPost).header.Get("Access-Control-Expose-Headers"), "WWW-Authenticate")
}

func TestOnlyAProxyNamesTheClient(t *testing.T) {
	for want, settings := range map[string]hcl.TLS{"127.0.0.1": {Off: true}, "192.0.2.7": {Off: true, BehindProxy: true}} {
		f := newFixture(t, newManifest("shop"))
		f.project.Gateway.TLS = settings
		f.start()
		wantText(t, f.URL(), "http://127.0.0.1:")
		req := f.request("/mcp/shop", "{}")
		req.Header["X-Forwarded-For"] = []string{"192.0.2.1", "192.0.2.2, 192.0.2.7"}
		wantEqual(t, "address", want, f.echo(req).Request.Caller.Remote)
	}
}

func TestSiteIsThatOfTheRunningRelease(t *testing.T) {
	f := newFixture(t, newManifest("shop"))
	f.project.Gateway.Site.Listen = "127.0.0.1:0"
	f.start()
	f.write("main/site/index.html", "changed after the start")
	for _, path := range []string{"", "/main", "/main/", "/main/index.html"} {
		resp := f.get(f.SiteURL() + path)
		wantEqual(t, path, "text/html; charset=utf-8 <p>the site of main", resp.header.Get("Content-Type")+" "+resp.body)
	}
	for _, url := range []string{f.SiteURL() + "/main/../manifest.json", f.SiteURL() + "/other/", f.URL() + "/main/"} {
		wantEqual(t, url, http.StatusNotFound, f.get(url).status)
	}
	req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, f.SiteURL()+"/main/", nil)
	check(t, err)
	req.Host = "rebound.test"
	wantEqual(t, "status under another name", http.StatusForbidden, f.send(req).status)
}

func TestReadinessFailsBeforeCallsDo(t *testing.T) {
	f := newFixture(t, newManifest("shop"))
	f.project.Gateway.AdminListen, f.project.Gateway.Drain.Delay = "127.0.0.1:0", new(time.Hour)
	f.start()
	wantEqual(t, "readiness", http.StatusOK, f.get(f.AdminURL()+"/readyz").status)
	go f.Shutdown(t.Context()) //nolint:errcheck // the fixture waits for it
	eventually(t, "readiness fails", func() bool { return f.get(f.AdminURL()+"/readyz").status == http.StatusServiceUnavailable })
	wantEqual(t, "liveness", http.StatusOK, f.get(f.AdminURL()+"/healthz").status)
	for _, http2 := range []bool{false, true} {
		f.client = f.newClient(f.CAFile(), http2)
		wantEqual(t, "status", http.StatusOK, f.post("/mcp/shop").status)
		eventually(t, "the connection has ended, for a balancer to pick another", f.front.listener.isEmpty)
	}
}

func TestCallsAreRefusedWhileTheTrailCannotBeWritten(t *testing.T) {
	f := newFixture(t, newManifest("shop"))
	f.project.Gateway.AdminListen = "127.0.0.1:0"
	f.start()
	check(t, os.Rename(f.path(".mcpdb/audit"), f.path("moved")))
	f.write(".mcpdb/audit", "not a folder")
	eventually(t, "calls are refused", func() bool { return f.post("/mcp/shop").status == http.StatusServiceUnavailable })
	wantEqual(t, "readiness", http.StatusServiceUnavailable, f.get(f.AdminURL()+"/readyz").status)
	wantEqual(t, "faults", []string{"the audit trail cannot be written"}, f.Status().Faults)

	check(t, os.Remove(f.path(".mcpdb/audit")))
	eventually(t, "it is ready again, with no call to prompt it", func() bool { return f.get(f.AdminURL()+"/readyz").status == http.StatusOK })
	wantEqual(t, "status", http.StatusOK, f.post("/mcp/shop").status)
}

func TestTokenInThePathIsNotRecorded(t *testing.T) {
	f := startShop(t)
	wantEqual(t, "status", http.StatusForbidden, f.post("/mcp/shop/a1.secret").status)
	wantEqual(t, "server", "shop/a1.***", f.records()[0].Server)
}

func TestMetricsOnLoopbackAreNotForAReboundName(t *testing.T) {
	f := newFixture(t, newManifest("shop"))
	f.project.Gateway.AdminListen = "127.0.0.1:0"
	f.start()
	for host, want := range map[string]int{"localhost:9090": http.StatusOK, "page.example:9090": http.StatusForbidden} {
		req, err := http.NewRequestWithContext(t.Context(), http.MethodGet, f.AdminURL()+"/metrics", nil)
		check(t, err)
		req.Host = host
		wantEqual(t, host, want, f.send(req).status)
	}
}
