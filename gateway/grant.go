package gateway

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mcpdb/hcl"
	"mcpdb/runtime/link"
	"mcpdb/runtime/oauth"
)

// grant is one account's way to one server.
type grant struct {
	server *server // nil if no release serves it
	misfit bool    // its contexts are not the server's, so it opens nothing
	fixed  link.Grant
	claims []link.Field // each context that a claim decides, and that claim's name
	limit  *limiter     // nil without a rate
}

// newGrant only warns of a grant that opens nothing, so that accounts and releases
// can change in any order. before is the grant that it replaces, or nil.
func (t *table) newGrant(account string, config *hcl.Grant, before *grant) *grant {
	g := &grant{
		server: findServer(t.servers, config.Server.Value),
		fixed:  link.Grant{Tools: values(config.Tools), ReadOnly: config.ReadOnly, Context: fields(config.Context), ContextFromURL: values(config.ContextFromURL)},
		claims: fields(config.ContextFromClaims),
		limit:  newLimiter(config.Rate, config.Burst),
	}
	if before != nil && g.limit != nil && before.limit != nil && before.limit.pace == g.limit.pace {
		g.limit = before.limit // or each reload would hand out a new burst
	}
	if g.server == nil {
		if !t.incomplete {
			t.warn("account %s has a grant for server %s, which no release serves", account, config.Server.Value)
		}
		return g
	}
	if err := checkFit(account, config, g.server); err != nil {
		g.misfit, t.closed = true, append(t.closed, fmt.Errorf("a grant is closed: %w", err))
	}
	for _, pattern := range g.fixed.Tools {
		alone := link.Grant{Tools: []string{pattern}}
		if !slices.ContainsFunc(g.server.Tools, func(tool string) bool { return alone.Allows(tool, false) }) {
			t.warn("account %s is granted %s, which matches no tool of server %s", account, pattern, g.server.Name)
		}
	}
	return g
}

// checkFit makes sure that no pin is missing, and that none would be ignored.
func checkFit(account string, config *hcl.Grant, s *server) error {
	given := slices.Concat(slices.Collect(maps.Keys(config.Context)), slices.Collect(maps.Keys(config.ContextFromClaims)), values(config.ContextFromURL))
	slices.Sort(given)
	if declared := slices.Sorted(slices.Values(s.Contexts)); !slices.Equal(given, declared) {
		return fmt.Errorf(
			`%s: account %q gives server %q the contexts %q, but it declares %q; name each of those once, in "context", "context_from_claims" or "context_from_url"`,
			config.Server.Range, account, s.Name, given, declared)
	}
	return nil
}

// checkGrantsSurvive holds back servers that would close a grant that is open now.
func checkGrantsSurvive(accounts []*hcl.Account, old, next []*server) error {
	var errs []error
	for _, account := range accounts {
		for _, config := range account.Grants {
			before, after := findServer(old, config.Server.Value), findServer(next, config.Server.Value)
			if before != nil && after != nil && checkFit(account.Name.Value, config, before) == nil {
				errs = append(errs, checkFit(account.Name.Value, config, after))
			}
		}
	}
	return errors.Join(errs...)
}

// appendContext appends the fixed contexts, and then those that claims decide. It
// fails if a claim is missing or cannot be a context's value.
func (g *grant) appendContext(context []link.Field, identity *oauth.Identity) ([]link.Field, bool) {
	context = append(context, g.fixed.Context...)
	for _, claim := range g.claims {
		if identity == nil {
			return context, false
		}
		value, _ := identity.Claim(claim.Value)
		if value == "" || len(value) > hcl.MaxContextBytes || strings.IndexByte(value, 0) >= 0 {
			return context, false
		}
		context = append(context, link.Field{Name: claim.Name, Value: value})
	}
	return context, true
}

func fields(texts map[string]hcl.Text) (sorted []link.Field) {
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		sorted = append(sorted, link.Field{Name: name, Value: texts[name].Value})
	}
	return sorted
}

func values(texts []hcl.Text) []string {
	plain := make([]string, len(texts))
	for i, text := range texts {
		plain[i] = text.Value
	}
	return plain
}
