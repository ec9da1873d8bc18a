package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mcpdb/cmd"
	"mcpdb/db/postgres/pgtest"
	"mcpdb/hcl"
)

func read(t testing.TB, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// blocks returns a page's code blocks in one language.
func blocks(t *testing.T, page, language string) (found []string) {
	t.Helper()
	for _, match := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(read(t, page), -1) {
		found = append(found, match[1])
	}
	return found
}

// The README's walk through, then both versions of the official TypeScript SDK on what it made.
func TestReadme(t *testing.T) {
	t.Parallel()
	w, d := newWorkspace(t, `
		create table orders (id int generated always as identity primary key, total numeric(9,2) not null,
		                     placed_on date not null default '2026-07-01', card_number text);
		insert into orders (total, card_number) values (10.50, '4111');`)
	port, err := pgtest.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	w.write("shop.hcl", strings.Replace(blocks(t, "README.md", "hcl")[0], "8443", strconv.Itoa(port), 1))
	setUp, found := strings.CutSuffix(blocks(t, "README.md", "sh")[0], "mcpdb gateway\n")
	if !found {
		t.Fatal("the README's commands no longer end with the gateway")
	}
	output := strings.Split(w.run("sh", "-ec", setUp), "\n")
	row, token := output[len(output)-2], output[len(output)-1]
	if want := `{"id":1,"total":10.50,"placed_on":"2026-07-01"}`; row != want {
		t.Errorf("mcpdb call gave %s, want %s", row, want)
	}
	w.serve(`Clients must trust (.*)`, "mcpdb", "gateway")

	client := nodeScript(t, "client.mjs", 20)
	w.env = append(w.env, "TOKEN="+token, "NODE_EXTRA_CA_CERTS=.mcpdb/ca.pem")
	id := 1
	for _, sdk := range []string{"1", "2"} {
		for _, target := range []string{"https://localhost:" + strconv.Itoa(port) + "/mcp/shop", "dist/shop/shop"} {
			id++
			n := strconv.Itoa(id)
			got := w.run("node", client, sdk, target,
				"orders_insert", `{"row":{"total":1.25,"placed_on":"2026-08-0`+n+`"}}`,
				"orders_update", `{"row":{"id":`+n+`,"total":"2.50"}}`,
				"sales_since", `{"day":"2026-08-0`+n+`"}`,
				"orders_get_by_pk", `{"id":"one"}`)
			want := "orders_get_by_pk orders_insert orders_list orders_update sales_since\n" +
				`{"id":` + n + `,"total":1.25,"placed_on":"2026-08-0` + n + `"}` + "\n" +
				`{"updated":true}` + "\n" +
				`[{"placed_on":"2026-08-0` + n + `","sales":2.50}]` + "\n" +
				`error: Tool (orders_get_by_pk) input validation failed: Argument "id" must be a whole number from -2147483648 to 2147483647.`
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("SDK %s on %s (-want +got):\n%s", sdk, target, diff)
			}
		}
	}
	trails, _ := filepath.Glob(filepath.Join(w.dir, ".mcpdb/audit/*.jsonl"))
	trail := w.run("cat", trails...)
	if calls := strings.Count(trail, `"account":"support"`); calls != 8 || strings.Contains(trail, d.Password) || strings.Contains(trail, token) {
		t.Errorf("want 8 calls through the gateway, and no secret, in its audit trail:\n%s", trail)
	}
}

func TestHotelExampleOnPostgres(t *testing.T) {
	t.Parallel()
	const example = "examples/hotel/postgres"
	w, _ := newWorkspace(t, read(t, example+"/schema.sql"))
	if err := os.CopyFS(w.dir, os.DirFS(example)); err != nil {
		t.Fatal(err)
	}
	output := strings.Split(w.run("sh", "-ec", "mcpdb fmt --check\n"+blocks(t, "examples/hotel/README.md", "sh")[0]), "\n")
	want := []string{
		`{"result":[{"hotel_id":2,"hotel":"Canal House","room_number":1,"total":89.00},{"hotel_id":2,"hotel":"Canal House","room_number":2,"total":119.00}]}`,
		`{"booking_id":4,"total":178.00}`,
		`[{"booking_id":1,"due":0.00},{"booking_id":4,"due":178.00}]`,
	}
	if diff := cmp.Diff(want, output[len(output)-3:]); diff != "" {
		t.Errorf("the example's calls (-want +got):\n%s", diff)
	}
}

func pages(t *testing.T) []string {
	t.Helper()
	docs, err := filepath.Glob("docs/*.md")
	if err != nil || len(docs) == 0 {
		t.Fatal("no manual:", err)
	}
	return append(docs, "README.md", "CONTRIBUTING.md", "examples/hotel/README.md")
}

func TestManualShowsWhatWorks(t *testing.T) {
	word := regexp.MustCompile(`'[^']*'|\S+`)
	for _, page := range pages(t) {
		for _, block := range blocks(t, page, "hcl") {
			w := workspace{t: t, dir: t.TempDir()}
			w.write("main.hcl", block)
			if _, diags := hcl.Load(w.dir); diags.HasErrors() {
				t.Errorf("%s shows HCL that does not load: %v\n%s", page, diags, block)
			}
		}
		for _, line := range regexp.MustCompile(`(?m)^(?:\w+=\S+ )*mcpdb ([^#<>|\n]*)`).FindAllStringSubmatch(strings.Join(blocks(t, page, "sh"), ""), -1) {
			command, rest, err := cmd.Root(source).Find(word.FindAllString(line[1], -1))
			if err != nil || !command.Runnable() || command.ParseFlags(rest) != nil || command.ValidateArgs(command.Flags().Args()) != nil || command.ValidateRequiredFlags() != nil {
				t.Errorf("%s shows a command that mcpdb does not take: %s", page, line[0])
			}
		}
		for _, link := range regexp.MustCompile(`\]\(([\w./-]+)(#[\w-]+)?\)`).FindAllStringSubmatch(read(t, page), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), link[1])); err != nil {
				t.Errorf("%s links to %s, which is not there", page, link[1])
			}
		}
	}
}

func TestManualListsEveryCommand(t *testing.T) {
	reference := read(t, "docs/commands.md")
	var visit func(*cobra.Command)
	visit = func(command *cobra.Command) {
		_, row, found := strings.Cut(reference, "| `"+command.CommandPath())
		if row, _, _ = strings.Cut(row, "\n"); !found || command.Example == "" {
			t.Errorf("%s has no row in the reference, or no example", command.CommandPath())
		}
		command.LocalNonPersistentFlags().VisitAll(func(flag *pflag.Flag) {
			if !strings.Contains(row, "`--"+flag.Name) {
				t.Errorf("the reference lacks %s --%s", command.CommandPath(), flag.Name)
			}
		})
		for _, sub := range command.Commands() {
			visit(sub)
		}
	}
	visit(cmd.Root(source))
}
