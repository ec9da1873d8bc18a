package site

import (
	"html"
	"maps"
	"net/url"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

const (
	customerPage = "server-hotel_customer.html"
	bookingsPage = "server-hotel_customer-table-public.room_bookings.html"
	paymentsPage = "server-hotel_customer-table-public.payments.html"
	queryPage    = "server-hotel_customer-query-hotels_in.html"
)

var (
	routinePage = "server-hotel_customer-" + slug("procedure", "public.PORTAL.BOOK(DATE)") + ".html"
	portalPage  = "server-hotel_customer-" + slug("package", "public.PORTAL") + ".html"

	tagPattern  = regexp.MustCompile(`<[^>]*>`)
	linkPattern = regexp.MustCompile(`(?:href|src)="([^"]*)"`)
	idPattern   = regexp.MustCompile(` id="([^"]*)"`)
	inlineTags  = regexp.MustCompile(`</?(code|span|b|mark|wbr)\b[^>]*>`)
)

func TestPagesSay(t *testing.T) {
	files := render(t, hotel())
	for page, phrases := range map[string][]string{
		overviewFile: {
			"2 servers 2 tools that read 3 tools that write 3 accounts 1 warning",
			"2 changes widen access reports: The URL now gives CUSTOMER_NAME. hotel_customer: A trigger changed.", "1 narrower and 1 neutral",
			"hotel_customer PostgreSQL · owned by alice 4 tools → Can read hotels_in Can change room_bookings delete payments create PORTAL.BOOK any write",
			"Each call is for one CUSTOMER_NAME · enforced by mcpdb on 2 of 4 objects",
			"Who may call acme as ACME LTD, 2 tools portal as its claim sub, 2 tools reports as any CUSTOMER_NAME, reads only",
			"1 warning 1 account chooses its own context 2 things reach past a pin 2 scopes are only claimed",
			"index SQLite 1 tool → Can read hotels_in Can change Nothing Whose rows The same rows for every caller",
		},
		customerPage: {
			"1 hidden column 2 scopes enforced 2 scopes only claimed 2 reach past a pin",
			"1 warning from the build The name room_bookings_delete",
			"room_bookings table delete enforced pinned", "hotels_in query read claimed shared",
			"Enforced by mcpdb mcpdb writes the filter room_bookings Its tools reach only the caller’s rows. customer_name = CUSTOMER_NAME",
			"Claimed by the author mcpdb adds no filter Database filters PORTAL.BOOK",
			"room_bookings Deleting a row cascades to invoices.",
			"PK id PIN customer_name FK customer_name → customers 1 of 3 hidden",
			"room_bookings id customer_name pinned card_number hidden No tool lists or looks up its rows.",
			"Instructions Booking assistant for one customer.",
			"postgres://app@db.example.com:5432/hotel", "HOTEL_URL, DB_PASS, DB_PASS_FILE",
			"At most 1,000 rows, 1 MiB of result, 1,500 bytes of request and 30s Rate 2.5 calls a second",
			"with the values of id", "issuer https://id.example.com scopes stay", "port 9464", "1 other definition",
		},
		bookingsPage: {
			"Table public.room_bookings · One room for some nights",
			"customer_name text pinned to CUSTOMER_NAME card_number text hidden As embossed",
			"Unique card_number one_card", "customer_name → customers(name) not exposed", "On delete cascade, to invoices not exposed",
			"Trigger free_room begin perform free(old.id); end Policy secret The database account cannot see this source",
			"The model sees Cancel one booking.",
			"delete from room_bookings where id = :id and customer_name = :context.CUSTOMER_NAME",
			`mcpdb call hotel_customer room_bookings_delete '{"id": 1}' --context CUSTOMER_NAME=example`,
		},
		paymentsPage: {
			"booking_id → room_bookings (id) carries the pin",
			"row.booking_id integer required, may be null",
			`Result {"inserted":true} Runs first select 1 where not exists`,
			"violating payments_booking_fk. Only for calls that give all of row.booking_id",
			"values (:row.booking_id, :row.paid_on) A dashed part is left out",
			"If no row changed select 1 from payments",
		},
		queryPage: {
			"Claimed by the author, not enforced. Every caller may see all of it.",
			"required The city's English name.", "optional default 3 at least 1 at most 5", "each one of half, full",
			"from column hotel name As on the sign.", "offers[].until date",
		},
		routinePage: {
			"In the package PORTAL", "portal.book(:from.city);", "stays cursor A cursor, whose columns cannot be known",
			":o1 whether there is a value in home", ":o2 home.city", ":o3 stays", ":o4 the number of rows affected",
		},
		portalPage: {"Selected PORTAL.BOOK", "Package body PORTAL package body portal as"},
		accessFile: {
			`acme Token k3f9a2 expires 2027-03-01 UTC hotel_customer 1 read 1 write matching * CUSTOMER_NAME is fixed as "ACME LTD"`,
			"A JWT from https://id.example.com audience mcp claims org = hotel, tier = gold", "CUSTOMER_NAME is the token’s claim sub",
			"CUSTOMER_NAME is whatever the caller puts in the URL", "payroll built by another project matching get_* read-only 5 calls a second",
			"Tool acme portal reports room_bookings_delete delete hotels_in read read In the binary, but granted to no account: book payments_insert",
			"Tools of index No account of this project is granted this server.",
			"health and metrics on 127.0.0.1:9090", "dist no variables signed by release.pub SHA-256 bb22", "audit.retention = 30d",
		},
		changesFile: {"2 wider 1 narrower 1 neutral", "gone drop_all A tool was removed.", "Book a room now. Book a suite now."},
		provenanceFile: {
			"hotel_customer version 0f1e2d binary hotel_customer/hotel_customer SHA-256 cc33",
			"Revision 4f2c9e1 Signing key SHA-256 bb22 Toolchain go1.26.0, building for linux/amd64 with gcc 12 Runtime source SHA-256 aa11",
			"mcpdb verify dist --trust release.pub --rebuild", "--bundle dist/index/index.sigstore.json dist/index/index",
		},
	} {
		says(t, files, page, phrases...)
	}
	if link := portalPage + "#source2-3"; !strings.Contains(files[routinePage], link) {
		t.Errorf("the routine does not lead to its line of the package's body, %s", link)
	}
	if strings.Contains(files[accessFile], "never shown") {
		t.Error("the site shows a token's seal")
	}
	checkLinks(t, files)
}

func TestOracleResults(t *testing.T) {
	files := render(t, oneQuery("shop",
		&tool.Tool{Name: "document", Shape: tool.OneRow, Bare: true, Columns: []tool.Column{{Name: "data", Type: &value.Type{Kind: value.JSON}}}},
		&tool.Tool{Name: "query", Shape: tool.Rows, Undescribed: true},
	))
	says(t, files, "server-shop-query-all.html", `Result document, or {"found":false} SQL`, "Result [row, …] Its columns cannot be known")
}

func TestATableThatOnlyItsParentsToolReadsIsReadable(t *testing.T) {
	review := hotel()
	review.Plans[0].Objects[1].ReadBy = []string{"hotels_in"}
	says(t, render(t, review), overviewFile, "Can read payments hotels_in")
}

func TestSizeIsThatOfTheToolList(t *testing.T) {
	s := customerPlan().Server
	var listings []string
	for _, listed := range s.Tools {
		listings = append(listings, string(s.Listing(listed).JSON()))
	}
	says(t, render(t, hotel()), customerPage, "4 tools is "+number(len("["+strings.Join(listings, ",")+"]"))+" bytes")
	for bytes, want := range map[int]int{2: 1, 396: 99, 498: 130, 12178: 3000, 1_000_000: 250_000} {
		if got := tokens(bytes); got != want {
			t.Errorf("tokens(%d) = %d, want %d", bytes, got, want)
		}
	}
}

func TestPartsThatAreAbsent(t *testing.T) {
	files := render(t, Review{})
	if diff := cmp.Diff([]string{overviewFile, provenanceFile, searchFile, styleFile, scriptFile}, slices.Sorted(maps.Keys(files))); diff != "" {
		t.Errorf("files mismatch (-want +got):\n%s", diff)
	}
	says(t, files, provenanceFile, "A preview, not a release")
	checkLinks(t, files)

	says(t, render(t, Review{Comparison: &Comparison{}}), overviewFile, "Nothing has changed")
	says(t, render(t, Review{Comparison: &Comparison{ServersOnly: true}}), overviewFile, "No server has changed", "accounts and the gateway are not shown")
}

func TestBytesAreReproducible(t *testing.T) {
	reversed := hotel()
	slices.Reverse(reversed.Plans)
	if diff := cmp.Diff(render(t, hotel()), render(t, reversed)); diff != "" {
		t.Errorf("Render() mismatch (-sorted +reversed):\n%s", diff)
	}
}

func TestServersOfOneNameAreRefused(t *testing.T) {
	if _, err := (Review{Plans: append(hotel().Plans, hotel().Plans...)}).Render(); err == nil {
		t.Error("Render() let one server's page replace another's")
	}
}

func TestEveryNameGetsAFileOfItsOwn(t *testing.T) {
	long := strings.Repeat("long_", 60)
	names := []string{"index", "Index", "INDEX", "site", "con", "a", "a.", "..", "a/b", `a\b`, "a b", "a_b", "a-table-b", "é", "e\u0301", long, long + "2", "f(int)", "f(text)"}
	var review Review
	for _, name := range names {
		p := &plan.Plan{Server: &tool.Server{Name: name}}
		for i, object := range append(names, names[0]) { // a routine may be selected twice
			p.Server.Tools = append(p.Server.Tools, &tool.Tool{Name: "t" + strconv.Itoa(i)})
			p.Objects = append(p.Objects, plan.Object{Kind: "function", Name: object, Tools: []string{"t" + strconv.Itoa(i)}})
		}
		review.Plans = append(review.Plans, p)
	}
	files := render(t, review)
	if want := len(render(t, Review{})) + len(names)*(len(names)+2); len(files) != want {
		t.Errorf("the site has %d files, want %d", len(files), want)
	}
	anywhere := regexp.MustCompile(`^[a-z0-9_.-]{1,200}$`)
	for name := range files {
		if !anywhere.MatchString(name) {
			t.Errorf("some file systems would refuse the name %q, or take it for another", name)
		}
	}
	checkLinks(t, files)
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `/../"'></code></pre></title></svg><script>alert(1)</script><img src=x onerror=alert(1)>&amp;#?%`
	files := render(t, appendToText(hotel(), markup))
	checkLinks(t, files)
	if strings.Contains(files[searchFile], "<") {
		t.Errorf("%s has markup that is not escaped", searchFile)
	}
	for name, page := range files {
		if !strings.HasSuffix(name, ".html") {
			continue
		}
		if raw := regexp.MustCompile(`.{0,80}(<img|<script>|/\.\./"|'>)`).FindString(page); raw != "" {
			t.Errorf("%s has markup that is not escaped: %s", name, raw)
		}
		if !strings.Contains(prose(page), markup) {
			t.Errorf("%s does not show the markup as it was written", name)
		}
	}
}

func TestInvisibleCharactersAreShown(t *testing.T) {
	const invisible = "\u202e\u200b\U000e0041\u3164\x1b"
	for name, page := range render(t, appendToText(hotel(), invisible)) {
		if strings.ContainsAny(page, invisible) {
			t.Errorf("%s holds an invisible character", name)
		}
	}

	review := hotel()
	review.Plans[0].Objects[0].Code[0].Text = "where 1=1 \u202e-- and owner = me"
	files := render(t, review)
	if want := "1=1 <mark>⟨U+202E⟩</mark>-- and"; !strings.Contains(files[bookingsPage], want) {
		t.Errorf("the source does not show %q", want)
	}
	says(t, files, overviewFile, "spelt out in red on these pages: hotel_customer / room_bookings hotel_customer PostgreSQL")
	if strings.Contains(render(t, hotel())[overviewFile], "cannot be seen") {
		t.Error("the overview warns of invisible characters where there are none")
	}
}

func TestSizeGrowsWithTheTools(t *testing.T) {
	measure := func(tools int) (bytes int, allocations float64) {
		review := bank(tools)
		allocations = testing.AllocsPerRun(1, func() {
			bytes = 0
			for name, page := range render(t, review) {
				if name != styleFile && name != scriptFile {
					bytes += len(page)
				}
			}
		})
		return bytes, allocations
	}
	bytes200, allocations200 := measure(200)
	bytes2000, allocations2000 := measure(2000)
	if bytes2000 > 11*bytes200 || allocations2000 > 11*allocations200 {
		t.Errorf("200 tools take %d bytes and %.0f allocations, but 2,000 take %d and %.0f", bytes200, allocations200, bytes2000, allocations2000)
	}
}

func BenchmarkRender(b *testing.B) {
	for _, tools := range []int{200, 2000} {
		b.Run(strconv.Itoa(tools), func(b *testing.B) {
			review := bank(tools)
			for b.Loop() {
				if _, err := review.Render(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func oneQuery(server string, tools ...*tool.Tool) Review {
	query := plan.Object{Kind: "query", Name: "all"}
	for _, t := range tools {
		query.Tools = append(query.Tools, t.Name)
	}
	return Review{Plans: []*plan.Plan{{Engine: "oracle", Server: &tool.Server{Name: server, Tools: tools}, Objects: []plan.Object{query}}}}
}

func render(t *testing.T, review Review) map[string]string {
	t.Helper()
	files, err := review.Render()
	if err != nil {
		t.Fatal(err)
	}
	pages := map[string]string{}
	for name, data := range files {
		pages[name] = string(data)
	}
	return pages
}

func says(t *testing.T, files map[string]string, page string, phrases ...string) {
	t.Helper()
	got := prose(files[page])
	if missing := slices.DeleteFunc(phrases, func(phrase string) bool { return strings.Contains(got, phrase) }); len(missing) > 0 {
		t.Errorf("%s does not say %q. It says:\n%s", page, missing, got)
	}
}

// checkLinks follows every link to its file and anchor.
func checkLinks(t *testing.T, files map[string]string) {
	t.Helper()
	ids := map[string]bool{}
	for name, page := range files {
		for _, id := range idPattern.FindAllStringSubmatch(page, -1) {
			if ids[name+"#"+html.UnescapeString(id[1])] {
				t.Errorf("%s has the id %s twice", name, id[1])
			}
			ids[name+"#"+html.UnescapeString(id[1])] = true
		}
	}
	for name, page := range files {
		links := linkPattern
		if name == searchFile {
			links = regexp.MustCompile(`"link":"([^"]*)"`)
		} else if !strings.HasSuffix(name, ".html") {
			continue
		}
		for _, href := range links.FindAllStringSubmatch(page, -1) {
			link, err := (&url.URL{Path: "/site/" + name}).Parse(html.UnescapeString(href[1]))
			if err != nil {
				t.Fatal(err)
			}
			target := strings.TrimPrefix(link.Path, "/site/")
			if href[1] != "data:," && (files[target] == "" || link.Host != "" || link.Fragment != "" && !ids[target+"#"+link.EscapedFragment()]) {
				t.Errorf("%s links to %s, which is not in the site", name, href[1])
			}
		}
	}
}

// prose returns a page's words, one space apart.
func prose(page string) string {
	page = strings.NewReplacer(`<span class="chip`, ` <span class="chip`, `<span class="rule`, ` <span class="rule`).Replace(page)
	page = tagPattern.ReplaceAllString(inlineTags.ReplaceAllString(page, ""), " ")
	return strings.Join(strings.Fields(html.UnescapeString(page)), " ")
}

// appendToText adds suffix to every plain string in a review, so that a field added later is
// covered too. It leaves alone constants, and bounds, which the compiler has parsed.
func appendToText(review Review, suffix string) Review {
	var walk func(reflect.Value)
	walk = func(v reflect.Value) {
		switch v.Kind() {
		case reflect.String:
			if v.Type() == reflect.TypeFor[string]() {
				v.SetString(v.String() + suffix)
			}
		case reflect.Pointer:
			if !v.IsNil() {
				clone := reflect.New(v.Type().Elem()) // the fixtures share their types
				clone.Elem().Set(v.Elem())
				v.Set(clone)
				walk(clone.Elem())
			}
		case reflect.Slice:
			for _, item := range v.Seq2() {
				walk(item)
			}
		case reflect.Map:
			for _, key := range v.MapKeys() {
				v.SetMapIndex(reflect.ValueOf(key.String()+suffix), reflect.ValueOf(suffix))
			}
		case reflect.Struct:
			for field, item := range v.Fields() {
				if field.IsExported() && field.Name != "Min" && field.Name != "Max" {
					walk(item)
				}
			}
		}
	}
	walk(reflect.ValueOf(&review).Elem())
	return review
}
