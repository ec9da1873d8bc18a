//go:build unix

package gateway

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"mcpdb/hcl"
)

func (f *fixture) seen(server string) echo { return f.echo(f.request("/mcp/"+server, "{}")) }

func (f *fixture) awaitExit(pid int) {
	f.Helper()
	eventually(f, fmt.Sprint("process ", pid, " has ended"), func() bool { return syscall.Kill(pid, 0) != nil })
}

func grantBank(p *hcl.Project) {
	bank := *p.Accounts[0].Grants[0]
	bank.Server = text("bank")
	p.Accounts[0].Grants = append(p.Accounts[0].Grants, &bank)
}

func revoke(p *hcl.Project) { p.Accounts[0].Tokens = nil }

// keepCalling calls from several clients until stop, which fails the test if any call failed.
func (f *fixture) keepCalling() (stop func()) {
	var clients sync.WaitGroup
	var stopped atomic.Bool
	for range 4 {
		clients.Go(func() {
			for last := false; !last; {
				last = stopped.Load()
				if resp := f.post("/mcp/shop?1"); resp.status != http.StatusOK {
					f.Errorf("a call failed: %d %s", resp.status, resp.body)
					return
				}
			}
		})
	}
	return func() {
		stopped.Store(true)
		clients.Wait()
	}
}

func TestReloadReplacesOnlyWhatChangedAndDrainsIt(t *testing.T) {
	f := newFixture(t, newManifest("shop", "bank"))
	grantBank(f.project)
	f.start()
	shop, bank := f.seen("shop"), f.seen("bank")
	running := f.startWaitingCall(t.Context())

	f.versions["shop"] = "2"
	f.seal("main", newManifest("shop", "bank"))
	check(t, f.reload(grantBank))
	wantEqual(t, "version", "2", f.seen("shop").Version)
	wantEqual(t, "the unchanged server", bank.PID, f.seen("bank").PID)
	wantEqual(t, "its release", f.digest(), f.seen("bank").Request.Caller.Release)

	f.write(proceedFile, "")
	wantEqual(t, "status of the call on the old server", http.StatusOK, (<-running).status)
	f.awaitExit(shop.PID)
	eventually(t, "its copy is gone", func() bool { return len(f.glob(".mcpdb/run-*/*/shop")) == 1 })
	wantEqual(t, "reloads", []record{{Event: "reload", Outcome: "ok", Detail: "asked to"}}, f.events("reload"))
}

func TestFailedReleaseKeepsItsServersAndNoRevocationBack(t *testing.T) {
	for want, spoil := range map[string]func(*fixture){
		`changed: "shop/shop"`:        func(f *fixture) { f.write("main/shop/shop", "other") },
		"it said: no luck":            func(f *fixture) { f.write(refuseFile, "no luck") },
		"not signed by a trusted key": func(f *fixture) { check(f, os.Rename(f.path("other.pub"), f.path("main.pub"))) },
		"there is no manifest.json":   func(f *fixture) { check(f, os.RemoveAll(f.path("main"))) },
	} {
		t.Run(want, func(t *testing.T) {
			f := startShop(t)
			before := f.seen("shop")
			f.versions["shop"] = "2"
			f.seal("main", newManifest("shop", "bank"))
			f.seal("other", newManifest("shop"))
			spoil(f)
			wantText(t, fmt.Sprint(f.reload(nil)), `release "main" still runs its earlier servers`, want)
			wantEqual(t, "server", before, f.seen("shop"))
			wantEqual(t, "stale", 1, len(f.Status().Stale))
			eventually(t, "nothing of the new release is left", func() bool { return len(f.glob(".mcpdb/run-*/*/*")) == 1 })

			wantEqual(t, "the reload fails", true, f.reload(revoke) != nil)
			wantEqual(t, "status", http.StatusUnauthorized, f.post("/mcp/shop").status)
		})
	}
}

func TestSlowReleaseHoldsBackNeitherARevocationNorItsSuccessor(t *testing.T) {
	f := startShop(t)
	f.write(stallFile, "")
	f.versions["shop"] = "slow"
	f.seal("main", newManifest("shop"))
	revoked, results := newProject(f.project.Dir), make(chan error, 2)
	revoke(revoked)
	for _, project := range []*hcl.Project{newProject(f.project.Dir), revoked} {
		go func() { results <- f.Reload(t.Context(), project) }()
		eventually(t, "the server stalls", func() bool { return f.glob(stallFile) == nil })
	}
	eventually(t, "the token is refused", func() bool { return f.post("/mcp/shop").status == http.StatusUnauthorized })
	wantEqual(t, "stale", []string{`release "main" is being loaded`}, f.Status().Stale)

	f.versions["shop"] = "3"
	f.seal("main", newManifest("shop"))
	check(t, f.reload(nil))
	check(t, <-results)
	check(t, <-results)
	wantEqual(t, "version", "3", f.seen("shop").Version)
}

func TestRevocationStopsARequestThatIsStillArriving(t *testing.T) {
	f := startShop(t)
	body, sender := io.Pipe()
	req, result := f.request("/mcp/shop", ""), make(chan response)
	req.Body, req.ContentLength = body, -1
	go func() { result <- f.send(req) }()
	_, _ = io.WriteString(sender, "{")
	eventually(t, "it is admitted", func() bool { return f.memory.used.Load() > 0 })
	check(t, f.reload(revoke))
	check(t, sender.Close())
	wantEqual(t, "status", http.StatusUnauthorized, (<-result).status)
}

func TestContextsChangeWithoutAGapOrALeak(t *testing.T) {
	pinned := newManifest("shop")
	pinned.Servers[0].Contexts = append(pinned.Servers[0].Contexts, "BRANCH")
	pin := func(p *hcl.Project) { p.Accounts[0].Grants[0].Context["BRANCH"] = text("OSLO") }

	t.Run("the release comes first", func(t *testing.T) {
		f := startShop(t)
		defer f.keepCalling()()
		f.versions["shop"] = "2"
		f.seal("main", pinned)
		wantText(t, fmt.Sprint(f.reload(nil)), "still runs its earlier servers", `but it declares ["BRANCH" "CUSTOMER" "REGION"]`)
		check(t, f.reload(pin))
		wantEqual(t, "version", "2", f.seen("shop").Version)
	})
	t.Run("the grant comes first", func(t *testing.T) {
		f := startShop(t)
		wantText(t, fmt.Sprint(f.reload(pin)), "a grant is closed")
		wantEqual(t, "status on a server that would ignore the pin", http.StatusServiceUnavailable, f.post("/mcp/shop").status)
		f.seal("main", pinned)
		check(t, f.reload(pin))
		wantEqual(t, "status", http.StatusOK, f.post("/mcp/shop").status)
	})
}

func TestUnlistedServerStopsThoughItsReleaseIsBroken(t *testing.T) {
	f := newFixture(t, newManifest("shop", "bank"))
	grantBank(f.project)
	f.start()
	bank := f.seen("bank")
	f.write("main/shop/shop", "other")
	wantText(t, fmt.Sprint(f.reload(func(p *hcl.Project) {
		grantBank(p)
		p.Gateway.Releases[0].Servers = only("shop")
	})), "still runs")
	wantEqual(t, "bank", http.StatusForbidden, f.post("/mcp/bank").status)
	wantEqual(t, "shop", http.StatusOK, f.post("/mcp/shop").status)
	f.awaitExit(bank.PID)
}

func TestOneBadPartLeavesTheRestServing(t *testing.T) {
	f := newFixture(t, newManifest("shop", "bank"))
	f.write(refuseFile, "no password")
	configure := func(p *hcl.Project) {
		grantBank(p)
		p.Accounts[0].Grants = append(p.Accounts[0].Grants, &hcl.Grant{Server: text("depot")})
		p.Gateway.AdminListen, p.Gateway.Releases = "127.0.0.1:0", append(p.Gateway.Releases, releaseBlock(p.Dir, "missing"))
	}
	configure(f.project)
	f.start()
	for server, want := range map[string]int{"bank": 200, "shop": 503, "depot": 503, "other": 403} {
		wantEqual(t, server, want, f.post("/mcp/"+server).status)
	}
	status := f.Status()
	wantText(t, fmt.Sprint(status.Stale, status.Faults), `release "missing" is not served`, `server "shop" is not running`, "no password")
	wantEqual(t, "readiness", http.StatusOK, f.get(f.AdminURL()+"/readyz").status)
	wantText(t, f.get(f.AdminURL()+"/metrics").body, "mcpdb_gateway_stale 1", `server_up{server="shop"} 0`, `server_up{server="bank"} 1`)

	f.versions["bank"], f.versions["shop"] = "2", "2"
	f.seal("main", newManifest("shop", "bank"))
	wantText(t, fmt.Sprint(f.reload(configure)), "no password")
	wantEqual(t, "a server that was down already holds back the other", "2", f.seen("bank").Version)

	check(t, os.Remove(f.path(refuseFile)))
	eventually(t, "it starts", func() bool { return f.post("/mcp/shop").status == http.StatusOK })
}

func TestSettingsThatNeedARestartAreStale(t *testing.T) {
	f := startShop(t)
	url := f.URL()
	wantText(t, fmt.Sprint(f.reload(func(p *hcl.Project) {
		p.Gateway.Listen, p.Gateway.TLS.Off, p.Gateway.Audit.Stdout = "127.0.0.1:1", true, true
		revoke(p)
	})), "a restart is needed for the change to listen, tls, audit")
	wantEqual(t, "URL", url, f.URL())
	wantEqual(t, "status", http.StatusUnauthorized, f.post("/mcp/shop").status)
	wantText(t, fmt.Sprint(f.reload(func(p *hcl.Project) { p.Gateway.Hosts = []string{"new.test"} })), "the local CA's certificate")
	wantText(t, fmt.Sprint(f.reload(func(p *hcl.Project) { p.Gateway = nil })), "no gateway block")
	check(t, f.reload(nil))
}

func TestHungServerIsReplaced(t *testing.T) {
	f := startShop(t)
	pid := f.seen("shop").PID
	running := f.startWaitingCall(t.Context())
	check(t, syscall.Kill(pid, syscall.SIGSTOP))
	wantEqual(t, "status of its call", http.StatusBadGateway, (<-running).status)
	f.awaitLog("server restarted")
	f.awaitExit(pid)
	wantEqual(t, "status", http.StatusOK, f.post("/mcp/shop").status)
	wantText(t, f.events("server-exit")[0].Detail, "answered none of 3 pings")
	wantEqual(t, "restarts", 1, f.Status().Releases[0].Servers[0].Restarts)
}
