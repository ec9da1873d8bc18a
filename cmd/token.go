package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"mcpdb/gateway"
	"mcpdb/hcl"
)

func (a *app) token() *cobra.Command {
	command := &cobra.Command{
		Use:     "token",
		Short:   "Manage the accounts' bearer tokens",
		Example: "  TOKEN=$(mcpdb token new front_desk --expires-in 720h)",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New(`token needs a subcommand: "new", "list", "revoke" or "adopt"`)
		},
	}
	command.AddCommand(a.tokenNew(), a.tokenList(), a.tokenRevoke(), a.tokenAdopt())
	return command
}

func (a *app) tokenNew() *cobra.Command {
	return a.addingToken(&cobra.Command{
		Use:     "new ACCOUNT",
		Short:   "Print a new token, once, and add its hash to the account's block",
		Example: "  TOKEN=$(mcpdb token new front_desk --expires-in 720h)",
	}, func(project *hcl.Project, account string, lifetime time.Duration) error {
		token, file, err := newToken(project, account, lifetime)
		if err != nil {
			return err
		}
		a.progress("Added the token's hash to %s. The token itself is stored nowhere.", file)
		_, err = fmt.Fprintln(a.stdout, token)
		return err
	})
}

func (a *app) tokenAdopt() *cobra.Command {
	return a.addingToken(&cobra.Command{
		Use:   "adopt ACCOUNT",
		Short: "Add the hash of an existing token, read from stdin, to the account's block",
		Long: `Add the hash of an existing token, read from stdin, to the account's block.

Clients that hold an ID.SECRET token from MCPDBWizard then need no change.`,
		Example: "  mcpdb token adopt front_desk < token.txt",
	}, func(project *hcl.Project, account string, lifetime time.Duration) error {
		token, err := a.readToken()
		if err != nil {
			return err
		}
		id, hash, err := gateway.ParseToken(token)
		if err != nil {
			return err
		}
		file, err := project.AddToken(account, id, hash, expiryAfter(lifetime))
		if err == nil {
			a.progress("Added the hash of token %s to %s.", id, file)
		}
		return err
	})
}

// addingToken completes a command that adds a token to the account that it is given.
func (a *app) addingToken(command *cobra.Command, add func(project *hcl.Project, account string, lifetime time.Duration) error) *cobra.Command {
	lifetime := command.Flags().Duration("expires-in", 0, "stop working after this `DURATION` (default never)")
	command.Args, command.ValidArgsFunction = cobra.ExactArgs(1), completeArgs(listAccounts)
	command.RunE = action(func(_ context.Context, args []string) error {
		if command.Flags().Changed("expires-in") && *lifetime <= 0 {
			return usageError{errors.New("--expires-in must be above zero")}
		}
		project, err := a.load()
		if err != nil {
			return err
		}
		return add(project, args[0], *lifetime)
	})
	return command
}

// readToken takes a token as people save or paste it.
func (a *app) readToken() (string, error) {
	var text []byte
	var err error
	if stdin := int(os.Stdin.Fd()); term.IsTerminal(stdin) {
		fmt.Fprint(a.stderr, "Token: ")
		text, err = term.ReadPassword(stdin)
		fmt.Fprintln(a.stderr)
	} else if text, err = io.ReadAll(io.LimitReader(os.Stdin, maxTokenInput+1)); len(text) > maxTokenInput {
		return "", errors.New("the input is too long to be one token")
	}
	token := strings.TrimSpace(strings.TrimPrefix(string(text), "\uFEFF"))
	if words := strings.Fields(token); len(words) == 2 && strings.EqualFold(words[0], "Bearer") {
		token = words[1]
	}
	return token, err
}

const maxTokenInput = 16 << 10

// newToken returns a token, and the file that now holds its hash.
func newToken(project *hcl.Project, account string, lifetime time.Duration) (token, file string, err error) {
	id, secret, hash := gateway.NewToken()
	file, err = project.AddToken(account, id, hash, expiryAfter(lifetime))
	return id + "." + secret, file, err
}

func expiryAfter(lifetime time.Duration) time.Time {
	if lifetime == 0 {
		return time.Time{}
	}
	return time.Now().UTC().Add(lifetime).Truncate(time.Second)
}

func (a *app) tokenRevoke() *cobra.Command {
	return &cobra.Command{
		Use:   "revoke ID",
		Short: "Remove a token's block, which stops it on a gateway that reads this project",
		Long: `Remove a token's block, which stops it on a gateway that reads this project.

The ID is the part of the token before its dot. This works while the config has other mistakes.`,
		Example:           "  mcpdb token revoke k3f9a2",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeArgs(listTokenIDs),
		RunE: action(func(_ context.Context, args []string) error {
			id, _, _ := strings.Cut(args[0], ".") // a whole token will do, and its secret is not repeated
			account, file, err := hcl.RemoveToken(".", id)
			if err == nil {
				a.progress("Removed token %s of account %s from %s.", id, account, file)
			}
			return err
		}),
	}
}

type listedToken struct {
	ID      string    `json:"id"`
	Account string    `json:"account"`
	Expires time.Time `json:"expires,omitzero"`
	Expired bool      `json:"expired"`
	File    string    `json:"file"`
	Line    int       `json:"line"`
}

func tokensOf(project *hcl.Project) (tokens []listedToken) {
	for _, account := range project.Accounts {
		for _, t := range account.Tokens {
			expired := !t.Expires.IsZero() && !time.Now().Before(t.Expires)
			tokens = append(tokens, listedToken{t.ID.Value, account.Name.Value, t.Expires, expired, t.ID.Range.Filename, t.ID.Range.Start.Line})
		}
	}
	return tokens
}

func listTokenIDs(project *hcl.Project, _ []string) (ids []string) {
	for _, t := range tokensOf(project) {
		ids = append(ids, t.ID)
	}
	return ids
}

func (a *app) tokenList() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:     "list",
		Short:   "List the tokens, with their accounts and expiry",
		Example: "  mcpdb token list --json",
		Args:    cobra.NoArgs,
		RunE: action(func(context.Context, []string) error {
			project, err := a.load()
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(a.stdout, tokensOf(project))
			}
			out := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
			fmt.Fprintln(out, "ID\tACCOUNT\tEXPIRES\tPLACE")
			for _, t := range tokensOf(project) {
				expires := t.Expires.Format(time.RFC3339)
				if t.Expires.IsZero() {
					expires = "never"
				} else if t.Expired {
					expires += " (expired)"
				}
				fmt.Fprintf(out, "%s\t%s\t%s\t%s:%d\n", t.ID, t.Account, expires, t.File, t.Line)
			}
			return out.Flush()
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}
