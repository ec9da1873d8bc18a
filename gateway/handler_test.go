//go:build unix

package gateway

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"mcpdb/runtime/link"
)

func TestServerGetsTheGrantAndNoForgedHeader(t *testing.T) {
	f := startShop(t)
	wantEqual(t, "endpoints", []string{f.URL() + "/mcp/alice/shop"}, f.Endpoints())
	for _, path := range []string{"/mcp/shop", "/mcp/alice/shop"} {
		body := strings.Repeat("x", bodyLimit)
		req := f.request(path+"?region=a%20b+%zz", body)
		req.Header.Set("Mcp-Param-City", "Oslo")
		for _, name := range []string{"Account", "X-Mcpdb-Account", "X-Forwarded-For", "Cookie"} {
			req.Header.Set(name, "admin")
		}
		wantEqual(t, "request", link.Request{
			Method: http.MethodPost,
			Header: link.Header{{Name: "Mcp-Param-City", Value: "Oslo"}},
			Query:  "region=a%20b+%zz",
			Body:   []byte(body),
			Caller: link.Caller{Account: "app", TokenID: "a1", Remote: "127.0.0.1", Release: f.digest(), Grant: link.Grant{
				Tools: []string{"orders_*"}, ReadOnly: true,
				Context: []link.Field{{Name: "CUSTOMER", Value: "SUZY"}}, ContextFromURL: []string{"REGION"},
			}},
		}, f.echo(req).Request)
	}
}

func TestAdmission(t *testing.T) {
	f := newFixture(t, newManifest("shop", "bank"))
	f.project.Gateway.Hosts = []string{"MCP.example.test"}
	f.start()
	header := func(name string, values ...string) func(*http.Request) {
		return func(r *http.Request) { r.Header[name] = values }
	}
	host := func(name string) func(*http.Request) { return func(r *http.Request) { r.Host = name } }
	path := func(path string) func(*http.Request) { return func(r *http.Request) { r.URL.Path = path } }
	oversize := func(declared int64) func(*http.Request) {
		return func(r *http.Request) {
			r.Body, r.ContentLength = io.NopCloser(strings.NewReader(strings.Repeat("x", bodyLimit+1))), declared
		}
	}
	served := record{Account: "app", Outcome: "ok"}
	otherHost, otherOrigin := record{Outcome: "forbidden", Reason: "bad-host", Status: 403}, record{Outcome: "forbidden", Reason: "bad-origin", Status: 403}
	refused := func(id, reason string) record {
		return record{TokenID: id, Outcome: "bad-token", Reason: reason, Status: 401}
	}
	badToken := func(id string) record { return refused(id, "wrong-token") }
	noGrant := func(server string) record {
		return record{Account: "app", TokenID: "a1", Server: server, Outcome: "forbidden", Reason: "no-grant", Status: 403}
	}
	large := record{Account: "app", TokenID: "a1", Server: "shop", Release: f.digest(), Outcome: "bad-request", Reason: "too-large", Status: 413}

	tests := []struct {
		name   string
		change func(*http.Request)
		want   record
	}{
		{"listed host", host("mcp.EXAMPLE.test:443"), served},
		{"IPv6 loopback host", host("[::1]:8443"), served},
		{"other host", host("other.test"), otherHost},
		{"own origin", header("Origin", "http://localhost:3000"), served},
		{"other origin", header("Origin", "https://localhost.other.test"), otherOrigin},
		{"null origin", header("Origin", "null"), otherOrigin},
		{"second origin", header("Origin", "https://localhost", "https://other.test"), otherOrigin},
		{"other path", path("/.well-known/oauth-protected-resource"), record{Outcome: "bad-request", Reason: "no-route", Status: 404}},
		{"scheme in any case", header("Authorization", "bEARER  a1.secret"), served},
		{"no token", header("Authorization"), refused("", "no-token")},
		{"other scheme", header("Authorization", "Basic a1.secret"), badToken("")},
		{"unknown id", header("Authorization", "Bearer b2.secret"), badToken("")},
		{"two tokens", header("Authorization", bearer, bearer), badToken("")},
		{"wrong secret", header("Authorization", "Bearer a1.guess"), badToken("a1")},
		{"no secret", header("Authorization", "Bearer a1"), badToken("a1")},
		{"expired", header("Authorization", "Bearer old.secret"), refused("old", "expired-token")},
		{"not granted", path("/mcp/bank"), noGrant("bank")},
		{"unknown server", path("/mcp/nothing"), noGrant("nothing")},
		{"wrong owner", path("/mcp/bob/shop"), noGrant("bob/shop")},
		{"empty owner", path("/mcp//shop"), noGrant("/shop")},
		{"long path", path("/mcp/" + strings.Repeat("x", 5000)), noGrant(strings.Repeat("x", 200))},
		{"dot segments", path("/mcp/shop/../bank"), noGrant("shop/../bank")},
		{"large body", oversize(bodyLimit + 1), large},
		{"large body of unknown length", oversize(-1), large},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			before := len(f.records())
			req := f.request("/mcp/shop", "{}")
			tt.change(req)
			resp := f.send(req)
			wantEqual(t, "status", max(tt.want.Status, 200), resp.status)
			wantEqual(t, "audit", []record{tt.want}, f.records()[before:])
			wantEqual(t, "type", "application/json", resp.header.Get("Content-Type"))
			wantEqual(t, "challenge", resp.status == 401, strings.HasPrefix(resp.header.Get("WWW-Authenticate"), "Bearer"))
			if tt.want.Status != 0 {
				wantText(t, resp.body, `{"error":"`+tt.want.Outcome+`","message":"`)
			}
		})
	}
	wantEqual(t, "answer for an unknown server", f.post("/mcp/bank").body, f.post("/mcp/nothing").body)
}

func TestNewToken(t *testing.T) {
	id, secret, hash := NewToken()
	random, err := base64.RawURLEncoding.DecodeString(secret)
	check(t, err)
	wantEqual(t, "secret bits", 256, 8*len(random))
	wantEqual(t, "hash", sha256.Sum256([]byte(secret)), hash)
	wantEqual(t, "id without hex digits", "", strings.Trim(id, "0123456789abcdef"))

	parsedID, parsedHash, err := ParseToken(id + "." + secret)
	check(t, err)
	wantEqual(t, "parsed id", id, parsedID)
	wantEqual(t, "parsed hash", hash, parsedHash)
}

func TestRepliesArriveWholeAndAudited(t *testing.T) {
	f := startShop(t)
	sizes := []int{0, 200, minBatch, minBatch + 1, 150_000, len(filler)}
	const clients = 8
	for _, proto := range []string{"HTTP/1.1", "HTTP/2.0"} {
		f.client = f.newClient(f.CAFile(), proto == "HTTP/2.0")
		before := len(f.records())
		var wg sync.WaitGroup
		for range clients {
			wg.Go(func() {
				for _, size := range slices.Concat(sizes, sizes) {
					resp := f.post("/mcp/shop?" + strconv.Itoa(size))
					if resp.proto != proto || resp.body != string(filler[:size]) || resp.header.Get("Content-Length") != strconv.Itoa(size) {
						t.Errorf("%d bytes over %s: got %s %v %.80s", size, proto, resp.proto, resp.header, resp.body)
					}
				}
			})
		}
		wg.Wait()
		wantEqual(t, "records", clients*2*len(sizes), len(f.records())-before)
	}
}

func TestDisconnectCancelsTheCall(t *testing.T) {
	for _, http2 := range []bool{false, true} {
		t.Run(fmt.Sprint("HTTP/2 ", http2), func(t *testing.T) {
			f := startShop(t)
			f.client = f.newClient(f.CAFile(), http2)
			ctx, disconnect := context.WithCancel(t.Context())
			result := f.startWaitingCall(ctx)
			disconnect()
			<-result
			eventually(t, "the call is audited", func() bool { return len(f.records()) > 0 })
			wantEqual(t, "audit", []record{{Account: "app", Tool: "wait", Outcome: "cancelled"}}, f.records())
		})
	}
}

// BenchmarkForward times whole calls, so it includes the client and the server.
func BenchmarkForward(b *testing.B) {
	f := startShop(b)
	for _, size := range []int{200, 150_000} {
		b.Run(fmt.Sprintf("%dB", size), func(b *testing.B) {
			b.SetBytes(int64(size))
			b.ReportAllocs()
			b.SetParallelism(8)
			b.RunParallel(func(pb *testing.PB) {
				req := f.request("/mcp/shop?"+strconv.Itoa(size), `{"jsonrpc":"2.0","id":1,"method":"tools/call"}`)
				for pb.Next() {
					req.Body, _ = req.GetBody()
					resp, err := f.client.Do(req)
					if err != nil {
						b.Error(err)
						return
					}
					if n, err := io.Copy(io.Discard, resp.Body); err != nil || n != int64(size) || resp.Body.Close() != nil {
						b.Errorf("read %d bytes: %v", n, err)
					}
				}
			})
		})
	}
}
