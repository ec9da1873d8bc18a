package wizard

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"mcpdb/hcl"
)

// What MCPDBWizard does unless a config says otherwise.
const (
	oldMaxRows     = 10_000
	oldPoolSize    = 10
	oldMaxWait     = 30 * time.Second
	oldIdleTimeout = 5 * time.Minute
)

// readPool leaves at zero whatever is mcpdb's default too.
func (c *conversion) readPool() hcl.Pool {
	const uncommitted = "%s is %s, so no change was kept, and mcpdb commits every call that writes; " +
		"deselect whatever must not change data, then set it to %s"
	scalars := c.doc.scalars
	if !c.flag("DAO_POOL", false) {
		if commit := scalars["COMMIT_CONNECTIONS"]; commit.given() && commit.value != "YES" {
			c.failf(commit.line, uncommitted, commit.key, "not YES", "YES")
		}
		c.changedf(scalars["DAO_POOL"].line, "There was no pool, so max_size is 1. Raise it to let calls run side by side. A call waits %s at most for its turn.", oldMaxWait)
		return hcl.Pool{MaxSize: 1, MaxWait: oldMaxWait}
	}
	switch onReturn := scalars["DAO_POOL_ON_RETURN"]; strings.ToUpper(onReturn.value) {
	case "", "COMMIT":
	case "ROLLBACK":
		c.failf(onReturn.line, uncommitted, onReturn.key, "ROLLBACK", "COMMIT")
	default:
		c.failf(onReturn.line, "%s must be COMMIT or ROLLBACK", onReturn.key)
	}
	size := c.number(scalars["DAO_POOL_MAX_SIZE"], oldPoolSize, 1, hcl.MaxPoolSize)
	return withoutDefaults(hcl.Pool{
		MaxSize:     size,
		MinIdle:     min(size, c.number(scalars["DAO_POOL_MIN_IDLE"], 0, 0, hcl.MaxPoolSize)),
		MaxWait:     c.millis(scalars["DAO_POOL_MAX_WAIT_MS"], oldMaxWait),
		IdleTimeout: c.millis(scalars["DAO_POOL_IDLE_TIMEOUT_MS"], oldIdleTimeout),
	})
}

func (c *conversion) millis(s setting, byDefault time.Duration) time.Duration {
	d := time.Duration(c.number(s, int(byDefault.Milliseconds()), math.MinInt32, math.MaxInt32)) * time.Millisecond
	if d <= 0 {
		c.changedf(s.line, "%s is not above 0, and a pool always has this limit. It is now %s.", s.key, duration(byDefault))
		return byDefault
	}
	return d
}

// writeSettings reads what applies to the whole server.
func (c *conversion) writeSettings() {
	b, scalars := &c.settings, c.doc.scalars
	c.instructions = c.prose(scalars["MCP_INSTRUCTIONS"])
	b.block("limits", nil, attribute("max_rows", strconv.Itoa(oldMaxRows)))
	b.gap()
	c.writeParts()
	b.gap()
	c.writeContexts()

	if !c.flag("RUN_ON_START", true) {
		c.changedf(scalars["RUN_ON_START"].line, "The console did not start this server by itself. A gateway starts every server of a release, unless the release block lists its servers.")
	}
	if !c.flag("USER_OBJECTS", true) {
		c.reviewf(scalars["USER_OBJECTS"].line, "The account's own schema was not searched as its own, so its tools may have had a prefix. They have none now.")
	}
	if !c.flag("EXTRA_SQL", true) {
		c.reviewf(scalars["EXTRA_SQL"].line, "With %s off, a selected routine that has a collection got no tool. It gets one now.", scalars["EXTRA_SQL"].key)
	}
}

// writeParts writes the blocks that are for a server without the gateway.
func (c *conversion) writeParts() {
	var parts body
	token, oauth := c.flag("MCP_HTTP_TOKEN", false), c.flag("MCP_OAUTH", false)
	if s := c.doc.scalars["MCP_OAUTH"]; token && oauth {
		c.failf(s.line, "%s and %s are both YES, with which no server starts; keep one", s.key, c.doc.scalars["MCP_HTTP_TOKEN"].key)
	}
	if token {
		parts.block("token", nil, nil)
	}
	if oauth {
		parts.block("oauth", nil, nil)
	}
	if c.flag("MCP_HTTPS", false) {
		parts.block("tls", nil, nil)
	}
	if c.flag("PROMETHEUS_SERVER", false) {
		var port body
		if n := c.number(c.doc.scalars["METRICS_PORT"], 0, 1, 65535); n > 0 {
			port = attribute("port", strconv.Itoa(n))
		}
		parts.block("metrics", nil, port)
	}
	if parts != nil {
		c.settings.comment("Only for running without the gateway.")
		c.settings = append(c.settings, parts...)
	}
}

var contextName = regexp.MustCompile(`^[A-Z][A-Z\d_]{0,29}$`)

func (c *conversion) writeContexts() {
	for _, e := range c.doc.entries("MCP_CONTEXT") {
		s := e["PARAM"]
		switch name := strings.ToUpper(s.value); {
		case !contextName.MatchString(name):
			c.failf(s.line, "a context parameter's name is a letter and up to 29 more letters, digits and _")
		case slices.Contains(c.contexts, name):
			c.failf(s.line, "the context parameter %s is declared twice", name)
		default:
			c.contexts, c.has[contexts] = append(c.contexts, name), true
			c.settings.block("context", &name, nil)
		}
	}
}

// scope marks an object of a server with a context. MCPDBWizard left all filtering
// to the database, and only a person can say whether this object has any.
func (c *conversion) scope(b *body, line int, kind, label string) {
	if c.contexts != nil {
		b.expression("scope", hcl.Quote(hcl.ScopeDatabase)+" # TODO: review")
		c.Scopes = append(c.Scopes, Note{line, kind + " " + strconv.Quote(label)})
	}
}
