package picker_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"mcpdb/compiler"
	"mcpdb/compiler/listing"
	"mcpdb/hcl"
	"mcpdb/runtime/sqlite"
	"mcpdb/site/browsertest"
	"mcpdb/site/picker"
)

const shop = `
	create table customers (id integer primary key, name text not null, email text unique, "limit" int, unit_price int, "unit-price" int);
	create index by_limit on customers ("limit");
	create table orders (id integer primary key, customer_id int constraint placed_by references customers, card_number text);
	create table lines (order_id int constraint lines_of references orders, n int, sku text, primary key (order_id, n));
	create view totals as select count(*) as n from orders;
	create table "</script><img src=x>${a}" ("<b>%{c}\" int, d int);
	create table "a-b" (id int);
	create table "a.b" (id int)`

// project is a SQLite database, and a server to paste into.
type project struct {
	t   *testing.T
	dir string
}

func newProject(t *testing.T, schema string) project {
	p := project{t, t.TempDir()}
	if err := sqlite.Create(filepath.Join(p.dir, "shop.db"), schema); err != nil {
		t.Fatal(err)
	}
	return p
}

func (p project) load(blocks string) *hcl.Project {
	p.t.Helper()
	config := fmt.Sprintf("database \"shop\" { url = %q }\nserver \"shop\" {\ndatabase = database.shop\n%s}\n", "sqlite:"+filepath.Join(p.dir, "shop.db"), blocks)
	if err := os.WriteFile(filepath.Join(p.dir, "shop.hcl"), []byte(config), 0o600); err != nil {
		p.t.Fatal(err)
	}
	loaded, diags := hcl.Load(p.dir)
	if diags.HasErrors() {
		p.t.Fatalf("%v\n%s", diags, blocks)
	}
	return loaded
}

func (p project) list() *listing.Listing {
	p.t.Helper()
	loaded := p.load("")
	l, err := compiler.List(p.t.Context(), loaded, compiler.ListOptions{Database: loaded.Databases[0]})
	if err != nil {
		p.t.Fatal(err)
	}
	return l
}

// tools locks and resolves the blocks, and counts their tools.
func (p project) tools(blocks string) int {
	p.t.Helper()
	loaded := p.load(blocks)
	_, diags := compiler.Lock(p.t.Context(), loaded, "")
	plans, more := compiler.Resolve(loaded)
	if diags = append(diags, more...); diags.HasErrors() {
		p.t.Fatalf("%v\n%s", diags, blocks)
	}
	return len(plans[0].Server.Tools)
}

func open(t *testing.T, b *browsertest.Browser, l *listing.Listing) {
	t.Helper()
	page, err := picker.Render(l)
	file := filepath.Join(t.TempDir(), "index.html")
	if err != nil || !picker.Wrote(page) || os.WriteFile(file, page, 0o600) != nil {
		t.Fatal("no page:", err)
	}
	b.Open(file)
}

func shownHCL(b *browsertest.Browser) string {
	return browsertest.Eval[string](b, `document.getElementById("hcl").textContent`)
}

func equal(t *testing.T, what, want, got string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestPicker(t *testing.T) {
	b, p := browsertest.New(t), newProject(t, shop)
	l := p.list()

	// By keyboard alone: find a table, tick it, and allow its inserts. Then hide a column, and copy.
	open(t, b, l)
	b.Wait(`document.activeElement.id == "search"`)
	b.Type("card" + kb.Enter + " " + kb.Tab + kb.Tab + " ")
	equal(t, "the search", "1 of 7 objects", b.Text("#shown"))
	b.Click(`#columns input[value="card_number"]`)
	equal(t, "the blocks", `  table "orders" {
    operations = ["read", "create"]
    hide       = ["card_number"]
    tools = [
      "orders_get_by_pk",
      "orders_list",
      "orders_insert",
    ]
  }
`, shownHCL(b))
	equal(t, "the count", "3 tools from 1 object", b.Text("#count"))
	browsertest.Eval[bool](b, `Boolean(navigator.clipboard.writeText = async (text) => { window.copied = text })`)
	b.Click("#copy")
	b.Wait(`window.copied == document.getElementById("hcl").textContent && document.getElementById("copy").textContent == "Copied"`)
	b.Type("/" + kb.Backspace + "lines" + kb.ArrowDown + " ") // chromedp types even a key that the page took
	equal(t, "the count with a child table", "6 tools from 2 objects", b.Text("#count"))

	// Its text is that of "catalog --hcl", for every kind of block.
	every := *l
	every.Objects = append(every.Objects,
		&listing.Object{Block: "routine", Label: "price", Signature: "integer, \"My\tType\u202e$${\"", OnlyReads: true, Scopes: []string{`scope = "shared"`}, Tools: []listing.Tool{{Name: "price", Rename: "price_integer"}}},
		&listing.Object{Block: "routine", Label: "pay.run", Overload: 2, Tools: []listing.Tool{{Name: "pay_run_overload2"}}},
		&listing.Object{Block: "routine", Label: "broken", Problem: "It is invalid."},
		&listing.Object{Block: "sequence", Label: "job_id", Tools: []listing.Tool{{Name: "job_id_nextval"}}})
	open(t, b, &every)
	b.Click("#tick-shown")
	want, _ := every.Blocks([]string{"read"})
	equal(t, "everything ticked", want, shownHCL(b))
	if browsertest.Eval[bool](b, `document.querySelector("img, b") != null`) {
		t.Error("a name became markup")
	}

	// Whatever is clicked, the blocks build, and have as many tools as the page says.
	open(t, b, l)
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		for click := range 8 {
			among := "#detail input:enabled"
			if click%4 == 0 {
				among = "#list input"
			}
			browsertest.Eval[bool](b, fmt.Sprintf(`(boxes => !boxes[%d %% boxes.length]?.click())(document.querySelectorAll(%q))`, random.IntN(1000), among))
		}
		if said, made := b.Text("#count"), p.tools(shownHCL(b)); !strings.HasPrefix(said, fmt.Sprint(made, " tool")) {
			t.Fatalf("the page says %s, and these blocks make %d:\n%s", said, made, shownHCL(b))
		}
	}

	// A large schema, on a narrow screen.
	var large strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&large, "create table t%d (id integer primary key, hub int references t0, note text);", i)
	}
	open(t, b, newProject(t, "begin;"+large.String()+"commit").list())
	b.View(browsertest.Phone, browsertest.Dark)
	b.Click("#tick-shown")
	equal(t, "the count of a large schema", "5,999 tools from 2,000 objects", b.Text("#count"))
	if browsertest.Eval[bool](b, `document.documentElement.scrollWidth > innerWidth`) {
		t.Error("the page is wider than a phone")
	}
}
