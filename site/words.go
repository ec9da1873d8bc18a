package site

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/tool"
)

var engineNames = map[string]string{"oracle": "Oracle", "postgres": "PostgreSQL", "sqlite": "SQLite"}

func byline(s *server) string {
	engine := cmp.Or(engineNames[s.Engine], s.Engine)
	if s.Owner == "" {
		return engine
	}
	return engine + " · owned by " + s.Owner
}

// scopeWords has a label and a meaning for each kind of plan.Scope.
var scopeWords = map[string]struct{ label, meaning string }{
	"pin":         {"pinned", "Its tools reach only the caller’s rows."},
	"pin_through": {"pinned through a key", "Its tools reach only rows that belong to the caller’s rows in another table."},
	"bind":        {"binds context", "The statement is given the caller’s context. Read its SQL to see how that is used."},
	"shared":      {"shared", "Every caller may see all of it."},
	"database":    {"database filters", "The database’s own code or policy keeps it to the caller."},
}

func scopeLabel(s *plan.Scope) string { return cmp.Or(scopeWords[s.Kind].label, s.Kind) }

// effects are in the order of a matrix's columns.
var effects = []tool.Effect{tool.Read, tool.Create, tool.Update, tool.Delete, tool.Write}

func effectLabel(e tool.Effect) string {
	if e == tool.Write {
		return "any write"
	}
	return string(e)
}

// The tones of the theme.
const (
	reading = "read"
	writing = "write"
	danger  = "danger"
	safe    = "safe"
	pinned  = "pin"
	plain   = "plain"
)

func effectTone(e tool.Effect) string {
	switch e {
	case tool.Read:
		return reading
	case tool.Delete:
		return danger
	}
	return writing
}

var nameParts = regexp.MustCompile(`[^_.]*[_.]+|[^_.]+`)

func capital(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// firstSentence is all of a description that a list has room for.
func firstSentence(text string) string {
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	if end := strings.Index(text, ". "); end >= 0 {
		return text[:end+1]
	}
	return text
}

// tokens guesses what some bytes of JSON take of a model's context.
func tokens(bytes int) int {
	n, unit := (bytes+3)/4, 1
	for n/unit >= 100 { // two digits are all that a guess deserves
		unit *= 10
	}
	return (n + unit/2) / unit * unit
}

// resultOf describes the JSON that a call of t answers with.
func resultOf(t *tool.Tool) string {
	switch hasColumns := len(t.Columns) > 0; {
	case t.Bare && t.Shape == tool.Rows:
		return `[document, …]`
	case t.Bare:
		return `document, or {"found":false}`
	case t.Shape == tool.Inserted && !hasColumns:
		return `{"inserted":true}`
	case t.Shape == tool.Outputs && !hasColumns:
		return `{}`
	}
	return cmp.Or(results[t.Shape], string(t.Shape))
}

var results = map[tool.Shape]string{
	tool.OneRow:   `row, or {"found":false}`,
	tool.Rows:     `[row, …]`,
	tool.Inserted: `row, as stored`,
	tool.Updated:  `{"updated":true}, or false if no row matched`,
	tool.Deleted:  `{"deleted":true}, or false if no row matched`,
	tool.Executed: `{"executed":true,"rowCount":n}`,
	tool.Outputs:  `row of outputs`,
	tool.RowSet:   `{"result":[row, …]}`,
	tool.ValueSet: `{"result":[value, …]}`,
}

// outMeaning says what an OUT bind of t's block carries.
func outMeaning(t *tool.Tool, out tool.Out) string {
	switch out.Form {
	case tool.RowSource:
		return "the rows of the result"
	case tool.RowCount:
		return "the number of rows affected"
	}
	column := t.Columns[out.Column]
	return outForms[out.Form] + column.Name + fieldPath(column.Type, out.Path)
}

var outForms = map[tool.Form]string{tool.Present: "whether there is a value in ", tool.Texts: "the text in ", tool.Numbers: "the sizes and numbers in "}

var english = message.NewPrinter(language.English)

func number(n int) string { return english.Sprint(n) }

// plural returns the form of a phrase that goes with n.
func plural(n int, one, many string) string {
	if n == 1 {
		return one
	}
	return many
}

func count(n int, one, many string) string { return number(n) + " " + plural(n, one, many) }

// size is exact: a limit is never rounded for display.
func size(bytes int) string {
	switch {
	case bytes%(1<<20) == 0:
		return number(bytes>>20) + " MiB"
	case bytes%(1<<10) == 0:
		return number(bytes>>10) + " KiB"
	}
	return count(bytes, "byte", "bytes")
}

func rate(perSecond float64) string {
	if perSecond == 0 {
		return "no limit"
	}
	return strconv.FormatFloat(perSecond, 'f', -1, 64) + " calls a second"
}
