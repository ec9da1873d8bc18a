package sqltext

import (
	"slices"
	"strings"
)

// Label is the reverse of [Syntax.Identifiers]. It writes the parts of a name as
// a config would, with quotes only where they are needed.
func (s Syntax) Label(parts ...string) string {
	spelt := make([]string, len(parts))
	for i, part := range parts {
		if spelt[i] = part; s == Oracle {
			spelt[i] = strings.ToLower(part)
		}
		if read, _ := s.Identifiers(spelt[i]); !slices.Equal(read, []string{s.Key(part)}) {
			spelt[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
		}
	}
	return strings.Join(spelt, ".")
}
