package site

import (
	"regexp"
	"slices"
	"strings"

	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// piece is a run of SQL that is shown one way: text, or an option that holds more pieces.
type piece struct {
	text, class string
	option      *option
}

// option is SQL that only some calls get.
type option struct {
	// when is empty where that is plain to see: when the argument or column inside is given.
	when, otherwise string
	pieces          []piece
}

// long reports whether o holds several lines or another option, and so is bracketed, not boxed.
func (o *option) long() bool {
	return slices.ContainsFunc(o.pieces, func(p piece) bool { return p.option != nil || strings.Contains(p.text, "\n") })
}

// statement is SQL as a page shows it. Its texts, in order, are the statement with every option taken.
type statement struct {
	pieces     []piece
	hasOptions bool
}

// statementWriter follows the rules of [tool.Fragment].
type statementWriter struct {
	tool *tool.Tool
	// generated SQL is one line with no comment in it, and can be broken into clauses.
	generated  bool
	depth      int // of parentheses
	started    bool
	hasOptions bool
}

func showStatement(t *tool.Tool, sql tool.SQL, generated bool) statement {
	w := statementWriter{tool: t, generated: generated && !strings.Contains(sql.String(), "\n")}
	var pieces []piece
	for _, f := range sql {
		pieces = append(pieces, w.fragment(f)...)
	}
	return statement{pieces, w.hasOptions}
}

// showSource marks the keywords of a routine, view, trigger or policy, and parts its lines.
func showSource(text string) [][]piece {
	lines := [][]piece{nil}
	for _, p := range new(statementWriter).words(strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n")) {
		for line := range strings.Lines(p.text) {
			last := &lines[len(lines)-1]
			if *last = append(*last, piece{text: line, class: p.class}); strings.HasSuffix(line, "\n") {
				lines = append(lines, nil)
			}
		}
	}
	return lines
}

func (w *statementWriter) fragment(f tool.Fragment) []piece {
	pieces := w.words(f.Text)
	if f.Bind != "" {
		pieces = append(pieces, w.bind(f))
	}
	parts := slices.DeleteFunc(slices.Clone(f.Parts), func(part tool.Fragment) bool {
		return !conditional(part) && tool.SQL{part}.String() == ""
	})
	if len(f.Parts) > 0 && len(parts) == 0 {
		return w.words(f.Else)
	}
	vanishes := len(parts) > 0 && !slices.ContainsFunc(parts, func(part tool.Fragment) bool { return !mayBeEmpty(part) })
	if vanishes && len(parts) == 1 && !conditional(f) && conditional(parts[0]) { // one option says it all
		f.When, f.WhenAny, f.WhenMisfit = parts[0].When, parts[0].WhenAny, parts[0].WhenMisfit
		parts[0].When, parts[0].WhenAny, parts[0].WhenMisfit = "", nil, ""
	}
	for i, part := range parts {
		if i > 0 {
			pieces = append(pieces, w.words(f.Join)...)
		}
		pieces = append(pieces, w.fragment(part)...)
	}
	pieces = append(pieces, w.words(f.End)...)

	o := &option{otherwise: strings.TrimSpace(f.Else), pieces: pieces}
	switch {
	case f.WhenMisfit != "":
		o.when = "if " + f.WhenMisfit + " is of another type"
	case len(f.WhenAny) > 0:
		o.when = "if any of " + strings.Join(f.WhenAny, ", ") + " is set"
	case f.When != "" && !binds(f, f.When) && !strings.EqualFold(f.When, tool.RowParam+"."+strings.Trim(f.Text, `"`)):
		o.when = "if " + f.When + " is given"
	case f.When != "":
	case vanishes && f.Text+f.End+f.Else != "":
		o.when = "if any of these is given"
	default:
		return pieces
	}
	w.hasOptions = true
	before, after := o.trim()
	return []piece{{text: before}, {option: o}, {text: after}}
}

// trim takes the space off both ends of o, so that its box starts on the line of its SQL.
func (o *option) trim() (before, after string) {
	for i := 0; i < len(o.pieces) && o.pieces[i].option == nil; i++ {
		text := o.pieces[i].text
		rest := strings.TrimLeft(text, " \n")
		if before, o.pieces[i].text = before+strings.TrimSuffix(text, rest), rest; rest != "" {
			break
		}
	}
	if i := len(o.pieces) - 1; i >= 0 {
		rest := strings.TrimRight(o.pieces[i].text, " \n")
		after, o.pieces[i].text = o.pieces[i].text[len(rest):], rest
	}
	return before, after
}

func conditional(f tool.Fragment) bool {
	return f.When != "" || f.WhenMisfit != "" || len(f.WhenAny) > 0
}

func mayBeEmpty(f tool.Fragment) bool {
	return f.Else == "" && (conditional(f) ||
		len(f.Parts) > 0 && !slices.ContainsFunc(f.Parts, func(part tool.Fragment) bool { return !mayBeEmpty(part) }))
}

// binds reports whether f has placeholders, and all are for the argument name.
func binds(f tool.Fragment, name string) bool {
	var found, other bool
	var walk func(tool.Fragment)
	walk = func(f tool.Fragment) {
		own := f.Bind == name || strings.HasPrefix(f.Bind, name+".")
		found, other = found || own, other || f.Bind != "" && !own
		for _, part := range f.Parts {
			walk(part)
		}
	}
	walk(f)
	return found && !other
}

func (w *statementWriter) bind(f tool.Fragment) piece {
	for _, pin := range w.tool.Pins {
		if pin.Bind == f.Bind {
			return piece{text: ":context." + pin.Context, class: "bind pin"}
		}
	}
	text := ":" + f.Bind
	if i := slices.IndexFunc(w.tool.Params, func(param value.Field) bool { return param.Name == f.Bind }); i >= 0 {
		text += fieldPath(w.tool.Params[i].Type, f.Path)
	}
	if f.Form != tool.Scalar {
		text += "#" + string(f.Form)
	}
	return piece{text: text, class: "bind read"}
}

// token finds words, and the strings and comments in which a word is no keyword.
// Those are never dimmed, so a wrong guess about a dialect's quoting hides nothing.
var token = regexp.MustCompile(`'[^']*'|"[^"]*"|--.*|(?s:/\*.*?\*/)|[()]|[\pL\pN_$#.:]+`)

var (
	clauses  = wordSet("from where order limit fetch values set returning")
	keywords = wordSet(`all and as asc begin between body by call case commit create cursor declare default delete desc distinct else elsif end
		exception execute exists fetch for from function grant group having if immediate in inner insert into is join left like limit loop merge not null
		of on or order out package perform procedure raise replace return returning returns rollback select set then trigger union update using values
		when where while with`)
)

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

func (w *statementWriter) words(text string) (pieces []piece) {
	done := 0
	for _, at := range token.FindAllStringIndex(text, -1) {
		switch word := strings.ToLower(text[at[0]:at[1]]); {
		case word == "(":
			w.depth++
		case word == ")":
			w.depth--
		case keywords[word]:
			plain := text[done:at[0]]
			breaks := w.generated && w.started && w.depth == 0 && clauses[word] && strings.HasSuffix(plain, " ") && !strings.HasSuffix(text[:at[0]], "delete ")
			if breaks {
				plain = plain[:len(plain)-1] + "\n"
			}
			pieces, done = append(pieces, piece{text: plain}, piece{text: text[at[0]:at[1]], class: "keyword"}), at[1]
		}
		w.started = true
	}
	if done < len(text) {
		pieces = append(pieces, piece{text: text[done:]})
	}
	return pieces
}
