package cmd

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"mcpdb/hcl"
)

// ignored are the signing key, what a build and a gateway write, and the picker.
var ignored = []string{"*.key", "/" + defaultOut + "/", "/" + hcl.DefaultStateDir + "/", "/picker/", ".env"}

// ignoreFiles adds to a .gitignore that is there, since without its lines the signing key would be committed.
func (a *app) ignoreFiles() error {
	const file = ".gitignore"
	existing, err := os.ReadFile(file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	text, newline, verb := string(existing), "\n", "Wrote"
	present := strings.Split(strings.NewReplacer("\r", "", "\ufeff", "").Replace(text), "\n")
	missing := slices.DeleteFunc(slices.Clone(ignored), func(line string) bool { return slices.Contains(present, line) })
	if len(missing) == 0 {
		return nil
	}
	if strings.Contains(text, "\r\n") {
		newline = "\r\n"
	}
	if text != "" {
		text, verb = strings.TrimSuffix(text, newline)+newline, "Added to"
	}
	if err := maybe.WriteFile(file, []byte(text+strings.Join(missing, newline)+newline), 0o644); err != nil {
		return err
	}
	_, err = fmt.Fprintln(a.stdout, verb, file)
	return err
}
