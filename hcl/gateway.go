package hcl

import (
	"cmp"
	"encoding/hex"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
)

const (
	defaultListen = "127.0.0.1:8443"
	// DefaultStateDir is a gateway's state folder, relative to its project, unless it names another.
	DefaultStateDir = ".mcpdb"
)

func decodeGateway(b *block) *Gateway {
	g := &Gateway{
		Range:       b.syntax.DefRange(),
		Listen:      valueOr(one(b.optional("listen"), following(listenAddress)), defaultListen),
		AdminListen: valueOf(one(b.optional("admin_listen"), following(listenAddress))),
		PublicURL:   valueOf(one(b.optional("public_url"), parsed(parsePublicURL))),
		Hosts:       valuesOf(valueOf(list(b.optional("hosts"), following(hostName)))),
		Origins:     valuesOf(valueOf(list(b.optional("origins"), following(webOrigin)))),
		StateDir:    valueOr(one(b.optional("state_dir"), b.asPath), filepath.Join(b.project.Dir, DefaultStateDir)),
		Site:        decodeSingle(b, "site", decodeSite),
		Limits:      decodeSingle(b, "limits", decodeGatewayLimits),
		Drain:       decodeSingle(b, "drain", decodeDrain),
		Audit:       decodeSingle(b, "audit", decodeAudit),
		Traces:      decodeSingle(b, "traces", decodeTraces),
	}
	g.TLS = decodeSingle(b, "tls", g.decodeTLS)
	g.Releases = distinct(b.loader, "release", decodeNamed(b, "release", releaseDecoder(b)), ignoringCase)
	if len(g.Releases) == 0 {
		b.errorf(g.Range, "Gateway without a release", `Add the folder to serve and the key that signed it:

  release "main" {
    path  = "dist"
    trust = ["release.pub"]
  }`)
	}
	b.checkReleasesApart(g.Releases)
	return g
}

// releaseDecoder requires servers and env once there are several releases, so that
// no team's release can take another's grants or password by using its names.
func releaseDecoder(gateway *block) func(*block) *Release {
	count := 0
	for _, nested := range gateway.syntax.Body.Blocks {
		if nested.Type == "release" {
			count++
		}
	}
	return func(b *block) *Release {
		servers, env := b.optional("servers"), b.optional("env")
		if count > 1 && (servers == nil || env == nil) {
			b.errorf(b.label.Range, "Release without bounds", `With several releases, each lists the servers that it may serve and the variables that they may get:

  servers = ["shop"]
  env     = ["SHOP_DB_PASS_FILE"]`)
		}
		return &Release{
			Name:    b.name(segmentName),
			Path:    valueOf(one(b.required("path"), b.asPath)),
			Trust:   valuesOf(valueOf(nonEmptyList(b.required("trust"), b.asPath, `List at least one public key file. "mcpdb keygen" makes one.`))),
			Servers: plainList(nonEmptyList(servers, following(serverName), "List at least one server, or remove the release block.")),
			Env:     plainList(list(env, following(variableName))),
			Digest:  valueOf(one(b.optional("digest"), parsed(parseManifestDigest))),
		}
	}
}

func plainList(items *Located[[]Text]) *Located[[]string] {
	if items == nil {
		return nil
	}
	return &Located[[]string]{valuesOf(items.Value), items.Range}
}

func (l *loader) checkReleasesApart(releases []*Release) {
	var servers []Text
	for _, r := range releases {
		for _, name := range valueOf(r.Servers) {
			servers = append(servers, Text{name, r.Servers.Range})
		}
	}
	distinct(l, "server in releases", servers, asWritten)
}

func parseManifestDigest(s string) (string, error) {
	digest, err := parseDigest(strings.TrimPrefix(s, "sha256:"))
	if err != nil {
		return "", mistake(`Use the 64 hexadecimal digits of the SHA-256 of the release's manifest.json.`)
	}
	return hex.EncodeToString(digest[:]), nil
}

// SetListen replaces the address to listen on, by the rules of the config.
func (g *Gateway) SetListen(address string) error {
	if err := listenAddress(address); err != nil {
		return err
	}
	g.Listen = address
	return g.TLS.checkExposure(address)
}

func (t *TLS) checkExposure(listen string) error {
	if t.Off && !t.BehindProxy && !onLoopback(listen) {
		return mistakef("Without TLS, anyone on the way to %s could read tokens and data. Listen on 127.0.0.1, or add behind_proxy = true if only a proxy that does the TLS can reach it.", listen)
	}
	return nil
}

func (g *Gateway) decodeTLS(b *block) TLS {
	cert, key, off, proxy := b.optional("cert_file"), b.optional("key_file"), b.optional("off"), b.optional("behind_proxy")
	t := TLS{
		CertFile:    valueOf(one(cert, b.asPath)),
		KeyFile:     valueOf(one(key, b.asPath)),
		ACME:        decodeSingle(b, "acme", g.decodeACME),
		Off:         valueOf(one(off, asBool)),
		BehindProxy: valueOf(one(proxy, asBool)),
	}
	switch files := cert != nil || key != nil; {
	case t.Off && (files || t.ACME != nil), files && t.ACME != nil:
		b.errorf(b.syntax.TypeRange, "Conflicting settings", "Keep one of: cert_file with key_file, an acme block, or off = true.")
	case (cert == nil) != (key == nil):
		b.errorf(b.syntax.TypeRange, "Incomplete tls block", "Give both cert_file and key_file.")
	case t.BehindProxy && !t.Off:
		proxy.errorf("Invalid behind_proxy", "It goes with off = true, when a proxy in front of the gateway does the TLS.")
	}
	if err := t.checkExposure(g.Listen); err != nil {
		off.errorf("Tokens in the clear", "%v", err)
	}
	return t
}

func (g *Gateway) decodeACME(b *block) *ACME {
	return &ACME{
		Domains: valuesOf(valueOf(nonEmptyList(b.required("domains"), following(acmeDomain), "List the names that clients use."))),
		Email:   valueOf(one(b.optional("email"), following(emailAddress))),
		CA:      valueOf(one(b.optional("ca"), asOAuthURL)),
		CARoot:  valueOf(one(b.optional("ca_root"), b.asPath)),
		HTTPListen: valueOf(one(b.optional("http_listen"), following(func(address string) error {
			if err := listenAddress(address); err != nil || hostOf(address) == hostOf(g.Listen) {
				return err
			}
			return mistakef("Use the same host as listen, %q, with another port.", hostOf(g.Listen))
		}))),
	}
}

func decodeSite(b *block) Site {
	listen := b.required("listen")
	s := Site{
		Listen:      valueOf(one(listen, following(listenAddress))),
		BehindProxy: valueOf(one(b.optional("behind_proxy"), asBool)),
	}
	if s.Listen != "" && !s.BehindProxy && !onLoopback(s.Listen) {
		listen.errorf("Review site open to all", "The site shows SQL and table structure, and asks for no token. Listen on 127.0.0.1, or add behind_proxy = true if only a proxy that signs people in can reach it.")
	}
	return s
}

func decodeGatewayLimits(b *block) GatewayLimits {
	return GatewayLimits{
		MaxConnections:   valueOf(one(b.optional("max_connections"), between(1, 10_000_000))),
		MaxInFlightBytes: valueOf(one(b.optional("max_in_flight_bytes"), between(1<<20, 1<<40))),
	}
}

func decodeDrain(b *block) Drain {
	d := Drain{Timeout: valueOf(one(b.optional("timeout"), asDuration))}
	if delay := one(b.optional("delay"), asDelay); delay != nil {
		d.Delay = &delay.Value
	}
	return d
}

var asDelay = parsed(func(s string) (time.Duration, error) {
	d, err := time.ParseDuration(s)
	if err != nil || d < 0 {
		return 0, mistake(`Use a duration with its unit, such as "0s" or "10s".`)
	}
	return d, nil
})

func decodeAudit(b *block) Audit {
	return Audit{
		Retention:    valueOf(one(b.optional("retention"), parsed(parseRetention))),
		Stdout:       valueOf(one(b.optional("stdout"), asBool)),
		OTLP:         valueOf(one(b.optional("otlp"), following(collectorURL))),
		MaxFileBytes: valueOf(one(b.optional("max_file_bytes"), between(4<<10, 1<<40))),
		Continue:     valueOf(one(b.optional("on_failure"), oneOf[string]("refuse", "continue"))) == "continue",
	}
}

func parseRetention(s string) (time.Duration, error) {
	const day = 24 * time.Hour
	d, err := time.ParseDuration(s)
	if digits, inDays := strings.CutSuffix(s, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(digits, 10, 16)
		d = time.Duration(days) * day
	}
	if err != nil || d < day {
		return 0, mistake(`Use a number of days from "1d" to "65535d", such as "90d".`)
	}
	return d, nil
}

func decodeTraces(b *block) Traces {
	return Traces{
		OTLP:   valueOf(one(b.required("otlp"), following(collectorURL))),
		Sample: valueOr(one(b.optional("sample"), asShare), 1),
	}
}

func asShare(v cty.Value) (float64, error) {
	share, ok := primitive[float64](v, cty.Number)
	if !ok || share < 0 || share > 1 {
		return 0, mistake("Use a number from 0 to 1, such as 0.01 for one call in a hundred.")
	}
	return share, nil
}

// asPath decodes a path and makes it absolute.
func (l *loader) asPath(v cty.Value) (string, error) {
	path, err := asNonBlank(v)
	if path = filepath.Clean(path); filepath.IsAbs(path) {
		return path, err
	}
	absolute := filepath.Join(l.project.Dir, path)
	if l.project.written == nil {
		l.project.written = map[string]string{}
	}
	l.project.written[absolute] = filepath.ToSlash(path)
	return absolute, err
}

// AsWritten returns a path as the config spells it, which is the same in every
// copy of the project. Any other text comes back unchanged.
func (p *Project) AsWritten(path string) string { return cmp.Or(p.written[path], path) }
