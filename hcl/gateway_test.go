package hcl

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestGatewaySettings(t *testing.T) {
	dir := files{"main.hcl": `
gateway {
  listen       = "0.0.0.0:443"
  admin_listen = ":9090"
  public_url   = "https://MCP.example.com/"
  origins      = ["https://app.example.com"]
  tls {
    acme {
      domains     = ["mcp.example.com"]
      email       = "ops@example.com"
      ca          = "https://ca.example.com/directory"
      ca_root     = "root.pem"
      http_listen = "0.0.0.0:80"
    }
  }
  site { listen = "localhost:8080" }
  limits {
    max_connections     = 10
    max_in_flight_bytes = 2097152
  }
  drain {
    delay   = "0s"
    timeout = "1m"
  }
  audit {
    retention      = "400d"
    stdout         = true
    otlp           = "http://collector:4318"
    max_file_bytes = 1048576
    on_failure     = "continue"
  }
  traces { otlp = "http://collector:4318" }
  release "main" {
    path    = "dist"
    trust   = ["release.pub"]
    servers = ["shop"]
    env     = []
    digest  = "sha256:${format("%063dF", 0)}"
  }
}
account "portal" {
  jwt {
    issuer          = "portal"
    audience        = "mcp"
    public_key_file = "portal.pub"
    scopes          = ["write", "read"]
    claims          = { tier = 2 }
  }
  grant "shop" {
    tools               = ["*"]
    rate                = 0.5
    burst               = 3
    context_from_claims = { customer = "sub" }
  }
}`}.folder(t)
	in := func(name string) string { return filepath.Join(dir, name) }
	equal(t, &Project{
		Dir: dir,
		Gateway: &Gateway{
			Listen: "0.0.0.0:443", AdminListen: ":9090", PublicURL: "https://mcp.example.com",
			Origins: []string{"https://app.example.com"}, StateDir: in(".mcpdb"),
			TLS: TLS{ACME: &ACME{
				Domains: []string{"mcp.example.com"}, Email: "ops@example.com",
				CA: "https://ca.example.com/directory", CARoot: in("root.pem"), HTTPListen: "0.0.0.0:80",
			}},
			Site:   Site{Listen: "localhost:8080"},
			Limits: GatewayLimits{MaxConnections: 10, MaxInFlightBytes: 2 << 20},
			Drain:  Drain{Delay: new(time.Duration), Timeout: time.Minute},
			Audit:  Audit{Retention: 400 * 24 * time.Hour, Stdout: true, OTLP: "http://collector:4318", MaxFileBytes: 1 << 20, Continue: true},
			Traces: Traces{OTLP: "http://collector:4318", Sample: 1},
			Releases: []*Release{{
				Name: text("main"), Path: in("dist"), Trust: []string{in("release.pub")},
				Servers: &Located[[]string]{Value: []string{"shop"}}, Env: &Located[[]string]{}, Digest: strings.Repeat("0", 63) + "f",
			}},
		},
		Accounts: []*Account{{
			Name: text("portal"),
			JWT: &JWT{
				Issuer: "portal", Audience: "mcp", PublicKeyFile: in("portal.pub"),
				Scopes: []string{"read", "write"}, Claims: map[string]string{"tier": "2"},
			},
			Grants: []*Grant{{
				Server: text("shop"), Tools: []Text{text("*")}, Rate: 0.5, Burst: 3,
				ContextFromClaims: map[string]Text{"CUSTOMER": text("sub")},
			}},
		}},
	}, mustLoad(t, dir), exportedOnly, cmpopts.IgnoreTypes(Range{}))
}
