// Package oauth checks JWT access tokens, and tells clients where to get one.
//
// A [Verifier] accepts the tokens that one issuer made for one audience. A
// [Resource] gives the metadata and challenges of RFC 9728. No error from this
// package holds any part of a token.
package oauth

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/go-jose/go-jose/v4"
	lru "github.com/hashicorp/golang-lru/v2"
)

// The ways in which [Verifier.Verify] fails. Test for them with [errors.Is].
var (
	ErrInvalid     = errors.New("invalid token")
	ErrScope       = errors.New("the token lacks a scope")
	ErrUnavailable = errors.New("the issuer's keys cannot be read")
)

const (
	// MaxTokenBytes is the length of the longest token that is looked at.
	MaxTokenBytes = 16 << 10
	// remembered is how many tokens can skip the signature check, which costs as much as a whole call.
	remembered = 16 << 10
)

// No HMAC: whoever could check a token could also make one.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512, jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

// Config says which tokens to accept.
type Config struct {
	Issuer   string // must equal iss
	Audience string // must be in aud
	// The keys come from one of these, or else from where the issuer's metadata says.
	JWKSURL       string
	PublicKeyFile string   // PEM public keys or certificates, or a JWK set
	Scopes        []string // all are needed
}

// Verifier checks tokens. It is safe for concurrent use, and runs nothing in the background.
type Verifier struct {
	config   Config
	keys     *keySource
	verdicts *lru.Cache[[sha256.Size]byte, verdict]
}

// verdict is what holds of a well-signed token until it expires or the keys change.
type verdict struct {
	identity *Identity
	keys     *keySet
}

// NewVerifier reads a key file at once, but leaves the issuer alone until the first token.
func NewVerifier(config Config, log *slog.Logger) (*Verifier, error) {
	if config.Issuer == "" || config.Audience == "" {
		return nil, errors.New("an issuer and an audience are both needed")
	}
	keys, err := newKeySource(config, log.With("issuer", config.Issuer))
	if err != nil {
		return nil, err
	}
	verdicts, err := lru.New[[sha256.Size]byte, verdict](remembered)
	return &Verifier{config, keys, verdicts}, err
}

// Verify returns whose token this is. With [ErrScope] it returns that too.
func (v *Verifier) Verify(ctx context.Context, token string) (*Identity, error) {
	if len(token) > MaxTokenBytes {
		return nil, invalid("it is too long")
	}
	now, digest := time.Now(), sha256.Sum256([]byte(token))
	found, known := v.verdicts.Get(digest)
	if !known || found.keys != v.keys.current(ctx, now) {
		var err error
		if found, err = v.judge(ctx, token, now); err != nil {
			return nil, err
		}
		v.verdicts.Add(digest, found)
	}
	if !now.Before(found.identity.Expires) {
		return nil, errExpired
	}
	if slices.ContainsFunc(v.config.Scopes, func(scope string) bool { return !found.identity.HasScope(scope) }) {
		return found.identity, ErrScope
	}
	return found.identity, nil
}

// CheckKeys reads the keys if they are due, and returns why the last attempt failed.
func (v *Verifier) CheckKeys(ctx context.Context) error {
	v.keys.current(ctx, time.Now())
	return v.keys.latest.Load().failure
}

func (v *Verifier) judge(ctx context.Context, token string, now time.Time) (verdict, error) {
	signed, err := jose.ParseSignedCompact(token, algorithms)
	if err != nil {
		return verdict{}, invalid("it is not a JWT signed with a public-key algorithm")
	}
	// These come before the signature so that another issuer's token costs no fetch.
	claims, err := parseClaims(signed.UnsafePayloadWithoutVerification())
	if err != nil {
		return verdict{}, err
	}
	if err := claims.check(&v.config, now); err != nil {
		return verdict{}, err
	}
	keys, err := v.keys.verify(ctx, signed, now)
	if err != nil {
		return verdict{}, err
	}
	return verdict{claims.identity(), keys}, nil
}

var errExpired = invalid("it has expired")

func invalid(reason string) error { return fmt.Errorf("%w: %s", ErrInvalid, reason) }
