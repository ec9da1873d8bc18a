package cmd

import (
	"io"
	"regexp"
	"strings"

	"mcpdb/runtime/call"
)

// tokenEnv is where a client's config expects the bearer token.
const tokenEnv = "MCPDB_TOKEN"

// connection is what a client must know to reach one server.
type connection struct {
	server  string
	baseURL string
	pins    []string // the contexts that the URL gives
	signIn  bool     // the client gets its own token, by OAuth
}

// url has each pin's variable, as reference writes it.
func (c connection) url(reference func(variable string) string) string {
	address, separator := c.baseURL+"/mcp/"+c.server, "?"
	for _, pin := range c.pins {
		address, separator = address+separator+pin+"="+reference(call.EnvPrefix+pin), "&"
	}
	return address
}

// name is the server's, in the letters that clients take as part of a tool's.
func (c connection) name() string { return strings.ReplaceAll(c.server, ".", "_") }

// httpServer is how the editors and Claude Code each describe a server.
type httpServer struct {
	Type    string            `json:"type,omitzero"`
	URL     string            `json:"url"`
	Headers map[string]string `json:"headers,omitempty"`
}

func (c connection) servers(transport string, reference func(string) string) map[string]httpServer {
	server := httpServer{Type: transport, URL: c.url(reference)}
	if !c.signIn {
		server.Headers = map[string]string{"Authorization": "Bearer " + reference(tokenEnv)}
	}
	return map[string]httpServer{c.name(): server}
}

// mcpClient is a program that can be told of a server.
type mcpClient struct {
	name  string
	write func(io.Writer, connection) error
	// place says where the config goes, and variables how they get their values.
	place, variables string
	// remote clients call from the internet, and not from the user's machine.
	remote bool
}

var mcpClients = []mcpClient{
	{
		name: "claude-code", write: writeMCPServers("http", braced("")),
		place:     "Save this as .mcp.json in the folder where you start Claude Code, or merge it into the one there.",
		variables: "Set these where you start it:",
	},
	{
		name: "cursor", write: writeMCPServers("", braced("env:")),
		place:     "Save this as .cursor/mcp.json, or merge it into the one there.",
		variables: "Set these before Cursor starts. After a change, quit and restart it: until then it keeps the old URL and token.",
	},
	{
		name: "vscode", write: writeVSCode,
		place:     "Save this as .vscode/mcp.json, or merge it into the one there.",
		variables: "VS Code asks for these when it first connects, and remembers them:",
	},
	{
		name: "claude-api", write: writeClaudeAPI, remote: true,
		place:     `Merge this into the body of a Messages request, and send the header "anthropic-beta: mcp-client-2025-11-20".`,
		variables: "The API fills in no variables, so your code must replace these in each request:",
	},
}

// braced writes references such as ${env:NAME}.
func braced(prefix string) func(string) string {
	return func(variable string) string { return "${" + prefix + variable + "}" }
}

func writeMCPServers(transport string, reference func(string) string) func(io.Writer, connection) error {
	return func(w io.Writer, c connection) error {
		return printJSON(w, struct {
			Servers map[string]httpServer `json:"mcpServers"`
		}{c.servers(transport, reference)})
	}
}

// writeVSCode uses inputs, which VS Code keeps in its secret store. Each is named for
// its server, so that two servers' configs can be merged and share no token.
func writeVSCode(w io.Writer, c connection) error {
	type input struct {
		Type        string `json:"type"`
		ID          string `json:"id"`
		Description string `json:"description"`
		Password    bool   `json:"password"`
	}
	var inputs []input
	servers := c.servers("http", func(variable string) string {
		id := c.name() + "-" + variable
		inputs = append(inputs, input{"promptString", id, variable + " for " + c.server, variable == tokenEnv})
		return braced("input:")(id)
	})
	return printJSON(w, struct {
		Inputs  []input               `json:"inputs,omitempty"`
		Servers map[string]httpServer `json:"servers"`
	}{inputs, servers})
}

func writeClaudeAPI(w io.Writer, c connection) error {
	type server struct {
		Type  string `json:"type"`
		Name  string `json:"name"`
		URL   string `json:"url"`
		Token string `json:"authorization_token"`
	}
	type toolset struct {
		Type   string `json:"type"`
		Server string `json:"mcp_server_name"`
	}
	return printJSON(w, struct {
		Servers []server  `json:"mcp_servers"`
		Tools   []toolset `json:"tools"`
	}{[]server{{"url", c.name(), c.url(braced("")), braced("")(tokenEnv)}}, []toolset{{"mcp_toolset", c.name()}}})
}

var shellWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

// shellQuote writes text as one word of a POSIX shell.
func shellQuote(text string) string {
	if shellWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
