package cmd

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"mcpdb/gateway"
	"mcpdb/gateway/search"
	"mcpdb/hcl"
	"mcpdb/runtime/audit"
)

func (a *app) audit() *cobra.Command {
	var query search.Query
	var dir, since, until string
	var asJSON bool
	command := &cobra.Command{
		Use:   "audit",
		Short: "Search the audit trail",
		Long: `Print the audit records that match every flag given, earliest first. It reads the
files of this project's gateway, which need not be running.

A TIME is a date in UTC (2026-03-01), a time with its zone (2026-03-01T09:30:00Z)
or an age (90m, 24h, 7d). A damaged line is reported and skipped, and makes the
exit status 1.`,
		Example: `  mcpdb audit --value "SUZY BISHOP" --since 30d
  mcpdb audit --account suzy_app --tool 'room_bookings_*' --json
  mcpdb audit --event reload`,
		Args: cobra.NoArgs,
	}
	flags := command.Flags()
	flags.StringVar(&query.Value, "value", "", "only calls with this `VALUE` as a pin or a recorded argument")
	flags.StringVar(&query.Account, "account", "", "only requests of this `ACCOUNT`")
	flags.StringVar(&query.Subject, "subject", "", "only requests whose JWT has this `SUBJECT`")
	flags.StringVar(&query.Server, "server", "", "only records of this `SERVER`")
	flags.StringVar(&query.Tool, "tool", "", "only calls of tools that match `PATTERN`")
	flags.StringVar(&query.Outcome, "outcome", "", "only records with this `OUTCOME`, such as ok or forbidden")
	flags.StringVar(&query.Event, "event", "", "only this `EVENT`, such as reload")
	flags.StringVar(&since, "since", "", "only records from `TIME` on")
	flags.StringVar(&until, "until", "", "only records up to and including `TIME`")
	flags.StringVar(&dir, "dir", "", "search the files in `DIR` instead of the gateway's")
	flags.BoolVar(&asJSON, "json", false, "print whole records, one JSON object a line")
	completeFlag(command, "account", listAccounts)
	completeFlag(command, "server", listServers)
	completeFlag(command, "outcome", listWords(asWords(audit.Outcomes)...))
	completeFlag(command, "event", listWords(asWords(audit.Events)...))

	command.RunE = action(func(ctx context.Context, _ []string) (err error) {
		// An unset shell variable must not turn a search for one customer into one for all.
		for _, name := range []string{"value", "account", "subject", "server", "tool", "outcome", "event", "since", "until", "dir"} {
			if flag := flags.Lookup(name); flag.Changed && flag.Value.String() == "" {
				return usageError{fmt.Errorf("--%s is empty", name)}
			}
		}
		if err := completeQuery(&query, since, until); err != nil {
			return usageError{err}
		}
		if dir == "" {
			if dir, err = a.auditDir(); err != nil {
				return err
			}
		}
		if asJSON {
			return a.printRecords(ctx, dir, &query, search.AppendJSON)
		}
		return a.printRecords(ctx, dir, &query, search.AppendText)
	})
	return command
}

func asWords[T ~string](list []T) (words []string) {
	for _, word := range list {
		words = append(words, string(word))
	}
	return words
}

// completeQuery adds the times, and refuses what could match no record.
func completeQuery(query *search.Query, since, until string) (err error) {
	now := time.Now()
	if since != "" {
		if query.Since, _, err = search.ParseTime(since, now); err != nil {
			return fmt.Errorf("--since %q: %w", since, err)
		}
	}
	if until != "" {
		if _, query.Until, err = search.ParseTime(until, now); err != nil {
			return fmt.Errorf("--until %q: %w", until, err)
		}
		if query.Until.Before(query.Since) {
			return fmt.Errorf("--since %s is later than --until %s", since, until)
		}
	}
	if _, err := path.Match(query.Tool, ""); err != nil {
		return fmt.Errorf("--tool %q: %w", query.Tool, err)
	}
	return cmp.Or(checkAmong("outcome", query.Outcome, asWords(audit.Outcomes)), checkAmong("event", query.Event, asWords(audit.Events)))
}

func checkAmong(flag, word string, known []string) error {
	if word == "" || slices.Contains(known, word) {
		return nil
	}
	return fmt.Errorf("--%s %q: use one of %s", flag, word, strings.Join(known, ", "))
}

// auditDir puts up with a broken config, since the trail tells when it broke.
func (a *app) auditDir() (string, error) {
	project, diags := hcl.Load(".")
	state, err := stateDir(project)
	dir := gateway.AuditDir(state)
	if diags.HasErrors() {
		a.progress("The project does not load. Searching %s.", dir)
	}
	return dir, err
}

// maxSkipsShown keeps a wholly damaged file from burying the answer.
const maxSkipsShown = 20

func (a *app) printRecords(ctx context.Context, dir string, query *search.Query, format func(dst, line []byte) []byte) error {
	out := bufio.NewWriterSize(a.stdout, 64<<10)
	var text []byte
	found, skipped := 0, 0
	err := search.Run(ctx, dir, query, func(line []byte) error {
		found++
		text = format(text[:0], line)
		_, err := out.Write(text)
		return err
	}, func(err error) {
		if skipped++; skipped <= maxSkipsShown {
			a.progress("skipped: %v", err)
		}
	})
	switch err = cmp.Or(err, out.Flush()); {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("there is no audit trail in %s; name its folder with --dir", dir)
	case err != nil:
		return err
	case skipped > 0:
		return fmt.Errorf("found %s, but the answer may be incomplete: %s could not be read", count(found, "record"), count(skipped, "part"))
	case found == 0 && query.Value != "":
		a.progress("No record matches. --value is exact, and finds only pins and the arguments that audit_args lists.")
	case found == 0:
		a.progress("No record matches.")
	}
	return nil
}
