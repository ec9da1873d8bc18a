package cmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpdb/gateway"
	"mcpdb/hcl"
	"mcpdb/runtime/call"
)

type clientFlags struct {
	account, baseURL string
	dev              bool
}

func clientNames() (names []string) {
	for _, client := range mcpClients {
		names = append(names, client.name)
	}
	return names
}

func (a *app) client() *cobra.Command {
	var flags clientFlags
	command := &cobra.Command{
		Use:   "client NAME SERVER",
		Short: "Print the config that connects an MCP client to a server",
		Long: "Print the config that connects an MCP client to a server. NAME is one of: " + strings.Join(clientNames(), ", ") + `.

The config goes to stdout. It names the token and the URL's pins as variables, so it holds no
secret and can be committed. What to do with it, and how to trust a local CA, goes to stderr.`,
		Example:           "  mcpdb client claude-code shop > .mcp.json\n  mcpdb client cursor shop --account support\n  mcpdb client vscode shop --dev",
		Args:              cobra.ExactArgs(2),
		ValidArgsFunction: completeArgs(listWords(clientNames()...), listGrantedServers),
		RunE:              action(func(_ context.Context, args []string) error { return a.runClient(args[0], args[1], flags) }),
	}
	command.Flags().StringVar(&flags.account, "account", "", "connect as `ACCOUNT`, if several have the server and their grants differ")
	command.Flags().StringVar(&flags.baseURL, "url", "", "reach the gateway at `URL`, not where its block says")
	command.Flags().BoolVar(&flags.dev, "dev", false, `connect to "mcpdb dev", not to the gateway`)
	command.MarkFlagsMutuallyExclusive("account", "dev")
	completeFlag(command, "account", listAccounts)
	return command
}

// listGrantedServers goes by the grants too, since a gateway's project may have no server block.
func listGrantedServers(project *hcl.Project, _ []string) []string {
	names := listServers(project, nil)
	for _, account := range project.Accounts {
		for _, grant := range account.Grants {
			names = append(names, grant.Server.Value)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (a *app) runClient(name, server string, flags clientFlags) error {
	at := slices.Index(clientNames(), name)
	if at < 0 {
		return usageError{noSuch("client", name, clientNames())}
	}
	client := mcpClients[at]
	flags.baseURL = strings.TrimSuffix(flags.baseURL, "/")
	if u, err := url.Parse(flags.baseURL); flags.baseURL != "" && (err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" || strings.ContainsAny(flags.baseURL, "@?#$")) {
		return usageError{errors.New("--url takes the gateway's address, such as https://mcp.example.com, with no user or query")}
	}
	project, err := a.load()
	if err != nil {
		return err
	}
	find := findGrant
	if flags.dev {
		find = findDev
	}
	way, err := find(project, server, flags)
	if err != nil {
		return err
	}
	if err := client.write(a.stdout, way.connection); err != nil {
		return err
	}
	a.advise(client, way)
	return nil
}

// way is a connection, and what its user must be told.
type way struct {
	connection
	tokenFrom string // where the token comes from
	caFile    string // the gateway's own CA, if it has one
}

func findDev(project *hcl.Project, name string, flags clientFlags) (way, error) {
	server := project.Server(name)
	if server == nil {
		return way{}, noSuch("server", name, listServers(project, nil))
	}
	base := cmp.Or(flags.baseURL, "http://"+devAddress(devPort))
	return way{connection: devConnection(base, server), tokenFrom: `"mcpdb dev" prints it`}, nil
}

func findGrant(project *hcl.Project, server string, flags clientFlags) (way, error) {
	if accounts := listAccounts(project, nil); flags.account != "" && !slices.Contains(accounts, flags.account) {
		return way{}, noSuch("account", flags.account, accounts)
	}
	if servers := listGrantedServers(project, nil); !slices.Contains(servers, server) {
		return way{}, noSuch("server", server, servers)
	}
	ways, accounts := waysTo(project, server, flags.account)
	differs := func(w way) bool { return w.signIn != ways[0].signIn || !slices.Equal(w.pins, ways[0].pins) }
	switch {
	case ways == nil:
		return way{}, fmt.Errorf("%s has no grant of %s; give --dev, or add this to an account's block:\n\n  grant %[2]q { tools = [\"*\"] }", cmp.Or(flags.account, "the project"), server)
	case slices.ContainsFunc(ways, differs):
		return way{}, usageError{fmt.Errorf("the accounts that have %s connect in different ways; give --account with one of: %s", server, strings.Join(accounts, ", "))}
	case project.Gateway == nil && flags.baseURL == "":
		return way{}, errors.New("the project has no gateway block; give --url, or run this in the gateway's folder")
	}
	found := ways[0]
	if found.baseURL = flags.baseURL; project.Gateway != nil {
		found.baseURL = cmp.Or(flags.baseURL, gateway.PublicURL(project.Gateway))
		found.caFile = gateway.LocalCAFile(project.Gateway)
	}
	if len(ways) > 1 && !found.signIn {
		found.tokenFrom = `"mcpdb token new ACCOUNT" makes one`
	}
	return found, nil
}

// waysTo gives the way of each account that has a server, or of just the one named.
func waysTo(project *hcl.Project, server, only string) (ways []way, accounts []string) {
	for _, account := range project.Accounts {
		at := slices.IndexFunc(account.Grants, func(g *hcl.Grant) bool { return g.Server.Value == server })
		if at < 0 || only != "" && account.Name.Value != only {
			continue
		}
		w := way{connection: connection{server: server}, tokenFrom: fmt.Sprintf(`"mcpdb token new %s" makes one`, shellQuote(account.Name.Value))}
		for _, pin := range account.Grants[at].ContextFromURL {
			w.pins = append(w.pins, pin.Value)
		}
		slices.Sort(w.pins)
		if jwt := account.JWT; jwt != nil && len(account.Tokens) == 0 {
			// An application that signs its own tokens has no page to sign in at.
			w.signIn, w.tokenFrom = jwt.PublicKeyFile == "", "a JWT from "+jwt.Issuer
		}
		ways, accounts = append(ways, w), append(accounts, account.Name.Value)
	}
	return ways, accounts
}

func (a *app) advise(client mcpClient, w way) {
	a.progress("\n%s", client.place)
	needsToken := !w.signIn || client.remote
	if needsToken || w.pins != nil {
		a.progress("%s", client.variables)
	}
	if needsToken {
		a.progress("  %s: the bearer token; %s", tokenEnv, w.tokenFrom)
	}
	for _, pin := range w.pins {
		a.progress("  %s: percent-encoded, as in SMITH%%20%%26%%20SON; it is no secret", call.EnvPrefix+pin)
	}
	if !needsToken {
		a.progress("The client has you sign in when it first connects.")
	}
	switch {
	case client.remote && (w.caFile != "" || !strings.HasPrefix(w.baseURL, "https:")):
		a.progress("The API calls from the internet, and only to HTTPS that a public CA vouches for. It cannot reach this gateway as it is: give that a public name and a tls block.")
	case w.caFile != "":
		a.progress("The gateway has a CA of its own, made when it first runs. To trust it, start the client after:\n  export NODE_EXTRA_CA_CERTS=%s", shellQuote(w.caFile))
	}
}
