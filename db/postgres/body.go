package postgres

import (
	"slices"
	"strings"

	"mcpdb/db/sqltext"
)

// body is what the text of a routine, in SQL or PL/pgSQL, asks of the database.
// It knows nothing of control flow: whatever is written counts as if it ran.
type body struct {
	text string
	// isRoutine reports whether a call of that name can need a privilege.
	isRoutine func(name string) bool

	// statements can be prepared, once their variables are replaced.
	statements []snippet
	// procedures are the names after CALL, which has no parse tree to show.
	procedures [][]string
	// opaque are the statements whose needs no parser can tell, by their first word.
	opaque []snippet
	// variables holds an expression of each declared variable's type.
	variables map[string]string
}

type snippet struct {
	sql    string
	offset int
}

var (
	queryVerbs  = sqltext.Words("select with insert update delete merge perform")
	opaqueVerbs = sqltext.Words("alter analyze cluster comment copy create do drop grant import lock reassign refresh reindex revoke security truncate")
	// A statement starts after one of these, as well as after a semicolon.
	blockWords = sqltext.Words("begin then else loop")
)

func word(tokens []sqltext.Token, i int) string {
	if i < 0 || i >= len(tokens) || tokens[i].Kind != sqltext.Word && tokens[i].Kind != sqltext.Symbol {
		return ""
	}
	return strings.ToLower(tokens[i].Value)
}

// dottedName reads the name that tokens start with, and says how many tokens it takes.
func dottedName(tokens []sqltext.Token) (parts []string, length int) {
	for i := 0; i < len(tokens) && tokens[i].Kind <= sqltext.QuotedName; i += 2 {
		parts, length = append(parts, identifier(tokens[i])), i+1
		if word(tokens, i+1) != "." {
			break
		}
	}
	return parts, length
}

func identifier(t sqltext.Token) string {
	if parts, _ := sqltext.Postgres.Identifiers(t.Value); t.Kind == sqltext.Word && len(parts) == 1 {
		return parts[0]
	}
	return t.Value
}

// until returns the index of the first of words that is outside any parentheses, or the length.
func until(tokens []sqltext.Token, words ...string) int {
	depth := 0
	for i := range tokens {
		switch w := word(tokens, i); {
		case depth == 0 && slices.Contains(words, w) && word(tokens, i-1) != ".":
			return i
		case w == "(":
			depth++
		case w == ")":
			depth--
		}
	}
	return len(tokens)
}

func (b *body) source(tokens []sqltext.Token) string {
	if len(tokens) == 0 {
		return ""
	}
	return b.text[tokens[0].Start:tokens[len(tokens)-1].End]
}

func (b *body) read() error {
	tokens, err := sqltext.Postgres.Tokens(b.text)
	for declaring := false; len(tokens) > 0; {
		end := until(tokens, ";")
		statement := tokens[:end]
		if i := until(statement, "declare"); i < end {
			b.scan(statement[:i])
			declaring, statement = true, statement[i+1:]
		}
		if declaring = declaring && word(statement, 0) != "begin"; declaring {
			b.declare(statement)
		}
		b.scan(statement)
		tokens = tokens[min(end+1, len(tokens)):]
	}
	return err
}

// declare reads "name [constant] type [not null] [:= value]".
func (b *body) declare(tokens []sqltext.Token) {
	if len(tokens) < 2 {
		return
	}
	name, typ := identifier(tokens[0]), tokens[1:]
	if word(typ, 0) == "constant" {
		typ = typ[1:]
	}
	typ = typ[:until(typ, ":", ":=", "=", "default", "not", "collate")]
	switch n := len(typ); {
	case n == 0, until(typ, "record", "cursor", "alias") < n:
	case word(typ, n-2) != "%":
		b.variables[name] = nullOf(b.source(typ))
	case word(typ, n-1) == "rowtype":
		b.variables[name] = nullOf(b.source(typ[:n-2]))
	case n >= 5: // table.column%type
		b.variables[name] = "(" + nullOf(b.source(typ[:n-4])) + "." + b.source(typ[n-3:n-2]) + ")"
	}
}

func nullOf(typeName string) string { return "(null::" + typeName + ")" }

// scan finds the queries and calls in one statement of either language.
func (b *body) scan(tokens []sqltext.Token) {
	for i := 0; i < len(tokens); {
		w, rest := word(tokens, i), tokens[i:]
		starts := i == 0 || blockWords[word(tokens, i-1)]
		name, length := dottedName(rest)
		switch assigned := word(rest, 1) == ":" || word(rest, 1) == ":=" || word(rest, 1) == "="; {
		case assigned:
			i++
		case queryVerbs[w] && (w != "with" || word(rest, 1) != "time"), starts && (w == "values" || w == "table"):
			end := until(rest, "loop")
			b.addStatement(rest[:end])
			i += end
		case w == "execute":
			b.opaque = append(b.opaque, snippet{w, rest[0].Start})
			i++
		case starts && opaqueVerbs[w] && len(rest) > 1 && word(rest, 1) != "." && word(rest, 1) != "end" && word(rest, 1) != "else":
			b.opaque = append(b.opaque, snippet{w, rest[0].Start})
			return
		case starts && w == "call":
			name, length = dottedName(rest[1:])
			b.procedures = append(b.procedures, name)
			i += 1 + length
		case w == "(":
			end := 1 + until(rest[1:], ")")
			b.scanInside(rest[1:end])
			i += end + 1
		case length > 0 && word(rest, length) == "(" && b.isRoutine(name[len(name)-1]):
			end := min(len(rest), length+2+until(rest[length+1:], ")"))
			b.statements = append(b.statements, snippet{"select " + b.source(rest[:end]), rest[0].Start})
			i += end
		default:
			i += max(1, length)
		}
	}
}

// scanInside scans an expression, in which a word such as "comment" is a name.
func (b *body) scanInside(tokens []sqltext.Token) {
	b.scan(slices.Insert(slices.Clone(tokens), 0, sqltext.Token{Kind: sqltext.Symbol, Value: ","}))
}

// addStatement turns PL/pgSQL's forms of a statement into SQL's.
func (b *body) addStatement(tokens []sqltext.Token) {
	sql := b.source(tokens)
	for from := 0; from < len(tokens); {
		into := from + until(tokens[from:], "into")
		if from = into + 1; into == len(tokens) || word(tokens, into-1) == "insert" || word(tokens, into-1) == "merge" {
			continue
		}
		end := from
		if word(tokens, end) == "strict" {
			end++
		}
		for more := true; more; {
			_, length := dottedName(tokens[end:])
			if end += length; word(tokens, end) == "," {
				end++
			} else {
				more = false
			}
		}
		sql = b.source(tokens[:into]) + " " + b.source(tokens[end:])
		break
	}
	if word(tokens, 0) == "perform" {
		sql = "select" + sql[len("perform"):]
	}
	b.statements = append(b.statements, snippet{sql, tokens[0].Start})
}

// replaceVariable puts a NULL, of the right type if that is known, in the place of
// the name at an offset of sql. The name may start with that of the routine.
func (b *body) replaceVariable(sql string, offset int, routine string) string {
	tokens, _ := sqltext.Postgres.Tokens(sql[offset:])
	name, length := dottedName(tokens)
	if length == 0 {
		return sql
	}
	if len(name) > 1 && name[0] == routine {
		name = name[1:]
	}
	value, known := b.variables[name[0]]
	if !known {
		return sql[:offset] + "(null)" + sql[offset+tokens[length-1].End:]
	}
	for _, field := range name[1:] {
		value = "(" + value + "." + Engine{}.Quote(field) + ")"
	}
	return sql[:offset] + value + sql[offset+tokens[length-1].End:]
}

// replaceNumbered does the same for every $n that is a variable.
func (b *body) replaceNumbered(sql string) string {
	tokens, _ := sqltext.Postgres.Tokens(sql)
	for _, t := range slices.Backward(tokens) {
		if value, known := b.variables[t.Value]; known && t.Kind == sqltext.Word && t.Value[0] == '$' {
			sql = sql[:t.Start] + value + sql[t.End:]
		}
	}
	return sql
}

func (b *body) line(s snippet) int { return 1 + strings.Count(b.text[:s.offset], "\n") }
