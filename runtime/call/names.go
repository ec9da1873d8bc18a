package call

import (
	"fmt"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"mcpdb/runtime/value"
)

// Arguments yields the name and size of each member of a JSON object, as far as
// it is well-formed. It describes even a call whose arguments were refused.
func Arguments(arguments []byte) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		s := value.NewReader(arguments, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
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
			raw, err := s.ReadValue()
			if !yield(name, len(raw)) || err != nil {
				return
			}
		}
	}
}

func oversized(arguments []byte, limit int) error {
	largest, most := "", 0
	for name, size := range Arguments(arguments) {
		if size > most {
			largest, most = name, size
		}
	}
	return &argumentError{fmt.Sprintf("Argument %.100q is too large: the arguments take %d bytes, and the limit is %d.", largest, len(arguments), limit)}
}
