package browsertest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// witness keeps the errors that would fail a test.
type witness struct {
	testing.TB
	errors []string
}

func (w *witness) Errorf(format string, args ...any) {
	w.errors = append(w.errors, fmt.Sprintf(format, args...))
}

func TestFaultsOfAPageFailTheTest(t *testing.T) {
	page := filepath.Join(t.TempDir(), "faulty page.html")
	const html = `<link rel=stylesheet href=absent.css><img src="http://images.invalid/a.png">
		<script>console.log("harmless"); console.error("logged"); throw new Error("thrown")</script>`
	if err := os.WriteFile(page, []byte(html), 0o644); err != nil {
		t.Fatal(err)
	}
	w := &witness{}
	t.Run("browse", func(t *testing.T) {
		w.TB = t
		New(w).Open(page)
	})
	if w.Skipped() {
		t.SkipNow()
	}
	got := strings.Join(w.errors, "\n")
	for _, want := range []string{"absent.css", "request for http://images.invalid/a.png", "logged", "thrown"} {
		if !strings.Contains(got, want) {
			t.Errorf("no error mentions %q:\n%s", want, got)
		}
	}
	if strings.Contains(got, "harmless") {
		t.Errorf("console.log counts as a fault:\n%s", got)
	}
}
