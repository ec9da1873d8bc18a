package diff_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpdb/compiler/diff"
	"mcpdb/compiler/plan"
)

var schemaName = regexp.MustCompile(`\b(main|public|hotel)\.`)

// saidOnAnyEngine leaves out schemas and letter case.
func saidOnAnyEngine(was, now *plan.Snapshot) (lines []string) {
	for _, line := range said(diff.Compare(was, now)) {
		lines = append(lines, schemaName.ReplaceAllString(strings.ToLower(line), ""))
	}
	return lines
}

const (
	allOperations = `["read", "create", "update", "delete"]`
	optionalCity  = `optional    = true`
	customerLine  = `context "CUSTOMER" {}`
)

func TestEverydayEdits(t *testing.T) {
	tests := []struct {
		name         string
		edit         edit
		want, undone []string
	}{
		{
			"column hidden", edit{"staff.hcl", `"card_number"`, `"card_number", "note"`},
			[]string{"narrower: the tools of bookings now hide the column note."},
			[]string{"wider: the tools of bookings now show the column note."},
		},
		{
			"operation dropped", edit{"staff.hcl", `"update", `, ""},
			[]string{"narrower: the table bookings loses 1 tool to update: bookings_update."},
			[]string{"wider: the table bookings gains 1 tool to update: bookings_update.", "wider: front_desk: the grant gains 1 tool: bookings_update."},
		},
		{
			"table removed", edit{"staff.hcl", `table "customers" {}`, ""},
			[]string{"narrower: the table customers is removed, with its 3 tools."},
			[]string{
				"wider: the table customers is new, with 2 tools to read.",
				"wider: the table bookings gains 1 tool to read: customers_bookings.",
				"wider: front_desk: the grant gains 3 tools: customers_bookings, customers_get_by_pk and customers_list.",
			},
		},
		{
			"view removed", edit{"customer.hcl", "table \"my_balance\" {\n    scope = \"database\"\n  }", ""},
			[]string{"narrower: the view my_balance is removed, with its 1 tool."},
			[]string{
				"wider: the view my_balance is new, with 1 tool to read; it is left to the database to filter.",
				"wider: acme_assistant: the grant gains 1 tool: my_balance_list.",
				"wider: globex_assistant: the grant gains 1 tool: my_balance_list.",
			},
		},
		{
			"limits", edit{"customer.hcl", customerLine, customerLine + "\nlimits {\nmax_rows = 10\nrate = 5\ntimeout = \"1m\"\n}"},
			[]string{
				"wider: the limit timeout is raised from 30s to 1m0s.",
				"narrower: the limit max_rows is lowered from 1000 to 10.",
				"narrower: the limit rate is now 5, where there was no limit.",
			},
			[]string{
				"wider: the limit max_rows is raised from 10 to 1000.",
				"wider: the limit rate, which was 5, is lifted.",
				"narrower: the limit timeout is lowered from 1m0s to 30s.",
			},
		},
		{
			"enum", edit{"customer.hcl", optionalCity, optionalCity + "\n" + `enum = ["Lisbon"]`},
			[]string{`narrower: in the tool my_stays, the argument city now takes only "lisbon".`},
			[]string{`wider: in the tool my_stays, the argument city is no longer kept to "lisbon".`},
		},
		{
			"SQL", edit{"customer.hcl", "b.customer = :context.CUSTOMER and", "b.customer = :context.CUSTOMER or"},
			[]string{"wider: in the tool my_stays, the sql changes."},
			[]string{"wider: in the tool my_stays, the sql changes."},
		},
		{
			"structured output", edit{"customer.hcl", customerLine, customerLine + "\nstructured_output = true"},
			[]string{"neutral: structured output is turned on.", "neutral: writing wide numbers as strings is turned on."},
			[]string{"neutral: structured output is turned off.", "neutral: writing wide numbers as strings is turned off."},
		},
		{
			"audit and metrics", edit{"customer.hcl", customerLine, customerLine + "\naudit_args = [\"city\"]\nmetrics {}"},
			[]string{"wider: the audit trail now holds the values of city.", "wider: without the gateway, the server can now serve metrics."},
			[]string{"wider: the audit trail no longer records the values of city.", "narrower: without the gateway, the server no longer serves metrics."},
		},
		{"prose", edit{"customer.hcl", "Cancel one booking.", "Cancel every booking."}, nil, nil},
	}
	onEveryEngine(t, func(t *testing.T, h *hotel) {
		base := h.snapshot(t)
		if changes := diff.Compare(base, h.snapshot(t)); changes != nil {
			t.Errorf("a copy in another folder differs: %v", changes)
		}
		for _, tt := range tests {
			edited := h.snapshot(t, tt.edit)
			if len(diff.Compare(base, edited)) == 0 {
				t.Errorf("%s: nothing is reported", tt.name)
			}
			if d := cmp.Diff(tt.want, saidOnAnyEngine(base, edited)); d != "" {
				t.Errorf("%s (-want +got):\n%s", tt.name, d)
			}
			if d := cmp.Diff(tt.undone, saidOnAnyEngine(edited, base)); d != "" {
				t.Errorf("%s, undone (-want +got):\n%s", tt.name, d)
			}
		}
	})
}

func TestRangeOfAnArgument(t *testing.T) {
	h := newHotel(t, "sqlite")
	base := h.snapshot(t)
	for bounds, want := range map[string][]string{
		"min = 1\nmax = 7":   {"narrower: in the tool free_rooms, the max of the argument nights changes from 30 to 7."},
		"min = 1\nmax = 100": {"wider: in the tool free_rooms, the max of the argument nights changes from 30 to 100."},
		"max = 30":           {"wider: in the tool free_rooms, the min of the argument nights, which was 1, is no longer set."},
		"min = 1\nenum = [1, 30]": {
			`narrower: in the tool free_rooms, the argument nights now takes only "1" and "30".`,
			"narrower: in the tool free_rooms, the max of the argument nights, which was 30, is no longer set.",
		},
		"min = 1\nenum = [1, 31]": {
			"wider: in the tool free_rooms, the max of the argument nights, which was 30, is no longer set.",
			`narrower: in the tool free_rooms, the argument nights now takes only "1" and "31".`,
		},
	} {
		edited := h.snapshot(t, edit{"staff.hcl", "min     = 1\n      max     = 30", bounds})
		if d := cmp.Diff(want, saidOnAnyEngine(base, edited)); d != "" {
			t.Errorf("%q (-want +got):\n%s", bounds, d)
		}
	}
}

// narrowsOnly checks that an edit is proven narrower, and that to undo it is wider.
func narrowsOnly(t *testing.T, name string, was, now *plan.Snapshot) {
	t.Helper()
	if changes := diff.Compare(was, now); widens(changes) || len(said(changes)) == 0 || len(said(changes)) > 4 {
		t.Errorf("%s is not a few narrowings:\n%s", name, diff.NewReport(was, now).Text())
	}
	if !widens(diff.Compare(now, was)) {
		t.Errorf("to undo %s is not wider", name)
	}
}

func TestHidingAnyColumnIsNarrower(t *testing.T) {
	// Pinned, so that writes have guards. On Oracle, columns become LOBs, which are staged.
	writable := []edit{
		{"customer.hcl", `["read", "delete"]`, "OPERATIONS"},
		{"customer.hcl", `pin_through = "payments"`, "pin_through = \"payments\"\n" + `operations = ["read", "update"]` + "\nhide = [] # payments"},
	}
	onEveryEngine(t, func(t *testing.T, h *hotel) {
		proven := 0
		for _, operations := range []string{allOperations, `["read", "update", "delete"]`, `["create", "delete"]`} {
			setup := append(slices.Clone(writable), edit{"customer.hcl", "OPERATIONS", operations})
			if h.engine == "oracle" {
				const columns = "dictionary/ALL_TAB_COLS.csv"
				setup = append(setup, edit{columns, `"NOTE",8,"VARCHAR2"`, `"NOTE",8,"CLOB"`})
				if operations == allOperations {
					setup = append(setup, edit{columns, `"NIGHTS",6,"NUMBER"`, `"NIGHTS",6,"BLOB"`})
				}
			}
			base := h.snapshot(t, setup...)
			for _, o := range base.Plans[0].Objects {
				for _, c := range o.Columns {
					hide := edit{"customer.hcl", `"card_number"`, fmt.Sprintf(`"card_number", %q`, c.Name)}
					switch name := strings.ToLower(o.Name); {
					case strings.HasSuffix(name, "payments") && operations == allOperations:
						hide = edit{"customer.hcl", "[] # payments", fmt.Sprintf("[%q]", c.Name)}
					case c.Hidden || !strings.HasSuffix(name, "bookings"):
						continue
					}
					// Some cannot be hidden: a key that writes need, or a value that an insert does.
					if hidden, diags := h.try(t, append(setup, hide)...); diags == nil {
						narrowsOnly(t, fmt.Sprintf("hiding %s of %s with %s", c.Name, o.Name, operations), base, hidden)
						proven++
					}
				}
			}
		}
		if proven < 15 {
			t.Errorf("only %d columns could be hidden", proven)
		}
	})
}

func TestOtherNarrowings(t *testing.T) {
	onEveryEngine(t, func(t *testing.T, h *hotel) {
		base := h.snapshot(t)
		edits := map[string]edit{
			"hiding a key":                {"staff.hcl", `table "customers" {}`, `table "customers" { hide = ["id"] }`},
			"dropping read":               {"staff.hcl", allOperations, `["create", "update"]`},
			"dropping a cascading delete": {"staff.hcl", `, "delete"]`, "]"},
			"listing tools":               {"staff.hcl", `table "hotels" {}`, `table "hotels" { tools = ["hotels_list"] }`},
			"removing a child":            {"customer.hcl", "table \"payments\" {\n    pin_through = \"payments\"\n  }", ""},
		}
		switch h.engine {
		case "postgres":
			edits["removing a routine"] = edit{"customer.hcl", "routine \"book_room\" {\n    scope = \"database\"\n  }", ""}
		case "oracle":
			edits["removing a package"] = edit{"staff.hcl", regexp.MustCompile(`(?s)routine .*?}`).FindString(h.read("staff.hcl")), ""}
		}
		for name, e := range edits {
			narrowsOnly(t, name, base, h.snapshot(t, e))
		}
	})
}

// A narrowing must not cover for a widening that comes with it.
func TestHiddenColumnExcusesNothingElse(t *testing.T) {
	onEveryEngine(t, func(t *testing.T, h *hotel) {
		base := h.snapshot(t)
		hidden := h.snapshot(t, edit{"customer.hcl", `"card_number"`, `"card_number", "note"`})
		checked := 0
		for _, made := range hidden.Plans[0].Server.Tools {
			if !strings.Contains(made.Name, "booking") {
				continue
			}
			for i := range made.SQL {
				fragment := made.SQL[i]
				made.SQL[i].Text = strings.Replace(fragment.Text, ", ", ", card_number as ", 1) + " "
				if checked++; !widens(diff.Compare(base, hidden)) {
					t.Errorf("%s passes with %q", made.Name, made.SQL)
				}
				made.SQL[i] = fragment
			}
		}
		if checked < 10 || widens(diff.Compare(base, hidden)) {
			t.Errorf("checked %d, and ended with %q", checked, said(diff.Compare(base, hidden)))
		}
	})
}

func TestChangesInTheDatabase(t *testing.T) {
	h := newHotel(t, "postgres")
	withoutView := edit{"customer.hcl", "table \"my_balance\" {\n    scope = \"database\"\n  }", ""}
	was := h.snapshot(t)
	for _, tt := range []struct {
		sql   string
		edits []edit
		want  []string
	}{
		{sql: "alter table payments add iban text", want: []string{"wider: the tools of payments show the new column iban."}},
		{sql: "alter table payments drop iban", want: []string{"narrower: the tools of payments lose the dropped column iban."}},
		{sql: "comment on column rooms.nightly_rate is 'In cents'"},
		{sql: "alter procedure book_room security definer", want: []string{
			"wider: the code of the procedure book_room(integer, integer, date, integer) changes.",
			"neutral: the procedure book_room(integer, integer, date, integer) needs less of the database account.",
		}},
		{sql: "alter view my_balance set (security_barrier = false)", want: []string{"wider: code that tools may run changes: view my_balance."}},
		{sql: "create function helper() returns int language sql as 'select 1'", want: []string{"wider: code that tools may run is new: helper()."}},
		{
			"alter view my_balance set (security_barrier = true)", []edit{withoutView},
			[]string{"wider: code that tools may run changes: view my_balance.", "narrower: the view my_balance is removed, with its 1 tool."},
		},
	} {
		if err := h.pg.Exec(t.Context(), tt.sql); err != nil {
			t.Fatal(err)
		}
		now := h.snapshot(t, tt.edits...)
		customer := func(s *plan.Snapshot) *plan.Snapshot { return &plan.Snapshot{Plans: s.Plans[:1]} }
		if d := cmp.Diff(tt.want, saidOnAnyEngine(customer(was), customer(now))); d != "" || diff.Compare(was, now) == nil {
			t.Errorf("%s (-want +got):\n%s", tt.sql, d)
		}
		was = now
	}
}

func TestCascadeThatStopsKeepingToTheCaller(t *testing.T) {
	onEveryEngine(t, func(t *testing.T, h *hotel) {
		shared := h.snapshot(t, edit{"customer.hcl", `pin_through = "payments"`, `scope = "shared"`})
		changes := diff.Compare(h.snapshot(t), shared)
		if !widens(changes) || !slices.ContainsFunc(changes, func(c plan.Change) bool {
			return strings.Contains(c.Before, "the caller's own rows") && strings.Contains(c.After, "whoever they belong to")
		}) {
			t.Errorf("the cascade into payments is not shown: %v", changes)
		}
	})
}
