package diff

import (
	"maps"
	"slices"
	"time"

	"mcpdb/compiler/plan"
)

// accessRecorder compares accounts, knowing what the newer project has.
type accessRecorder struct {
	recorder
	tools   map[string]set // by server
	issuers map[string]int // how many accounts take each one's tokens
}

func (r recorder) access(was, now plan.Access, plans []*plan.Plan) {
	a := accessRecorder{r.of(plan.AccountChange), map[string]set{}, map[string]int{}}
	for _, p := range plans {
		a.tools[p.Server.Name] = setOf(each(p.Server.Tools, toolName))
	}
	for _, account := range now.Accounts {
		if account.JWT != nil {
			a.issuers[account.JWT.Issuer]++
		}
	}
	for was, now := range match(take(&was.Accounts, &now.Accounts), func(a plan.Account) string { return a.Name }) {
		switch {
		case now == nil:
			a.place.Account = was.Name
			a.narrower("the account is removed, with its %s", count(len(was.Grants), "grant"))
			if was.JWT != nil && a.issuers[was.JWT.Issuer] > 0 {
				a.jwt(pair[*plan.JWT]{was: was.JWT})
			}
		case was == nil:
			a.place.Account = now.Name
			a.wider("the account is new")
			a.account(plan.Account{Name: now.Name}, *now)
		default:
			a.place.Account = now.Name
			a.account(*was, *now)
		}
	}
	r.gateway(take(&was.Gateway, &now.Gateway))
	rest(r.of(plan.SettingChange), "", was, now)
}

func (r accessRecorder) account(was, now plan.Account) {
	r.of(plan.TokenChange).tokens(take(&was.Tokens, &now.Tokens))
	r.jwt(take(&was.JWT, &now.JWT))
	r.grants(take(&was.Grants, &now.Grants))
	r.other("", take(&was.Other, &now.Other))
	rest(r.recorder, "", was, now)
}

// other calls wider any change in the settings of a block that have no typed field.
func (r recorder) other(block string, settings pair[plan.Settings]) {
	for _, name := range keysOfBoth(settings) {
		r.value(plan.Wider, "the setting "+name+block, quoted(settings.was[name]), quoted(settings.now[name]))
	}
}

func keysOfBoth[M ~map[string]string](both pair[M]) []string {
	keys := slices.AppendSeq(slices.Collect(maps.Keys(both.was)), maps.Keys(both.now))
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (r recorder) tokens(tokens pair[[]plan.Token]) {
	for was, now := range match(tokens, func(t plan.Token) string { return t.ID }) {
		switch {
		case now == nil:
			r.narrower("the token %s is revoked", was.ID)
		case was == nil:
			r.wider("the token %s is new (expiry: %s)", now.ID, expiry(now.Expires))
		default:
			r.token("the token "+now.ID, *was, *now)
		}
	}
}

func (r recorder) token(name string, was, now plan.Token) {
	if seal := take(&was.Seal, &now.Seal); seal.was != seal.now {
		r.wider("%s has another secret", name)
	}
	if end := take(&was.Expires, &now.Expires); !end.was.Equal(end.now) {
		sooner := !end.now.IsZero() && (end.was.IsZero() || end.now.Before(end.was))
		r.value(narrowerIf(sooner), "the expiry of "+name, expiry(end.was), expiry(end.now))
	}
	r.other(" of "+name, take(&was.Other, &now.Other))
	rest(r, name, was, now)
}

func expiry(end time.Time) string {
	if end.IsZero() {
		return "never"
	}
	return end.Format(time.RFC3339Nano)
}

// jwt knows that the account which matches a token best gets it. So where accounts
// share an issuer, to ask more of a token can hand it to one with other grants.
func (r accessRecorder) jwt(jwt pair[*plan.JWT]) {
	r.kind = plan.TokenChange
	const movesTokens = ", which can move callers between the accounts that share the issuer"
	switch {
	case jwt.was == nil && jwt.now == nil:
	case jwt.was == nil:
		needs := slices.Concat(each(jwt.now.Scopes, scopeNeeded), claimsNeeded(jwt.now.Claims))
		if len(needs) == 0 {
			needs = []string{"any scope and claims"}
		}
		r.listing(plan.Wider, "the account now takes tokens that "+literally(jwt.now.Issuer+" issues for "+jwt.now.Audience)+" with %s", needs)
	case jwt.now == nil && r.issuers[jwt.was.Issuer] > 0:
		r.wider("the account no longer takes tokens of %s"+movesTokens, jwt.was.Issuer)
	case jwt.now == nil:
		r.narrower("the account no longer takes tokens of %s", jwt.was.Issuer)
	default:
		was, now := *jwt.was, *jwt.now
		scopes, claims := take(&was.Scopes, &now.Scopes), take(&was.Claims, &now.Claims)
		gained, lost := gainedAndLost(pair[[]string]{
			slices.Concat(each(scopes.was, scopeNeeded), claimsNeeded(claims.was)),
			slices.Concat(each(scopes.now, scopeNeeded), claimsNeeded(claims.now)),
		})
		r.listing(plan.Wider, "a token no longer needs %s", lost)
		if r.issuers[now.Issuer] > 1 {
			r.listing(plan.Wider, "a token now needs %s"+movesTokens, gained)
		} else {
			r.listing(plan.Narrower, "a token now needs %s", gained)
		}
		if was.PublicKey != nil && now.PublicKey != nil {
			key := take(&was.PublicKey, &now.PublicKey)
			r.trust("the account", pair[[]plan.PublicKey]{[]plan.PublicKey{*key.was}, []plan.PublicKey{*key.now}})
		}
		r.other(" of the jwt block", take(&was.Other, &now.Other))
		rest(r.recorder, "the jwt block", was, now)
	}
}

func scopeNeeded(scope string) string { return "the scope " + quoted(scope) }

func claimsNeeded(claims map[string]string) []string {
	return each(slices.Sorted(maps.Keys(claims)), func(name string) string { return "the claim " + quoted(name) + " = " + quoted(claims[name]) })
}
