package diff

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/compiler/plan"
)

// Report is a comparison, ready to be written.
type Report struct {
	Wider    int `json:"wider"`
	Narrower int `json:"narrower"`
	Neutral  int `json:"neutral"`
	// AccessCompared is false if either side is a release, which holds no accounts.
	AccessCompared bool          `json:"access_compared"`
	Changes        []plan.Change `json:"changes"`
}

// NewReport compares two snapshots.
func NewReport(was, now *plan.Snapshot) *Report {
	r := &Report{AccessCompared: was.Access != nil && now.Access != nil, Changes: Compare(was, now)}
	counts := map[plan.Direction]*int{plan.Wider: &r.Wider, plan.Narrower: &r.Narrower, plan.Neutral: &r.Neutral}
	for _, c := range r.Changes {
		*counts[c.Direction]++
	}
	return r
}

const accessNotCompared = "Accounts and the gateway were not compared, since a release holds neither."

func (r *Report) verdict() string {
	counts := fmt.Sprintf("%d wider, %d narrower, %d neutral.", r.Wider, r.Narrower, r.Neutral)
	switch {
	case len(r.Changes) == 0:
		return "No changes."
	case r.Wider > 0:
		return "Access may grow: " + counts
	}
	return "Access does not grow: " + counts
}

// item is a change as it is written: once, for all the accounts that it is true of.
type item struct {
	plan.Change
	accounts []string
}

func (r *Report) items() (items []item) {
	places := map[[5]string]int{}
	for _, c := range r.Changes {
		key := [...]string{string(c.Direction), c.Place.Server, c.Summary, c.Before, c.After}
		if i, seen := places[key]; c.Place.Account == "" {
			items = append(items, item{Change: c})
		} else if seen {
			items[i].accounts = append(items[i].accounts, c.Place.Account)
		} else {
			places[key], items = len(items), append(items, item{c, []string{c.Place.Account}})
		}
	}
	return items
}

// where names an item's place, with each name as name writes it.
func (i item) where(name func(string) string) string {
	accounts := plural(len(i.accounts), "Account") + " " + strings.Join(each(i.accounts, name), ", ")
	switch {
	case i.accounts != nil && i.Place.Server != "":
		return accounts + " on " + name(i.Place.Server)
	case i.accounts != nil:
		return accounts
	case i.Place.Server != "":
		return "Server " + name(i.Place.Server)
	}
	return "Gateway"
}

// detail returns an item's text as the lines of a diff.
func (i item) detail() []string { return each(i.Diff(), Visible) }

// Visible spells out the characters that would not show as themselves.
func Visible(text string) string {
	var out strings.Builder
	for _, r := range text {
		if plan.Invisible(r) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}

var headings = map[plan.Direction]string{plan.Wider: "Wider", plan.Narrower: "Narrower", plan.Neutral: "Neutral"}

// Text writes the report for a terminal.
func (r *Report) Text() string {
	var out strings.Builder
	var direction plan.Direction
	var place string
	for _, item := range r.items() {
		if item.Direction != direction {
			if direction != "" {
				out.WriteString("\n")
			}
			direction, place = item.Direction, ""
			out.WriteString(headings[direction] + "\n")
		}
		if where := item.where(Visible); where != place {
			place = where
			fmt.Fprintf(&out, "  %s\n", place)
		}
		fmt.Fprintf(&out, "    %s\n", Visible(item.Summary))
		for _, line := range item.detail() {
			fmt.Fprintf(&out, "      %s %s\n", line[:1], line[1:])
		}
	}
	if direction != "" {
		out.WriteString("\n")
	}
	out.WriteString(r.verdict() + "\n")
	if !r.AccessCompared {
		out.WriteString(accessNotCompared + "\n")
	}
	return out.String()
}

// JSON writes the whole report for a program. It may reach a terminal too, so it
// escapes all that [Report.Text] does.
func (r *Report) JSON() (string, error) {
	text, err := json.Marshal(r, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true))
	var out strings.Builder
	for _, r := range string(text) + "\n" {
		if r == '\n' || !plan.Invisible(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String(), err
}
