//go:build unix

package gateway

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"mcpdb/compiler/release"
	"mcpdb/hcl"
)

func only(names ...string) *hcl.Located[[]string] { return &hcl.Located[[]string]{Value: names} }

func TestStartRefuses(t *testing.T) {
	t.Setenv("SHOP_PASS", "hunter2")
	tests := []struct {
		name     string
		manifest func(*release.Manifest)
		project  func(*fixture)
		want     []string
	}{
		{name: "no gateway block", project: func(f *fixture) { f.project.Gateway = nil }, want: []string{"no gateway block"}},
		{name: "changed binary", project: func(f *fixture) { f.write("main/shop/shop", "other") }, want: []string{`changed: "shop/shop"`}},
		{name: "untrusted key", project: func(f *fixture) {
			check(f, release.GenerateKey(f.path("other")))
			f.project.Gateway.Releases[0].Trust = []string{f.path("other.pub")}
		}, want: []string{"not signed by a trusted key"}},
		{name: "other platform", manifest: func(m *release.Manifest) { m.Build.Target = "plan9/386" }, want: []string{"built for plan9/386; build it for"}},
		{name: "newer link", manifest: func(m *release.Manifest) { m.Build.Link++ }, want: []string{"upgrade mcpdb"}},
		{name: "older link", manifest: func(m *release.Manifest) { m.Build.Link-- }, want: []string{"build it again"}},
		{name: "other digest", project: func(f *fixture) { f.project.Gateway.Releases[0].Digest = "00" }, want: []string{`"digest" allows only 00`}},
		{name: "no listed server", project: func(f *fixture) { f.project.Gateway.Releases[0].Servers = only("bank") }, want: []string{"holds no server that may be served"}},
		{name: "address in use", project: func(f *fixture) {
			taken, err := net.Listen("tcp", "127.0.0.1:0")
			check(f, err)
			f.Cleanup(func() { check(f, taken.Close()) })
			f.project.Gateway.Listen = taken.Addr().String()
		}, want: []string{"address already in use", `"listen"`}},
		{name: "damaged CA key", project: func(f *fixture) { f.write(".mcpdb/ca.key", "hunter2") }, want: []string{"ca.key is damaged"}},
		{name: "no room for the trail", project: func(f *fixture) { f.write(".mcpdb/audit", "") }, want: []string{"audit trail"}},
		{
			name:    "the only server exits",
			project: func(f *fixture) { f.write(refuseFile, "set only one of DB_PASS and DB_PASS_FILE") },
			want:    []string{`server "shop"`, "exit status 2", "set only one of DB_PASS and DB_PASS_FILE"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			m := newManifest("shop")
			if tt.manifest != nil {
				tt.manifest(&m)
			}
			f := newFixture(t, m)
			if tt.project != nil {
				tt.project(f)
			}
			_, err := Start(t.Context(), f.project, f.logger())
			wantText(t, fmt.Sprint(err), tt.want...)
			wantEqual(t, "a secret is shown", false, strings.Contains(fmt.Sprint(err, &f.log), "hunter2"))
			f.wantNothingLeft()
		})
	}
}

func TestStartCanBeCancelled(t *testing.T) {
	f := newFixture(t, newManifest("shop"))
	f.write(stallFile, "")
	ctx, cancel := context.WithCancel(t.Context())
	result := make(chan error)
	go func() {
		_, err := Start(ctx, f.project, f.logger())
		result <- err
	}()
	eventually(t, "the server stalls", func() bool { return f.glob(stallFile) == nil })
	cancel()
	if err := <-result; !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want a cancellation", err)
	}
	f.wantNothingLeft()
}

func TestGrantsThatOpenNothingAreWarnings(t *testing.T) {
	f := newFixture(t, newManifest("shop"))
	account := f.project.Accounts[0]
	account.Grants[0].Tools = append(account.Grants[0].Tools, text("ordres_*"))
	account.Grants = append(account.Grants, &hcl.Grant{Server: text("bank")})
	f.start()
	wantText(t, f.log.String(), "account app has a grant for server bank, which no release serves", "is granted ordres_*, which matches no tool")
	wantEqual(t, "status", http.StatusForbidden, f.post("/mcp/bank").status)
	wantEqual(t, "warnings", 2, strings.Count(f.log.String(), "level=WARN"))
}

func TestChildRunsInPrivate(t *testing.T) {
	t.Setenv("SHOP_PASS", "for the shop")
	t.Setenv("BANK_PASS", "for the bank")
	t.Setenv("TZ", "UTC")
	greedy := newManifest("shop", "bank")
	greedy.Servers[0].Env = []string{"SHOP_PASS", "BANK_PASS"}
	f := newFixture(t, greedy)
	f.project.Gateway.Releases[0].Servers, f.project.Gateway.Releases[0].Env = only("shop"), only("SHOP_PASS")
	bank := newManifest("bank")
	bank.Servers[0].Env = []string{"BANK_PASS"}
	f.seal("second", bank)
	f.project.Gateway.Releases = append(f.project.Gateway.Releases, releaseBlock(f.project.Dir, "second"))
	f.start()

	seen := f.echo(f.request("/mcp/shop", "{}"))
	wantEqual(t, "has TZ", true, slices.Contains(seen.Env, "TZ=UTC"))
	wantEqual(t, "environment", []string{"SHOP_PASS=for the shop"}, slices.DeleteFunc(seen.Env, func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(commonVariables, name) || slices.Contains([]string{"PWD", "OLDPWD", "SHLVL", "_"}, name) // the shell's
	}))
	wantEqual(t, "endpoints", []string{f.URL() + "/mcp/alice/shop", f.URL() + "/mcp/alice/bank"}, f.Endpoints())
	wantEqual(t, "working directory", f.project.Dir, seen.Dir)
	wantEqual(t, "own process group", true, seen.OwnGroup)
	wantEqual(t, "binary", f.glob(".mcpdb/run-*/*/shop"), []string{seen.Binary})
	wantEqual(t, ".gitignore", "*\n", string(f.read(f.path(".mcpdb/.gitignore"))))
	for path, want := range map[string]fs.FileMode{
		f.path(".mcpdb"): 0o700, filepath.Dir(seen.Binary): 0o700, f.path(".mcpdb/ca.key"): 0o600, f.glob(".mcpdb/audit/*.jsonl")[0]: 0o600,
	} {
		info, err := os.Stat(path)
		check(t, err)
		wantEqual(t, "mode of "+path, want, info.Mode().Perm())
	}
	f.awaitLog(`server=shop line="starting up"`)
}

func TestCrashedServerComesBackFromVerifiedBytes(t *testing.T) {
	f := startShop(t)
	f.write("main/shop/shop", "changed after the start")
	f.write(refuseFile, "not yet")
	const call = `{"method":"tools/call","params":{"name":"orders_insert","arguments":{"total":5,"customer_id":"c7"}}}`
	want := record{
		Account: "app", TokenID: "a1", Server: "shop", Release: f.digest(), Tool: "orders_insert",
		Args: []string{"total", "customer_id"}, Values: map[string]string{"customer_id": "c7"}, Context: map[string]string{"CUSTOMER": "SUZY"},
	}
	lost, down := want, want
	lost.Context = map[string]string{"CUSTOMER": "SUZY", "REGION": "crash"}
	lost.Outcome, lost.Reason, lost.Status = "outcome-unknown", "server-lost", http.StatusBadGateway
	down.Outcome, down.Reason, down.Status = "not-running", "server-down", http.StatusServiceUnavailable

	resp := f.send(f.request("/mcp/shop?region=crash", call))
	wantEqual(t, "status", lost.Status, resp.status)
	wantText(t, resp.body, "the outcome is unknown")

	f.awaitLog("it said: not yet")
	resp = f.send(f.request("/mcp/shop", call))
	wantEqual(t, "status", down.Status, resp.status)
	wantEqual(t, "Retry-After", "1", resp.header.Get("Retry-After"))
	wantEqual(t, "audit", []record{lost, down}, f.records())

	check(t, os.Remove(f.path(refuseFile)))
	f.awaitLog("server restarted")
	wantEqual(t, "status", http.StatusOK, f.post("/mcp/shop").status)
	wantText(t, f.log.String(), `cause="exit status 3" restart_in=100ms`, "restart_in=200ms")
}

func TestShutdownDrains(t *testing.T) {
	f := startShop(t)
	result := f.startWaitingCall(t.Context())
	stopped := make(chan error)
	go func() { stopped <- f.Shutdown(t.Context()) }()
	check(t, <-f.Done())
	wantEqual(t, "status of a new call", 0, f.post("/mcp/shop").status)

	f.write(proceedFile, "")
	wantEqual(t, "status of the running call", http.StatusOK, (<-result).status)
	check(t, <-stopped)
	wantEqual(t, "audit", []record{{Account: "app", Tool: "wait", Outcome: "ok"}}, f.records())
	f.wantNothingLeft()
}

func TestShutdownCancelsAndAuditsWhatOutlastsIt(t *testing.T) {
	f := startShop(t)
	result := f.startWaitingCall(t.Context())
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	wantText(t, fmt.Sprint(f.Shutdown(ctx)), "cancelled the calls that were still running")
	<-result
	wantEqual(t, "audit", []record{{Account: "app", Tool: "wait", Outcome: "cancelled"}}, f.records())
	f.wantNothingLeft()
}

func TestKilledGatewayLeavesNoChild(t *testing.T) {
	f := newFixture(t, newManifest("bank", "shop"))
	self, err := os.Executable()
	check(t, err)
	killed := exec.CommandContext(t.Context(), self, gatewayCommand)
	killed.Dir = f.project.Dir
	_, err = killed.StdinPipe() // it runs while this stays open
	check(t, err)
	stdout, err := killed.StdoutPipe()
	check(t, err)
	check(t, killed.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	copies := f.glob(".mcpdb/run-*/*/shop")
	wantEqual(t, "copies", 1, len(copies))

	f.start()
	check(t, f.Shutdown(t.Context()))
	wantEqual(t, "copies after another gateway came and went", copies, f.glob(".mcpdb/run-*/*/shop"))
	wantEqual(t, "a server is alive", true, f.anyServerAlive())

	check(t, killed.Process.Kill())
	wantText(t, fmt.Sprint(killed.Wait()), "killed")
	eventually(t, "its servers are gone", func() bool { return !f.anyServerAlive() })
	f.start()
	check(t, f.Shutdown(t.Context()))
	f.wantNothingLeft()
}
