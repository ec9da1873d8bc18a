package wizard

import (
	"cmp"
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// node is a JSON value, with its name in its parent and its line.
type node struct {
	setting
	kind     jsontext.Kind
	children []node
}

// jsonLists gives the start of the .pb2 keys of each list.
var jsonLists = map[string]string{
	"tables": "TABLE", "procedures": "PROC", "sequences": "SEQUENCE", "sqlStatements": "SQL", "mcpContextParams": "MCP_CONTEXT",
}

// jsonFields holds the fields whose .pb2 key is not just their name in upper snake case.
var jsonFields = map[string]string{
	"PROC.pkg": "PACKAGE", "SQL.sql": "TEXT", "SQL_PARAM.lineNumber": "LINENUMBER", "MCP_CONTEXT.name": "PARAM",
}

var wordStart = regexp.MustCompile(`([a-z\d])([A-Z])`)

func upperSnake(name string) string {
	return strings.ToUpper(wordStart.ReplaceAllString(strings.Replace(name, "Description", "Desc", 1), "${1}_${2}"))
}

// jsonReader turns the JSON form into the keys of a .pb2. It keeps its first mistake.
type jsonReader struct {
	doc     *document
	mistake *mistake
}

func readJSON(text string) (*document, *mistake) {
	root, m := parseJSON(text)
	if m != nil {
		return nil, m
	}
	r := &jsonReader{doc: newDocument()}
	members := r.childrenOf(root, '{', "an object")
	for _, member := range members { // first, so that a setting of its own wins
		if member.key == "extraProperties" {
			for _, extra := range r.childrenOf(member, '{', "an object") {
				r.set(extra.key, extra)
			}
		}
	}
	for _, member := range members {
		if list, isList := jsonLists[member.key]; isList {
			r.readList(list, "", member)
		} else if member.key != "extraProperties" {
			r.set(upperSnake(member.key), member)
		}
	}
	return r.doc, r.mistake
}

func (r *jsonReader) failf(at node, format string, args ...any) {
	r.mistake = cmp.Or(r.mistake, mistakef(at.line, format, args...))
}

func (r *jsonReader) childrenOf(n node, kind jsontext.Kind, what string) []node {
	if n.kind != kind && n.kind != 'n' {
		r.failf(n, "an MCPDBWizard config has %s here", what)
		return nil
	}
	return n.children
}

func (r *jsonReader) set(key string, n node) {
	switch isPlain := n.kind != '{' && n.kind != '['; {
	case n.kind == 'n':
	case isPlain:
		r.doc.set(key, n.setting)
	case scalarKey.MatchString(key) || indexedKey.MatchString(key):
		r.failf(n, "%q must be a string", n.key)
	default:
		r.doc.set(key, n.setting)
	}
}

// readList reads a list of entries. outer is the index of the entry that holds it, if any.
func (r *jsonReader) readList(list, outer string, n node) {
	taken := map[int]bool{}
	for position, item := range r.childrenOf(n, '[', "a list") {
		fields := r.childrenOf(item, '{', "an object")
		index := r.indexIn(fields, position)
		if taken[index] {
			r.failf(item, "an earlier item of %q has the index %d too", n.key, index)
		}
		taken[index] = true
		suffix := outer + "_" + strconv.Itoa(index)
		for _, field := range fields {
			switch name := list + "." + field.key; {
			case field.key == "index":
			case name == "SQL.params":
				r.readList("SQL_PARAM", suffix, field)
			case name == "TABLE.mcpDescriptions":
				for _, description := range r.childrenOf(field, '{', "an object") {
					r.set("TABLE_MCP_DESC"+suffix+"_"+description.key, description)
				}
			default:
				r.set(list+"_"+cmp.Or(jsonFields[name], upperSnake(field.key))+suffix, field)
			}
		}
	}
}

// indexIn returns an entry's index, which MCPDBWizard writes as 0.0, or else its position.
func (r *jsonReader) indexIn(fields []node, position int) int {
	for _, field := range fields {
		if field.key != "index" || field.kind == 'n' {
			continue
		}
		index, err := strconv.ParseFloat(field.value, 64)
		if err == nil && index == math.Trunc(index) && 0 <= index && index < 1e9 {
			return int(index)
		}
		r.failf(field, `"index" must be a whole number, 0 or more`)
	}
	return position
}

// jsonParser counts lines as it goes, since the decoder gives only offsets.
type jsonParser struct {
	*jsontext.Decoder
	text          string
	counted, line int
}

func parseJSON(text string) (node, *mistake) {
	p := &jsonParser{Decoder: jsontext.NewDecoder(strings.NewReader(text)), text: text, line: 1}
	root, err := p.value("")
	if err == nil {
		if _, err = p.ReadToken(); errors.Is(err, io.EOF) {
			return root, nil
		}
	}
	offset := p.InputOffset()
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		offset = syntax.ByteOffset
	}
	// The decoder's own message quotes the text.
	switch line := p.lineAt(offset); {
	case errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, io.EOF):
		return root, mistakef(line, "the JSON ends early, so the file seems to be cut off")
	case errors.Is(err, jsontext.ErrDuplicateName):
		return root, mistakef(line, "this key is given twice; keep one")
	default:
		return root, mistakef(line, "this is not valid JSON in UTF-8")
	}
}

func (p *jsonParser) lineAt(offset int64) int {
	end := min(max(int(offset), p.counted), len(p.text))
	p.line, p.counted = p.line+strings.Count(p.text[p.counted:end], "\n"), end
	return p.line
}

// value reads the next value. The decoder bounds how deep it goes.
func (p *jsonParser) value(key string) (node, error) {
	token, err := p.ReadToken()
	if err != nil {
		return node{}, err
	}
	n := node{setting: setting{key, token.String(), p.lineAt(p.InputOffset())}, kind: token.Kind()}
	if n.kind != '{' && n.kind != '[' {
		return n, nil
	}
	for p.PeekKind() != '}' && p.PeekKind() != ']' {
		var name node
		if n.kind == '{' {
			if name, err = p.value(""); err != nil {
				return n, err
			}
		}
		child, err := p.value(name.value)
		if err != nil {
			return n, err
		}
		n.children = append(n.children, child)
	}
	_, err = p.ReadToken()
	return n, err
}
