package wizard

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/magiconair/properties"
)

// readProperties reads a .pb2. The library is given one setting at a time, because
// it keeps no line numbers, and its errors quote values.
func readProperties(text string) (*document, *mistake) {
	doc := newDocument()
	loader := properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}
	var joined strings.Builder
	number, start := 0, 0 // start is the line where the setting in joined began
	for line := range strings.Lines(lineEnds.Replace(text)) {
		number++
		line, ended := strings.CutSuffix(line, "\n")
		line = strings.TrimLeft(line, " \t\f")
		if start == 0 {
			if line == "" || line[0] == '#' || line[0] == '!' {
				continue
			}
			start = number
		}
		if backslashes := len(line) - len(strings.TrimRight(line, `\`)); backslashes%2 == 1 {
			joined.WriteString(line[:len(line)-1])
			continue
		}
		parsed, err := loader.LoadBytes([]byte(escape.ReplaceAllStringFunc(joined.String()+line, joinSurrogates)))
		if err != nil {
			return nil, mistakef(start, `this is not KEY=value, or it has a \u without four hex digits`)
		}
		for key, value := range parsed.Map() {
			if doc.set(key, setting{key, value, start}); !ended {
				doc.unended = setting{key, value, start}
			}
		}
		joined.Reset()
		start = 0
	}
	if start != 0 {
		return nil, mistakef(number, `the last line ends in \, so the file seems to be cut off`)
	}
	return doc, nil
}

var escape = regexp.MustCompile(`\\u(?i:d[89ab][\da-f]{2})\\u(?i:d[c-f][\da-f]{2})|\\\\`)

// joinSurrogates decodes a character that Java writes as two escapes, which the library would lose.
func joinSurrogates(escaped string) string {
	if escaped == `\\` {
		return escaped
	}
	high, _ := strconv.ParseUint(escaped[2:6], 16, 16)
	low, _ := strconv.ParseUint(escaped[8:], 16, 16)
	return string(utf16.DecodeRune(rune(high), rune(low)))
}
