//go:build unix

package gateway

import (
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"mcpdb/db/postgres/pgtest"
	"mcpdb/hcl"
)

func TestPublicURL(t *testing.T) {
	for want, config := range map[string]hcl.Gateway{
		"https://[::1]:8443":      {Listen: "[0:0::1]:8443"},
		"https://localhost:8443":  {Listen: ":8443"},
		"https://mcp.test:8443":   {Listen: "[::]:8443", Hosts: []string{"MCP.test"}},
		"https://acme.test":       {Listen: "192.0.2.7:443", TLS: hcl.TLS{ACME: &hcl.ACME{Domains: []string{"acme.test"}}}},
		"http://127.0.0.1:8080":   {Listen: "127.0.0.1:8080", TLS: hcl.TLS{Off: true}},
		"https://front.test:4443": {Listen: ":8080", PublicURL: "https://front.test:4443", TLS: hcl.TLS{Off: true, BehindProxy: true}},
	} {
		wantEqual(t, "URL", want, PublicURL(&config))
		wantEqual(t, "its host is allowed", true, hostNames(&config).Allow(want[strings.Index(want, "//")+2:]))
	}
}

func TestOldTLSIsRefused(t *testing.T) {
	f := startShop(t)
	_, err := tls.Dial("tcp", f.URL()[len("https://"):], &tls.Config{MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS11})
	wantText(t, fmt.Sprint(err), "protocol version not supported")
}

func TestOtherClientsTrustTheRoot(t *testing.T) {
	f := startShop(t)
	_, port, err := net.SplitHostPort(f.URL()[len("https://"):])
	check(t, err)
	clients := map[string][]string{
		"curl": {"-sS", "--noproxy", "*", "--cacert", f.CAFile(), "-w", "%{http_code}"},
		"node": {"-e", "fetch(process.argv[1]).then(r => { console.log(r.status); process.exit() })"},
		"python3": {"-c", `
import http.client, os, ssl, sys
context = ssl.create_default_context(cafile=os.environ["CA_FILE"])
context.verify_flags |= ssl.VERIFY_X509_STRICT
connection = http.client.HTTPSConnection(sys.argv[1].split("/")[2], context=context)
connection.request("GET", "/mcp/shop")
print(connection.getresponse().status)`},
	}
	for program, args := range clients {
		t.Run(program, func(t *testing.T) {
			if _, err := exec.LookPath(program); err != nil {
				pgtest.Missing(t, program, "install it to check that it trusts the gateway")
			}
			for _, host := range []string{"localhost", "127.0.0.1"} {
				cmd := exec.CommandContext(t.Context(), program, append(args, "https://"+host+":"+port+"/mcp/shop")...)
				cmd.Env = append(os.Environ(), "CA_FILE="+f.CAFile(), "NODE_EXTRA_CA_CERTS="+f.CAFile(), "NO_PROXY=*")
				output, err := cmd.CombinedOutput()
				if err != nil {
					t.Fatalf("%v: %s", err, output)
				}
				wantText(t, string(output), "401")
			}
		})
	}
}
