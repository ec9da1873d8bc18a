package diff

import (
	"strings"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/tool"
)

func (r recorder) servers(before, after []*plan.Plan) {
	r = r.of(plan.ServerChange)
	for was, now := range match(pair[[]*plan.Plan]{before, after}, func(p *plan.Plan) string { return p.Server.Name }) {
		switch {
		case now == nil:
			r.place.Server = (*was).Server.Name
			r.narrower("the server is removed, with its %s", count(len((*was).Server.Tools), "tool"))
		case was == nil:
			r.place.Server = (*now).Server.Name
			r.newServer(*now)
		default:
			r.place.Server = (*now).Server.Name
			r.server(**was, **now)
		}
	}
}

func (r recorder) newServer(p *plan.Plan) {
	s, pinned := p.Server, ""
	if len(s.Contexts) > 0 {
		pinned = ", and takes " + the("context", s.Contexts)
	}
	r.showing("", s.Instructions).wider("the server is new: it has %s on %s%s", count(len(s.Tools), "tool"), s.Database.URL, pinned)
	r.parts(pair[tool.Parts]{now: s.Parts})
	r.objects(pair[[]plan.Object]{now: p.Objects}, newToolset(&tool.Server{}, s))
	r.packages(pair[[]plan.Code]{now: p.Packages}, pair[[]plan.Object]{now: p.Objects})
	r.warnings(pair[[]string]{now: p.Warnings})
}

func (r recorder) server(was, now plan.Plan) {
	reported := len(*r.changes)
	r = r.of(plan.SettingChange)
	r.otherCode(&was, &now)
	take(&was.OtherCode, &now.OtherCode)
	r.packages(take(&was.Packages, &now.Packages), pair[[]plan.Object]{was.Objects, now.Objects})

	servers := take(&was.Server, &now.Server)
	r.objects(take(&was.Objects, &now.Objects), newToolset(servers.was, servers.now))
	r.settings(*servers.was, *servers.now)
	r.warnings(take(&was.Warnings, &now.Warnings))
	owner := take(&was.Owner, &now.Owner)
	r.value(plan.Wider, "the owner, which is part of the server's URL,", quoted(owner.was), quoted(owner.now))
	rest(r, "the server", was, now)

	// It is a digest of all the above, and so is news only if they are not.
	if len(*r.changes) == reported {
		r.value(plan.Neutral, "only the order of the config, and so the server's version,", servers.was.Version, servers.now.Version)
	}
}

func (r recorder) settings(was, now tool.Server) {
	take(&was.Tools, &now.Tools)
	take(&was.Version, &now.Version)
	r.prose("the instructions", take(&was.Instructions, &now.Instructions))
	url := take(&was.Database.URL, &now.Database.URL)
	r.value(plan.Wider, "the database", url.was, url.now)

	limit(r, "the limit max_rows", take(&was.Limits.MaxRows, &now.Limits.MaxRows))
	limit(r, "the limit max_result_bytes", take(&was.Limits.MaxResultBytes, &now.Limits.MaxResultBytes))
	limit(r, "the limit max_request_bytes", take(&was.Limits.MaxRequestBytes, &now.Limits.MaxRequestBytes))
	limit(r, "the limit timeout", take(&was.Limits.Timeout, &now.Limits.Timeout))
	limit(r, "the limit rate", take(&was.Limits.Rate, &now.Limits.Rate))
	limit(r, "the limit pool.max_size", take(&was.Pool.MaxSize, &now.Pool.MaxSize))
	limit(r, "the limit pool.max_wait", take(&was.Pool.MaxWait, &now.Pool.MaxWait))
	idle, timeout := take(&was.Pool.MinIdle, &now.Pool.MinIdle), take(&was.Pool.IdleTimeout, &now.Pool.IdleTimeout)
	r.value(plan.Neutral, "the setting pool.min_idle", number(idle.was), number(idle.now))
	r.value(plan.Neutral, "the setting pool.idle_timeout", number(timeout.was), number(timeout.now))

	gained, lost := gainedAndLost(take(&was.Contexts, &now.Contexts))
	r.of(plan.ScopeChange).listing(plan.Wider, "calls now come with the context %s, which the database's code can read", gained)
	r.of(plan.ScopeChange).listing(plan.Wider, "calls no longer come with the context %s", lost)
	gained, lost = gainedAndLost(take(&was.AuditArgs, &now.AuditArgs))
	r.listing(plan.Wider, "the audit trail now holds the values of %s", gained)
	r.listing(plan.Wider, "the audit trail no longer records the values of %s", lost)

	r.safeguard(take(&was.TerseErrors, &now.TerseErrors),
		"errors no longer give the database's message", "errors now give the database's message, which may quote values")
	if structured := take(&was.Structured, &now.Structured); structured.was != structured.now {
		r.neutral("structured output is turned %s", onOrOff(structured.now))
	}
	if wide := take(&was.QuoteWide, &now.QuoteWide); wide.was != wide.now {
		r.neutral("writing wide numbers as strings is turned %s", onOrOff(wide.now))
	}
	r.parts(take(&was.Parts, &now.Parts))
	rest(r, "", was, now)
}

func onOrOff(on bool) string {
	if on {
		return "on"
	}
	return "off"
}

// parts compares what a server links for use without the gateway. A way to sign in
// is wider when it comes, too: without one, a server listens only on loopback.
func (r recorder) parts(parts pair[tool.Parts]) {
	r, was, now := r.of(plan.SettingChange), parts.was, parts.now
	if token := take(&was.Token, &now.Token); token.now && !token.was {
		r.wider("without the gateway, the server now takes callers from the network who show its token")
	} else if token.was && !token.now {
		r.wider("without the gateway, the server no longer asks for its token")
	}

	switch oauth := take(&was.OAuth, &now.OAuth); {
	case oauth.was != nil && oauth.now != nil:
		was, now := *oauth.was, *oauth.now
		gained, lost := gainedAndLost(take(&was.Scopes, &now.Scopes))
		r.listing(plan.Narrower, "an OAuth token now needs the scope %s", gained)
		r.listing(plan.Wider, "an OAuth token no longer needs the scope %s", lost)
		rest(r, "the oauth block", was, now)
	case oauth.now != nil:
		issuer := "the issuer that its environment names"
		if oauth.now.Issuer != "" {
			issuer = oauth.now.Issuer
		}
		r.wider("without the gateway, the server now takes callers from the network who have a token of %s", issuer)
	case oauth.was != nil:
		r.wider("without the gateway, the server no longer asks for an OAuth token")
	}

	if (was.TLS == nil) != (now.TLS == nil) {
		tls := take(&was.TLS, &now.TLS)
		r.safeguard(pair[bool]{tls.was != nil, tls.now != nil},
			"without the gateway, the server now speaks only HTTPS", "without the gateway, the server now speaks plain HTTP")
	}
	if (was.Metrics == nil) != (now.Metrics == nil) {
		metrics := take(&was.Metrics, &now.Metrics)
		r.safeguard(pair[bool]{metrics.was == nil, metrics.now == nil},
			"without the gateway, the server no longer serves metrics", "without the gateway, the server can now serve metrics")
	}
	rest(r, "", was, now)
}

func (r recorder) warnings(warnings pair[[]string]) {
	if gained, lost := gainedAndLost(warnings); len(gained)+len(lost) > 0 {
		r.of(plan.ProseChange).showing(strings.Join(lost, "\n"), strings.Join(gained, "\n")).neutral("the build's warnings change")
	}
}
