package gateway

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"

	"mcpdb/hcl"
	"mcpdb/runtime/link"
	"mcpdb/runtime/oauth"
)

// issuer is whoever signs the JWTs of some accounts.
type issuer struct{ audiences []*audience }

// audience is the accounts that share an issuer and an audience. They share one
// verifier too, so a signature is checked once however many they are.
type audience struct {
	source   tokenSource
	verifier *oauth.Verifier // nil if its key file cannot be read
	holders  []*holder
}

type tokenSource struct{ issuer, audience, jwksURL, keyFile string }

// holder says which of an audience's tokens stand for an account.
type holder struct {
	account *account
	claims  []link.Field
	scopes  []string
}

func (t *table) addHolder(a *account, config *hcl.JWT, last *table, log *slog.Logger) {
	source := tokenSource{config.Issuer, config.Audience, config.JWKSURL, config.PublicKeyFile}
	to := t.findAudience(source)
	if to == nil {
		to = &audience{source: source}
		if before := last.findAudience(source); before != nil {
			to.verifier = before.verifier // it has the keys, and the issuer may be down
		}
		if to.verifier == nil {
			var err error
			to.verifier, err = oauth.NewVerifier(oauth.Config{
				Issuer: config.Issuer, Audience: config.Audience, JWKSURL: config.JWKSURL, PublicKeyFile: config.PublicKeyFile,
			}, log)
			if err != nil {
				t.closed = append(t.closed, fmt.Errorf("the JWTs of %q are refused: %w", config.Issuer, err))
			}
		}
		if t.issuers[config.Issuer] == nil {
			t.issuers[config.Issuer] = new(issuer)
		}
		t.issuers[config.Issuer].audiences = append(t.issuers[config.Issuer].audiences, to)
	}
	h := &holder{account: a, scopes: config.Scopes}
	for name, value := range config.Claims {
		h.claims = append(h.claims, link.Field{Name: name, Value: value})
	}
	to.holders = append(to.holders, h)
}

func (t *table) findAudience(source tokenSource) *audience {
	if i := t.issuers[source.issuer]; i != nil {
		for _, a := range i.audiences {
			if a.source == source {
				return a
			}
		}
	}
	return nil
}

// keyFileFaults lists the key files that have gone bad since they were first read.
func (t *table) keyFileFaults(ctx context.Context) (faults []string) {
	for _, name := range slices.Sorted(maps.Keys(t.issuers)) {
		a := t.issuers[name].audiences[0] // they all have the same keys
		if a.source.keyFile == "" || a.verifier == nil {
			continue
		}
		if err := a.verifier.CheckKeys(ctx); err != nil {
			faults = append(faults, fmt.Sprintf("the JWTs of %q are refused: public key file %s: %v", name, a.source.keyFile, err))
		}
	}
	return faults
}

// issuerOf spares the common gateway, with one issuer, from decoding each token.
func (t *table) issuerOf(token string) *issuer {
	if len(t.issuers) == 1 {
		for _, only := range t.issuers {
			return only
		}
	}
	return t.issuers[oauth.Issuer(token)]
}

func (t *table) authenticateJWT(ctx context.Context, token string) (c credential, refused *refusal) {
	from := t.issuerOf(token)
	if from == nil {
		return c, badJWT
	}
	matching := make([]*holder, 0, 8)
	for _, a := range from.audiences {
		if a.verifier == nil {
			return c, noKeys
		}
		identity, err := a.verifier.Verify(ctx, token)
		if errors.Is(err, oauth.ErrUnavailable) {
			return c, noKeys
		} else if err != nil {
			continue
		}
		c.identity = identity
		for _, h := range a.holders {
			if !slices.ContainsFunc(h.claims, func(claim link.Field) bool { return !identity.Has(claim.Name, claim.Value) }) {
				matching = append(matching, h)
			}
		}
	}
	if c.identity == nil {
		return c, badJWT
	}
	c.account, refused = choose(matching, c.identity)
	return c, refused
}

// choose picks among the holders whose claims a token has: the most specific by
// claims, and of those the most specific by the scopes that it has. A missing scope
// never leads to an account with fewer claims, which may be granted more. Neither
// names nor order play a part: where there is no one answer, there is none.
func choose(matching []*holder, identity *oauth.Identity) (*account, *refusal) {
	if len(matching) == 0 {
		return nil, noAccount
	}
	matching = mostSpecific(matching, func(h *holder) []link.Field { return h.claims })
	if len(matching) == 0 {
		return nil, ambiguous
	}
	matching = slices.DeleteFunc(matching, func(h *holder) bool {
		return slices.ContainsFunc(h.scopes, func(scope string) bool { return !identity.HasScope(scope) })
	})
	if len(matching) == 0 {
		return nil, tooLittleScope
	}
	if matching = mostSpecific(matching, func(h *holder) []string { return h.scopes }); len(matching) != 1 {
		return nil, ambiguous
	}
	return matching[0].account, nil
}

// mostSpecific keeps the holders whose conditions include those of all the others.
func mostSpecific[C comparable](holders []*holder, conditions func(*holder) []C) []*holder {
	most := conditions(slices.MaxFunc(holders, func(a, b *holder) int { return len(conditions(a)) - len(conditions(b)) }))
	for _, h := range holders {
		if slices.ContainsFunc(conditions(h), func(c C) bool { return !slices.Contains(most, c) }) {
			return nil
		}
	}
	return slices.DeleteFunc(holders, func(h *holder) bool { return len(conditions(h)) < len(most) })
}
