package site

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
	"mcpdb/site/theme"
)

// exampleCall returns a command that calls t with made-up values, which the server's
// own decoder has accepted. It is empty if no such values were found.
func exampleCall(s *tool.Server, t *tool.Tool) string {
	arguments, ok := exampleArguments(t)
	if !ok {
		return ""
	}
	words := []string{"mcpdb", "call", shellWord(s.Name), shellWord(t.Name), shellWord(arguments)}
	for _, context := range s.Contexts {
		text, ok := exampleContext(t, context)
		if !ok {
			return ""
		}
		words = append(words, "--context", shellWord(context+"="+text))
	}
	return strings.Join(words, " ")
}

// exampleArguments gives what is required and, since an update must change something, one thing more.
func exampleArguments(t *tool.Tool) (string, bool) {
	params := slices.Clone(t.Params)
	if i := slices.IndexFunc(params, func(f value.Field) bool { return f.Name == tool.RowParam }); i >= 0 && t.Effect == tool.Update {
		row := *params[i].Type
		row.Fields = slices.Clone(row.Fields)
		if change := slices.IndexFunc(row.Fields, func(f value.Field) bool { return !f.Required && !f.Ignored }); change >= 0 {
			row.Fields[change].Required = true
		}
		params[i].Type = &row
	}
	return exampleJSON(&value.Type{Kind: value.Record, Fields: slices.DeleteFunc(params, func(f value.Field) bool { return !f.Required })})
}

func exampleContext(t *tool.Tool, context string) (string, bool) {
	pins := slices.DeleteFunc(slices.Clone(t.Pins), func(pin tool.Pin) bool { return pin.Context != context })
	if len(pins) == 0 {
		return "example", true
	}
	for _, source := range pins {
		for _, text := range sampleTexts(source.Type) {
			if !slices.ContainsFunc(pins, func(pin tool.Pin) bool { _, err := pin.Type.Parse(text); return err != nil }) {
				return text, true
			}
		}
	}
	return "", false
}

func exampleJSON(t *value.Type) (string, bool) {
	for _, candidate := range sampleJSON(t) {
		if v, err := t.Decode([]byte(candidate)); err == nil && v.Misfit == nil && jsontext.Value(candidate).IsValid() {
			return candidate, true
		}
	}
	return "", false
}

// sampleJSON lists values that t may accept, the most telling first.
func sampleJSON(t *value.Type) (candidates []string) {
	switch t.Kind {
	case value.Record:
		if slices.ContainsFunc(t.Fields, isRequired) {
			return []string{sampleRecord(t.Fields, isRequired)}
		}
		return []string{sampleRecord(t.Fields, func(f value.Field) bool { return !f.Ignored }), "{}"}
	case value.Array, value.Vector, value.Map:
		item, _ := exampleJSON(t.Elem)
		switch depth := max(t.Dimensions, 1); t.Kind {
		case value.Map:
			return []string{`{"key": ` + item + "}"}
		case value.Vector:
			return []string{"[" + item + strings.Repeat(", "+item, max(t.Length-1, 0)) + "]"}
		default:
			return []string{strings.Repeat("[", depth) + item + strings.Repeat("]", depth)}
		}
	}
	for _, text := range sampleTexts(t) {
		if !t.IsString() {
			candidates = append(candidates, text)
		}
		candidates = append(candidates, quoteJSON(text))
	}
	return candidates
}

func isRequired(f value.Field) bool { return f.Required }

func sampleRecord(fields []value.Field, wanted func(value.Field) bool) string {
	var members []string
	for _, f := range fields {
		if wanted(f) {
			member, _ := exampleJSON(f.Type) // without one, the record is refused too
			members = append(members, quoteJSON(f.Name)+": "+member)
		}
	}
	return "{" + strings.Join(members, ", ") + "}"
}

var samples = map[value.Kind][]string{
	value.Text:        {"example", "a"},
	value.Any:         {"example"},
	value.Integer:     {"1"},
	value.Decimal:     {"1", "0"},
	value.Money:       {"1"},
	value.Float:       {"1.5"},
	value.Boolean:     {"true"},
	value.Bytes:       {"AQ=="},
	value.Date:        {"2026-07-01"},
	value.Time:        {"14:30:00"},
	value.TimeTZ:      {"14:30:00+02:00"},
	value.Timestamp:   {"2026-07-01T14:30:00"},
	value.TimestampTZ: {"2026-07-01T14:30:00Z"},
	value.Interval:    {"P1D", "P1Y"},
	value.UUID:        {"00000000-0000-4000-8000-000000000001"},
	value.Inet:        {"192.0.2.1"},
	value.CIDR:        {"192.0.2.0/24"},
	value.MAC:         {"02:00:00:00:00:01", "02:00:00:00:00:00:00:01"},
	value.JSON:        {"{}"},
	value.Range:       {"[1,2)", "[2026-07-01,2026-07-02)", "(,)"},
	value.Multirange:  {"{[1,2)}", "{}"},
}

func sampleTexts(t *value.Type) []string {
	var limits []string
	for _, text := range append(slices.Clip(t.Enum), t.Min, t.Max) {
		if t.Kind == value.Bytes {
			text = base64.StdEncoding.EncodeToString([]byte(text))
		}
		if text != "" || t.Enum != nil {
			limits = append(limits, text)
		}
	}
	return slices.Concat(samples[t.Kind], limits)
}

// quoteJSON escapes what the page would spell out, so that the example still works when copied.
func quoteJSON(text string) string {
	quoted, _ := jsontext.AppendQuote(nil, text) // bad UTF-8 is replaced, and the example then refused
	var out []byte
	for _, r := range string(quoted) {
		if plain := []byte(string(r)); bytes.Equal(theme.Reveal(plain), plain) {
			out = append(out, plain...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	return string(out)
}

var plainWord = regexp.MustCompile(`^\w[\w./=:-]*$`)

func shellWord(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}
