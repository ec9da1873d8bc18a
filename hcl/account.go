package hcl

import (
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"time"
)

// MaxContextBytes is the length of the longest context value.
const MaxContextBytes = 4000

func decodeAccount(b *block) *Account {
	b.rename(b.optional("name"))
	a := &Account{
		Name:   b.name(anyName),
		Tokens: decodeNamed(b, "token", decodeToken),
		JWT:    decodeSingle(b, "jwt", decodeJWT),
		source: b.syntax,
	}
	a.Grants = distinct(b.loader, "grant", decodeEach(b, "grant", a.decodeGrant), exactly)
	return a
}

func decodeToken(b *block) *Token {
	return &Token{
		ID:      b.name(tokenID),
		SHA256:  valueOf(one(b.required("sha256"), parsed(parseDigest))),
		Expires: valueOf(one(b.optional("expires"), parsed(parseExpiry))),
	}
}

func parseDigest(s string) (digest [sha256.Size]byte, err error) {
	decoded, err := hex.DecodeString(s)
	if err != nil || len(decoded) != len(digest) {
		return digest, mistake(`Use the 64 hexadecimal digits of a SHA-256 hash. "mcpdb token new" writes this block.`)
	}
	return [sha256.Size]byte(decoded), nil
}

func parseExpiry(s string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, time.DateOnly} {
		// The zero time would mean that the token never expires.
		if t, err := time.Parse(layout, s); err == nil && !t.IsZero() {
			return t.UTC(), nil
		}
	}
	return time.Time{}, mistake(`Use a date such as "2030-01-31" or a time such as "2030-01-31T18:00:00Z".`)
}

func tokensOf(accounts []*Account) []*Token {
	var tokens []*Token
	for _, account := range accounts {
		tokens = append(tokens, account.Tokens...)
	}
	return tokens
}

// checkTokensApart makes sure that an id leads to one account.
func (l *loader) checkTokensApart(accounts []*Account) {
	distinct(l, "token", tokensOf(accounts), exactly)
}

func (a *Account) decodeGrant(b *block) *Grant {
	rate, burst := b.optional("rate"), b.optional("burst")
	g := &Grant{
		Range:    b.syntax.DefRange(),
		Server:   b.name(serverName),
		Tools:    valueOf(nonEmptyList(b.required("tools"), following(toolPattern), `List at least one tool or pattern. ["*"] grants them all.`)),
		ReadOnly: valueOf(one(b.optional("read_only"), asBool)),
		Rate:     valueOf(one(rate, asRate)),
		Burst:    valueOf(one(burst, between(1, 1e9))),
	}
	if burst != nil && rate == nil {
		burst.errorf("Burst without a rate", "Add rate, in requests a second, or remove this line.")
	}
	sources, complete := g.decodeContextSources(b)
	if g.ContextFromClaims != nil && (a.JWT == nil || len(a.Tokens) > 0) {
		b.errorf(b.label.Range, "No claims to read", "Only a JWT has claims, so context_from_claims needs an account with a jwt block and no token blocks.")
	}
	if server := b.grantedServer(); server != nil {
		b.checkContextsDeclared(server, sources)
		if complete {
			b.checkContextsSupplied(server, sources)
		}
	}
	return g
}

func toolPattern(pattern string) error {
	if _, err := path.Match(pattern, ""); err != nil || pattern == "" {
		return mistakef(`%q is not a tool name or a pattern such as "hotels_*".`, pattern)
	}
	return nil
}

var asContextName = parsed(func(name string) (string, error) {
	return canonicalContext(name), contextName(name)
})

var asContextValue = parsed(func(value string) (string, error) {
	if value == "" || len(value) > MaxContextBytes {
		return "", mistakef("A context value has from 1 to %d bytes.", MaxContextBytes)
	}
	return value, nil
})

// decodeContextSources returns the contexts that the grant has a source for,
// and false if a mistake may have hidden more.
func (g *Grant) decodeContextSources(b *block) (sources []Text, complete bool) {
	complete = true
	decodeMap := func(name string, decode decoder[string]) (values map[string]Text) {
		entries, whole := b.optional(name).entries()
		complete = complete && whole
		for _, e := range entries {
			name, value := one(e.keyArgument(), asContextName), one(e.value, decode)
			if name == nil {
				complete = false
				continue
			}
			put(&values, name.Value, orZero(value))
			sources = append(sources, *name)
		}
		return values
	}
	g.Context = decodeMap("context", asContextValue)
	g.ContextFromClaims = decodeMap("context_from_claims", asNonBlank)

	arg := b.optional("context_from_url")
	fromURL := list(arg, asContextName)
	g.ContextFromURL = valueOf(fromURL)
	if arg != nil && fromURL == nil {
		complete = false
	}
	return distinct(b.loader, "source for a context", append(sources, g.ContextFromURL...), asWritten), complete
}

// grantedServer returns the server of a grant block, if the project has it.
func (b *block) grantedServer() *Server {
	if b.trial {
		return nil
	}
	name, servers := b.label.Value, b.project.Servers
	server := b.project.Server(name)
	if server == nil && len(servers) > 0 && !b.lostFile && !b.lostNames {
		b.report(Warningf(b.label.Range, "Grant for an undeclared server",
			"This project has no server %q, so the grant applies only if another release has one.%s", name, Suggest(name, namesOf(servers))))
	}
	return server
}

func (b *block) checkContextsDeclared(server *Server, sources []Text) {
	declared := valuesOf(server.Contexts)
	for _, source := range sources {
		if !slices.Contains(declared, source.Value) {
			b.errorf(source.Range, "Unknown context", "Server %q has no context %q.%s", server.Name.Value, source.Value, Suggest(source.Value, declared))
		}
	}
}

func (b *block) checkContextsSupplied(server *Server, sources []Text) {
	for _, context := range server.Contexts {
		if !slices.Contains(valuesOf(sources), context.Value) {
			b.errorf(b.label.Range, "Context without a source", `Server %q needs a value for %s. Fix it in the grant:

  context = { %[2]s = "..." }

or take it from the caller's JWT:

  context_from_claims = { %[2]s = "sub" }

or let the caller choose any value:

  context_from_url = [%[2]q]`, server.Name.Value, context.Value)
		}
	}
}
