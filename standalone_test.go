package main

import (
	"bytes"
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"debug/buildinfo"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"software.sslmate.com/src/go-pkcs12"

	"mcpdb/db/postgres/pgtest"
	"mcpdb/runtime/oauth/oauthtest"
)

const standaloneSchema = `
create table orders (id int primary key, note text);
insert into orders values (7, 'gift wrap');`

// standaloneConfig goes beside the manual's server "shop", which has a token, TLS and metrics.
const standaloneConfig = `
server "plain" {
  database = database.shop
  table "orders" {}
  query "nap" {
    sql = "select 1 as awake from pg_sleep(:seconds)"
    param "seconds" { type = integer }
  }
}
server "portal" {
  database = database.shop
  oauth {
    resource = "https://mcp.example.com/shop/mcp"
    scopes   = ["orders"]
  }
  table "orders" {}
}
gateway {
  listen = "127.0.0.1:0"
  release "main" {
    path  = "dist"
    trust = ["k.pub"]
  }
}
account "app" {
  grant "shop" { tools = ["*"] }
  grant "portal" { tools = ["*"] }
}`

const orderSeven = `{"id":7,"note":"gift wrap"}`

// standalone is a workspace with those servers built.
type standalone struct {
	*workspace
	database *pgtest.Database
	roots    *x509.CertPool
}

// with returns the same with more variables.
func (s standalone) with(variables ...string) standalone {
	s.workspace = &workspace{s.t, s.dir, slices.Concat(s.env, variables)}
	return s
}

// running is a server on HTTP.
type running struct {
	t      testing.TB
	url    string
	log    func() string
	client *http.Client
	stop   func() // it must then exit 0
}

func (s standalone) start(server string) *running {
	s.t.Helper()
	return s.startCommand(s.command("dist/"+server+"/"+server, "http", "0"))
}

func (s standalone) startCommand(command *exec.Cmd) *running {
	s.t.Helper()
	r := &running{t: s.t, client: &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: s.roots}, ForceAttemptHTTP2: true}}}
	r.log, r.stop = s.launch(command)
	s.t.Cleanup(r.client.CloseIdleConnections)
	r.url = regexp.MustCompile(`//[^/]*:`).ReplaceAllString(await(s.t, r.log, `url=(\S+)`), "//127.0.0.1:")
	return r
}

type exchanged struct {
	*http.Response
	text string
}

// send makes a request. The header is in pairs.
func (r *running) send(method, url string, body io.Reader, header ...string) exchanged {
	r.t.Helper()
	request, _ := http.NewRequestWithContext(r.t.Context(), method, url, body)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"}}
	for pair := range slices.Chunk(header, 2) {
		if request.Header.Add(pair[0], pair[1]); pair[0] == "Host" {
			request.Host = pair[1]
		}
	}
	response, err := r.client.Do(request)
	if err != nil {
		return exchanged{new(http.Response), err.Error()}
	}
	defer response.Body.Close() //nolint:errcheck // it has been read
	text, _ := io.ReadAll(response.Body)
	return exchanged{response, texts(string(text))}
}

func (r *running) call(tool, arguments string, header ...string) exchanged {
	return r.send(http.MethodPost, r.url, strings.NewReader(request(1, legacy, tool, arguments)), header...)
}

func (r *running) order(token string, header ...string) exchanged {
	if token != "" {
		header = append(header, "Authorization", "Bearer "+token)
	}
	return r.call("orders_get_by_pk", `{"id":7}`, header...)
}

// want checks the status, and that the text or the challenge has each of some parts.
func (r *running) want(got exchanged, status int, parts ...string) {
	r.t.Helper()
	if got.StatusCode != status {
		r.t.Errorf("got status %d, want %d: %s", got.StatusCode, status, got.text)
	}
	mustHold(r.t, got.text+"\n"+got.Header.Get("WWW-Authenticate"), parts...)
}

func mustHold(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s is missing from:\n%.3000s", part, text)
		}
	}
}

// certify makes a trusted certificate for this machine.
func (s standalone) certify(name string) (*x509.Certificate, *ecdsa.PrivateKey) {
	s.t.Helper()
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{DNSNames: []string{name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, NotAfter: time.Now().Add(time.Hour)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	certificate, parseErr := x509.ParseCertificate(der)
	if err := errors.Join(err, parseErr); err != nil {
		s.t.Fatal(err)
	}
	s.roots.AddCert(certificate)
	return certificate, key
}

func (s standalone) writePEM(certificate *x509.Certificate, key *ecdsa.PrivateKey) {
	der, _ := x509.MarshalPKCS8PrivateKey(key)
	s.write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der})))
	s.write("cert.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})))
}

// TestStandalone runs built servers without the gateway.
func TestStandalone(t *testing.T) {
	t.Parallel()
	w, d := newWorkspace(t, standaloneSchema)
	w.write("shop.hcl", blocks(t, "docs/servers.md", "hcl")[0])
	w.write("manual.sh", blocks(t, "docs/servers.md", "sh")[0])
	w.write("more.hcl", standaloneConfig)
	w.run("sh", "-ec", "mcpdb lock; mcpdb keygen k; mcpdb build --key k.key")
	s := standalone{w, d, x509.NewCertPool()}
	s.writePEM(s.certify("first.example"))
	for _, test := range []struct {
		name string
		run  func(standalone)
	}{
		{"only what is asked for is linked", linksOnlyItsParts},
		{"misconfiguration", exitsTwo},
		{"the manual's token, TLS, metrics and files", followsTheManual},
		{"keystore", servesAKeystore},
		{"OAuth", checksJWTs},
		{"limits", obeysLimits},
		{"pool", obeysPool},
		{"audit level", auditsValues},
		{"parts are inert", demandsNothingElsewhere},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(standalone{&workspace{t, w.dir, w.env}, d, s.roots}) })
	}
}

func linksOnlyItsParts(s standalone) {
	optional := []string{"go-jose", "go-oidc", "go-pkcs12", "opentelemetry", "prometheus", "protobuf", "sqlite"}
	for server, want := range map[string][]string{"plain": nil, "portal": {"go-jose"}, "shop": {"go-pkcs12", "prometheus", "protobuf"}} {
		binary := filepath.Join(s.dir, "dist", server, server)
		info, err := buildinfo.ReadFile(binary)
		if err != nil {
			s.t.Fatal(err)
		}
		got := slices.DeleteFunc(slices.Clone(optional), func(name string) bool {
			return !slices.ContainsFunc(info.Deps, func(m *debug.Module) bool { return strings.Contains(m.Path, name) })
		})
		if !slices.Equal(got, want) {
			s.t.Errorf("%s links %v, want %v", server, got, want)
		}
		code := read(s.t, binary) // a stripped binary still names its functions
		if has := strings.Contains(code, "mcpdb/runtime/server/with"); has != (want != nil) {
			s.t.Errorf("%s holds the code of a part: %v", server, has)
		}
		if s.t.Logf("%s: %.1f MB", server, float64(len(code))/1e6); server == "plain" && len(code) > 14e6 {
			s.t.Errorf("a plain server takes %d bytes", len(code))
		}
	}
	// What a start costs is counted in allocations, which a busy machine does not change.
	trace, err := s.with("GODEBUG=inittrace=1").command("dist/plain/plain").CombinedOutput()
	allocations := 0
	for _, match := range regexp.MustCompile(`(\d+) allocs`).FindAllSubmatch(trace, -1) {
		n, _ := strconv.Atoi(string(match[1]))
		allocations += n
	}
	if s.t.Logf("a plain server allocates %d times before main", allocations); err != nil || allocations == 0 || allocations > 10_000 {
		s.t.Errorf("a plain server's start: %v\n%s", err, trace)
	}
}

func exitsTwo(s standalone) {
	const token, files = " MCP_HTTP_TOKEN=hunter2hunter2hunter2", " MCP_TLS_CERT_FILE=cert.pem MCP_TLS_KEY_FILE=key.pem"
	certificate, key := s.certify("other.example")
	keystore, _ := pkcs12.Modern.Encode(key, certificate, nil, "right")
	s.write("other.p12", string(keystore))
	s.write("old.jks", "\xfe\xed\xfe\xed\x00\x00\x00\x02")
	s.write("two-lines", "a\nb\n")
	for _, tt := range []struct {
		server, variables string
		want              []string
	}{
		{"plain", "MCP_HTTP_HOST=*", []string{"authenticates no one"}},
		{"plain", token + " DAO_QUERY_TIMEOUT_SECONDS=junk", []string{`add "token {}"`, "DAO_QUERY_TIMEOUT_SECONDS must be"}},
		{"plain", "MCP_AUDIT_FILE_DIR=cert.pem/audit", []string{"MCP_AUDIT_FILE_DIR must name a folder"}},
		{"shop", "MCP_ALLOW_UNAUTHENTICATED_EXPOSURE=YES", []string{"needs a token; set MCP_HTTP_TOKEN", "needs a certificate; set MCP_TLS_CERT_FILE"}},
		{"shop", token + files + " MCP_HTTP_TOKEN_FILE=token", []string{"keep one"}},
		{"shop", files + " MCP_HTTP_TOKEN_FILE=hunter2", []string{"read the file named by MCP_HTTP_TOKEN_FILE: no such file"}},
		{"shop", files + " MCP_HTTP_TOKEN_FILE=two-lines", []string{"must be one line"}},
		{"shop", token + files + " MCP_METRICS_PORT=tcp://metrics:9464", []string{"MCP_METRICS_PORT must be a whole number"}},
		{"shop", token + " MCP_TLS_CERT_FILE=cert.pem", []string{"set both"}},
		{"shop", token + " MCP_TLS_CERT_FILE=key.pem MCP_TLS_KEY_FILE=cert.pem", []string{"check MCP_TLS_CERT_FILE and MCP_TLS_KEY_FILE"}},
		{"shop", token + files + " MCP_TLS_KEYSTORE=other.p12", []string{"keep the keystore or the PEM files"}},
		{"shop", token + " MCP_TLS_KEYSTORE=other.p12 MCP_TLS_KEYSTORE_PASSWORD=hunter2", []string{"MCP_TLS_KEYSTORE_PASSWORD does not open it"}},
		{"shop", token + " MCP_TLS_KEYSTORE=other.p12 MCP_TLS_KEYSTORE_PASSWORD=right MCP_TLS_KEY_PASSWORD=hunter2", []string{"PKCS12 has one for both"}},
		{"shop", token + " MCP_TLS_KEYSTORE=old.jks", []string{"JKS", "keytool -importkeystore"}},
		{"shop", token + " MCP_TLS_KEYSTORE=cert.pem", []string{"it is PEM"}},
		{"portal", "", []string{"set MCP_OAUTH_ISSUER, or issuer in its oauth block"}},
		{"portal", "MCP_OAUTH_ISSUER=http://id.example.com", []string{"must be an https URL"}},
		{"portal", "MCP_OAUTH_ISSUER=https://id.example.com MCP_OAUTH_SCOPE=admin", []string{"The nearest is MCP_OAUTH_SCOPES"}},
	} {
		ctx, cancel := context.WithTimeout(s.t.Context(), 30*time.Second) // in case it serves
		command := exec.CommandContext(ctx, "dist/"+tt.server+"/"+tt.server, "http", "0")
		command.Dir, command.Env = s.dir, slices.Concat(s.env, strings.Fields(tt.variables))
		said, _ := command.CombinedOutput()
		cancel()
		if code := command.ProcessState.ExitCode(); code != 2 || bytes.Contains(said, []byte("hunter2")) {
			s.t.Errorf("%s with %s exited %d, saying:\n%s", tt.server, tt.variables, code, said)
		}
		mustHold(s.t, string(said), tt.want...)
	}
}

func followsTheManual(s standalone) {
	if _, err := exec.LookPath("openssl"); err != nil {
		pgtest.Missing(s.t, "openssl", "install OpenSSL")
	}
	script := strings.NewReplacer("dist/", "MCP_METRICS_PORT=0 MCP_METRICS_HOST_LABEL=web1 exec dist/", "8443", "0").Replace(read(s.t, filepath.Join(s.dir, "manual.sh")))
	r := s.startCommand(s.command("sh", "-ec", script))
	token := strings.TrimSpace(read(s.t, filepath.Join(s.dir, "token")))

	got := r.order(token)
	if r.want(got, 200, orderSeven); got.ProtoMajor != 2 {
		s.t.Errorf("the reply came in %s", got.Proto)
	}
	r.want(r.order("", "Authorization", "bearer  "+token), 200, orderSeven)
	r.want(r.order(""), 401, "\nBearer")
	r.want(r.order(token[:len(token)-1]), 401, "\nBearer")
	r.want(r.order(token, "Authorization", "Bearer other"), 401)
	r.want(r.send(http.MethodGet, r.url+"?access_token="+token, nil), 401)
	r.want(r.order("", "Origin", "https://evil.example"), 403, "Origin")
	r.want(r.send(http.MethodPost, strings.Replace(r.url, "https", "http", 1), nil), 400, "HTTPS server")

	metrics := await(s.t, r.log, `at=(\S+)`)
	r.want(r.send(http.MethodGet, metrics, nil), 200,
		`mcpdbwizard_mcp_calls_total{config="shop",db_object="public.orders",host="web1",object_type="table",outcome="ok",server="shop",tool="orders_get_by_pk"} 2`,
		`mcpdbwizard_mcp_pool_borrowed_total{config="shop",host="web1",server="shop"} 2`,
		`mcpdbwizard_mcp_audit_delivered_total{config="shop",host="web1",server="shop"} 7`)
	r.want(r.send(http.MethodGet, metrics, nil, "Host", "rebound.example"), 403)

	s.write("token", "\ufeffa-token-saved-by-notepad\r\n")
	s.writePEM(s.certify("second.example"))
	eventually(s.t, "the new token and certificate are in use", func() bool {
		r.client.CloseIdleConnections()
		got := r.order("a-token-saved-by-notepad")
		return got.text == orderSeven && got.TLS.PeerCertificates[0].DNSNames[0] == "second.example"
	})
	r.want(r.order(token), 401)
	s.write("token", "")
	eventually(s.t, "an emptied file lets no one in", func() bool { return r.order("a-token-saved-by-notepad").StatusCode == http.StatusServiceUnavailable })
	r.want(r.order(""), 401)

	r.stop()
	trail := s.run("sh", "-ec", "cat audit/*.jsonl")
	mustHold(s.t, trail, `"remote":"127.0.0.1"`, `"args":["id"],"values":{"id":7}`, `"status":401,"reason":"wrong-token"`, `"status":403,"reason":"bad-origin"`)
	if lines := strings.Count(trail, "\n") + 1; lines != strings.Count(r.log(), "MCP-CALL {") || strings.Contains(trail+r.log(), token[:32]) {
		s.t.Errorf("want the same records in the files as on stderr, and no token:\n%s\n%s", trail, r.log())
	}
}

func servesAKeystore(s standalone) {
	certificate, key := s.certify("keystore.example")
	other, _ := s.certify("ca.example")
	// Java has written both kinds, and not always with the key's certificate first.
	for _, encoder := range []*pkcs12.Encoder{pkcs12.Modern, pkcs12.LegacyDES} {
		keystore, err := encoder.Encode(key, other, []*x509.Certificate{certificate}, " pass word ")
		if err != nil {
			s.t.Fatal(err)
		}
		s.write("store.p12", string(keystore))
		s.write("store.password", " pass word \n")
		r := s.with("MCP_TLS_KEYSTORE=store.p12", "MCP_TLS_KEYSTORE_PASSWORD_FILE=store.password", "MCP_HTTP_TOKEN=secret", "MCP_METRICS_PORT=0").start("shop")
		r.want(r.order("secret", "Host", "keystore.example"), 200, orderSeven)
		r.want(r.order("secret", "Host", "ca.example"), 403, "MCP_ALLOWED_HOSTS")
		mustHold(s.t, r.log(), "short enough to guess")
	}
}

type bearerTransport string

func (token bearerTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(token))
	r.Close = true
	return http.DefaultTransport.RoundTrip(r)
}

func checksJWTs(s standalone) {
	issuer, stranger := oauthtest.NewIssuer(), oauthtest.NewIssuer()
	defer issuer.Close()
	stranger.Close()
	const resource = "https://mcp.example.com/shop/mcp"
	const pointer = `resource_metadata="https://mcp.example.com/.well-known/oauth-protected-resource/shop/mcp"`
	claims := func(name string, value any) oauthtest.Claims {
		c := oauthtest.Claims{"iss": issuer.URL, "aud": resource, "sub": "suzy", "scope": "orders read"}
		c[name] = value
		return c
	}
	good := issuer.Token(claims("aud", []string{"other", resource}))
	r := s.with("MCP_OAUTH_ISSUER="+issuer.URL, "MCP_OAUTH_SCOPES=read").start("portal")
	r.want(r.order(""), 401, `Bearer scope="orders read", `+pointer)
	for _, path := range []string{"", "/shop/mcp"} {
		r.want(r.send(http.MethodGet, strings.TrimSuffix(r.url, "/mcp")+"/.well-known/oauth-protected-resource"+path, nil), 200,
			fmt.Sprintf(`{"resource":%q,"authorization_servers":[%q],"scopes_supported":["orders","read"],"bearer_methods_supported":["header"]}`, resource, issuer.URL))
	}
	r.want(r.order(good, "Host", "mcp.example.com"), 200, orderSeven)
	for _, bad := range []string{
		"junk", stranger.Token(claims("sub", "suzy")), issuer.Token(claims("aud", "other")), issuer.Token(claims("iss", issuer.URL+"/")),
		issuer.Token(claims("exp", time.Now().Unix()-1)), issuer.Token(claims("sub", nil)),
	} {
		r.want(r.order(bad), 401, `error="invalid_token"`, pointer)
	}
	for _, scope := range []string{"orders", "read"} { // the block's scope and the variable's are both needed
		r.want(r.order(issuer.Token(claims("scope", scope))), 403, `error="insufficient_scope", scope="orders read"`)
	}
	mustHold(s.t, r.log(), `"subject":"suzy","remote":"127.0.0.1","server":"portal","tool":"orders_get_by_pk","outcome":"ok"`,
		`"subject":"suzy","remote":"127.0.0.1","server":"portal","outcome":"forbidden"`, `"reason":"invalid-jwt"`)

	session, err := mcp.NewClient(&mcp.Implementation{Name: "t", Version: "1"}, nil).Connect(s.t.Context(),
		&mcp.StreamableClientTransport{Endpoint: r.url, HTTPClient: &http.Client{Transport: bearerTransport(good)}}, nil)
	if err != nil {
		s.t.Fatal(err)
	}
	if tools, err := session.ListTools(s.t.Context(), nil); err != nil || len(tools.Tools) != 2 || session.Close() != nil {
		s.t.Errorf("the SDK's client listed %v, %v", tools, err)
	}

	r = s.with("MCP_OAUTH_ISSUER="+issuer.URL, "MCP_OAUTH_JWKS_URI="+issuer.URL+"/nothing-here").start("portal")
	r.want(r.order(good), 503, "keys cannot be read")
}

func obeysLimits(s standalone) {
	r := s.with("MCP_RATE_LIMIT=0.001", "MCP_RATE_BURST=3", "MCP_MAX_REQUEST_BYTES=200").start("plain")
	large := request(1, legacy, "orders_list", "{}") + strings.Repeat(" ", 200)
	r.want(r.send(http.MethodPost, r.url, strings.NewReader(large)), 413, "limit of 200 bytes")
	r.want(r.send(http.MethodPost, r.url, io.MultiReader(strings.NewReader(large))), 413, "limit of 200 bytes") // with no Content-Length
	for range 3 {
		r.want(r.order(""), 200, orderSeven)
	}
	r.want(r.order(""), 200, "Rate limit exceeded: this server takes 0.001 calls a second")

	r = s.with("DAO_QUERY_TIMEOUT_SECONDS=0.2").start("plain")
	r.want(r.call("nap", `{"seconds":25}`), 200, "timed out after 200ms")
}

func obeysPool(s standalone) {
	sessions := func(n int, condition string) func() bool {
		return func() bool {
			rows, err := s.database.Query(s.t.Context(), `select 1 from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()
				and backend_type = 'client backend' and `+condition)
			return err == nil && len(rows) == n
		}
	}
	eventually(s.t, "earlier servers have gone", sessions(0, "true"))
	r := s.with("DAO_POOL_MAX_SIZE=3", "DAO_POOL_MIN_IDLE=1", "DAO_POOL_IDLE_TIMEOUT_MS=200", "DAO_POOL_MAX_WAIT_MS=1000").start("plain")
	eventually(s.t, "a connection is opened ahead of need", sessions(1, "true"))
	for n := 1; n <= 3; n++ {
		go r.call("nap", `{"seconds":25}`)
		eventually(s.t, "a call holds a connection", sessions(n, "wait_event = 'PgSleep'"))
	}
	r.want(r.order(""), 200, "Server busy")
	if _, err := s.database.Query(s.t.Context(), `select pg_cancel_backend(pid) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'`); err != nil {
		s.t.Fatal(err)
	}
	eventually(s.t, "the idle connections but one are closed", sessions(1, "true"))

	drained := make(chan exchanged)
	go func() { drained <- r.call("nap", `{"seconds":2}`) }()
	eventually(s.t, "the last call has begun", func() bool {
		return sessions(1, "wait_event = 'PgSleep'")() || strings.Contains(r.log(), `"outcome":"ok"`)
	})
	r.stop()
	r.want(<-drained, 200, `[{"awake":1}]`)
}

func auditsValues(s standalone) {
	s = s.with("MCP_AUDIT_LEVEL=values", "MCP_AUDIT_MAX_BYTES=20", "MCP_AUDIT_FILE_DIR=values")
	s.write("input", request(1, modern, "orders_get_by_pk", `{"id":7}`)+"\n"+request(2, modern, "orders_get_by_pk", `{"id":"x"}`))
	s.run("sh", "-ec", "dist/plain/plain < input 2> said")
	mustHold(s.t, s.run("sh", "-ec", "cat values/*.jsonl"),
		fmt.Sprintf(`"args":{"id":"7"},"rows":1,"response":%q,"responseBytes":%d,"responseSha256":"%x","truncated":true`, orderSeven[:20], len(orderSeven), sha256.Sum256([]byte(orderSeven))),
		`"args":{"id":"x"},"rows":0,"response":"Tool (orders_get_by_"`)
	if said := read(s.t, filepath.Join(s.dir, "said")); strings.Count(said, `"args":["id"]`) != 2 || strings.Contains(said, "response") {
		s.t.Errorf("want only names on stderr:\n%s", said)
	}
}

// demandsNothingElsewhere has none of the variables that the parts need over HTTP.
func demandsNothingElsewhere(s standalone) {
	token := s.run("mcpdb", "token", "new", "app")
	gateway := s.serve(`Serving (\S+)/mcp/\w+\n(?:.*\n)*Clients must trust .*`, "mcpdb", "gateway")
	s.roots.AppendCertsFromPEM([]byte(read(s.t, filepath.Join(s.dir, ".mcpdb/ca.pem"))))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: s.roots}}}
	defer client.CloseIdleConnections()
	for server, variables := range map[string][]string{"shop": {"MCP_METRICS_PORT=0"}, "portal": nil} {
		stdio, _ := s.with(variables...).overStdio("dist/"+server+"/"+server, modern)
		for name, call := range map[string]transport{"stdio": stdio, "the gateway": overHTTP(client, gateway+"/mcp/"+server, token, modern, "")} {
			if got := texts(call(s.t.Context(), "orders_get_by_pk", `{"id":7}`)); got != orderSeven {
				s.t.Errorf("%s through %s gave %s", server, name, got)
			}
		}
	}
}
