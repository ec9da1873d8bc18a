package oauth

import (
	"context"
	"encoding/base64"
	"errors"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/go-cmp/cmp"

	"mcpdb/runtime/oauth/oauthtest"
)

const audience = "https://mcp.example.test"

func newIssuer(t testing.TB) *oauthtest.Issuer {
	issuer := oauthtest.NewIssuer()
	t.Cleanup(issuer.Close)
	return issuer
}

func newVerifier(t testing.TB, config Config) *Verifier {
	t.Helper()
	config.Audience = audience
	v, err := NewVerifier(config, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func tokenFor(issuer *oauthtest.Issuer) string {
	return issuer.Token(oauthtest.Claims{"aud": audience, "sub": "suzy"})
}

func expect(t *testing.T, v *Verifier, what, token string, want error) {
	t.Helper()
	if _, err := v.Verify(t.Context(), token); !errors.Is(err, want) {
		t.Errorf("%s: got %v, want %v", what, err, want)
	}
}

func TestClaimsDecide(t *testing.T) {
	issuer := newIssuer(t)
	v := newVerifier(t, Config{Issuer: issuer.URL, Scopes: []string{"read", "book"}})
	now := time.Now().Unix()
	tests := []struct {
		name  string
		claim string
		value any
		want  error
	}{
		{"as it should be", "sub", "suzy", nil},
		{"one of several audiences", "aud", []string{"other", audience}, nil},
		{"a longer audience", "aud", audience + "/x", ErrInvalid},
		{"no audience", "aud", nil, ErrInvalid},
		{"an issuer with a slash more", "iss", issuer.URL + "/", ErrInvalid},
		{"no subject", "sub", nil, ErrInvalid},
		{"no expiry", "exp", nil, ErrInvalid},
		{"expiry as text", "exp", "9999999999", ErrInvalid},
		{"expiry with a fraction", "exp", float64(now) + 600.5, nil},
		{"expired", "exp", now - 1, ErrInvalid},
		{"from a clock a little ahead", "nbf", now + 30, nil},
		{"not valid yet", "nbf", now + 600, ErrInvalid},
		{"a start beyond all dates", "nbf", 1e300, ErrInvalid},
		{"too little scope", "scope", "read booking", ErrScope},
		{"scopes as a list", "scope", []string{"book", "read"}, nil},
	}
	for _, tt := range tests {
		claims := oauthtest.Claims{"aud": audience, "sub": "suzy", "scope": "read book"}
		claims[tt.claim] = tt.value
		token := issuer.Token(claims)
		expect(t, v, tt.name, token, tt.want)
		expect(t, v, tt.name+", again", token, tt.want)
	}
	expect(t, v, "scp", issuer.Token(oauthtest.Claims{"aud": audience, "sub": "s", "scp": "book read"}), nil)
}

func TestClaimsKeepTheirText(t *testing.T) {
	issuer := newIssuer(t)
	identity, err := newVerifier(t, Config{Issuer: issuer.URL}).Verify(t.Context(), issuer.Token(oauthtest.Claims{
		"aud": audience, "sub": "Zoë \"Z\"", "id": jsontext.Value("9007199254740993"), "vip": true, "list": []string{"a"}, "nothing": jsontext.Value("null"),
	}))
	if err != nil {
		t.Fatal(err)
	}
	if !identity.Has("list", "a") || !identity.Has("vip", "true") || identity.Has("list", "A") || identity.Has("absent", "") || identity.Has("nothing", "null") {
		t.Error("Has does not go by equality and membership")
	}
	got := map[string]string{}
	for _, name := range []string{"sub", "id", "vip", "list", "nothing", "absent"} {
		if value, found := identity.Claim(name); found {
			got[name] = value
		}
	}
	if diff := cmp.Diff(map[string]string{"sub": `Zoë "Z"`, "id": "9007199254740993", "vip": "true"}, got); diff != "" {
		t.Errorf("claims (-want +got):\n%s", diff)
	}
}

func TestOnlyTheIssuersSignatureCounts(t *testing.T) {
	issuer, other := newIssuer(t), newIssuer(t)
	v := newVerifier(t, Config{Issuer: issuer.URL})
	good := tokenFor(issuer)
	expect(t, v, "the real one", good, nil)

	encode := base64.RawURLEncoding.EncodeToString
	parts := strings.Split(good, ".")
	payload, _ := base64.RawURLEncoding.DecodeString(parts[1])
	hmac, _ := jose.NewSigner(jose.SigningKey{Algorithm: jose.HS256, Key: issuer.PEM()}, nil)
	confused, _ := hmac.Sign(payload)
	withPublicKey, _ := confused.CompactSerialize()
	for name, token := range map[string]string{
		"unsigned":                 encode([]byte(`{"alg":"none"}`)) + "." + parts[1] + ".",
		"HMAC with the public key": withPublicKey,
		"another key":              other.Sign(payload),
		"a repeated claim":         issuer.Sign([]byte(`{"sub":"eve",` + string(payload[1:]))),
		"too long":                 issuer.Token(oauthtest.Claims{"aud": audience, "sub": strings.Repeat("x", MaxTokenBytes)}),
		"empty":                    "",
	} {
		expect(t, v, name, token, ErrInvalid)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		changed := []byte(good)
		changed[random.IntN(len(good)-1)] ^= 1 << random.IntN(7) // the last character has spare bits
		if identity, err := v.Verify(t.Context(), string(changed)); err == nil {
			t.Fatalf("%s passed as %s", changed, identity.Subject)
		}
	}
	if n := issuer.Fetches.Load(); n > 20 {
		t.Errorf("bad tokens made %d fetches", n)
	}
}

func TestKeysRotateAtTheIssuer(t *testing.T) {
	issuer := newIssuer(t)
	synctest.Test(t, func(t *testing.T) {
		v, down, reads := newVerifier(t, Config{Issuer: issuer.URL}), false, 0
		v.keys.read = func(context.Context) ([]byte, error) {
			if reads++; down {
				return nil, errors.New("down")
			}
			return issuer.JWKS(), nil
		}
		lasting := func() string {
			return issuer.Token(oauthtest.Claims{"aud": audience, "sub": "suzy", "exp": time.Now().AddDate(1, 0, 0).Unix()})
		}
		first := lasting()
		expect(t, v, "first key", first, nil)

		issuer.Rotate()
		second := lasting()
		for range 100 {
			expect(t, v, "a new key, during the pause", second, ErrInvalid)
		}
		if reads != 1 {
			t.Errorf("%d reads, want 1", reads)
		}
		time.Sleep(issuerFreshness.pause)
		expect(t, v, "a new key", second, nil)
		expect(t, v, "the key that it replaced", first, ErrInvalid)

		issuer.Rotate()
		time.Sleep(issuerFreshness.maxAge)
		expect(t, v, "a withdrawn key, with no new one seen", second, ErrInvalid)

		third, short := lasting(), tokenFor(issuer)
		expect(t, v, "an hour's token", short, nil)
		down = true
		time.Sleep(time.Hour)
		expect(t, v, "an hour later", short, ErrInvalid)
		expect(t, v, "while the issuer is down", third, nil)
		time.Sleep(issuerFreshness.grace)
		expect(t, v, "a day later", third, ErrUnavailable)
		down = false
		time.Sleep(issuerFreshness.pause)
		expect(t, v, "once it is back", third, nil)
	})
}

func TestKeysRotateInAFile(t *testing.T) {
	issuer, file := newIssuer(t), filepath.Join(t.TempDir(), "keys.pem")
	write := func(text string) {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	synctest.Test(t, func(t *testing.T) {
		oldKey, old := string(issuer.PEM()), tokenFor(issuer)
		issuer.Rotate()
		current := tokenFor(issuer)
		write("\ufeff" + strings.ReplaceAll(oldKey+"\n"+string(issuer.PEM()), "\n", "\r\n"))
		v := newVerifier(t, Config{Issuer: issuer.URL, PublicKeyFile: file})
		expect(t, v, "old key", old, nil)
		expect(t, v, "new key", current, nil)

		write(string(issuer.JWKS()))
		time.Sleep(time.Second)
		expect(t, v, "removed key", old, ErrInvalid)
		expect(t, v, "kept key", current, nil)

		write("")
		time.Sleep(2 * time.Second)
		expect(t, v, "emptied file", current, ErrUnavailable)
	})
	if issuer.Fetches.Load() != 0 {
		t.Error("the issuer was asked for keys")
	}
}

func TestNoCallerUsesOldKeysWhileAnotherReadsThem(t *testing.T) {
	issuer := newIssuer(t)
	token, v := tokenFor(issuer), newVerifier(t, Config{Issuer: issuer.URL})
	expect(t, v, "before the quiet spell", token, nil)
	issuer.Rotate()
	old := *v.keys.latest.Load()
	old.read, old.tried = old.read.Add(-time.Hour), old.tried.Add(-time.Hour)
	v.keys.latest.Store(&old)

	v.keys.reading.Lock() // as by the first caller since
	time.AfterFunc(50*time.Millisecond, v.keys.reading.Unlock)
	expect(t, v, "withdrawn key", token, ErrInvalid)
}

func TestCallersThatWaitForKeysAreBounded(t *testing.T) {
	issuer := newIssuer(t)
	token, v := tokenFor(issuer), newVerifier(t, Config{Issuer: issuer.URL})
	v.keys.waiting.Store(maxWaiting)
	expect(t, v, "one too many", token, ErrUnavailable)
	v.keys.waiting.Add(-1)
	expect(t, v, "the last that may wait", token, nil)
}

func TestKeysAreFound(t *testing.T) {
	issuer := newIssuer(t)
	for path, want := range map[string]error{
		"/realm/.well-known/openid-configuration":       nil,
		"/.well-known/oauth-authorization-server/realm": nil,
		"/realm/.well-known/jwks.json":                  nil,
		"/elsewhere":                                    ErrUnavailable,
	} {
		mux := http.NewServeMux()
		server := httptest.NewServer(mux)
		name := server.URL + "/realm"
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			_, _ = w.Write([]byte(`{"issuer":"` + name + `","jwks_uri":"` + issuer.URL + `/keys",` + string(issuer.JWKS()[1:])))
		})
		expect(t, newVerifier(t, Config{Issuer: name}), path, issuer.Token(oauthtest.Claims{"iss": name, "aud": audience, "sub": "s"}), want)
		server.Close()
	}
}

func TestUnsafeConfigIsRefused(t *testing.T) {
	private := filepath.Join(t.TempDir(), "key.pem")
	if err := os.WriteFile(private, []byte("-----BEGIN PRIVATE KEY-----\nAAAA\n-----END PRIVATE KEY-----\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for want, config := range map[string]Config{
		`issuer "http://id.example.test" must be an https URL`:     {Issuer: "http://id.example.test"},
		`JWKS URL "http://id.example.test/k" must be an https URL`: {Issuer: "app", JWKSURL: "http://id.example.test/k"},
		`"PRIVATE KEY" block`: {Issuer: "app", PublicKeyFile: private},
		"not both":            {Issuer: "app", PublicKeyFile: private, JWKSURL: "https://id.example.test/k"},
	} {
		config.Audience = audience
		if _, err := NewVerifier(config, slog.Default()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestResource(t *testing.T) {
	r := &Resource{URL: audience + "/mcp", Issuers: []string{"https://id.example.test"}, Scopes: []string{"read", "book"}}
	const rest = `scope="read book", resource_metadata="https://mcp.example.test/.well-known/oauth-protected-resource/mcp"`
	metadata := httptest.NewRecorder()
	r.ServeHTTP(metadata, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
	want := []string{
		"Bearer " + rest, `Bearer error="invalid_token", ` + rest, `Bearer error="insufficient_scope", ` + rest,
		`{"resource":"https://mcp.example.test/mcp","authorization_servers":["https://id.example.test"],"scopes_supported":["read","book"],"bearer_methods_supported":["header"]}`,
	}
	if diff := cmp.Diff(want, []string{r.Challenge(nil), r.Challenge(errExpired), r.Challenge(ErrScope), metadata.Body.String()}); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
