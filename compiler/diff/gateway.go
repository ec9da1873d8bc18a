package diff

import (
	"cmp"
	"fmt"
	"maps"
	"net"
	"slices"
	"strconv"

	"mcpdb/compiler/plan"
)

func (r recorder) gateway(gateways pair[*plan.Gateway]) {
	r = r.of(plan.GatewayChange)
	var was plan.Gateway
	switch {
	case gateways.now == nil && gateways.was == nil:
		return
	case gateways.now == nil:
		r.narrower("the gateway block is removed")
		return
	case gateways.was == nil:
		was.Listen, was.TLS = gateways.now.Listen, gateways.now.TLS
		r.wider("the gateway is new, and listens on %s (TLS: %s)", was.Listen, was.TLS)
	default:
		was = *gateways.was
	}
	now := *gateways.now

	r.listener("the address for calls", take(&was.Listen, &now.Listen))
	r.listener("the address for health and metrics, which asks for no token,", take(&was.AdminListen, &now.AdminListen))
	r.listener("the address for the review site, which asks for no token,", take(&was.SiteListen, &now.SiteListen))
	gained, lost := gainedAndLost(take(&was.Hosts, &now.Hosts))
	r.listing(plan.Wider, "the gateway now answers to %s", gained)
	r.listing(plan.Narrower, "the gateway no longer answers to %s", lost)
	anyPage := slices.Contains(was.Origins, "*")
	gained, lost = gainedAndLost(take(&was.Origins, &now.Origins))
	r.listing(narrowerIf(anyPage), "web pages of %s may now call", each(gained, quoted))
	r.listing(plan.Narrower, "web pages of %s may no longer call", each(lost, quoted))
	tls := take(&was.TLS, &now.TLS)
	r.value(narrowerIf(tls.was == "off"), "TLS", tls.was, tls.now)

	r.releases(take(&was.Releases, &now.Releases))
	r.other("", r.tuning(take(&was.Other, &now.Other)))
	rest(r, "", was, now)
}

func (r recorder) listener(what string, address pair[string]) {
	isLoopback := func(address string) bool {
		host, _, _ := net.SplitHostPort(address) // which the config has checked
		return host == "localhost" || net.ParseIP(host).IsLoopback()
	}
	withdrawn := address.now == "" || address.was != "" && isLoopback(address.now) && !isLoopback(address.was)
	r.value(narrowerIf(withdrawn), what, address.was, address.now)
}

// tuning compares the settings that open nothing, and returns the others.
func (r recorder) tuning(settings pair[plan.Settings]) pair[plan.Settings] {
	others := pair[plan.Settings]{maps.Clone(settings.was), maps.Clone(settings.now)}
	for _, name := range keysOfBoth(settings) {
		was, now := settings.was[name], settings.now[name]
		before, _ := strconv.Atoi(was) // zero for the default, whose value is not known here
		after, _ := strconv.Atoi(now)
		switch name {
		case "drain.delay", "drain.timeout", "tls.acme.email", "traces.sample", "audit.max_file_bytes":
			r.value(plan.Neutral, "the setting "+name, quoted(was), quoted(now))
		case "audit.continue":
			r.safeguard(pair[bool]{was == "", now == ""},
				"calls are now refused while the audit trail cannot be written", "calls now go on while the audit trail cannot be written")
		case "limits.max_connections", "limits.max_in_flight_bytes":
			if before == 0 || after == 0 {
				continue
			}
			limit(r, "the setting "+name, pair[int]{before, after})
		default:
			continue
		}
		delete(others.was, name)
		delete(others.now, name)
	}
	return others
}

func (r recorder) releases(releases pair[[]plan.Release]) {
	for was, now := range match(releases, func(release plan.Release) string { return release.Name }) {
		switch {
		case now == nil:
			r.narrower("the release %s is no longer served", was.Name)
		case was == nil:
			r.of(plan.TrustChange).wider("the release %s is now served from %s, if it is signed by %s", now.Name, now.Path, list(each(now.Trust, keyName)))
		default:
			r.release("the release "+now.Name, *was, *now)
		}
	}
}

func (r recorder) release(name string, was, now plan.Release) {
	r.trust(name, take(&was.Trust, &now.Trust))
	r.allowed(name, "serve", "server", take(&was.Servers, &now.Servers))
	r.allowed(name, "read", "variable", take(&was.Env, &now.Env))
	digest := take(&was.Digest, &now.Digest)
	r.of(plan.TrustChange).value(narrowerIf(digest.was == ""), "the one manifest that "+name+" may have", digest.was, digest.now)
	r.other(" of "+name, take(&was.Other, &now.Other))
	rest(r, name, was, now)
}

// allowed compares lists for which nil means anything.
func (r recorder) allowed(name, verb, noun string, lists pair[*[]string]) {
	switch {
	case lists.was == nil && lists.now == nil:
	case lists.now == nil:
		r.wider("%s may now %s any %s", name, verb, noun)
	case lists.was == nil:
		r.narrower("%s may now %s only these %ss: %s", name, verb, noun, cmp.Or(list(*lists.now), "none"))
	default:
		gained, lost := gainedAndLost(pair[[]string]{*lists.was, *lists.now})
		r.listing(plan.Wider, literally(name+" may now "+verb)+" %s", gained)
		r.listing(plan.Narrower, literally(name+" may no longer "+verb)+" %s", lost)
	}
}

// trust tells keys apart by what they are, and by their files only where that is not known.
func (r recorder) trust(who string, keys pair[[]plan.PublicKey]) {
	r = r.of(plan.TrustChange)
	for was, now := range match(keys, func(key plan.PublicKey) string { return cmp.Or(key.Fingerprint, "file "+key.File) }) {
		switch {
		case now == nil:
			r.narrower("%s no longer trusts %s", who, keyName(*was))
		case was == nil:
			r.wider("%s now trusts %s", who, keyName(*now))
		default:
			was, now := *was, *now
			file := take(&was.File, &now.File)
			r.value(plan.Neutral, "the file of a key that "+who+" trusts", file.was, file.now)
			rest(r, keyName(now), was, now)
		}
	}
}

func keyName(key plan.PublicKey) string {
	if key.Fingerprint == "" {
		return fmt.Sprintf("whatever key is in %s, which the project does not hold", key.File)
	}
	return fmt.Sprintf("the key %s in %s", key.Fingerprint, key.File)
}
