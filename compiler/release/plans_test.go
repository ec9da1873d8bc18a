package release

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPlansRefusesWhatItCannotFullyRead(t *testing.T) {
	for text, want := range map[string]string{
		`{"format":1,"server":{"name":"shop","tools":[{"name":"a"}]}}`:           "",
		`{"format":2,"server":7}`:                                                "has format 2, and this mcpdb reads up to 1; upgrade mcpdb",
		`{"format":1,"server":{"name":"shop","tools":[{"name":"a"}],"shell":1}}`: "upgrade mcpdb",
		`{"format":1}`: "is not the plan of",
		`{"format":1,"server":{"name":"shop","tools":[null]}}`:                      "is not the plan of",
		`{"format":1,"server":{"name":"shop","tools":[{"name":"a"},{"name":"b"}]}}`: "is not the plan of",
	} {
		r := Release{Dir: t.TempDir(), Manifest: Manifest{
			Servers: []Server{{Name: "shop", Plan: "plan.json", Tools: []string{"a"}}}, Files: []File{describe("plan.json", []byte(text))},
		}}
		if err := os.WriteFile(filepath.Join(r.Dir, "plan.json"), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := r.Plans(); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
