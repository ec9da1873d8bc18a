package main

import (
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"mcpdb/runtime/sqlite"
)

// These tests try docs/limits.md from both sides, on programs that may not take much memory.

// capped is a command that dies if it maps more than 1 GiB.
func (w *workspace) capped(args ...string) *exec.Cmd {
	return w.command("sh", append([]string{"-c", `ulimit -d 1048576 && exec "$@"`, "sh"}, args...)...)
}

// answers checks that a capped command exits with that status, having said what matches want.
func (w *workspace) answers(status int, want string, args ...string) {
	w.t.Helper()
	command := w.capped(args...)
	if out, _ := command.CombinedOutput(); command.ProcessState.ExitCode() != status || !regexp.MustCompile(want).Match(out) {
		w.t.Errorf("%v: %v; want %d and %q in:\n%.600s", args, command.ProcessState, status, want, out)
	}
	w.t.Logf("%v took %v of CPU", args, command.ProcessState.UserTime()+command.ProcessState.SystemTime())
}

// padded fills text up to size with white space.
func padded(text string, size int) string { return text + strings.Repeat(" ", size-len(text)) }

func nested(open, inner, end string, depth int) string {
	return strings.Repeat(open, depth) + inner + strings.Repeat(end, depth)
}

func TestLimitsOfConfig(t *testing.T) {
	local := func(expr string) string { return "locals {\n  a = " + expr + "\n}\n" }
	accounts := func(extra string) string {
		return `account "a" { for_each = flatten([` + extra + `[for i in range(100) : [for j in range(100) : "a${i}_${j}"]]]) }`
	}
	chain := func(also string) string {
		var text strings.Builder
		for i := range 20_000 {
			fmt.Fprintf(&text, "  a%d = [local.a%d, %s][1]\n", i, i+1, also)
		}
		return "locals {\n" + text.String() + "  a20000 = 1\n}\n"
	}
	for name, tt := range map[string]struct{ within, past, refusal string }{
		"file":     {padded("", 4<<20), padded("", 4<<20+1), "larger than 4 MiB"},
		"included": {local(`file("within.txt")`), local(`file("past.txt")`), "larger than 1 MiB"},
		"local":    {local(`[for i in range(15) : file("within.txt")]`), local(`[for i in range(16) : file("within.txt")]`), "at most 16 MiB"},
		"nesting":  {local(nested("(", "1", ")", 250)), local(nested("(", "1", ")", 100_000)), "at most 256 deep"},
		"for_each": {accounts(""), accounts(`"b", `), "the limit is 10000"},
		"number":   {local(`"${1e999}!"`), local(`"${1e999999999}!"`), "Number too long"},
		"loops":    {local(nested("[for i in range(300) : ", "1", "]", 2)), local(nested("[for i in range(300) : ", "1", "]", 9)), "Too much work"},
		"mistakes": {local("[" + strings.Repeat("1,", 20_000) + "]"), local("[" + strings.Repeat("x,", 20_000) + "]"), `There are \d+ more`},
		"cycles":   {chain("1"), chain("local.a0"), "Cycle in locals"},
		"product":  {local("setproduct(range(300), range(300))"), local("setproduct(range(999), range(999), range(999))"), "Too much work"},
	} {
		t.Run(name, func(t *testing.T) {
			w := &workspace{t, t.TempDir(), os.Environ()}
			w.write("within.txt", padded("", 1<<20))
			w.write("past.txt", padded("", 1<<20+1))
			w.write("main.hcl", tt.within)
			w.answers(0, "", "mcpdb", "validate")
			w.write("main.hcl", tt.past)
			w.answers(1, tt.refusal, "mcpdb", "validate")
		})
	}
}

const limitsConfig = `
database "main" { url = "sqlite:main.db" }
server "s" {
  database = database.main
  query "size" {
    sql = "select length(:v) as size"
    param "v" { type = "json" }
  }
  query "same" {
    sql = "select :n as n"
    param "n" { type = "number" }
  }
  query "rows" {
    sql = "with recursive c(n) as (select 1 union all select n + 1 from c) select printf('%.*c', :width, 'x') as x from c"
    param "width" { type = "integer" }
  }
}
gateway {
  listen = "127.0.0.1:0"
  tls { off = true }
  release "main" {
    path  = "dist"
    trust = ["k.pub"]
  }
}
account "free" {
  grant "s" { tools = ["*"] }
}
account "slow" {
  grant "s" {
    tools = ["*"]
    rate  = 0.001
  }
}`

func TestLimitsOfARelease(t *testing.T) {
	w := &workspace{t, t.TempDir(), os.Environ()}
	w.write("main.hcl", limitsConfig)
	if err := sqlite.Create(filepath.Join(w.dir, "main.db"), "create table t (a)"); err != nil {
		t.Fatal(err)
	}
	w.run("sh", "-ec", "mcpdb lock; mcpdb keygen k; mcpdb build --key k.key")
	t.Run("calls", func(t *testing.T) { limitsCalls(&workspace{t, w.dir, w.env}) })
	t.Run("files", func(t *testing.T) { limitsFiles(&workspace{t, w.dir, w.env}) })
}

// asking waits to be asked for a body, so that it cannot be cut off while it sends one that is refused.
type asking struct{ *http.Transport }

func (a asking) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Expect", "100-continue")
	return a.Transport.RoundTrip(r)
}

func limitsCalls(w *workspace) {
	t := w.t
	free, slow := w.run("mcpdb", "token", "new", "free"), w.run("mcpdb", "token", "new", "slow")
	saidGateway, _ := w.launch(w.capped("mcpdb", "gateway"))
	saidServer, _ := w.launch(w.capped("dist/s/s", "http", "0"))
	gateway, direct := await(t, saidGateway, `Serving (\S+/mcp/s)`), await(t, saidServer, `url=(\S+)`)
	client := &http.Client{Transport: asking{&http.Transport{ExpectContinueTimeout: time.Minute}}}
	expect := func(what, reply, want string) {
		t.Helper()
		if !strings.Contains(reply, want) {
			t.Errorf("%s: want %q in %.300s ... %s", what, want, reply, reply[max(0, len(reply)-200):])
		}
	}

	const room = 1<<20 - 400 // of a request, less its envelope
	for way, url := range map[string]string{"gateway": gateway, "server": direct} {
		call := overHTTP(client, url, free, modern, "")
		for _, tt := range []struct{ name, tool, arguments, want string }{
			{"large", "size", `{"v":"` + padded("", room) + `"}`, fmt.Sprint(room + 2)},
			{"too large", "size", `{"v":"` + padded("", 1<<20) + `"}`, "1048576 bytes"},
			{"many items", "size", `{"v":[` + strings.Repeat("0,", room/2) + `0]}`, fmt.Sprint(room + 3)},
			{"deep", "size", `{"v":` + nested("[", "", "]", 990) + `}`, `"size":1980`},
			{"too deep", "size", `{"v":` + nested("[", "", "]", room/2) + `}`, "depth"},
			{"a little too deep", "size", `{"v":` + nested("[", "", "]", 1001) + `}`, "depth"},
			{"exponent", "same", `{"n":1e999999999}`, `Argument "n" must be`},
			{"digits", "same", `{"n":` + strings.Repeat("7", room) + `}`, `Argument "n" must be`},
			{"endless rows", "rows", `{"width":1}`, "more than 1000 rows"},
			{"wide rows", "rows", `{"width":500000}`, "at most 1048576 bytes"},
			{"vast row", "rows", `{"width":50000000}`, "1048576"},
		} {
			expect(way+", "+tt.name, texts(call(t.Context(), tt.tool, tt.arguments)), tt.want)
		}
		expect(way+", headers", overHTTP(client, url, strings.Repeat("x", 80<<10), modern, "")(t.Context(), "same", `{"n":1}`), "431")
	}

	paced := overHTTP(client, gateway, slow, modern, "")
	for range 5 {
		expect("within the burst", texts(paced(t.Context(), "same", `{"n":1}`)), `"n":1`)
	}
	expect("past the burst", paced(t.Context(), "same", `{"n":1}`), "rate")

	stdio := w.capped("dist/s/s")
	stdio.Stdin = strings.NewReader(padded(request(1, modern, "same", `{"n":11}`), 16<<20-1) + "\n" + padded("x", 40<<20) + "\n" + request(2, modern, "same", `{"n":22}`))
	out, _ := stdio.Output()
	for _, want := range []string{`\"n\":11`, "at most 16777216 bytes", `\"n\":22`} {
		expect("stdio", string(out), want)
	}
}

func limitsFiles(w *workspace) {
	// grow adds a hole, which takes no room on the disk.
	grow := func(name string, size int64) {
		if err := os.Truncate(filepath.Join(w.dir, name), size); err != nil {
			w.t.Fatal(err)
		}
	}
	lock := read(w.t, filepath.Join(w.dir, "s.lock.json"))
	withType := func(definition string) string {
		return strings.Replace(lock, `"types": {`, `"types": {"more": `+definition+`,`, 1)
	}
	arrays := func(depth int) string { return nested(`{"kind":"array","elem":`, `{"kind":"text"}`, "}", depth-1) }
	for _, within := range []string{padded(lock, 64<<20), withType(arrays(100))} {
		w.write("s.lock.json", within)
		w.answers(0, "", "mcpdb", "validate")
	}
	for past, refusal := range map[string]string{
		withType(arrays(101)): `the type "more"`,
		withType(`{"kind":"decimal","precision":999999999999}`): `the type "more"`,
		withType(arrays(100_000)):                               "damaged",
		`{"tables":[` + strings.Repeat("{},", 5<<20) + "{}]}":   "1000000 JSON objects",
	} {
		w.write("s.lock.json", past)
		w.answers(1, refusal, "mcpdb", "validate")
	}
	grow("s.lock.json", 4<<30)
	w.answers(1, "over 64 MiB", "mcpdb", "validate")
	w.run("ln", "-sf", os.DevNull, "s.lock.json")
	w.answers(1, "not a regular file", "mcpdb", "validate")

	grow("dist/s/s.plan.json", 4<<30)
	w.answers(1, "larger than 256 MiB", "mcpdb", "diff", "dist", "dist")
	grow("dist/manifest.sigstore.json", 4<<30)
	w.answers(1, "larger than 1 MiB", "mcpdb", "verify", "dist", "--trust", "k.pub")
	grow("dist/manifest.json", 4<<30)
	w.answers(1, "larger than 16 MiB", "mcpdb", "verify", "dist", "--trust", "k.pub")

	w.write("old.pb2", "")
	grow("old.pb2", 4<<30)
	w.answers(1, "larger than 16 MiB", "mcpdb", "import", "old.pb2")

	w.write(".mcpdb/audit/long.jsonl", padded(`{"ts":1,"tool":"longest"}`, 64<<20-1)+"\n")
	grow(".mcpdb/audit/long.jsonl", 1200<<20)
	w.answers(1, `(?s)longest.*line 2 is not a whole|line 2 is not a whole.*longest`, "mcpdb", "audit", "--tool", "longest")
}
