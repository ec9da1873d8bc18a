package diff_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/google/go-cmp/cmp"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"

	"mcpdb/compiler/diff"
	"mcpdb/compiler/plan"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// queries makes a server of so many queries, whose text is what about gives for each.
func queries(n int, about func(i int) (name, sql string)) *plan.Snapshot {
	p := &plan.Plan{Server: &tool.Server{Name: "shop"}}
	grant := plan.Grant{Server: "shop", Patterns: []string{"*"}}
	for i := range n {
		name, sql := about(i)
		p.Objects = append(p.Objects, plan.Object{Kind: "query", Name: name, Tools: []string{name}})
		p.Server.Tools = append(p.Server.Tools, &tool.Tool{
			Name: name, Effect: tool.Read, SQL: tool.SQL{{Text: sql}}, Params: []value.Field{{Name: "id", Type: &value.Type{Kind: value.Integer}}},
		})
		grant.Tools = append(grant.Tools, name)
	}
	return &plan.Snapshot{Plans: []*plan.Plan{p}, Access: &plan.Access{Accounts: []plan.Account{{Name: "app", Grants: []plan.Grant{grant}}}}}
}

func TestText(t *testing.T) {
	was := queries(2, func(i int) (string, string) {
		return []string{"orders", "stock"}[i], "select id\nfrom orders\nwhere open"
	})
	now := queries(2, func(i int) (string, string) { return []string{"orders", "wages"}[i], "select id\nfrom orders" })
	for _, s := range []*plan.Snapshot{was, now} {
		s.Access.Accounts = append(s.Access.Accounts, plan.Account{Name: "bot", Grants: s.Access.Accounts[0].Grants})
	}
	const want = `Wider
  Server shop
    The query wages is new, with 1 tool to read.
      + select id
      + from orders
    In the tool orders, the SQL changes.
        select id
        from orders
      - where open
  Accounts app, bot on shop
    The grant gains 1 tool: wages.

Narrower
  Server shop
    The query stock is removed, with its 1 tool.

Access may grow: 4 wider, 1 narrower, 0 neutral.
`
	if d := cmp.Diff(want, diff.NewReport(was, now).Text()); d != "" {
		t.Errorf("(-want +got):\n%s", d)
	}
}

var markup = []string{
	"`", "``", "```", "\n```\n", "\n  ````\n", "~~~", "\n", "\n\n", "\r", " ", "    ", "\t", `"`, `\`, "(", ")", ", ", ".", ":", "'", "-", "=", "%s", "%",
	"[a](https://example.com)", "![a](b)", "<img src=x>", "<!--", "</details>", "@octocat", "#12", "GH-12", "https://example.com", "www.example.com",
	"a@example.com", "**b**", "_i_", "~~s~~", "\n# h", "\n- [ ] x", "\n> q", "|a|b|\n|-|-|\n", ":smile:", "$x$", "&amp;", "[^1]", "deadbeef", "1234567",
	"\x1b[2J", "\x9b", "\u009b", "\u202e", "\u2066", "\u200b", "\u2028", "\U000e0041", "\ufe0f", "\x00", "word",
}

// GitHub itself makes links, pictures or formulas of these, wherever they are not code.
var liveOnGitHub = regexp.MustCompile(`[@#$&<>\[\]|\\]|:\w+:|GH-\d|\b[0-9a-f]{7,}\b`)

func TestTextStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	mixed := func() (text string) {
		for range 1 + random.IntN(5) {
			text += markup[random.IntN(len(markup))]
		}
		return text
	}
	hostile := func() *plan.Snapshot {
		s := queries(3, func(i int) (string, string) { return []string{"kept", mixed(), mixed()}[i], mixed() })
		s.Plans[0].Server.Instructions, s.Plans[0].Server.Database.URL = mixed(), mixed()
		s.Access.Accounts = append(s.Access.Accounts, plan.Account{Name: mixed(), Grants: []plan.Grant{
			{Server: mixed(), Patterns: []string{mixed()}, Pins: []plan.Pin{{Context: mixed(), Source: plan.FromGrant, Value: mixed()}}},
		}})
		return s
	}
	for range 300 {
		report := diff.NewReport(hostile(), hostile())
		markdown, encoded := report.Markdown(), must(report.JSON())
		for _, written := range []string{report.Text(), markdown, encoded} {
			if i := strings.IndexFunc(written, func(r rune) bool { return !unicode.IsPrint(r) && r != '\n' && r != '\t' || r == '\ufe0f' }); i >= 0 {
				t.Fatalf("a terminal would get %q", written[i:])
			}
			if regexp.MustCompile(`%!.?\((MISSING|EXTRA|NOVERB|string)`).MatchString(written) {
				t.Fatalf("text was taken for a format:\n%s", written)
			}
		}
		var decoded diff.Report
		if err := json.Unmarshal([]byte(encoded), &decoded); err != nil || len(decoded.Changes) != len(report.Changes) {
			t.Fatalf("%v in %s", err, encoded)
		}
		checkMarkdown(t, markdown)
	}
}

// checkMarkdown allows only the structure that a report means to have.
func checkMarkdown(t *testing.T, markdown string) {
	t.Helper()
	source := []byte(markdown)
	document := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote)).Parser().Parse(text.NewReader(source))
	nodes := map[string]int{}
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch kind := node.Kind().String(); {
		case !entering:
		case kind == "CodeSpan":
			return ast.WalkSkipChildren, nil
		case kind == "Text":
			if words := node.(*ast.Text).Value(source); liveOnGitHub.Match(words) {
				t.Fatalf("GitHub would act on %q in:\n%s", words, markdown)
			}
		case slices.Contains(strings.Fields("Document Heading Paragraph List ListItem TextBlock Emphasis FencedCodeBlock"), kind):
			nodes[kind]++
		default:
			t.Fatalf("a %s in:\n%s", kind, markdown)
		}
		return ast.WalkContinue, nil
	})
	lines := func(pattern string) int { return len(regexp.MustCompile(`(?m)^`+pattern).FindAllString(markdown, -1)) }
	if items := lines(`- \*\*`); nodes["ListItem"] != items || nodes["Emphasis"] != items+lines(`\*\*`) ||
		nodes["Heading"] != lines(`##`) || nodes["FencedCodeBlock"] != lines("  `+diff$") {
		t.Fatalf("%v in:\n%s", nodes, markdown)
	}
}

func numbered(n int, sql string) *plan.Snapshot {
	return queries(n, func(i int) (string, string) { return fmt.Sprint("query_", i), sql })
}

func TestMarkdownFitsAComment(t *testing.T) {
	long := strings.Repeat("select 1 union all\n", 5000)
	for want, report := range map[string]*diff.Report{
		`Left out, to fit this page: the text of 2 changes above\.`:                           diff.NewReport(numbered(2, "select 1"), numbered(2, long)),
		`Left out, to fit this page: 1\d\d\d wider changes and the text of \d+ changes above`: diff.NewReport(numbered(0, ""), numbered(2000, "select 1")),
	} {
		markdown := report.Markdown()
		if len(markdown) > 65536 || !regexp.MustCompile(want).MatchString(markdown) {
			t.Errorf("%d bytes that end in %q, want %s", len(markdown), markdown[len(markdown)-200:], want)
		}
		checkMarkdown(t, markdown)
	}
}

func compareAndWrite(was, now *plan.Snapshot) {
	report := diff.NewReport(was, now)
	report.Text()
	report.Markdown()
}

func TestWorkGrowsWithTheTools(t *testing.T) {
	allocations := func(n int) float64 {
		was, now := numbered(n/2, "select 1"), numbered(n, "select 2")
		return testing.AllocsPerRun(1, func() { compareAndWrite(was, now) })
	}
	if small, large := allocations(200), allocations(2000); large > 12*small {
		t.Errorf("%.0f allocations for 200 tools, and %.0f for 2,000", small, large)
	}
}

func BenchmarkReport(b *testing.B) {
	for _, n := range []int{200, 2000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			was, now := numbered(n/2, "select 1"), numbered(n, "select 2")
			for b.Loop() {
				compareAndWrite(was, now)
			}
		})
	}
}
