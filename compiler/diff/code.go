package diff

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/tool"
)

// This file compares the database's own code. Nothing is proven of it, so any
// change is wider: even a trigger that goes may have held something back.

func codeKey(c plan.Code) string { return c.Kind + " " + c.Name }

// code compares the definition, triggers and policies of the object called owner.
func (r recorder) code(owner string, code pair[[]plan.Code]) {
	for was, now := range match(code, codeKey) {
		r.source(owner, was, now)
	}
}

func (r recorder) source(owner string, was, now *plan.Code) {
	r = r.of(plan.CodeChange)
	name := func(c *plan.Code) string {
		if name := "the " + codeKey(*c); owner == "" || name == owner {
			return name
		}
		return fmt.Sprintf("the %s of %s", codeKey(*c), owner)
	}
	switch {
	case now == nil:
		r.showing(was.Text, "").wider("%s is gone", name(was))
	case was == nil:
		r.showing("", now.Text).wider("%s is new", name(now))
	default:
		was, now := *was, *now
		if text := take(&was.Text, &now.Text); text.was != text.now {
			r.showing(text.was, text.now).wider("the code of %s changes", name(&now))
		}
		rest(r, name(&now), was, now)
	}
}

// needs compares what "mcpdb grants" gives the database account for an object's code.
func (r recorder) needs(owner string, needs pair[[]string]) {
	gained, lost := gainedAndLost(needs)
	r = r.of(plan.CodeChange).showing(strings.Join(lost, "\n"), strings.Join(gained, "\n"))
	if len(gained) > 0 {
		r.wider("%s needs more of the database account", owner)
	} else if len(lost) > 0 {
		r.neutral("%s needs less of the database account", owner)
	}
}

// packages passes over one that went with the last of its routines.
func (r recorder) packages(packages pair[[]plan.Code], objects pair[[]plan.Object]) {
	packageOf := func(o plan.Object) string { return o.Package }
	_, unselected := gainedAndLost(pair[[]string]{each(objects.was, packageOf), each(objects.now, packageOf)})
	gone := setOf(unselected)
	for was, now := range match(packages, codeKey) {
		if now != nil || !gone[was.Name] {
			r.source("", was, now)
		}
	}
}

// otherCode compares the code that is known only by its digest.
func (r recorder) otherCode(was, now *plan.Plan) {
	if same(was.OtherCode, now.OtherCode) {
		return
	}
	texts, schemas := pair[set]{digestsOfText(was), digestsOfText(now)}, pair[set]{schemasOf(was), schemasOf(now)}
	var changed, added, dropped, unwatched []string
	for old, current := range match(pair[[]plan.Digest]{was.OtherCode, now.OtherCode}, func(d plan.Digest) string { return d.Name }) {
		switch {
		case current == nil && movedTo(texts.now, texts.was, old): // it is selected now
		case old == nil && movedTo(texts.was, texts.now, current): // it was selected
		case current == nil && inSchemaOnlyOf(old.Name, schemas.was, schemas.now):
			unwatched = append(unwatched, old.Name)
		case current == nil:
			dropped = append(dropped, old.Name)
		case old == nil:
			added = append(added, current.Name)
		case !same(old, current):
			changed = append(changed, current.Name)
		}
	}
	direction, reach := plan.Neutral, "code that no tool can run"
	if slices.ContainsFunc(now.Server.Tools, func(t *tool.Tool) bool { return !t.PlainRead }) {
		direction, reach = plan.Wider, "code that tools may run"
	}
	r = r.of(plan.CodeChange)
	r.listing(direction, reach+" changes: %s", changed)
	r.listing(direction, reach+" is new: %s", added)
	r.listing(direction, reach+" is gone: %s", dropped)
	r.listing(plan.Neutral, "nothing in its schema is selected now, so the lock file no longer follows %s", unwatched)
}

// movedTo reports whether the text of code is in one plan and not in the other.
func movedTo(holds, lacks set, code *plan.Digest) bool {
	return holds[code.SHA256] && !lacks[code.SHA256]
}

// digestsOfText returns the digests that a plan's code would have, were it not selected.
func digestsOfText(p *plan.Plan) set {
	digests := set{}
	add := func(code []plan.Code) {
		for _, c := range code {
			// A lock file drops the end of the last line.
			for _, text := range []string{c.Text, c.Text + "\n"} {
				digests[fmt.Sprintf("%x", sha256.Sum256([]byte(text)))] = true
			}
		}
	}
	add(p.Packages)
	for _, o := range p.Objects {
		add(o.Code)
	}
	return digests
}

// qualified finds the schema in a name such as "app.f(int)" or "trigger t on app.rooms".
var qualified = regexp.MustCompile(`^(?:view |[^.]* on )?([^\s."]+)\.`)

// schemasOf returns the schemas whose code a plan follows.
func schemasOf(p *plan.Plan) set {
	schemas := set{p.Schema: true}
	for _, o := range p.Objects {
		if schema, _, found := strings.Cut(o.Name, "."); found {
			schemas[schema] = true
		}
	}
	return schemas
}

func inSchemaOnlyOf(name string, holds, lacks set) bool {
	parts := qualified.FindStringSubmatch(name)
	return parts != nil && holds[parts[1]] && !lacks[parts[1]]
}
