package hcl

import (
	"maps"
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
	slices.Sort(j.Scopes)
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
	byIssuer := map[string][]*Account{}
	for _, account := range accounts {
		j := account.JWT
		if j == nil || j.Issuer == "" || j.Audience == "" {
			continue
		}
		earlier := byIssuer[j.Issuer]
		byIssuer[j.Issuer] = append(earlier, account)
		twin := slices.IndexFunc(earlier, func(other *Account) bool {
			return other.JWT.Audience == j.Audience && maps.Equal(other.JWT.Claims, j.Claims) && slices.Equal(other.JWT.Scopes, j.Scopes)
		})
		if twin >= 0 {
			l.errorf(j.Range, "Accounts take the same tokens", "Account %q at %s has this issuer, audience, claims and scopes too. Tell them apart, as with:\n\n  claims = { role = %q }",
				earlier[twin].Name.Value, place(earlier[twin].JWT.Range), account.Name.Value)
		} else if len(earlier) > 0 && (earlier[0].JWT.JWKSURL != j.JWKSURL || earlier[0].JWT.PublicKeyFile != j.PublicKeyFile) {
			l.errorf(j.Range, "Issuer with two sets of keys", "Account %q at %s gets the keys of %q from elsewhere. Give both the same jwks_url or public_key_file.",
				earlier[0].Name.Value, place(earlier[0].JWT.Range), j.Issuer)
		}
	}
}
