package compiler_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"mcpdb/compiler"
	"mcpdb/compiler/listing"
	"mcpdb/compiler/plan"
	"mcpdb/db/oracle/exporttest"
	"mcpdb/hcl"
)

var everyOperation = []string{"read", "create", "update", "delete"}

// list returns the listing for a server that has the given body.
func (d *database) list(body string, patterns ...string) *listing.Listing {
	d.t.Helper()
	project, diags := d.project(body)
	if diags.HasErrors() {
		d.t.Fatal(diags)
	}
	l, err := compiler.List(d.t.Context(), project, compiler.ListOptions{Database: project.Databases[0], Server: project.Servers[0], Patterns: patterns})
	if err != nil {
		d.t.Fatal(err)
	}
	return l
}

// outline has a line for each object: its label, and its tools or else its problem.
func outline(l *listing.Listing) string {
	var lines strings.Builder
	for _, o := range l.Objects {
		fmt.Fprint(&lines, o.Label, ":")
		for _, t := range o.Tools {
			fmt.Fprint(&lines, " ", strings.TrimSuffix(t.Name+">"+t.Rename, ">"))
		}
		for _, c := range o.Columns {
			if c.Problem != "" {
				fmt.Fprint(&lines, " -", c.Name)
			}
		}
		fmt.Fprintln(&lines, strings.TrimRight(" "+o.Problem, " "))
	}
	return lines.String()
}

// blocksMakeTheirTools checks that a listing's HCL is tidy, and that it makes just the tools promised.
func blocksMakeTheirTools(t *testing.T, l *listing.Listing, compile func(blocks string) *plan.Plan) {
	t.Helper()
	for _, operations := range [][]string{{"read"}, {"create", "delete"}, everyOperation} {
		blocks, tools := l.Blocks(operations)
		if whole := "server \"s\" {\n" + blocks + "}\n"; string(hclwrite.Format([]byte(whole))) != whole {
			t.Errorf("not in the standard layout:\n%s", blocks)
		}
		if made := len(compile(blocks).Server.Tools); made != tools || made == 0 {
			t.Errorf("%v: promised %d tools and made %d, from:\n%s", operations, tools, made, blocks)
		}
	}
}

func (d *database) mustCompile(blocks string) *plan.Plan {
	d.t.Helper()
	p, problems := d.compile(blocks)
	if p == nil {
		d.t.Fatalf("%s\n%s", problems, blocks)
	}
	return p
}

func TestListingOfAwkwardNames(t *testing.T) {
	t.Parallel()
	long := strings.Repeat("long_", 11) + "name"
	onBothEngines(t, `
		create table "order" (id int primary key, "Unit Price" int, "unit-price" int, unit_price int);
		create table "a$${b}%{c}""\" (id int primary key, note text);
		create table "a.b" (id int);
		create table "a-b" (id int);
		create table "顧客" (id int);
		create table "注文" (id int);
		create table "two
lines" (id int);
		create table `+long+` (id int primary key, note text);
		create table parent (id int primary key, note text);
		create index list on parent (note);
		create table child (id int primary key, parent_id int, constraint up foreign key (parent_id) references parent (id));
		create view totals as select count(*) as n from child`, func(t *testing.T, d *database) {
		l := d.list("")
		contains(t, outline(l),
			`"a-b": a_b_list a_b_insert`+"\n"+`"a.b": a_b_list>a_b_list_2 a_b_insert>a_b_insert_2`+"\n",
			`order: order_get_by_pk order_list order_insert order_update order_delete -"Unit Price" -"unit-price"`+"\n",
			"_get_by_pk>long_long_",
			"Its name holds a control character", "totals: totals_list\n")
		blocksMakeTheirTools(t, l, d.mustCompile)
	})
}

func TestListingOnPostgres(t *testing.T) {
	t.Parallel()
	d := newPostgres(t, `
		create table customers (id serial primary key, name text not null, pending refcursor);
		create table orders (id int generated always as identity primary key, customer_id int constraint fk references customers) partition by hash (id);
		create table orders_0 partition of orders for values with (modulus 1, remainder 0);
		create table notes (id int primary key, customer_id int constraint fk references customers, body text);
		create table lines (order_id int constraint lines_of references orders);
		create schema "Sales"; create table "Sales"."Q1" (n int);
		create sequence tickets;
		create function price() returns int stable language sql as 'select 1';
		create function price(int, text[]) returns int language sql as 'select 2';
		create function lower(n int) returns int language sql as 'select 3';
		create function pick(x anyelement) returns int language sql as 'select 4';
		create function stamp() returns trigger language plpgsql as 'begin return new; end';
		create aggregate total(int) (sfunc = int4pl, stype = int);
		create procedure tidy() language sql as 'select 1'`)
	if err := d.pg.ExecAdmin(t.Context(), fmt.Sprintf(`
		create table secrets (id int); create sequence private;
		create table staff (id int primary key, name text, salary int); grant select (id, name), delete on staff to %[1]s;
		create schema vault; create table vault.keys (id int); grant select on vault.keys to %[1]s;
		create function vault.open(int) returns int language sql as 'select 1'; create function vault.open(text) returns int language sql as 'select 1';
		create function wipe() returns int language sql as 'select 1'; revoke execute on function wipe from public`, d.pg.Role)); err != nil {
		t.Fatal(err)
	}
	l := d.list(`table "public.notes" {}` + "\n" + `sequence "tickets" {}`)
	got, picked, _ := strings.Cut(outline(l), "pick: ")
	why, rest, _ := strings.Cut(picked, "\n")
	contains(t, why, "anyelement")
	want := `customers: customers_get_by_pk customers_list customers_insert customers_update customers_delete -pending
lines: lines_list lines_insert
notes: notes_get_by_pk notes_list notes_insert notes_update notes_delete
orders: orders_get_by_pk orders_list orders_lines_of orders_insert orders_update orders_delete
secrets: The account has not been granted SELECT.
staff: staff_get_by_pk staff_list staff_delete -salary
"Sales"."Q1": sales_q1_list sales_q1_insert
vault.keys: The account has not been granted USAGE of its schema.
price: price
price: price>price_integer_text
tidy: tidy
total: total is an aggregate or window function. Use it in a query block.
wipe: The account has not been granted EXECUTE.
public.lower: lower
vault.open: The account has not been granted USAGE of its schema.
vault.open: The account has not been granted USAGE of its schema.
private: The account has not been granted USAGE.
tickets: tickets_nextval
`
	if diff := cmp.Diff(want, got+rest); diff != "" {
		t.Errorf("the listing (-want +got):\n%s", diff)
	}
	for _, o := range l.Objects {
		if o.Selected != (o.Label == "notes" || o.Label == "tickets") {
			t.Errorf("%s has Selected = %v", o.Label, o.Selected)
		}
	}
	blocksMakeTheirTools(t, l, d.mustCompile)

	// What it leaves out is what the account may not do.
	blocks, _ := d.list("", "STAFF", "sales.*", "pric?").Blocks(everyOperation)
	c := d.serve(blocks)
	c.gives("staff_list", `{}`, `[]`)
	c.gives("staff_delete", `{"id":1}`, `{"deleted":false}`)
	c.gives("price_integer_text", `{"arg1":1,"arg2":["a"]}`, `{"result":2}`)
	contains(t, blocks, "signature = \"()\"\n    writes    = false\n", `table "\"Sales\".\"Q1\""`)
}

func TestSelectingTakesNoMoreThanWasNamed(t *testing.T) {
	t.Parallel()
	d := newPostgres(t, `
		create table orders (id int); create table "Orders" (id int); create table "or*s" (id int); create table prices (id int);
		create function orders() returns int language sql as 'select 1';
		create function pay(int) returns int language sql as 'select 1'; create function pay(text) returns int language sql as 'select 1';
		create schema old; create table old.orders (id int); create table old.staff (id int); create table old.logs (id int);
		create schema hr; create table hr.staff (id int)`)
	project, _ := d.project("")
	for pattern, want := range map[string]string{
		"orders":        "table orders",
		"ORDERS":        "table orders",
		"public.orders": "table orders",
		`"Orders"`:      `table "Orders"`,
		`"or*s"`:        `table "or*s"`,
		"orders()":      "routine orders",
		"old.orders":    "table old.orders",
		"logs":          "table old.logs",
		"pay":           "routine pay, routine pay",
		"staff":         `"staff" could mean any of hr.staff, old.staff; give the one that you want`,
		"p*":            "table prices, routine pay, routine pay",
		"h*":            `no table, routine or sequence matches "h*". A pattern matches whole names, and * stands for any letters.`,
		"*.staff":       "table hr.staff, table old.staff",
	} {
		l, err := compiler.List(t.Context(), project, compiler.ListOptions{Database: project.Databases[0], Patterns: []string{pattern}, Selecting: true})
		var got []string
		if err != nil {
			got, l = []string{err.Error()}, new(listing.Listing)
		}
		for _, o := range l.Objects {
			got = append(got, o.Block+" "+o.Label)
		}
		if got := strings.Join(got, ", "); got != want {
			t.Errorf("%s selects %s, want %s", pattern, got, want)
		}
	}
	contains(t, outline(d.list("", "orders")), "\"Orders\": orders_list>orders_list_2 orders_insert>orders_insert_2\norders: orders_list orders_insert\n")
}

func TestListingKeepsHiddenWhatTheServerHides(t *testing.T) {
	t.Parallel()
	onBothEngines(t, `
		create table cards (id int primary key, number text, note text);
		create index by_number on cards (number);
		create table staff (id int primary key, name text, salary int)`, func(t *testing.T, d *database) {
		l := d.list(`table "cards" { hide = ["NUMBER"] }` + "\n" + `table "staff" { columns = ["id", "name"] }`)
		contains(t, outline(l), "cards: cards_get_by_pk cards_list cards_insert cards_update cards_delete -number\n", " -salary\n")
		blocksMakeTheirTools(t, l, d.mustCompile)
	})
}

func TestListingNeverChoosesAScope(t *testing.T) {
	t.Parallel()
	d := newPostgres(t, `create table orders (id int primary key, "Customer ${Name}" text);
		create table lines (order_id int constraint "of" references orders)`)
	const context = "context \"CUSTOMER\" {}\n"
	blocks, _ := d.list(context).Blocks([]string{"read"})
	d.refuses(context+blocks, "Scope is missing")
	p := d.mustCompile(context + strings.NewReplacer("# pin =", "pin =", "# pin_through =", "pin_through =").Replace(blocks))
	for _, o := range p.Objects {
		if !o.Scope.Enforced {
			t.Errorf("%s is not pinned by:\n%s", o.Name, blocks)
		}
	}
}

func TestListingOfAnOracleExport(t *testing.T) {
	t.Parallel()
	e := exporttest.New("APP")
	e.Table("ORDERS", "ID NUMBER(9) NOT NULL IDENTITY", "NOTE VARCHAR2(30)", "SCAN BFILE")
	e.Key("ORDERS_PK", "P", "ORDERS", "ID")
	e.Table("Mixed", "id NUMBER")
	e.Sequence("ISEQ$$_70001")
	e.Sequence("JOB_ID")
	e.Routine("BILLING.CHARGE", "P_ID IN NUMBER")["OVERLOAD"] = "1"
	e.Routine("BILLING.CHARGE", "RETURN NUMBER", "P_NAME IN VARCHAR2")["OVERLOAD"] = "2"
	e.Routine("BILLING.TWIN", "P IN NUMBER")["OVERLOAD"] = "1"
	e.Routine("BILLING.TWIN", "P IN NUMBER")["OVERLOAD"] = "2"
	e.Add("ALL_OBJECTS", exporttest.Row{"OBJECT_NAME": "BROKEN", "OBJECT_TYPE": "PACKAGE", "STATUS": "INVALID"})
	e.Synonym("APP", "STAFF", "HR.EMPLOYEES")
	e.Synonym("APP", "SALES", "APP.ORDERS")
	e.Synonym("APP", "GONE", "HR.NOTHING")
	e.Owner = "HR"
	e.Table("EMPLOYEES", "ID NUMBER")
	e.Table("SITES", "ID NUMBER")
	e.Routine("PAY.RUN")
	e.Owner = "MCPDBWIZARD"
	e.Routine("MCPDBWIZARD_CTX.SET_VALUE", "P IN VARCHAR2")

	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.hcl"), []byte(`database "d" { url = "oracle://app@db:1521/FREEPDB1" }`), 0o600); err != nil {
		t.Fatal(err)
	}
	project, _ := hcl.Load(dir)
	l, err := compiler.List(t.Context(), project, compiler.ListOptions{Database: project.Databases[0], Export: e.Write(t)})
	if err != nil {
		t.Fatal(err)
	}
	var labels []string
	for _, o := range l.Objects {
		labels = append(labels, o.Label)
	}
	want := []string{`"Mixed"`, "orders", "staff", "hr.sites", "broken", "billing.charge", "billing.charge", "billing.twin", "billing.twin", "hr.pay.run", "job_id"}
	if !slices.Equal(labels, want) {
		t.Errorf("listed %q, want %q", labels, want)
	}
	contains(t, outline(l), "orders_delete -scan\n", "staff: staff_list", "is invalid", "billing_charge_overload2\n", "PLS-00307")
	blocksMakeTheirTools(t, l, func(blocks string) *plan.Plan { return planBlocks(t, e, blocks) })
}

// BenchmarkListing shows whether the time grows with the schema and no faster.
func BenchmarkListing(b *testing.B) {
	for _, tables := range []int{200, 2000} {
		b.Run(fmt.Sprint(tables), func(b *testing.B) {
			d := newPostgres(b, `create table hub (id int primary key)`)
			for i := range tables {
				d.exec(fmt.Sprintf(`create table t%d (id serial primary key, hub_id int references hub, code text unique, amount numeric(9,2))`, i))
			}
			for b.Loop() {
				d.list("")
			}
		})
	}
}
