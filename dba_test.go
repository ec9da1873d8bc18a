package main

import (
	"context"
	"os"
	"strings"
	"testing"
)

func TestDBAManual(t *testing.T) {
	t.Parallel()
	const example = "examples/hotel/postgres"
	w, d := newWorkspace(t, read(t, example+"/schema.sql"))
	if err := os.CopyFS(w.dir, os.DirFS(example)); err != nil {
		t.Fatal(err)
	}
	w.run("mcpdb", "lock")
	commands := blocks(t, "docs/dba.md", "sh")[0]
	grants, _, _ := strings.Cut(commands, "\n")
	if err := d.ExecAdmin(t.Context(), "drop role if exists hotel_agent; create role hotel_agent login password 'secret';\n"+w.run("sh", "-ec", grants)); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = d.ExecAdmin(context.Background(), "drop owned by hotel_agent") }) // so that a second run can drop it
	w.env = append(w.env, "MCPDB_DATABASE_URL="+strings.Replace(d.URL, d.Role, "hotel_agent", 1), "DB_PASS=secret")
	output := w.run("sh", "-ec", commands)
	for _, want := range []string{"hotel_customer as hotel_agent: passed", "hotel_customer.lock.json: no drift", "hotel_staff.lock.json: no drift"} {
		if !strings.Contains(output, want) {
			t.Errorf("want %q in:\n%s", want, output)
		}
	}
	if out, err := w.command("mcpdb", "check").Output(); err == nil || !strings.Contains(string(out), "lacks usage on sequence public.invoice_number. For hotel_staff/invoice_number_nextval.") {
		t.Errorf("the account passes for both servers: %v\n%s", err, out)
	}
}
