package server

import (
	"maps"
	"slices"
	"strings"

	"github.com/agext/levenshtein"

	"mcpdb/runtime/tool"
	"mcpdb/runtime/trail"
)

// family is the variables that share a prefix. A name with that prefix that is none
// of them stops start-up: whoever misspelt it believes a protection to be on.
type family struct {
	prefix string
	names  []string
	// httpOnly lets unknown names pass on stdio, where they may be the client's own.
	httpOnly bool
	// block is the one that links the code to read them, if any.
	block string
}

// A name belongs to the first family whose prefix it has.
var families = []family{
	{"MCP_HTTP_TOKEN", []string{"MCP_HTTP_TOKEN", "MCP_HTTP_TOKEN_FILE"}, true, "token"},
	{"MCP_HTTP", []string{"MCP_HTTP_HOST"}, true, ""},
	{"MCP_ALLOW", []string{"MCP_ALLOW_UNAUTHENTICATED_EXPOSURE", "MCP_ALLOWED_HOSTS", "MCP_ALLOWED_ORIGINS"}, true, ""},
	{"MCP_OAUTH", []string{"MCP_OAUTH_ISSUER", "MCP_OAUTH_RESOURCE", "MCP_OAUTH_JWKS_URI", "MCP_OAUTH_SCOPES"}, true, "oauth"},
	{"MCP_TLS", []string{
		"MCP_TLS_CERT_FILE", "MCP_TLS_KEY_FILE", "MCP_TLS_KEYSTORE", "MCP_TLS_KEYSTORE_PASSWORD", "MCP_TLS_KEYSTORE_PASSWORD_FILE", "MCP_TLS_KEY_PASSWORD",
	}, true, "tls"},
	{"MCP_METRICS_", []string{"MCP_METRICS_PORT", "MCP_METRICS_HOST", "MCP_METRICS_HOST_LABEL", "MCP_METRICS_CONFIG_LABEL"}, false, "metrics"},
	{"MCP_MAX_REQUEST", []string{"MCP_MAX_REQUEST_BYTES"}, false, ""},
	{"MCP_RATE", []string{"MCP_RATE_LIMIT", "MCP_RATE_BURST"}, false, ""},
	{"MCP_AUDIT", trail.Variables, false, ""},
	{"DAO_QUERY_", []string{"DAO_QUERY_TIMEOUT_SECONDS"}, false, ""},
	{"DAO_POOL_", []string{
		"DAO_POOL_MAX_SIZE", "DAO_POOL_MIN_IDLE", "DAO_POOL_MAX_WAIT_MS", "DAO_POOL_IDLE_TIMEOUT_MS", "DAO_POOL_ON_RETURN", "DAO_POOL_VALIDATE_ON_BORROW",
	}, false, ""},
}

const useCollector = "set MCP_AUDIT_FILE_DIR, from whose files an OpenTelemetry Collector can forward the records"

// unsupported gives, by prefix, what replaces the variables that only MCPDBWizard obeys.
var unsupported = map[string]string{
	"MCP_AUDIT_SINK":              useCollector,
	"MCP_AUDIT_SPOOL_":            useCollector,
	"MCP_AUDIT_KAFKA_":            useCollector,
	"MCP_AUDIT_SYSLOG_":           useCollector,
	"MCP_AUDIT_SPLUNK_":           useCollector,
	"MCP_AUDIT_S3_":               useCollector,
	"MCPDBWIZARD_DB_OTHER_USER":   "put the schema in each block's label",
	"MCPDBWIZARD_LOG_BACKEND":     "read the log from stderr",
	"MCPDBWIZARD_MCP_PER_CALLER_": `set a rate in each grant of "mcpdb gateway", or MCP_RATE_LIMIT for all callers together`,
}

// checkNames refuses each variable that looks like a setting and would have no effect.
func (e *Environment) checkNames(definition *tool.Server, overHTTP bool) {
	parts := definition.Parts
	linked := map[string]bool{"": true, "token": parts.Token, "oauth": parts.OAuth != nil, "tls": parts.TLS != nil, "metrics": parts.Metrics != nil}
	for _, name := range slices.Sorted(maps.Keys(e.values)) {
		i := slices.IndexFunc(families, func(f family) bool { return strings.HasPrefix(name, f.prefix) })
		switch instead := replacement(name); {
		case e.Text(name) == "" || slices.Contains(definition.Database.Variables(), name):
		case instead != "":
			e.Refuse("%s is not supported; unset it and %s", name, instead)
		case i < 0:
		case !slices.Contains(families[i].names, name):
			if overHTTP || !families[i].httpOnly {
				e.Refuse("%s is not a variable that this server knows; correct it or unset it. The nearest is %s", name, nearest(name))
			}
		case !linked[families[i].block]:
			e.Refuse(`%s is set, but this server was built without that part; add "%s {}" to its server block and build again, or unset it`, name, families[i].block)
		}
	}
}

func replacement(name string) string {
	for prefix, instead := range unsupported {
		if strings.HasPrefix(name, prefix) {
			return instead
		}
	}
	return ""
}

func nearest(name string) string {
	var known []string
	for _, f := range families {
		known = append(known, f.names...)
	}
	return slices.MinFunc(known, func(a, b string) int { return levenshtein.Distance(name, a, nil) - levenshtein.Distance(name, b, nil) })
}
