package compiler

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"mcpdb/compiler/plan"
	"mcpdb/hcl"
	"mcpdb/runtime/link"
	"mcpdb/runtime/tool"
)

// Access describes a project's accounts and gateway, with each grant's patterns
// expanded to the tools of plans.
//
// Each function here takes the fields that it knows out of a copy of its block, and
// lists the rest as settings. So one that the config gains later is not lost.
func Access(project *hcl.Project, plans []*plan.Plan) *plan.Access {
	r := accessReader{project, index(plans, func(p *plan.Plan) []string { return []string{p.Server.Name} })}
	access := &plan.Access{}
	if project.Gateway != nil {
		access.Gateway = r.gateway(*project.Gateway)
	}
	for _, account := range project.Accounts {
		access.Accounts = append(access.Accounts, r.account(*account))
	}
	return access
}

type accessReader struct {
	*hcl.Project
	plans map[string]*plan.Plan
}

// take returns a field's value, and clears the field.
func take[T any](field *T) (value T) {
	value, *field = *field, value
	return value
}

func (r accessReader) gateway(g hcl.Gateway) *plan.Gateway {
	out := &plan.Gateway{
		Listen: take(&g.Listen), AdminListen: take(&g.AdminListen), SiteListen: take(&g.Site.Listen),
		Hosts: take(&g.Hosts), Origins: take(&g.Origins), TLS: "local CA",
	}
	switch {
	case take(&g.TLS.Off):
		out.TLS = "off"
	case g.TLS.ACME != nil:
		out.TLS = "ACME"
	case g.TLS.CertFile != "":
		out.TLS = "files"
	}
	for _, release := range take(&g.Releases) {
		out.Releases = append(out.Releases, r.release(*release))
	}
	if g.StateDir == filepath.Join(r.Dir, hcl.DefaultStateDir) {
		g.StateDir = ""
	}
	out.Other = settingsOf(g, r.AsWritten)
	return out
}

func (r accessReader) release(release hcl.Release) plan.Release {
	out := plan.Release{Name: take(&release.Name).Value, Path: r.AsWritten(take(&release.Path)), Digest: take(&release.Digest)}
	for _, file := range take(&release.Trust) {
		out.Trust = append(out.Trust, r.publicKey(file))
	}
	if servers := take(&release.Servers); servers != nil {
		out.Servers = &servers.Value
	}
	if env := take(&release.Env); env != nil {
		out.Env = &env.Value
	}
	out.Other = settingsOf(release, r.AsWritten)
	return out
}

// publicKey identifies what a file holds, whatever its line ends: one key as a release's
// signature does, and a set of keys by its text. The file may well be missing, since
// it is needed only where the gateway runs.
func (r accessReader) publicKey(file string) plan.PublicKey {
	key := plan.PublicKey{File: r.AsWritten(file)}
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return key
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return key
	}
	text = bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\ufeff")))
	content := bytes.Join(bytes.Fields(text), []byte(" "))
	if block, rest := pem.Decode(text); block != nil && len(rest) == 0 && text[0] == '-' {
		content = block.Bytes
	}
	key.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(content))
	return key
}

func (r accessReader) account(account hcl.Account) plan.Account {
	out := plan.Account{Name: take(&account.Name).Value}
	for _, token := range take(&account.Tokens) {
		out.Tokens = append(out.Tokens, r.token(*token))
	}
	if jwt := take(&account.JWT); jwt != nil {
		out.JWT = r.jwt(*jwt)
	}
	for _, grant := range take(&account.Grants) {
		out.Grants = append(out.Grants, r.grant(*grant))
	}
	out.Other = settingsOf(account, r.AsWritten)
	return out
}

func (r accessReader) token(token hcl.Token) plan.Token {
	hash := take(&token.SHA256)
	out := plan.Token{ID: take(&token.ID).Value, Expires: take(&token.Expires), Seal: fmt.Sprintf("%x", sha256.Sum256(hash[:]))}
	out.Other = settingsOf(token, r.AsWritten)
	return out
}

func (r accessReader) jwt(jwt hcl.JWT) *plan.JWT {
	out := &plan.JWT{Issuer: take(&jwt.Issuer), Audience: take(&jwt.Audience), JWKSURL: take(&jwt.JWKSURL), Scopes: take(&jwt.Scopes), Claims: take(&jwt.Claims)}
	if file := take(&jwt.PublicKeyFile); file != "" {
		out.PublicKey = new(r.publicKey(file))
	}
	out.Other = settingsOf(jwt, r.AsWritten)
	return out
}

func (r accessReader) grant(grant hcl.Grant) plan.Grant {
	out := plan.Grant{
		Server: take(&grant.Server).Value, Patterns: values(take(&grant.Tools)),
		ReadOnly: take(&grant.ReadOnly), Rate: take(&grant.Rate), Burst: take(&grant.Burst),
	}
	for context, fixed := range take(&grant.Context) {
		out.Pins = append(out.Pins, plan.Pin{Context: context, Source: plan.FromGrant, Value: fixed.Value})
	}
	for context, claim := range take(&grant.ContextFromClaims) {
		out.Pins = append(out.Pins, plan.Pin{Context: context, Source: plan.FromClaim, Value: claim.Value})
	}
	for _, context := range take(&grant.ContextFromURL) {
		out.Pins = append(out.Pins, plan.Pin{Context: context.Value, Source: plan.FromURL})
	}
	slices.SortFunc(out.Pins, func(a, b plan.Pin) int {
		return cmp.Or(cmp.Compare(a.Context, b.Context), cmp.Compare(a.Source, b.Source))
	})
	out.Other = settingsOf(grant, r.AsWritten)

	p := r.plans[out.Server]
	if out.Elsewhere = p == nil; out.Elsewhere {
		return out
	}
	enforced := link.Grant{Tools: out.Patterns, ReadOnly: out.ReadOnly}
	for _, t := range p.Server.Tools {
		if enforced.Allows(t.Name, t.Effect != tool.Read) {
			out.Tools = append(out.Tools, t.Name)
		}
	}
	return out
}
