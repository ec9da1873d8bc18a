package main

import (
	"crypto/tls"
	"net"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"mcpdb/gateway/certs/acmetest"
)

// newStays builds a server whose one table is pinned to the customer.
func newStays(t *testing.T) *workspace {
	t.Helper()
	w, _ := newWorkspace(t, `
		create table stays (id int primary key, guest text not null);
		insert into stays values (1, 'SUZY'), (2, 'OMAR');`)
	w.write("hotel.hcl", `
		database "hotel" { url = "postgres://app@localhost/hotel" }
		server "hotel_customer" {
		  database = database.hotel
		  context "CUSTOMER_NAME" {}
		  table "stays" {
		    tools = ["stays_list"]
		    pin   = { guest = context.CUSTOMER_NAME }
		  }
		}`)
	w.run("sh", "-ec", "mcpdb lock; mcpdb keygen release; mcpdb build --key release.key")
	return w
}

// The manual's config, with clients that know only the endpoint's URL.
func TestClientsSignInByOAuth(t *testing.T) {
	t.Parallel()
	client, provider := nodeScript(t, "client.mjs", 22), nodeScript(t, "provider.mjs", 22)
	w, address := newStays(t), loopbackAddress(t)
	issuer := w.serve(`issuer (\S+)`, "node", provider)
	here := strings.NewReplacer("https://id.example.com", issuer, "https://mcp.example.com", "https://"+address, ":443", address)
	w.write("gateway.hcl", here.Replace(blocks(t, "docs/oauth.md", "hcl")[0]))
	endpoint := w.serve(`Serving (https\S+)`, "mcpdb", "gateway")

	w.env = append(w.env, "NODE_EXTRA_CA_CERTS=.mcpdb/ca.pem")
	for _, sdk := range []string{"1", "2"} {
		for login, want := range map[string]string{"suzy": `[{"id":1,"guest":"SUZY"}]`, "omar": `[{"id":2,"guest":"OMAR"}]`} {
			if got := w.run("env", "LOGIN="+login, "node", client, sdk, endpoint, "stays_list", "{}"); got != "stays_list\n"+want {
				t.Errorf("with SDK %s, %s got:\n%s", sdk, login, got)
			}
		}
	}
	trails, _ := filepath.Glob(filepath.Join(w.dir, ".mcpdb/audit/*.jsonl"))
	calls := w.run("grep", append([]string{"-h", `"tool":"stays_list"`}, trails...)...)
	if strings.Count(calls, `"subject":"suzy"`) != 2 || strings.Count(calls, `"CUSTOMER_NAME":"OMAR"`) != 2 {
		t.Errorf("the trail's calls:\n%s", calls)
	}
}

// The manual's config, with Pebble as the CA. Package certs tests renewal.
func TestGatewayGetsACertificateByACME(t *testing.T) {
	w, address := newStays(t), loopbackAddress(t)
	_, port, _ := net.SplitHostPort(address)
	tlsPort, _ := strconv.Atoi(port)
	ca := acmetest.Start(t, 0, tlsPort, 90*24*time.Hour)
	here := strings.NewReplacer(":443", address, "acme {", "acme {\nca = "+strconv.Quote(ca.Directory)+"\nca_root = "+strconv.Quote(ca.RootFile))
	w.write("gateway.hcl", here.Replace(blocks(t, "docs/tls.md", "hcl")[0]))
	w.serve(`Serving (https://mcp.example.com\S+)`, "mcpdb", "gateway")

	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: ca.Roots, ServerName: "mcp.example.com"}, ForceAttemptHTTP2: true}}
	defer client.CloseIdleConnections()
	eventually(t, "a client that trusts only the CA is asked for a token over HTTP/2", func() bool {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, "https://"+address+"/mcp/hotel_customer", nil)
		request.Host = "mcp.example.com"
		response, err := client.Do(request)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusUnauthorized && response.ProtoMajor == 2
	})
}
