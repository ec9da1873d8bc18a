package diff_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"

	"mcpdb/compiler"
	"mcpdb/compiler/diff"
	"mcpdb/compiler/plan"
	"mcpdb/compiler/release"
	"mcpdb/hcl"
)

const hash = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"

// environment is a project with no server of its own.
const environment = `
gateway {
  listen       = "0.0.0.0:8443"
  admin_listen = "127.0.0.1:9090"
  hosts        = ["mcp.example.com", "mcp.example.net"]
  limits { max_connections = 100 }
  release "main" {
    path    = "dist"
    trust   = ["release.pub"]
    servers = ["hotel_staff", "hotel_customer"]
  }
}

account "desk" {
  token "k3f9a2" {
    sha256  = "` + hash + `"
    expires = "2030-01-31"
  }
  token "m7p2q4" { sha256 = "` + hash + `" }
  grant "hotel_staff" {
    tools = ["bookings_*", "hotels_list"]
    rate  = 10
    burst = 20
  }
  grant "hotel_customer" {
    tools            = ["*_*"]
    read_only        = true
    context_from_url = ["CUSTOMER"]
  }
}

account "portal" {
  jwt {
    issuer   = "https://id.example.com"
    audience = "https://mcp.example.com"
    scopes   = ["mcp"]
    claims   = { tier = "gold" }
  }
  grant "hotel_customer" {
    tools               = ["my_stays"]
    context_from_claims = { CUSTOMER = "sub" }
  }
}
`

func loadIn(t *testing.T, dir, config string) *hcl.Project {
	t.Helper()
	writeFile(t, filepath.Join(dir, "gateway.hcl"), config)
	project, diags := hcl.Load(dir)
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	return project
}

func accessIn(t *testing.T, dir, config string) *plan.Snapshot {
	t.Helper()
	return &plan.Snapshot{Access: compiler.Access(loadIn(t, dir, config), nil)}
}

func TestAccessEdits(t *testing.T) {
	const partner = `account "partner" {
	  jwt {
	    issuer   = "https://id.example.com"
	    audience = "https://mcp.example.com"
	  }
	}`
	for _, tt := range []struct{ also, old, new, want string }{
		{"", `token "m7p2q4" { sha256 = "` + hash + `" }`, "", "narrower: desk: The token m7p2q4 is revoked."},
		{"", hash, strings.Repeat("0", 64), "wider: desk: The token k3f9a2 has another secret."},
		{"", "2030-01-31", "2029-01-31", "narrower: desk: The expiry of the token k3f9a2 changes from 2030-01-31T00:00:00Z to 2029-01-31T00:00:00Z."},
		{"", `"bookings_*"`, `"bookings_get_*"`, `narrower: desk: The grant no longer covers all of "bookings_*".`},
		{"", `"bookings_*"`, `"bookings_list"`, `narrower: desk: The grant no longer covers all of "bookings_*".`},
		{"", `"bookings_*"`, `"book*"`, `wider: desk: The grant now covers "book*".`},
		{"", `"bookings_*"`, `"bookings_*", "bookings_list"`, "neutral: desk: The grant's patterns are written another way, and cover the same."},
		{"", "read_only        = true", "", "wider: desk: The grant is no longer read-only."},
		{"", "rate  = 10", "rate = 0.5", "narrower: desk: The grant's rate is lowered from 10 to 0.5."},
		{
			"", `context_from_url = ["CUSTOMER"]`, `context = { CUSTOMER = "acme" }`,
			`narrower: desk: The context CUSTOMER was the caller's own choice, and is now fixed to "acme".`,
		},
		{
			"", `context_from_claims = { CUSTOMER = "sub" }`, `context_from_url = ["CUSTOMER"]`,
			`wider: portal: The context CUSTOMER was taken from the claim "sub", and is now the caller's own choice.`,
		},
		{"", `["mcp"]`, `["mcp", "book"]`, `narrower: portal: A token now needs the scope "book".`},
		{
			partner, `["mcp"]`, `["mcp", "book"]`,
			`wider: portal: A token now needs the scope "book", which can move callers between the accounts that share the issuer.`,
		},
		{"", "https://id.", "https://sso.", `wider: portal: The issuer of the jwt block changes from "https://id.example.com" to "https://sso.example.com".`},
		{"", "0.0.0.0:8443", "127.0.0.1:8443", "narrower: The address for calls changes from 0.0.0.0:8443 to 127.0.0.1:8443."},
		{"", `"hotel_staff", `, "", "narrower: The release main may no longer serve hotel_staff."},
		{"", "limits {", "audit { retention = \"1d\" }\nlimits {", `wider: The setting audit.retention is now "24h0m0s".`},
		{"", "limits {", "audit { on_failure = \"continue\" }\nlimits {", "wider: Calls now go on while the audit trail cannot be written."},
	} {
		was := accessIn(t, t.TempDir(), environment+tt.also)
		now := accessIn(t, t.TempDir(), strings.Replace(environment, tt.old, tt.new, 1)+tt.also)
		if d := cmp.Diff([]string{tt.want}, said(diff.Compare(was, now))); d != "" {
			t.Errorf("%s to %s (-want +got):\n%s", tt.old, tt.new, d)
		}
	}
}

func TestPathsAreComparedAsWritten(t *testing.T) {
	config := strings.NewReplacer(`"dist"`, `"../../dist"`, `"release.pub"`, `"../release.pub", "/no/such/next.pub"`, "limits {", "state_dir = \"../state\"\nlimits {").Replace(environment)
	deeper := filepath.Join(t.TempDir(), "environments", "production")
	if err := os.MkdirAll(deeper, 0o700); err != nil {
		t.Fatal(err)
	}
	if changes := diff.Compare(accessIn(t, t.TempDir(), config), accessIn(t, deeper, config)); changes != nil {
		t.Errorf("a copy in another folder differs: %v", changes)
	}
}

func TestTrustGoesByTheKeyAndNotItsFile(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "release.pub")
	fingerprint := func() string {
		return fmt.Sprintf("%x", must(release.Fingerprint(must(release.ReadPublicKeys([]string{file}))[0])))
	}
	for _, name := range []string{"release", "other"} {
		if err := release.GenerateKey(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	was, first := accessIn(t, dir, environment), fingerprint()

	writeFile(t, file, "\ufeff"+strings.ReplaceAll(string(must(os.ReadFile(file))), "\n", "\r\n"))
	if changes := diff.Compare(was, accessIn(t, dir, environment)); changes != nil {
		t.Errorf("the same key, as Windows saves it: %v", changes)
	}
	writeFile(t, file, string(must(os.ReadFile(filepath.Join(dir, "other.pub")))))
	want := []string{
		"wider: The release main now trusts the key " + fingerprint() + " in release.pub.",
		"narrower: The release main no longer trusts the key " + first + " in release.pub.",
	}
	if d := cmp.Diff(want, said(diff.Compare(was, accessIn(t, dir, environment)))); d != "" {
		t.Errorf("another key in the file (-want +got):\n%s", d)
	}
}

func TestAnotherKeyInAJWKSetIsWider(t *testing.T) {
	with := func(x string) *plan.Snapshot {
		dir := t.TempDir()
		writeFile(t, filepath.Join(dir, "keys.json"), `{"keys": [{"kty": "OKP", "crv": "Ed25519", "x": "`+x+`"}]}`)
		return accessIn(t, dir, strings.Replace(environment, "jwt {", "jwt {\npublic_key_file = \"keys.json\"", 1))
	}
	if diff.Compare(with("AAAA"), with("AAAA")) != nil || !widens(diff.Compare(with("AAAA"), with("BBBB"))) {
		t.Error("want only another key to be a change, and a wider one")
	}
}

func TestNoHashIsShown(t *testing.T) {
	was, now := &plan.Snapshot{Access: &plan.Access{}}, accessIn(t, t.TempDir(), environment)
	report := diff.NewReport(was, now)
	for _, text := range []string{string(must(json.Marshal(now))), fmt.Sprint(now.Access.Accounts), must(report.JSON())} {
		if strings.Contains(text, hash[:16]) || !strings.Contains(text, "k3f9a2") {
			t.Errorf("want a token's id and not its hash in %s", text)
		}
	}
}
