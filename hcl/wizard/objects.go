package wizard

import (
	"slices"
	"strings"
	"unicode"

	"mcpdb/hcl"
)

// object is a selected table, routine or sequence.
type object struct {
	line  int
	label string // that selects it in HCL
	// oldPrefix started the names of its tools in MCPDBWizard, and prefix is what the compiler would choose.
	oldPrefix, prefix string
}

// nameOf reads a setting that MCPDBWizard may write as the text "null".
func nameOf(s setting) string { return unless(s.value, "null") }

// object reads the name of an entry. It returns false for one that is to get no block.
func (c *conversion) object(kind string, e entry) (o object, ok bool) {
	a := &c.address
	schema, pkg, name := e["USER"].value, nameOf(e["PACKAGE"]), e["NAME"].value
	if schema == "" || name == "" {
		c.failf(e.first().line, "this %s has no name, or no user; is the file cut off?", kind)
		return o, false
	}
	parts := slices.DeleteFunc([]string{schema, pkg, name}, func(part string) bool { return part == "" })
	o.line = e["NAME"].line
	switch {
	case strings.ContainsFunc(schema+pkg+name, unicode.IsControl):
		c.failf(o.line, "the name of this %s has a control character", kind)
		return o, false
	case pkg != "" && !a.isOracle():
		c.failf(e["PACKAGE"].line, "PostgreSQL has no packages, so %s must be null", e["PACKAGE"].key)
		return o, false
	case a.isOracle() && (schema == "MCPDBWIZARD" || pkg == "MCPDBWIZARD_CTX"):
		c.leftOutf(o.line, "%s %q: it sets contexts, so it can never be a tool.", kind, a.syntax.Label(parts...))
		return o, false
	}

	isPublicSynonym := a.isOracle() && schema == "PUBLIC"
	prefixBeside := func(home string) string {
		owner := schema
		if schema == home || isPublicSynonym {
			owner = ""
		}
		return hcl.ToolPrefix(owner, pkg, name)
	}
	o.oldPrefix, o.prefix = prefixBeside(a.oldHome), prefixBeside(a.home)

	// PostgreSQL's public schema keeps its name, since the user's own would come before it.
	isPublicSchema := !a.isOracle() && schema == "public"
	if schema == a.home && !isPublicSchema || isPublicSynonym {
		parts = parts[1:]
	}
	o.label = a.syntax.Label(parts...)
	c.has[publicSchema] = c.has[publicSchema] || isPublicSchema
	c.has[otherSchemas] = c.has[otherSchemas] || a.isOracle() && schema != a.oldHome
	if others := c.doc.scalars["OTHER_OBJECTS"]; others.given() && others.value != "YES" && schema != a.oldHome && !isPublicSynonym {
		c.reviewf(o.line, "%s %q is selected, but %s was off, so it may have had no tools. Remove its block if so.", kind, o.label, others.key)
	}
	return o, true
}

// longestToolName is what clients take.
const longestToolName = 64

// claim returns the name that MCPDBWizard gave a tool: the one wanted, numbered if an earlier tool has it.
func (c *conversion) claim(line int, wanted string) string {
	name := numbered(wanted, c.uses[wanted]+1)
	for c.uses[name] > 0 {
		c.uses[wanted]++
		name = numbered(wanted, c.uses[wanted]+1)
	}
	c.uses[name]++
	if name != wanted {
		c.reviewf(line, "A tool is called %s, since an earlier object wants %s. MCPDBWizard did the same if that object had the tool.", name, wanted)
	}
	if len(name) > longestToolName {
		c.reviewf(line, "The tool %s has over %d characters, which clients refuse. Give it a shorter name, or the build will fail.", name, longestToolName)
	}
	return name
}

// describe adds a tool's description. An empty one gives way to the generated one.
func (c *conversion) describe(b *body, description setting) {
	c.has[emptyDescriptions] = c.has[emptyDescriptions] || description.given() && description.value == ""
	b.text("description", c.prose(description))
}

func (c *conversion) writeRoutines() {
	c.objects.gap()
	for _, e := range c.doc.entries("PROC") {
		o, ok := c.object("routine", e)
		if !ok {
			continue
		}
		overload := e["OVERLOAD"]
		overload.value = nameOf(overload)
		n := c.number(overload, 0, 1, hcl.MaxOverload)
		oldName, name := o.oldPrefix, o.prefix
		if n > 0 {
			oldName += hcl.OverloadSuffix(n)
			if nameOf(e["PACKAGE"]) != "" {
				name += hcl.OverloadSuffix(n)
			}
		}

		var b body
		b.text("name", unless(c.claim(o.line, oldName), name))
		c.describe(&b, e["MCP_DESC"])
		if c.address.isOracle() {
			b.number("overload", n)
		} else if n > 0 {
			b.comment(`TODO: add the signature of this overload. "mcpdb lock" lists the choices.`)
			c.reviewf(overload.line, `routine %q was overload %d, and PostgreSQL tells overloads by their types. Add its signature; "mcpdb lock" lists the choices.`, o.label, n)
		}
		c.scope(&b, o.line, "routine", o.label)
		c.objects.block("routine", &o.label, b)
		c.Routines++
	}
}

func (c *conversion) writeSequences() {
	c.objects.gap()
	selected := map[string]bool{}
	for _, e := range c.doc.entries("SEQUENCE") {
		o, ok := c.object("sequence", e)
		if !ok || c.isRepeated(selected, "sequence", o) {
			continue
		}
		const suffix = "_nextval"
		var b body
		b.text("name", unless(c.claim(o.line, o.oldPrefix+suffix), o.prefix+suffix))
		c.describe(&b, e["MCP_DESC"])
		c.objects.block("sequence", &o.label, b)
		c.Sequences++
	}
}

func (c *conversion) isRepeated(selected map[string]bool, kind string, o object) bool {
	if selected[o.label] {
		c.leftOutf(o.line, "%s %q: it is selected twice, and the first entry stands.", kind, o.label)
		return true
	}
	selected[o.label] = true
	return false
}
