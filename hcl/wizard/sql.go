package wizard

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"mcpdb/db/sqltext"
)

// statement is curated SQL as a query block has it.
type statement struct {
	sql              string
	params           []param
	writes, isSelect bool
	notes            []string
}

type param struct{ name, typ string }

// refusal says why SQL that is whole cannot be a query block.
type refusal struct{ error }

// translator rewrites the binds of one statement.
type translator struct {
	statement
	syntax sqltext.Syntax
	tokens []sqltext.Token
	// gaps holds the blanks and comments before each token, and lastly those after them all.
	gaps []string
	// saved is the statement's entry, which may name and type its binds.
	saved entry
	// binds has the param of each bind in turn. byOldName has them by their names in
	// MCPDBWizard, and taken has their new names in lower case.
	binds     []string
	byOldName map[string]param
	taken     map[string]bool
}

// translate turns ? and &name into :ParamName. An error that is no [refusal] means that the text is not whole.
func translate(syntax sqltext.Syntax, sql string, saved entry) (*statement, error) {
	tokens, err := syntax.Tokens(sql)
	if err != nil {
		return nil, err
	}
	for len(tokens) > 0 && (tokens[len(tokens)-1].Is(";") || tokens[len(tokens)-1].Is("/")) {
		sql, tokens = sql[:tokens[len(tokens)-1].Start], tokens[:len(tokens)-1]
	}
	t := &translator{syntax: syntax, tokens: tokens, saved: saved, byOldName: map[string]param{}, taken: map[string]bool{}}
	from := 0
	for _, token := range tokens {
		t.gaps, from = append(t.gaps, sql[from:token.Start]), token.End
	}
	t.gaps = append(t.gaps, sql[from:])

	if err := t.rewrite(sql); err != nil {
		return nil, refusal{err}
	}
	parsed, err := sqltext.Parse(syntax, t.sql)
	if err == nil && !slices.Equal(parsed.Binds, t.binds) {
		err = errors.New("it has a :name of its own, which no argument filled")
	}
	if err != nil {
		return nil, refusal{err}
	}
	t.isSelect, t.writes = t.at(0).Is("select"), parsed.Change != "" || t.writesUnseen()
	return &t.statement, nil
}

// at returns a token, or one that is nothing if there is none.
func (t *translator) at(i int) sqltext.Token {
	if 0 <= i && i < len(t.tokens) {
		return t.tokens[i]
	}
	return sqltext.Token{Kind: sqltext.Symbol}
}

// touches reports whether a token follows the one before it with nothing between.
func (t *translator) touches(i int) bool { return 0 < i && i < len(t.tokens) && t.gaps[i] == "" }

var (
	quotedVariable = regexp.MustCompile(`^'&&?(\w+)'$`)
	// oldBind is what MCPDBWizard took for a bind even in a string or a -- comment.
	oldBind      = regexp.MustCompile(`\?|&\w`)
	blockComment = regexp.MustCompile(`(?s)/\*.*?\*/`)
)

func (t *translator) rewrite(sql string) error {
	var out strings.Builder
	keptAsText := false
	for i := 0; ; i++ {
		out.WriteString(t.gaps[i])
		keptAsText = keptAsText || oldBind.MatchString(blockComment.ReplaceAllString(t.gaps[i], ""))
		if i == len(t.tokens) {
			break
		}
		text := sql[t.tokens[i].Start:t.tokens[i].End]
		last, hint, isBind := t.bindAt(i, text)
		if isBind {
			bind, err := t.bind(hint)
			if err != nil {
				return err
			}
			text = t.padded(bind, i, last)
		} else if t.tokens[i].Kind == sqltext.String {
			keptAsText = keptAsText || oldBind.MatchString(text)
		}
		out.WriteString(text)
		i = last
	}
	if keptAsText {
		t.notes = append(t.notes, "a ? or &name in a string or comment is now text, where MCPDBWizard made an argument of it")
	}

	switch t.sql = strings.TrimSpace(out.String()); {
	case t.syntax != sqltext.Oracle:
	case t.at(0).Is("call"): // only a block may call a routine
		t.sql = strings.TrimSpace(t.gaps[0] + "begin " + strings.TrimSpace(out.String()[t.at(0).End:]) + t.terminator() + " end;")
	case t.at(0).Is("begin") || t.at(0).Is("declare"):
		t.sql += t.terminator()
	}
	return nil
}

// terminator is a semicolon that no comment at the end can swallow.
func (t *translator) terminator() string {
	if strings.Contains(t.gaps[len(t.tokens)], "--") {
		return "\n;"
	}
	return ";"
}

// bindAt reports whether a bind starts at a token, with the words of its hint. last is the last token to be replaced.
func (t *translator) bindAt(i int, text string) (last int, hint []string, isBind bool) {
	switch token := t.tokens[i]; {
	case token.Is("?") && t.at(i+1).Is("?") && t.touches(i+1) && t.syntax == sqltext.Postgres:
		return i + 1, nil, false // how JDBC writes the operator ?
	case token.Is("?"):
		return i, t.takeHint(i), true
	case quotedVariable.MatchString(text):
		return i, quotedVariable.FindStringSubmatch(text)[1:], true
	case t.touches(i) && (isOperand(t.at(i-1)) || t.at(i-1).Is("&")): // an operator, as in flags&mask
	case token.Is("&"):
		name := i + 1
		if t.at(name).Is("&") && t.touches(name) {
			name++
		}
		if t.at(name).Kind == sqltext.Word && t.touches(name) {
			return name, []string{t.at(name).Value}, true
		}
	}
	return i, nil, false
}

func isOperand(t sqltext.Token) bool { return t.Kind != sqltext.Symbol || t.Is(")") || t.Is("]") }

// takeHint returns the words of the comment that follows a ? on its line, before the
// next ?. It drops the comment from the SQL, unless that says more than a param block will.
func (t *translator) takeHint(bind int) []string {
	for i := bind + 1; ; i++ {
		comment, isComment := strings.CutPrefix(strings.TrimLeft(t.gaps[i], " \t"), "/*")
		if isComment && !strings.HasPrefix(comment, "+") { // which is for the optimizer
			hint, rest, _ := strings.Cut(comment, "*/")
			words := strings.Fields(hint)
			saysMore := len(words) > 1 && paramTypes[strings.ToUpper(strings.Join(words[1:], " "))] == ""
			if isNested := strings.Contains(hint+"*", "/*"); !saysMore && !isNested {
				t.gaps[i] = rest
				if rest == "" && !slices.ContainsFunc([]string{")", ",", "::"}, t.at(i).Is) {
					t.gaps[i] = " "
				}
			}
			return words
		}
		if i == len(t.tokens) || t.at(i).Is("?") || strings.Contains(t.gaps[i]+t.at(i).Value, "\n") {
			return nil
		}
	}
}

// padded keeps a bind, in place of the tokens from first to last, from running into its neighbours.
func (t *translator) padded(bind string, first, last int) string {
	if before := t.at(first - 1); t.touches(first) && (isOperand(before) || before.Is(":") || before.Is("?")) {
		bind = " " + bind
	}
	if t.touches(last+1) && t.at(last+1).Kind != sqltext.Symbol {
		bind += " "
	}
	return bind
}

// writesUnseen finds what parses as a read, but would fail in a read-only transaction.
func (t *translator) writesUnseen() bool {
	for i, token := range t.tokens {
		locks := token.Is("for") && slices.ContainsFunc([]string{"update", "share", "no", "key"}, t.at(i+1).Is)
		if locks || slices.ContainsFunc([]string{"nextval", "setval", "into"}, token.Is) {
			return true
		}
	}
	return t.at(0).Is("call")
}
