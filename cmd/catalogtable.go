package cmd

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"mcpdb/compiler/listing"
	"mcpdb/hcl"
)

func (a *app) printListing(l *listing.Listing) error {
	if len(l.Objects) == 0 {
		a.progress("The account sees no table, routine or sequence in %s.", l.Database)
		return nil
	}
	table := tabwriter.NewWriter(a.stdout, 0, 0, 2, ' ', 0)
	printCells(table, "KIND", "NAME", "CAN", "NOTES")
	exposable := 0
	for _, o := range l.Objects {
		if o.Problem == "" {
			exposable++
		}
		printCells(table, o.Kind, o.Label, abilities(o), strings.Join(notes(o), " "))
	}
	err := table.Flush()
	a.progress("\n%d of %s can be exposed. Select some with \"mcpdb catalog --add NAME...\", or browse them with --site DIR.", exposable, count(len(l.Objects), "object"))
	return err
}

func printCells(w io.Writer, cells ...string) {
	for i, cell := range cells {
		cells[i] = hcl.OneLine(cell)
	}
	fmt.Fprintln(w, strings.Join(cells, "\t"))
}

func abilities(o *listing.Object) string {
	switch {
	case o.Problem != "":
		return "-"
	case o.Block == "table":
		return strings.Join(o.Operations(), ",")
	case o.OnlyReads:
		return "call"
	}
	return "call,write"
}

// notes are sentences on what stands in an object's way, and what its block must say.
func notes(o *listing.Object) (notes []string) {
	add := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	add(o.Selected, "Selected.")
	add(o.Signature != "", "Overload with signature = %s.", hcl.Quote(o.Signature))
	add(o.Overload > 0, "Overload %d: %s.", o.Overload, o.Parameters)
	if o.Problem != "" {
		return append(notes, o.Problem)
	}
	for _, c := range o.Columns {
		add(c.Problem != "", "Must hide %s: %s.", c.Name, c.Problem)
	}
	var operations []string
	for i, refusal := range o.Refusals { // those with one reason share a sentence
		operations = append(operations, refusal.Operation)
		if i+1 == len(o.Refusals) || o.Refusals[i+1].Reason != refusal.Reason {
			add(true, "No %s: %s.", strings.Join(operations, " or "), refusal.Reason)
			operations = nil
		}
	}
	if renamed := slices.DeleteFunc(slices.Clone(o.Tools), func(t listing.Tool) bool { return t.Rename == "" }); len(renamed) > 0 {
		add(true, "Needs a new name for %s, such as %s.", count(len(renamed), "tool"), renamed[0].Rename)
	}
	return notes
}
