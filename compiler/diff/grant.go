package diff

import (
	"path"
	"slices"
	"strings"

	"mcpdb/compiler/plan"
)

func (r accessRecorder) grants(grants pair[[]plan.Grant]) {
	r.kind = plan.GrantChange
	for was, now := range match(grants, func(g plan.Grant) string { return g.Server }) {
		switch {
		case now == nil:
			r.place.Server = was.Server
			r.narrower("the grant is removed")
		case was == nil:
			r.place.Server = now.Server
			r.newGrant(now)
		default:
			r.place.Server = now.Server
			r.grant(*was, *now)
		}
	}
}

func (r accessRecorder) newGrant(g *plan.Grant) {
	terms := strings.Join(each(g.Pins, func(pin plan.Pin) string { return "; " + pin.Context + " is " + source(pin) }), "")
	if g.ReadOnly {
		terms += "; it is read-only"
	}
	if g.Rate > 0 {
		terms += "; the rate is " + number(g.Rate)
	}
	if len(g.Tools) == 0 {
		r.wider("a new grant opens whatever tools match %s%s", strings.Join(each(g.Patterns, quoted), ", "), terms)
	} else {
		r.listing(plan.Wider, "a new grant opens "+count(len(g.Tools), "tool")+": %s"+literally(terms), g.Tools)
	}
}

func (r accessRecorder) grant(was, now plan.Grant) {
	r.grantedTools(&was, &now)
	r.pins(take(&was.Pins, &now.Pins), now.Rate > 0)

	rate, burst := take(&was.Rate, &now.Rate), take(&was.Burst, &now.Burst)
	limit(r.recorder, "the grant's rate", rate)
	if burst.was > 0 && burst.now > 0 {
		limit(r.recorder, "the grant's burst", burst)
	} else if burst.was != burst.now {
		// The default follows the rate, so nothing is proven unless there was no limit at all.
		r.of(plan.LimitChange).value(narrowerIf(rate.was == 0 && rate.now > 0), "the grant's burst", burstOf(burst.was), burstOf(burst.now))
	}
	r.other(" of the grant", take(&was.Other, &now.Other))
	rest(r.recorder, "the grant", was, now)
}

func burstOf(burst int) string {
	if burst == 0 {
		return "the default"
	}
	return number(burst)
}

// grantedTools says in one sentence how a grant grew and in one how it shrank. A
// pattern counts even if it opens nothing today, since it may under another release.
func (r accessRecorder) grantedTools(was, now *plan.Grant) {
	gained, lost := gainedAndLost(take(&was.Tools, &now.Tools))
	// That a tool is gone has been said of its server.
	lost = slices.DeleteFunc(lost, func(name string) bool { return !r.tools[now.Server][name] })
	patterns, readOnly := take(&was.Patterns, &now.Patterns), take(&was.ReadOnly, &now.ReadOnly)
	broader, tighter := uncovered(patterns.now, patterns.was), uncovered(patterns.was, patterns.now)

	say := func(direction plan.Direction, applies bool, mode, verb string, patterns []string, result string, tools []string) {
		var causes []string
		if applies {
			causes = append(causes, mode)
		}
		if patterns = without(patterns, setOf(tools)); len(patterns) > 0 {
			causes = append(causes, verb+" "+list(each(patterns, quoted)))
		}
		if len(tools) > 0 {
			causes = append(each(causes, literally), result+" "+count(len(tools), "tool")+": %s")
			r.listing(direction, "the grant "+list(causes), tools)
		} else if causes != nil {
			r.add(direction, "the grant %s", list(causes))
		}
	}
	say(plan.Wider, readOnly.was && !readOnly.now, "is no longer read-only", "now covers", broader, "gains", gained)
	say(plan.Narrower, readOnly.now && !readOnly.was, "is now read-only", "no longer covers all of", tighter, "loses", lost)
	if len(broader)+len(tighter) == 0 && !slices.Equal(patterns.was, patterns.now) {
		r.neutral("the grant's patterns are written another way, and cover the same")
	}
	if elsewhere := take(&was.Elsewhere, &now.Elsewhere); elsewhere.now && !elsewhere.was {
		r.neutral("the grant stays, but this project no longer builds its server")
	} else if elsewhere.was && !elsewhere.now && len(gained) == 0 {
		r.neutral("this project now builds the grant's server")
	}
}

// uncovered returns the patterns that may match a name which none of others does.
func uncovered(patterns, others []string) []string {
	const special = `*?[\`
	wildcards := slices.DeleteFunc(slices.Clone(others), func(other string) bool { return !strings.ContainsAny(other, special) })
	return slices.DeleteFunc(without(patterns, setOf(others)), func(pattern string) bool {
		return slices.ContainsFunc(wildcards, func(other string) bool {
			if !strings.ContainsAny(pattern, special) {
				matches, _ := path.Match(other, pattern) // a malformed pattern matches nothing
				return matches
			}
			prefix, open := strings.CutSuffix(other, "*")
			return open && !strings.ContainsAny(prefix, special) && strings.HasPrefix(pattern, prefix)
		})
	})
}

func (r accessRecorder) pins(pins pair[[]plan.Pin], limited bool) {
	r.kind = plan.ScopeChange
	for was, now := range match(pins, func(pin plan.Pin) string { return pin.Context }) {
		switch {
		case now == nil:
			r.wider("the context %s is no longer %s", was.Context, source(*was))
		case was == nil:
			r.wider("the context %s is now %s", now.Context, source(*now))
		case source(*was) == source(*now):
			rest(r.recorder, "the context "+now.Context, *was, *now)
		default:
			// With a claim, the rate counts for each customer, and no longer for all.
			fixed := now.Source == plan.FromGrant || now.Source == plan.FromClaim && !limited
			r.add(narrowerIf(was.Source == plan.FromURL && fixed), "the context %s was %s, and is now %s", now.Context, source(*was), source(*now))
		}
	}
}

func source(pin plan.Pin) string {
	switch pin.Source {
	case plan.FromGrant:
		return "fixed to " + quoted(pin.Value)
	case plan.FromClaim:
		return "taken from the claim " + quoted(pin.Value)
	case plan.FromURL:
		return "the caller's own choice"
	}
	return "taken from " + string(pin.Source)
}
