// Package wizard turns MCPDBWizard's configs into a project's HCL.
//
// [Import] needs no database. It keeps the names of tools and arguments, selects
// nothing that the config did not, and reports what will differ. No password
// reaches a file, a report or an error.
package wizard

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpdb/hcl"
)

// Import adds a file with one server to a project for each config: all of them,
// or after an error none. The project need not have any files yet.
func Import(project *hcl.Project, configs []string, owner string) (*Report, error) {
	var conversions []*conversion
	for _, config := range configs {
		conversions = append(conversions, convert(config))
	}
	checkNames(project, conversions)
	if err := joinMistakes(conversions); err != nil {
		return nil, err
	}
	shareDatabases(project, conversions)

	var files []file
	for _, c := range conversions {
		files = append(files, file{c.File, c.render(owner)})
	}
	if err := tryLoading(files, conversions); err != nil {
		return nil, err
	}
	if err := createAll(project.Dir, files); err != nil {
		return nil, err
	}
	return newReport(conversions), nil
}

// checkNames refuses a config whose file or server is there already, or comes from an earlier config too.
func checkNames(project *hcl.Project, conversions []*conversion) {
	places := map[string]string{}
	for _, server := range project.Servers {
		places[strings.ToLower(server.Name.Value)] = server.Name.Range.Filename
	}
	for _, c := range conversions {
		name := strings.ToLower(c.Name)
		if _, err := os.Lstat(filepath.Join(project.Dir, c.File)); err == nil {
			c.failf(0, "%s exists, and is never overwritten; remove it, or rename the config", c.File)
		} else if place, taken := places[name]; taken {
			c.failf(0, "%s has a server %q too; rename the config", place, c.Name)
		} else if hcl.IsSkipped(c.File) {
			c.failf(0, "a project skips a file with a name like %q; rename the config", c.File)
		} else if err := hcl.CheckServerName(c.Name); err != nil {
			c.failf(0, "the config's name becomes the server's, and %v", err)
		}
		places[name] = c.Source
	}
}

func joinMistakes(conversions []*conversion) error {
	var errs []error
	for _, c := range conversions {
		slices.SortStableFunc(c.mistakes, func(a, b *mistake) int { return cmp.Compare(a.line, b.line) })
		for _, m := range c.mistakes {
			errs = append(errs, m.in(c.Source))
		}
	}
	return errors.Join(errs...)
}

// render writes the conversion's file.
func (c *conversion) render(owner string) []byte {
	var top body
	if c.database.writer == c {
		c.database.write(&top)
	}
	server := attribute("database", databaseReference(c.database.name))
	server.text("owner", owner)
	server.text("instructions", c.instructions)
	server.gap()
	server = append(server, c.settings...)
	server.gap()
	if c.Scopes != nil {
		server.comment(`Review each scope below. "database" claims that the database's own code or policy`)
		server.comment(`filters by the context. If nothing does, pin the object, or say "shared".`)
	}
	server.gap()
	top.block("server", &c.Name, append(server, c.objects...))
	return top.format()
}

type file struct {
	name string
	text []byte
}

// tryLoading has the loader judge the files in a scratch folder, before the project sees them.
func tryLoading(files []file, conversions []*conversion) error {
	scratch, err := os.MkdirTemp("", "mcpdb-import-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	// Those of the project's databases that the files refer to.
	var borrowed body
	seen := map[*database]bool{}
	for _, c := range conversions {
		if d := c.database; d.writer == nil && !seen[d] {
			seen[d] = true
			d.write(&borrowed)
		}
	}
	files = slices.Clone(files)
	files[0].text = slices.Concat(files[0].text, borrowed.format())
	if err := createAll(scratch, files); err != nil {
		return err
	}

	var errs []error
	project, diags := hcl.Load(scratch)
	for _, finding := range project.Report(diags) {
		if finding.Severity == "error" {
			errs = append(errs, fmt.Errorf("%s would not load: %s: %s", cmp.Or(finding.File, "the project"), finding.Summary, finding.Detail))
		}
	}
	return errors.Join(errs...)
}

// createAll writes new files, and after an error removes those that it made.
func createAll(dir string, files []file) error {
	for i, f := range files {
		if err := hcl.CreateFile(filepath.Join(dir, f.name), f.text); err != nil {
			for _, made := range files[:i] {
				err = errors.Join(err, os.Remove(filepath.Join(dir, made.name)))
			}
			return err
		}
	}
	return nil
}
