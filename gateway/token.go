package gateway

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"mcpdb/runtime/oauth"
)

// NewToken makes a bearer token, which a client sends as id.secret. Only id and
// hash need be stored.
func NewToken() (id, secret string, hash [32]byte) {
	var random [4 + 32]byte
	rand.Read(random[:])
	id, secret = hex.EncodeToString(random[:4]), base64.RawURLEncoding.EncodeToString(random[4:])
	return id, secret, hashSecret(secret)
}

// minSecretLength is that of 128 bits in base64.
const minSecretLength = 22

var tokenShape = regexp.MustCompile(`^([\w-]+)\.([!-~]+)$`)

// ParseToken returns what to store of a token that was made elsewhere. No error
// holds any part of it.
func ParseToken(text string) (id string, hash [32]byte, err error) {
	parts := tokenShape.FindStringSubmatch(text)
	switch {
	case parts == nil:
		return "", hash, errors.New("a token is one line of the form ID.SECRET, in ASCII and without spaces")
	case oauth.Issuer(text) != "":
		return "", hash, errors.New("this is a JWT; give the account a jwt block instead")
	case len(parts[2]) < minSecretLength:
		return "", hash, fmt.Errorf(`a secret of under %d characters could be guessed from its hash; replace it with "mcpdb token new"`, minSecretLength)
	}
	return parts[1], hashSecret(parts[2]), nil
}

// hashSecret needs no salt or stretching, since a secret cannot be guessed.
func hashSecret(secret string) [32]byte {
	var room [128]byte // keeps the copy off the heap
	return sha256.Sum256(append(room[:0], secret...))
}

// token is a credential of the gateway's own.
type token struct {
	id      string
	account *account
	hash    [32]byte
	expires time.Time
}

// credential is what a request's Authorization header comes to.
type credential struct {
	account  *account // nil unless it is proven
	tokenID  string   // set even so, if that id exists
	identity *oauth.Identity
}

// authenticate checks a request's Authorization headers.
func (t *table) authenticate(ctx context.Context, authorization []string, now time.Time) (credential, *refusal) {
	if len(authorization) == 0 {
		return credential{}, noToken
	}
	scheme, bearer, _ := strings.Cut(authorization[0], " ")
	if len(authorization) > 1 || !strings.EqualFold(scheme, "Bearer") {
		return credential{}, badToken
	}
	bearer = strings.TrimLeft(bearer, " ")
	id, secret, _ := strings.Cut(bearer, ".")
	named := t.tokens[id]
	if named == nil && len(t.issuers) > 0 && strings.Contains(secret, ".") {
		return t.authenticateJWT(ctx, bearer)
	}
	switch hash := hashSecret(secret); { // for an unknown id too, which then takes as long
	case named == nil:
		return credential{}, badToken
	case subtle.ConstantTimeCompare(hash[:], named.hash[:]) != 1:
		return credential{tokenID: named.id}, badToken
	case !named.expires.IsZero() && !now.Before(named.expires):
		return credential{tokenID: named.id}, expiredToken
	}
	return credential{account: named.account, tokenID: named.id}, nil
}
