//go:build unix

package gateway

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"mcpdb/hcl"
	"mcpdb/runtime/link"
	"mcpdb/runtime/oauth"
	"mcpdb/runtime/oauth/oauthtest"
)

const testAudience = "https://mcp.test"

func newIssuer(t testing.TB) *oauthtest.Issuer {
	i := oauthtest.NewIssuer()
	t.Cleanup(i.Close)
	return i
}

func jwtAccount(name string, issuer *oauthtest.Issuer, claims map[string]string, scopes ...string) *hcl.Account {
	return &hcl.Account{
		Name: text(name),
		JWT:  &hcl.JWT{Issuer: issuer.URL, Audience: testAudience, Claims: claims, Scopes: scopes},
		Grants: []*hcl.Grant{{
			Server: text("shop"), Tools: []hcl.Text{text("*")},
			Context: map[string]hcl.Text{"REGION": text("EU")}, ContextFromClaims: map[string]hcl.Text{"CUSTOMER": text("customer")},
		}},
	}
}

func (f *fixture) requestAs(issuer *oauthtest.Issuer, claims oauthtest.Claims) *http.Request {
	all := oauthtest.Claims{"aud": testAudience, "sub": "u1", "customer": "SUZY"}
	maps.Copy(all, claims)
	req := f.request("/mcp/shop", "{}")
	req.Header.Set("Authorization", "Bearer "+issuer.Token(all))
	return req
}

func TestJWTAccounts(t *testing.T) {
	issuer, second, stranger := newIssuer(t), newIssuer(t), newIssuer(t)
	type claims = oauthtest.Claims
	accounts := []*hcl.Account{
		jwtAccount("staff", issuer, map[string]string{"org": "acme"}),
		jwtAccount("readers", issuer, map[string]string{"org": "acme", "groups": "temps"}, "read"),
		jwtAccount("writers", issuer, map[string]string{"org": "acme", "groups": "temps"}, "read", "write"),
		jwtAccount("auditors", issuer, map[string]string{"org": "acme", "groups": "audit"}),
		jwtAccount("partners", second, nil),
	}
	tests := []struct {
		name   string
		issuer *oauthtest.Issuer
		claims claims
		want   string // the account, or the status and reason
	}{
		{"one match", issuer, claims{"org": "acme"}, "staff"},
		{"more claims win", issuer, claims{"org": "acme", "groups": []string{"x", "audit"}}, "auditors"},
		{"scopes decide next", issuer, claims{"org": "acme", "groups": "temps", "scope": "read"}, "readers"},
		{"more scopes win", issuer, claims{"org": "acme", "groups": "temps", "scope": "write read"}, "writers"},
		{"no falling back for want of a scope", issuer, claims{"org": "acme", "groups": "temps"}, "403 insufficient-scope"},
		{"two matches", issuer, claims{"org": "acme", "groups": []string{"temps", "audit"}, "scope": "read"}, "403 ambiguous-account"},
		{"no match", issuer, claims{"org": "other"}, "403 no-account"},
		{"second issuer", second, claims{"org": "acme"}, "partners"},
		{"one issuer in the name of another", second, claims{"iss": issuer.URL, "org": "acme"}, "401 invalid-jwt"},
		{"unknown issuer", stranger, nil, "401 invalid-jwt"},
		{"other audience", second, claims{"aud": "other"}, "401 invalid-jwt"},
		{"expired", second, claims{"exp": time.Now().Unix() - 1}, "401 invalid-jwt"},
		{"no customer", second, claims{"customer": nil}, "403 missing-claim"},
		{"empty customer", second, claims{"customer": ""}, "403 missing-claim"},
		{"two customers", second, claims{"customer": []string{"A", "B"}}, "403 missing-claim"},
		{"long customer", second, claims{"customer": strings.Repeat("x", 4001)}, "403 missing-claim"},
		{"customer with a NUL", second, claims{"customer": "A\x00B"}, "403 missing-claim"},
	}
	f := startShop(t)
	for range 2 {
		slices.Reverse(accounts) // their order plays no part
		check(t, f.reload(func(p *hcl.Project) { p.Accounts = append(p.Accounts, accounts...) }))
		for _, tt := range tests {
			resp := f.send(f.requestAs(tt.issuer, tt.claims))
			records := f.records()
			got := records[len(records)-1].Account
			if resp.status != http.StatusOK {
				got = fmt.Sprint(resp.status, " ", records[len(records)-1].Reason)
			}
			wantEqual(t, tt.name, tt.want, got)
		}
	}
	wantEqual(t, "fetches from an issuer that no account names", 0, stranger.Fetches.Load())
	wantEqual(t, "a token of the gateway's own", http.StatusOK, f.post("/mcp/shop").status)

	second.Close() // its keys outlast a reload
	check(t, f.reload(func(p *hcl.Project) { p.Accounts = accounts }))
	wantEqual(t, "caller", link.Caller{
		Account: "partners", Subject: "u1", Remote: "127.0.0.1", Release: f.digest(),
		Grant: link.Grant{Tools: []string{"*"}, Context: []link.Field{{Name: "REGION", Value: "EU"}, {Name: "CUSTOMER", Value: "12345678901234567"}}},
	}, f.echo(f.requestAs(second, claims{"customer": int64(12345678901234567)})).Request.Caller)

	stranger.Close()
	check(t, f.reload(func(p *hcl.Project) { p.Accounts = []*hcl.Account{jwtAccount("down", stranger, nil)} }))
	wantEqual(t, "status while the issuer is down", http.StatusServiceUnavailable, f.send(f.requestAs(stranger, nil)).status)
	wantEqual(t, "status of a removed account", http.StatusUnauthorized, f.send(f.requestAs(second, nil)).status)
}

func TestUnreadableKeyFileIsStaleUntilItComes(t *testing.T) {
	issuer, f := newIssuer(t), startShop(t)
	add := func(p *hcl.Project) {
		a := jwtAccount("portal", issuer, nil)
		a.JWT.PublicKeyFile = f.path("portal.pem")
		p.Accounts = append(p.Accounts, a)
	}
	wantText(t, fmt.Sprint(f.reload(add)), "portal.pem")
	wantEqual(t, "status", http.StatusServiceUnavailable, f.send(f.requestAs(issuer, nil)).status)
	f.write("portal.pem", string(issuer.PEM()))
	check(t, f.reload(add))
	wantEqual(t, "status", http.StatusOK, f.send(f.requestAs(issuer, nil)).status)

	f.write("portal.pem", "")
	eventually(t, "status tells of the emptied file", func() bool { return strings.Contains(fmt.Sprint(f.Status().Faults), "portal.pem") })
	f.write("portal.pem", string(issuer.PEM()))
	f.awaitHealth()
}

func TestDiscoveryIsTheSameForAnyServer(t *testing.T) {
	issuer, f := newIssuer(t), startShop(t)
	for _, whole := range []bool{true, false} {
		check(t, f.reload(func(p *hcl.Project) {
			a := jwtAccount("portal", issuer, nil, "mcp")
			if a.JWT.Audience = f.URL(); !whole {
				a.JWT.Audience += "/mcp/shop"
			}
			p.Accounts = []*hcl.Account{a}
		}))
		for _, path := range []string{"/mcp/shop", "/mcp/nothing", "/mcp/bob/shop"} {
			named := path
			if whole {
				named = ""
			}
			want := fmt.Sprintf(`{"resource":%q,"authorization_servers":[%q],"scopes_supported":["mcp"],"bearer_methods_supported":["header"]}`, f.URL()+named, issuer.URL)
			challenge := f.get(f.URL() + path + "?customer=x").header.Get("WWW-Authenticate")
			wantEqual(t, "challenge", `Bearer scope="mcp", resource_metadata="`+f.URL()+oauth.MetadataPath+named+`"`, challenge)
			wantEqual(t, "metadata by the challenge", want, f.get(f.URL()+oauth.MetadataPath+named).body)
			wantEqual(t, "metadata by the path", want, f.get(f.URL()+oauth.MetadataPath+path).body)
		}
		wantEqual(t, "a stranger's text in a header", false, strings.Contains(f.get(f.URL()+`/mcp/a%22,evil=%22`).header.Get("WWW-Authenticate"), "evil"))
	}
}

func TestRateIsForEachCustomerAndOutlastsAReload(t *testing.T) {
	issuer, f := newIssuer(t), startShop(t)
	limit := func(p *hcl.Project) {
		p.Accounts = append(p.Accounts, jwtAccount("portal", issuer, nil))
		for _, a := range p.Accounts {
			a.Grants[0].Rate, a.Grants[0].Burst = 0.001, 2
		}
	}
	for _, want := range []int{200, 200, 429} {
		check(t, f.reload(limit))
		wantEqual(t, "an account", want, f.post(fmt.Sprint("/mcp/shop?region=", want)).status)
		for _, customer := range []string{"A", "B"} {
			wantEqual(t, customer, want, f.send(f.requestAs(issuer, oauthtest.Claims{"customer": customer, "sub": time.Now().String()})).status)
		}
	}
	records := f.records()
	wantEqual(t, "the customer in the trail", "B", records[len(records)-1].Context["CUSTOMER"])
	var seconds int
	_, err := fmt.Sscan(f.post("/mcp/shop").header.Get("Retry-After"), &seconds)
	check(t, err)
	wantEqual(t, "Retry-After is what is left of 1000 s", true, seconds > 800 && seconds <= 1000)
}
