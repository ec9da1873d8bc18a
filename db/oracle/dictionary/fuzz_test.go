package dictionary

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

// A row comes back as it was exported, however the file was saved.
func FuzzExport(f *testing.F) {
	for _, text := range []string{"", "a,\"b\"\n\n c", "2 rows selected.", "é😀\ufeff", "OWNER,NAME,TEXT\n\"A\",1\n"} {
		f.Add("HOTEL", text)
	}
	view := &View{Owner: "OWNER", Columns: []Column{{Name: "TEXT"}, {Name: "NEW", Optional: true}, {Name: "NAME"}}}
	quote := func(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }
	f.Fuzz(func(t *testing.T, owner, text string) {
		rows, _ := readCSV(strings.NewReader(text), view)
		for _, owned := range rows {
			for _, row := range owned {
				if len(row) != len(view.Columns) || !utf8.ValidString(strings.Join(row, " ")) {
					t.Errorf("%q has the row %q", text, row)
				}
			}
		}
		if !utf8.ValidString(owner) || !utf8.ValidString(text) || strings.Contains(owner+text, "\r") {
			return
		}
		clean := "\n\"NAME\",owner,\"TEXT\"\n" + quote(text) + "," + quote(owner) + "," + quote(text) + "\n\n1 row selected.\n"
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
		for _, saved := range []string{clean, "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), wide} {
			got, err := readCSV(strings.NewReader(saved), view)
			if want := map[string][][]string{owner: {{text, "", text}}}; err != nil || !cmp.Equal(got, want) {
				t.Errorf("%q gave %q: %v", saved, got, err)
			}
		}
	})
}
