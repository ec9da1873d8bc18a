package hcl

import (
	"cmp"
	"fmt"
	"slices"
)

func decodeJWT(b *block) *JWT {
	jwks, keyFile := b.optional("jwks_url"), b.optional("public_key_file")
	b.exclusive(jwks, keyFile, "Keep the one that has the issuer's keys.")
	// Only discovery needs the issuer to be a URL. An application that signs its own tokens can have any name.
	asIssuer := asOAuthURL
	if jwks != nil || keyFile != nil {
		asIssuer = asNonBlank
	}
	j := &JWT{
		Range:         b.syntax.DefRange(),
		Issuer:        valueOf(one(b.required("issuer"), asIssuer)),
		Audience:      valueOf(one(b.required("audience"), asNonBlank)),
		JWKSURL:       valueOf(one(jwks, asOAuthURL)),
		PublicKeyFile: valueOf(one(keyFile, b.asPath)),
		Scopes:        valuesOf(valueOf(list(b.optional("scopes"), following(scopeName)))),
	}
	j.Scopes = slices.Compact(slices.Sorted(slices.Values(j.Scopes)))
	claims, _ := b.optional("claims").entries()
	for _, e := range claims {
		put(&j.Claims, e.key.Value, valueOf(one(e.value, asNonBlank)))
	}
	return j
}

func put[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// checkIssuersApart refuses two accounts that no token could tell apart, and
// an issuer whose keys depend on the account.
func (l *loader) checkIssuersApart(accounts []*Account) {
	byIssuer, byConditions := map[string]*Account{}, map[string]*Account{}
	for _, account := range accounts {
		j := account.JWT
		if j == nil || j.Issuer == "" || j.Audience == "" {
			continue
		}
		conditions := fmt.Sprintf("%q %q %q %q", j.Issuer, j.Audience, j.Claims, j.Scopes)
		twin, first := byConditions[conditions], cmp.Or(byIssuer[j.Issuer], account)
		byConditions[conditions], byIssuer[j.Issuer] = cmp.Or(twin, account), first
		if twin != nil {
			l.errorf(j.Range, "Accounts take the same tokens", "Account %q at %s has this issuer, audience, claims and scopes too. Tell them apart, as with:\n\n  claims = { role = %q }",
				twin.Name.Value, place(twin.JWT.Range), account.Name.Value)
		} else if first.JWT.JWKSURL != j.JWKSURL || first.JWT.PublicKeyFile != j.PublicKeyFile {
			l.errorf(j.Range, "Issuer with two sets of keys", "Account %q at %s gets the keys of %q from elsewhere. Give both the same jwks_url or public_key_file.",
				first.Name.Value, place(first.JWT.Range), j.Issuer)
		}
	}
}
