package call

import (
	"fmt"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/runtime/value"
)

// Members yields the name and value of each member of a JSON object, repeats
// included, as far as it is well-formed.
func Members(object []byte) iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		s := value.NewReader(object, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
		defer s.Release()
		if first, err := s.ReadToken(); err != nil || first.Kind() != '{' {
			return
		}
		for s.PeekKind() == '"' {
			token, err := s.ReadToken()
			if err != nil {
				return
			}
			name := token.String()
			raw, err := s.Slice()
			if !yield(name, raw) || err != nil {
				return
			}
		}
	}
}

func oversized(arguments []byte, limit int) error {
	largest, most := "", 0
	for name, argument := range Members(arguments) {
		if len(argument) > most {
			largest, most = name, len(argument)
		}
	}
	return &argumentError{fmt.Sprintf("Argument %.100q is too large: the arguments take %d bytes, and the limit is %d.", largest, len(arguments), limit)}
}
