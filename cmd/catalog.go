package cmd

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"mcpdb/compiler"
	"mcpdb/compiler/listing"
	"mcpdb/hcl"
	"mcpdb/site/picker"
)

var allOperations = []string{string(hcl.Read), string(hcl.Create), string(hcl.Update), string(hcl.Delete)}

type catalogFlags struct {
	database, server, export, site string
	operations                     []string
	asJSON, asHCL, add             bool
}

func (a *app) catalog() *cobra.Command {
	var flags catalogFlags
	command := &cobra.Command{
		Use:   "catalog [PATTERN...]",
		Short: "List what the database's account could expose, and write the blocks that select it",
		Long: `List the tables, views, routines and sequences that the database's account could expose, and
why not where it cannot. It reads no table's rows.

A pattern matches a whole name in any letter case, and its schema or package only if it has a dot.
* stands for any letters and ? for one; quote them to keep them from the shell. With --hcl or --add,
a name without those means one object, and NAME() the routine where a table has that name too.`,
		Example: `  mcpdb catalog 'order*'
  mcpdb catalog --add orders customers
  mcpdb catalog --hcl 'billing.*' --operations read,create
  mcpdb catalog --site picker`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              action(func(ctx context.Context, patterns []string) error { return a.runCatalog(ctx, flags, patterns) }),
	}
	set := command.Flags()
	set.BoolVar(&flags.asHCL, "hcl", false, "print the blocks to paste into a server, with their tools listed")
	set.BoolVar(&flags.add, "add", false, "write those blocks into the server's file")
	set.StringSliceVar(&flags.operations, "operations", nil, "give the tables of --hcl or --add these `OPERATIONS`, of read, create, update and delete (default read)")
	set.StringVar(&flags.site, "site", "", "write a page to `DIR`/index.html, on which ticking objects gives their blocks")
	set.BoolVar(&flags.asJSON, "json", false, "print the report as JSON")
	set.StringVar(&flags.database, "database", "", "list the database block `NAME`, if there are several")
	set.StringVar(&flags.server, "server", "", "write blocks for the server `NAME`, if there are several")
	set.StringVar(&flags.export, "from", "", "read Oracle's dictionary from the CSV files in `DIR`, not from the database")
	command.MarkFlagsMutuallyExclusive("hcl", "add", "site", "json")
	command.MarkFlagsMutuallyExclusive("database", "server")
	completeFlag(command, "database", listDatabases)
	completeFlag(command, "server", listServers)
	completeFlag(command, "operations", listWords(allOperations...))
	return command
}

func (f *catalogFlags) check(patterns []string) error {
	switch {
	case f.add && len(patterns) == 0:
		return errors.New(`--add needs the names to add, or a pattern such as 'order*'`)
	case f.operations != nil && !f.asHCL && !f.add:
		return errors.New("--operations goes with --hcl or --add")
	case f.operations == nil:
		f.operations = []string{string(hcl.Read)}
	}
	for _, operation := range f.operations {
		if !slices.Contains(allOperations, operation) {
			return noSuch("operation", operation, allOperations)
		}
	}
	return nil
}

// noSuch is the error for a name that is not among those there are.
func noSuch(what, name string, names []string) error {
	if len(names) == 0 {
		return fmt.Errorf("there is no %s %q, nor any other", what, name)
	}
	return fmt.Errorf("there is no %s %q.%s Choose from: %s", what, name, hcl.Suggest(name, names), strings.Join(names, ", "))
}

// target returns the database to list, and the server that its blocks are for if that is clear.
func (f *catalogFlags) target(project *hcl.Project) (*hcl.Database, *hcl.Server, error) {
	if f.server != "" {
		if server := project.Server(f.server); server != nil {
			return server.Database, server, nil
		}
		return nil, nil, noSuch("server", f.server, listServers(project, nil))
	}
	names, at := listDatabases(project, nil), 0
	switch {
	case f.database != "":
		if at = slices.Index(names, f.database); at < 0 {
			return nil, nil, noSuch("database", f.database, names)
		}
	case len(names) == 0:
		return nil, nil, errors.New(`the project has no database block; "mcpdb init URL" writes one`)
	case len(names) > 1:
		return nil, nil, usageError{fmt.Errorf("the project has several databases; give --database with one of: %s", strings.Join(names, ", "))}
	}
	database := project.Databases[at]
	servers := slices.DeleteFunc(slices.Clone(project.Servers), func(s *hcl.Server) bool { return s.Database != database })
	switch {
	case len(servers) == 1:
		return database, servers[0], nil
	case f.add:
		return nil, nil, usageError{fmt.Errorf("the database %s has %s; --add needs one, or --server to name it", names[at], count(len(servers), "server"))}
	}
	return database, nil, nil
}

func (a *app) runCatalog(ctx context.Context, flags catalogFlags, patterns []string) error {
	if err := flags.check(patterns); err != nil {
		return usageError{err}
	}
	project, err := a.load()
	if err != nil {
		return err
	}
	database, server, err := flags.target(project)
	if err != nil {
		return err
	}
	done := a.working("Reading the catalog of %s", database.Name.Value)
	l, err := compiler.List(ctx, project, compiler.ListOptions{
		Database: database, Server: server, Patterns: patterns, Selecting: flags.add || flags.asHCL, Export: flags.export,
	})
	done()
	switch {
	case err != nil:
		return err
	case flags.asJSON:
		return printJSON(a.stdout, l)
	case flags.site != "":
		return a.writePicker(l, flags.site)
	case flags.add:
		return a.addBlocks(project, server, l, flags.operations)
	case flags.asHCL:
		blocks, _, err := a.blocks(l, flags.operations)
		fmt.Fprint(a.stdout, blocks)
		return err
	}
	return a.printListing(l)
}

// blocks returns the HCL of a listing, and says what it had to leave out.
func (a *app) blocks(l *listing.Listing, operations []string) (text string, tools int, err error) {
	unscoped := false
	for _, o := range l.Objects {
		if unscoped = unscoped || o.Scopes != nil; o.Problem != "" {
			a.progress("%s", hcl.OneLine(fmt.Sprintf("Left out %s. %s", o.Label, o.Problem)))
		}
		for _, refusal := range o.Refusals {
			if slices.Contains(operations, refusal.Operation) {
				a.progress("%s", hcl.OneLine(fmt.Sprintf("Left %s out of %s: %s.", refusal.Operation, o.Label, refusal.Reason)))
			}
		}
	}
	if text, tools = l.Blocks(operations); tools == 0 {
		return "", 0, errors.New("nothing is left to select")
	}
	if unscoped {
		a.progress("%s has a context, so it builds only once each table and routine says whose data it reaches. The comments give the lines to choose from.", l.Server)
	}
	return text, tools, nil
}

// addBlocks writes what nobody has read yet, so a wildcard brings in no routine or sequence that writes.
func (a *app) addBlocks(project *hcl.Project, server *hcl.Server, l *listing.Listing, operations []string) error {
	l.Objects = slices.DeleteFunc(l.Objects, func(o *listing.Object) bool {
		switch {
		case o.Selected:
			a.progress("%s has %s already.", l.Server, hcl.OneLine(o.Label))
		case !o.Named && o.Problem == "" && o.Block != "table" && !o.OnlyReads:
			a.progress("Left out the %s %s, which may change data. To add it, give its whole name.", o.Kind, hcl.OneLine(o.Label))
		default:
			return false
		}
		return true
	})
	if len(l.Objects) == 0 {
		return nil
	}
	blocks, tools, err := a.blocks(l, operations)
	if err != nil {
		return err
	}
	file, err := project.AddToServer(server, blocks)
	if err != nil {
		return err
	}
	for _, o := range l.Chosen(operations) {
		fmt.Fprintf(a.stdout, "%s %s: %s\n", o.Kind, hcl.OneLine(o.Label), abilities(o))
	}
	_, err = fmt.Fprintf(a.stdout, "Added %s to %s, in %s\n", count(tools, "tool"), l.Server, file)
	return err
}

func (a *app) writePicker(l *listing.Listing, dir string) error {
	file := filepath.Join(dir, "index.html")
	if earlier, err := os.ReadFile(file); err == nil && !picker.Wrote(earlier) {
		return fmt.Errorf("%s is some other page; name another folder", file)
	}
	page, err := picker.Render(l)
	if err == nil {
		err = compiler.WriteFiles(dir, map[string][]byte{"index.html": page})
	}
	if err == nil {
		_, err = fmt.Fprintf(a.stdout, "Open %s to pick from %s\n", file, count(len(l.Objects), "object"))
	}
	return err
}
