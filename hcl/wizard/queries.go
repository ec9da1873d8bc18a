package wizard

import (
	"cmp"
	"errors"
	"strings"

	"mcpdb/hcl"
)

func (c *conversion) writeQueries() {
	// On PostgreSQL the flag says NO and means nothing.
	served := !c.address.isOracle() || c.flag("WEB_SERVICES", true)
	if flag := c.doc.scalars["WEB_SERVICES"]; !served {
		c.reviewf(flag.line, "With %s off, a selected routine that has a collection got no tool. It gets one now.", flag.key)
	}
	c.objects.gap()
	listed := map[string]bool{}
	for _, e := range c.doc.entries("SQL") {
		file := e["FILENAME"]
		listed[file.value] = true
		selected := e["CREATE_CLASS"]
		switch name := []rune(file.value); {
		case len(name) <= len(".sql"):
			c.failf(cmp.Or(file.line, e.first().line), "this statement has no file name, which names its tool; is the file cut off?")
		case strings.EqualFold(selected.value, "NO"):
			c.leftOutf(file.line, "Statement %q: it was deselected.", file.value)
		case selected.value != "" && !strings.EqualFold(selected.value, "YES"):
			c.failf(selected.line, "%s says whether the statement is selected, and must be YES or NO", selected.key)
		case !served:
			c.leftOutf(file.line, "Statement %q: with %s off, it had no tool.", file.value, c.doc.scalars["WEB_SERVICES"].key)
		default:
			c.writeQuery(hcl.ToolPrefix(string(name[:len(name)-len(".sql")])), e)
		}
	}
	c.reportUnlistedSQL(listed)
}

func (c *conversion) writeQuery(name string, e entry) {
	file, text := e["FILENAME"], e["TEXT"]
	if text.value == "" {
		sql, ok := c.readSQL(file)
		if !ok {
			return
		}
		text = setting{file.key, sql, file.line}
	}
	if text.value != c.prose(text) {
		return
	}
	s, err := translate(c.address.syntax, text.value, e)
	if records := e["TURN_CURSORS_INTO_RECORDS"]; err == nil && s.isSelect && records.given() && records.value != "YES" {
		c.leftOutf(records.line, "Statement %q: with %s off, a query is not known to have had a tool.", file.value, records.key)
		return
	}
	if _, isRefused := errors.AsType[refusal](err); err != nil && !isRefused {
		c.failf(text.line, "the SQL of %q seems to be cut off: %v", file.value, err)
		return
	}
	name = c.claim(file.line, name)
	if err != nil {
		c.leftOutf(text.line, "Statement %q, the tool %s: %v.", file.value, name, err)
		c.objects.comment("TODO: the query " + name + " could not be imported. Rewrite its SQL, and add it here.")
		return
	}
	for _, note := range s.notes {
		c.reviewf(text.line, "query %q: %s.", name, note)
	}

	var b body
	c.describe(&b, e["MCP_DESC"])
	if s.writes {
		b.expression("writes", "true")
	}
	c.scope(&b, file.line, "query", name)
	b.expression("sql", quoteSQL(s.sql))
	b.gap()
	for _, p := range s.params {
		b.block("param", &p.name, attribute("type", hcl.Quote(p.typ)))
	}
	c.objects.block("query", &name, b)
	c.Queries++
}
