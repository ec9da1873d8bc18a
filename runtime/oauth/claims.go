package oauth

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// clockSkew is how far ahead the issuer's clock may be. Expiry gets no such grace.
const clockSkew = time.Minute

// Identity is the holder of a valid token. It is shared, and must not be changed.
type Identity struct {
	Subject string
	Expires time.Time
	scalars map[string]string
	lists   map[string][]string
	scopes  []string
}

// Claim returns a top-level claim that is a string, a number with its digits as
// written, or a boolean. A list or an object is no one value, so it is not found.
func (i *Identity) Claim(name string) (value string, found bool) {
	value, found = i.scalars[name]
	return value, found
}

// Has reports whether a claim equals value or, if it is a list, holds it.
func (i *Identity) Has(claim, value string) bool {
	only, found := i.scalars[claim]
	return found && only == value || slices.Contains(i.lists[claim], value)
}

// HasScope reports whether the token's scope or scp claim grants a scope.
func (i *Identity) HasScope(scope string) bool { return slices.Contains(i.scopes, scope) }

// Issuer returns who a token says issued it, or "" if it is no JWT. It checks
// nothing, and is good only for choosing a [Verifier].
func Issuer(token string) string {
	parts := strings.SplitN(token, ".", 4)
	if len(parts) != 3 || len(token) > MaxTokenBytes {
		return ""
	}
	var said struct {
		Issuer string `json:"iss"`
	}
	if payload, err := base64.RawURLEncoding.DecodeString(parts[1]); err != nil || json.Unmarshal(payload, &said) != nil {
		return ""
	}
	return said.Issuer
}

// claims is a token's payload.
type claims map[string]jsontext.Value

// parseClaims refuses a repeated name, which two readers could take differently.
func parseClaims(payload []byte) (c claims, err error) {
	if json.Unmarshal(payload, &c) != nil {
		return nil, invalid("its claims are not a JSON object with distinct names")
	}
	return c, nil
}

// check says whether the token is for this resource, now.
func (c claims) check(config *Config, now time.Time) error {
	expires, hasExpiry := c.moment("exp")
	notBefore, hasStart := c.moment("nbf")
	issuer, _ := scalar(c["iss"])
	subject, _ := scalar(c["sub"])
	switch {
	case issuer != config.Issuer:
		return invalid("it is from another issuer")
	case !slices.Contains(c.values("aud"), config.Audience):
		return invalid("it is for another audience")
	case subject == "" || !hasExpiry:
		return invalid("it lacks sub or exp")
	case !now.Before(expires):
		return errExpired
	case c["nbf"] != nil && (!hasStart || notBefore.After(now.Add(clockSkew))):
		return invalid("it is not valid yet")
	}
	return nil
}

func (c claims) identity() *Identity {
	i := &Identity{scalars: map[string]string{}, lists: map[string][]string{}}
	for name, value := range c {
		if text, ok := scalar(value); ok {
			i.scalars[name] = text
		} else {
			i.lists[name] = c.values(name)
		}
	}
	i.Subject = i.scalars["sub"]
	i.Expires, _ = c.moment("exp")
	i.scopes = strings.Fields(strings.Join(append(c.values("scope"), c.values("scp")...), " "))
	return i
}

// values returns a claim that is one value, or a list of them.
func (c claims) values(name string) (texts []string) {
	var list []jsontext.Value
	if json.Unmarshal(c[name], &list) != nil {
		list = []jsontext.Value{c[name]}
	}
	for _, value := range list {
		if text, ok := scalar(value); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

func (c claims) moment(name string) (time.Time, bool) {
	const year10000 = 253402300800
	seconds, err := strconv.ParseFloat(string(c[name]), 64)
	return time.Unix(int64(max(0, min(seconds, year10000))), 0), err == nil
}

func scalar(value jsontext.Value) (text string, ok bool) {
	switch value.Kind() {
	case '"':
		err := json.Unmarshal(value, &text)
		return text, err == nil
	case '0', 't', 'f':
		return string(value), true
	}
	return "", false
}
