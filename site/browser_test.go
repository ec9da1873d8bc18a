package site

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"
	"github.com/google/go-cmp/cmp"

	"mcpdb/site/browsertest"
)

// write puts a site in a folder whose name a URL must escape.
func write(t *testing.T, review Review) (dir string, pages []string) {
	t.Helper()
	dir = filepath.Join(t.TempDir(), "review #1")
	files := render(t, review)
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir, slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool { return filepath.Ext(name) != ".html" })
}

// search types a query and returns the names that it finds.
func search(b *browsertest.Browser, query string) []string {
	b.Type(kb.Escape + "/" + query)
	b.Wait(fmt.Sprintf(`!document.getElementById("found").hidden && document.activeElement.value == %q`, query))
	return browsertest.Eval[[]string](b, `[...document.querySelectorAll("#matches code")].map(e => e.textContent)`)
}

// arrive waits until a link has led to a part of a page, and that part is in view.
func arrive(b *browsertest.Browser, href string) {
	b.Wait(fmt.Sprintf(`location.href.endsWith(%q)`, "/"+href))
	b.Wait(`(top => top >= document.querySelector(".masthead").getBoundingClientRect().bottom && top < innerHeight)(document.querySelector(":target").getBoundingClientRect().top)`)
}

func TestInABrowser(t *testing.T) {
	b := browsertest.New(t)
	dir, pages := write(t, hotel())
	same := func(what string, want, got any) {
		t.Helper()
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%s mismatch (-want +got):\n%s", what, diff)
		}
	}

	// Search, by keyboard and by mouse.
	b.Open(filepath.Join(dir, overviewFile))
	same("matches of a name", []string{"payments", "payments_insert", "booking_id", "paid_on"}, search(b, "PAYMENTS"))
	same("matches of nothing", []string{}, search(b, "zebra"))
	same("status", "No matches", b.Text("#found [role=status]"))
	same("matches of a description", []string{"room_bookings_delete"}, search(b, "cancel one"))
	search(b, "payments")
	b.Type(kb.ArrowDown + kb.Enter)
	arrive(b, paymentsPage+"#tool-payments_insert")
	search(b, "hidden card")
	b.Click("#matches a")
	arrive(b, bookingsPage+"#column-card_number")

	// From the overview to a change, and from there to what changed.
	b.Click(".brand")
	b.Click(".notice li:nth-child(2) a[href^=changes]")
	arrive(b, changesFile+"#wider-2")
	same("order of changes", []string{"wider-1", "wider-2", "narrower-1", "neutral-1"}, browsertest.Eval[[]string](b, `[...document.querySelectorAll(".change")].map(e => e.id)`))
	same("removed and added", []string{"null;", "perform free(old.id);", "room", "suite"}, []string{b.Text(":target del"), b.Text(":target ins"), b.Text("#neutral del b"), b.Text("#neutral ins b")})
	b.Click(":target dt div:last-child a")
	b.Click(".diagrams a:not([aria-current]) .name")
	b.Wait(`document.querySelector("h1").textContent == "payments"`)

	// The system's colours, and the reader's choice over them.
	background := func() string { return browsertest.Eval[string](b, `getComputedStyle(document.body).backgroundColor`) }
	light := background()
	b.View(browsertest.Desktop, browsertest.Dark)
	if background() == light {
		t.Error("the dark page is as light as the light one")
	}
	b.Click("#theme")
	b.Open(filepath.Join(dir, overviewFile))
	same("chosen background", light, background())

	// The first key leads past the navigation.
	b.Type(kb.Tab + kb.Enter + kb.Tab)
	same("focus is in the content", true, browsertest.Eval[bool](b, `document.querySelector("main").contains(document.activeElement)`))

	// On a phone, with no script, every page says what it says with one.
	b.View(browsertest.Phone, browsertest.Light)
	const text = `document.querySelector("main").innerText.replaceAll("\nCopy", "").split(/\s+/).join(" ").trim()`
	scripted := map[string]string{}
	for _, page := range pages {
		b.Open(filepath.Join(dir, page))
		scripted[page] = browsertest.Eval[string](b, text)
	}
	b.DisableScripts()
	for _, page := range pages {
		b.Open(filepath.Join(dir, page))
		same(page+" without scripts", scripted[page], browsertest.Eval[string](b, text))
		same(page+" offers search without scripts", false, browsertest.Eval[bool](b, `document.getElementById("search").checkVisibility()`))
		same(page+" width", browsertest.Phone, browsertest.Eval[int](b, `document.documentElement.scrollWidth`))
	}
}

func TestOddAndLargeSitesInABrowser(t *testing.T) {
	b := browsertest.New(t)
	b.View(browsertest.Phone, browsertest.Light)
	markup := `</script><img src=x onerror=console.error(1)>` + strings.Repeat("wide", 30)
	dir, pages := write(t, appendToText(hotel(), markup+"\u202e"))
	for _, page := range pages {
		b.Open(filepath.Join(dir, page))
		if width := browsertest.Eval[int](b, `document.documentElement.scrollWidth`); width != browsertest.Phone {
			t.Errorf("long names make %s %d pixels wide", page, width)
		}
	}
	if got, want := search(b, "acme"), []string{"acme" + markup + "⟨U+202E⟩"}; !slices.Equal(got, want) {
		t.Errorf("search finds %q, want %q", got, want)
	}
	b.Type(kb.Enter)
	b.Wait(`document.querySelector("tr:target")`)

	b.View(browsertest.Desktop, browsertest.Light)
	dir, _ = write(t, bank(2000))
	b.Open(filepath.Join(dir, "server-bank.html"))
	if boxes := browsertest.Eval[int](b, `document.querySelectorAll(".diagrams a").length`); boxes != 500 {
		t.Errorf("the diagram has %d tables, want 500", boxes)
	}
	if found := search(b, "insert"); len(found) != 30 || !strings.HasPrefix(b.Text("#found [role=status]"), "The first 30 of 500.") {
		t.Errorf("search shows %d matches, and says %q", len(found), b.Text("#found [role=status]"))
	}
	search(b, "0499 delete")
	b.Type(kb.Enter)
	arrive(b, "server-bank-table-public.ledger0499.html#tool-ledger0499_room_bookings_delete")
}
