// Package oauthtest issues real JWTs, for tests and the benchmark.
package oauthtest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"
)

// Claims are a token's claims. A nil value leaves that claim out.
type Claims map[string]any

// Issuer serves OpenID metadata and one key on loopback, until it is closed.
type Issuer struct {
	*httptest.Server
	// Fetches counts the requests for the key.
	Fetches atomic.Int64
	key     atomic.Pointer[jose.JSONWebKey]
}

// NewIssuer starts an issuer, whose name is its URL.
func NewIssuer() *Issuer {
	i, mux := new(Issuer), http.NewServeMux()
	i.Rotate()
	mux.HandleFunc("/.well-known/openid-configuration", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.MarshalWrite(w, map[string]string{"issuer": i.URL, "jwks_uri": i.URL + "/keys"})
	})
	mux.HandleFunc("/keys", func(w http.ResponseWriter, _ *http.Request) {
		i.Fetches.Add(1)
		_, _ = w.Write(i.JWKS())
	})
	i.Server = httptest.NewServer(mux)
	return i
}

// Rotate withdraws the key and makes another.
func (i *Issuer) Rotate() {
	i.key.Store(&jose.JSONWebKey{Key: must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader)), KeyID: rand.Text()})
}

// JWKS returns the public key as a JWK set.
func (i *Issuer) JWKS() []byte {
	return must(json.Marshal(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{i.key.Load().Public()}}))
}

// PEM returns the public key as PEM.
func (i *Issuer) PEM() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(i.key.Load().Public().Key))})
}

// Token signs claims, with iss and an hour's exp unless they say otherwise.
func (i *Issuer) Token(claims Claims) string {
	all := Claims{"iss": i.URL, "exp": time.Now().Add(time.Hour).Unix()}
	maps.Copy(all, claims)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	return i.Sign(must(json.Marshal(all)))
}

// Sign signs any payload.
func (i *Issuer) Sign(payload []byte) string {
	signer := must(jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: i.key.Load()}, nil))
	return must(must(signer.Sign(payload)).CompactSerialize())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
