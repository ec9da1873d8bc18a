package diff

import (
	"fmt"
	"strconv"
	"strings"

	"mcpdb/runtime/tool"
)

const namesInSentence = 8

// sentence finishes a clause, which starts with a word of ours and never with a name.
func sentence(clause string) string { return strings.ToUpper(clause[:1]) + clause[1:] + "." }

// list writes "a, b and c", and counts what is too much for a sentence.
func list(names []string) string {
	if shown := namesInSentence - 1; len(names) > namesInSentence {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	} else if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}

// plural writes "tool" for one and "tools" for any other number.
func plural(n int, noun string) string {
	if n == 1 {
		return noun
	}
	return noun + "s"
}

func count(n int, noun string) string { return fmt.Sprint(n, " ", plural(n, noun)) }

// the writes "the tool a" or "the tools a and b".
func the(noun string, names []string) string {
	return "the " + plural(len(names), noun) + " " + list(names)
}

// quoted marks off text that may hold anything. It leaves no text as none.
func quoted(text string) string {
	if text == "" {
		return ""
	}
	return strconv.Quote(text)
}

func number[N ~int | ~int64 | ~float64](n N) string {
	if millis, ok := any(n).(tool.Millis); ok {
		return millis.Duration().String()
	}
	return strconv.FormatFloat(float64(n), 'f', -1, 64)
}

// literally keeps text from being read as part of a format.
func literally(text string) string { return strings.ReplaceAll(text, "%", "%%") }
