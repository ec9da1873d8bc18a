package hcl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const accountsBefore = `locals { teams = ["red", "blue"] }
account "app" {
  token "t1" { sha256 = format("%064d", 1) }
  token "t2" { sha256 = format("%064d", 2) } # the kiosk's
  grant "shop" { tools = ["*"] }
  grant "bank" {
    tools   = ["*"]
    context = { C = "A B # C" }
  }
}
account other {
  grant "shop" { tools = ["*"] }
}
account "team" {
  for_each = local.teams
  jwt {
    issuer   = "https://id.example.com"
    audience = "mcp"
    claims   = { team = each.key }
  }
  grant "shop" { tools = ["a*"] }
}
`

func access(p *Project) string {
	var all []string
	for _, a := range p.Accounts {
		all = append(all, fmt.Sprint(a.Name.Value, append(namesOf(a.Tokens), namesOf(a.Grants)...)))
	}
	return strings.Join(all, " ")
}

func TestNarrow(t *testing.T) {
	const all = "app[t1 t2 shop bank] blue[shop] other[shop] red[shop]"
	tests := []struct{ name, old, new, loses, leaving string }{
		{"no edit", "", "", "", ""},
		{"layout and comments", "tools   = [\"*\"]\n", "tools = [ \"*\" ] // all\r\n\r\n", "", ""},
		{"token added", `  grant "bank"`, "token \"t3\" { sha256 = format(\"%064d\", 3) }\ngrant \"bank\"", "", ""},
		{"token removed", `token "t1" { sha256 = format("%064d", 1) }`, "", "t1 ", ""},
		{"token commented out", `token "t2"`, `# token "t2"`, "t2 ", ""},
		{"token in a long comment", `token "t1" { sha256 = format("%064d", 1) }`, "/*\n" + `token "t1" { sha256 = format("%064d", 1) } */`, "t1 ", ""},
		{"secret replaced", `, 1)`, `, 9)`, "t1 ", ""},
		{"grant removed that the next account has too", `grant "shop" { tools = ["*"] }`, "", "t2 shop", "t2"},
		{"grant narrowed with a typo", `tools   = ["*"]`, "tools = [\"*\"]\nreadonly = true", " bank", ""},
		{"space in a pin", `A B`, `AB`, " bank", ""},
		{"pin after a hash", `# C"`, `# D"`, " bank", ""},
		{"account renamed", `account other`, `account another`, "other[shop]", "other[]"},
		{"jwt edited", `"mcp"`, `"mcp2"`, "blue[shop] other[shop] red[shop]", "blue[] other[shop] red[]"},
		{"for_each edited", `= local.teams`, `= ["x"]`, "blue[shop] other[shop] red[shop]", "blue[] other[shop] red[]"},
	}
	breakages := map[string]func(string) files{
		"in another file":   func(text string) files { return files{"a.hcl": text, "b.hcl": "server {"} },
		"by a stray quote":  func(text string) files { return files{"a.hcl": "\"\n" + text} },
		"by a stray brace":  func(text string) files { return files{"a.hcl": text + "}"} },
		"by a backup":       func(text string) files { return files{"a.hcl": text, "a.old.hcl": accountsBefore} },
		"in a renamed file": func(text string) files { return files{"c.hcl": "\uFEFF" + text + "}"} },
	}
	narrowed := func(t *testing.T, edited files) string {
		t.Helper()
		broken, diags := Load(edited.folder(t))
		equal(t, true, diags.HasErrors())
		return access(mustLoad(t, files{"a.hcl": accountsBefore}.folder(t)).Narrow(broken))
	}
	for _, tt := range tests {
		for how, breakage := range breakages {
			t.Run(tt.name+", broken "+how, func(t *testing.T) {
				equal(t, strings.Replace(all, tt.loses, tt.leaving, 1), narrowed(t, breakage(strings.Replace(accountsBefore, tt.old, tt.new, 1))))
			})
		}
	}
	equal(t, strings.Replace(all, "red[shop]", "red[]", 1), narrowed(t, breakages["in another file"](strings.Replace(accountsBefore, `"red", `, "", 1))))
	equal(t, all, narrowed(t, files{"a.hcl": "\x00 cannot be read"}))
	equal(t, "app[] blue[] other[] red[]", narrowed(t, files{"b.hcl": "server {"}))
}

func TestNarrowReleases(t *testing.T) {
	const release = "release \"main\" {\n  path = \"dist\"\n  trust = [\"old.pub\", \"new.pub\"]\n}\n"
	const before = "gateway {\n" + release + "}\n"
	for name, tt := range map[string]struct{ edited, want string }{
		"untouched":                  {before + "}", "[main with 2 keys]"},
		"unreadable":                 {"\x00", "[main with 2 keys]"},
		"the only one removed":       {"gateway {}", "[]"},
		"commented out":              {"gateway {\n/*" + release + "*/\n}", "[]"},
		"a key removed":              {strings.Replace(before, `"old.pub", `, "", 1) + "}", "[main with 0 keys]"},
		"a digest added with a typo": {strings.Replace(before, "  path", "digset = \"0\"\npath", 1), "[main with 0 keys]"},
		"its type misspelt":          {strings.Replace(before, "release", "relase", 1), "[main with 0 keys]"},
		"outside the gateway":        {"gateway {}\n" + release, "[main with 2 keys]"},
		"half written":               {"gateway {\nrel", "[main with 0 keys]"},
	} {
		t.Run(name, func(t *testing.T) {
			broken, diags := Load(files{"a.hcl": tt.edited}.folder(t))
			equal(t, true, diags.HasErrors())
			var got []string
			for _, r := range mustLoad(t, files{"a.hcl": before}.folder(t)).Narrow(broken).Narrow(broken).Gateway.Releases {
				got = append(got, fmt.Sprint(r.Name.Value, " with ", len(r.Trust), " keys"))
			}
			equal(t, tt.want, fmt.Sprint(got))
		})
	}
}

func TestChanged(t *testing.T) {
	project := files{"a.hcl": `locals { x = [file("sql/x.sql"), try(file("y.txt"), "")] }`, "sql/x.sql": "e\u0301\r\n"}
	for name, edit := range map[string]files{
		"config":       {"a.hcl": "locals {}"},
		"new config":   {"b.hcl": ""},
		"included":     {"sql/x.sql": "other"},
		"new included": {"y.txt": ""},
	} {
		p := mustLoad(t, project.folder(t))
		files{"notes.txt": "", "a.hcl": "\uFEFF" + project["a.hcl"]}.writeTo(t, p.Dir)
		equal(t, false, p.Changed())
		edit.writeTo(t, p.Dir)
		if !p.Changed() {
			t.Errorf("a change to a %s file goes unnoticed", name)
		}
	}
}

func TestRemoveToken(t *testing.T) {
	const token = `token "t1" { sha256 = "x" }`
	for before, want := range map[string]string{
		"account \"a\" {\n  " + token + "\n  token \"t2\" {}\n}\n":             "account \"a\" {\n  token \"t2\" {}\n}\n",
		"\uFEFFaccount \"a\" {\r\n\ttoken \"t1\" {\r\n  x = 1\r\n  }\r\n}\r\n": "\uFEFFaccount \"a\" {\r\n}\r\n",
		"account \"a\" {\n  " + token + " # the kiosk's\n}":                    "account \"a\" {\n  # the kiosk's\n}",
		"account \"a\" {\n" + token + "\n" + token + "\n}":                     "account \"a\" {\n}",
	} {
		dir := files{"a.hcl": before, "broken.hcl": "server {"}.folder(t)
		account, file, err := RemoveToken(dir, "t1")
		check(t, err)
		equal(t, []string{"a", "a.hcl", want}, []string{account, file, string(must(os.ReadFile(filepath.Join(dir, file))))})
		_, _, err = RemoveToken(dir, "t1")
		equal(t, true, strings.Contains(fmt.Sprint(err), "If it is in broken.hcl"))
	}
}
