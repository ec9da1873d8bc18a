package hcl

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

// Each of these would take minutes or gigabytes.
func TestEndlessWorkIsRefused(t *testing.T) {
	defer func(usual float64) { maxWork = usual }(maxWork)
	maxWork = 8 << 20
	nest := func(depth int, format, inner string) string {
		for range depth {
			inner = fmt.Sprintf(format, inner)
		}
		return inner
	}
	const long = `format("%1000000s", "")`
	// What follows is not evaluated, and is no mistake for that.
	const after = `
database "d" { url = "sqlite:d.db" }
server "s" {
  database = database.d
  table "t" {}
}
account "a" {
  grant "s" { tools = ["*"] }
}`
	for name, expr := range map[string]string{
		"nested loops":        nest(5, "[for i in range(1000) : %s]", "1"),
		"loops with no yield": nest(5, "[for i in range(1000) : 1 if length(%s) < 0]", "[]"),
		"template loops":      `"` + nest(5, "%%{for i in range(1000)}%s%%{endfor}", "x") + `"`,
		"mistakes in loops":   nest(3, "[for i in range(1000) : %s]", "i.x"),
		"hidden by can":       "can(" + nest(5, "[for i in range(1000) : %s]", "1") + ")",
		"nested try":          nest(60, "try(%s)", "1"),
		"doubling values":     nest(60, "[for v in %s : [v, v]]", "[1]"),
		"doubling types":      nest(40, "[for v in %s : slice(tolist([[v, v]]), 0, 0)]", "[1]"),
		"doubling text":       nest(60, `[for v in %s : "${v}${v}"]`, `["x"]`),
		"squaring":            nest(25, "[for v in %s : v * v]", "[10]"),
		"exponent in a sum":   `"1e600000000" + 1`,
		"exponent in a call":  `floor("1e600000000")`,
		"exponent in format":  `format("%d", "1e600000000")`,
		"exponent in JSON":    `"${jsondecode("1e600000000")}!"`,
		"setproduct":          "setproduct(range(1000), range(1000), range(1000))",
		"format":              `format("%9999999999s", "")`,
		"formatlist":          `formatlist("%s%s", range(1000), ` + long + `)`,
		"indent":              `indent(9999999999, "\n")`,
		"join":                "join(" + long + ", range(1000))",
		"replace":             "replace(" + long + `, " ", ` + long + ")",
		"regexreplace":        "regexreplace(" + long + `, " ", ` + long + ")",
		"regex":               `regex("( ?){1000}x", ` + long + ")",
		"parseint":            "parseint(replace(" + long + `, " ", "7"), 10)`,
		"digits":              "max(replace(" + long + `, " ", "7"))`,
		"jsondecode":          "jsondecode(replace(" + long + `, " ", "[[[["))`,
		"distinct":            `distinct(split("", format("%50000s", "")))`,
		"concat":              `concat([for c in split("", format("%9000s", "")) : tolist([c])]...)`,
		"numbers in a set":    "toset([for i in range(1000) : 1e20 + i])",
		"objects":             nest(5, "[for i in range(1000) : %s]", "{a = {b = {c = {}}}}"),
		"toset":               `toset([for c in split("", format("%100000s", "")) : c])`,
	} {
		t.Run(name, func(t *testing.T) {
			var start, end runtime.MemStats
			runtime.ReadMemStats(&start)
			_, diags := Load(files{"main.hcl": "locals {\n  a = " + expr + "\n  b = [for i in [1] : i]\n}\n" + after}.folder(t))
			runtime.ReadMemStats(&end)
			equal(t, []string{"Too much work"}, summaries(diags))
			if allocated := end.TotalAlloc - start.TotalAlloc; float64(allocated) > 20*maxWork {
				t.Errorf("it allocated %d MiB", allocated>>20)
			}
		})
	}
}

func TestLargeProjectsAreNotTooMuchWork(t *testing.T) {
	p, diags := Load(files{"main.hcl": `
locals {
  names = toset(flatten([for i in range(100) : [for j in range(100) : format("customer_%d_%02d", i, j)]]))
  tools = [` + strings.Repeat(`"bookings_get_by_customer", `, 50) + `]
}
account "customers" {
  for_each = { for name in local.names : name => upper(replace(name, "_", " ")) }
  grant "hotel" {
    tools   = distinct(slice(local.tools, 0, 5))
    context = { CUSTOMER = "The ${each.value}" }
  }
}`}.folder(t))
	equal(t, nil, summaries(diags))
	equal(t, 10_000, len(p.Accounts))
}
