//go:build unix

package gateway

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"mcpdb/hcl"
)

const watchedGateway = `gateway {
  listen = "127.0.0.1:0"
  release "main" {
    path  = "main"
    trust = ["main.pub"]
  }
}`

func watchedAccount(tokens ...string) string {
	var blocks strings.Builder
	for _, id := range tokens {
		fmt.Fprintf(&blocks, "  token %q { sha256 = \"%x\" }\n", id, hashSecret("secret"))
	}
	return "account \"app\" {\n" + blocks.String() + `  grant "shop" {
    tools            = ["*"]
    context          = { CUSTOMER = trimspace(file("customer.txt")) }
    context_from_url = ["REGION"]
  }
}
`
}

// mount writes files as Kubernetes does a ConfigMap: behind one link, which it swaps.
func (f *fixture) mount(version string, files map[string]string) {
	f.Helper()
	for name, content := range files {
		f.write(version+"/"+name, content)
		_ = os.Symlink("..data/"+name, f.path(name)) // it is there from the second time on
	}
	check(f, os.Symlink(version, f.path("..next")))
	check(f, os.Rename(f.path("..next"), f.path("..data")))
}

func (f *fixture) statusOf(token string) int {
	req := f.request("/mcp/shop", "{}")
	req.Header.Set("Authorization", "Bearer "+token)
	return f.send(req).status
}

func (f *fixture) awaitHealth() {
	f.Helper()
	eventually(f, "nothing is stale", func() bool { return new(f.Status()).Healthy() })
}

func (f *fixture) awaitStale(part string) {
	f.Helper()
	eventually(f, "status says "+part, func() bool { return strings.Contains(fmt.Sprint(f.Status().Stale), part) })
}

func TestWatch(t *testing.T) {
	f := newFixture(t, newManifest("shop"))
	versions := 0
	publish := func(accounts, customer string) {
		versions++
		f.mount(fmt.Sprint("..", versions), map[string]string{"gateway.hcl": watchedGateway, "accounts.hcl": accounts, "customer.txt": customer})
	}
	publish(watchedAccount("a1", "b2", "c3"), "SUZY")
	var diags hcl.Diagnostics
	f.project, diags = hcl.Load(f.project.Dir)
	wantEqual(t, "mistakes", 0, len(diags))
	f.start()
	ctx, stop := context.WithCancel(t.Context())
	signals := make(chan os.Signal)
	var watcher sync.WaitGroup
	watcher.Go(func() { f.Watch(ctx, f.project, signals) })
	defer watcher.Wait()
	defer stop()

	signals <- syscall.SIGHUP
	f.awaitLog(`msg=reloaded cause="got a signal"`)

	publish(watchedAccount("a1", "b2"), "SUZY")
	f.awaitHealth() // status must not be well before the change is in force
	wantEqual(t, "a revoked token", http.StatusUnauthorized, f.statusOf("c3.secret"))

	publish(watchedAccount("a1", "b2"), "OMAR")
	f.awaitHealth()
	wantEqual(t, "a value from an included file", "OMAR", f.seen("shop").Request.Caller.Grant.Context[0].Value)

	for _, broken := range [][2]string{{"oops \"\n" + watchedAccount("a1", "d4"), "accounts.hcl line 1"}, {"\x00", "Cannot read accounts.hcl"}} {
		publish(broken[0], "OMAR")
		f.awaitStale("the config does not load, so only its removals are in force: " + broken[1])
		for token, want := range map[string]int{"a1.secret": 200, "b2.secret": 401, "d4.secret": 401} {
			wantEqual(t, token+" under a broken config", want, f.statusOf(token))
		}
	}
	publish(watchedAccount("a1", "d4"), "OMAR")
	f.awaitHealth()
	wantEqual(t, "a new token", http.StatusOK, f.statusOf("d4.secret"))

	editGateway := func(text string) {
		versions++
		f.mount(fmt.Sprint("..", versions), map[string]string{"gateway.hcl": text, "accounts.hcl": watchedAccount("a1", "d4"), "customer.txt": "OMAR"})
	}
	editGateway(strings.Replace(watchedGateway, "main.pub", "next.pub", 1) + "}")
	f.awaitStale("no key is trusted until the config loads")
	wantEqual(t, "a call while its release block is broken", http.StatusOK, f.statusOf("a1.secret"))
	editGateway("gateway {}")
	f.awaitStale("Gateway without a release")
	eventually(t, "the only release is stopped", func() bool { return f.statusOf("a1.secret") == http.StatusForbidden })
	editGateway(watchedGateway)
	f.awaitHealth()

	// A release that is copied file by file, with its manifest first.
	f.versions["shop"] = "2"
	f.seal("main", newManifest("shop"))
	check(t, os.Rename(f.path("main/site/index.html"), f.path("late")))
	f.awaitStale(`missing: "site/index.html"`)
	check(t, os.Rename(f.path("late"), f.path("main/site/index.html")))
	f.awaitHealth()
	wantEqual(t, "version", "2", f.seen("shop").Version)

	f.seal("other", newManifest("shop"))
	check(t, os.Rename(f.path("other.pub"), f.path("main.pub")))
	f.awaitStale("not signed by a trusted key")

	statuses, err := Statuses(t.Context(), f.project.Gateway.StateDir)
	check(t, err)
	wantEqual(t, "statuses", []Status{f.Status()}, statuses)
}
