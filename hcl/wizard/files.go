package wizard

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Bounds on what is read, as listed in docs/moving.md.
const (
	maxConfigBytes = 16 << 20
	maxSQLBytes    = 1 << 20
)

// readRegular reads a file that stat finds to be regular, and no larger than limit.
func readRegular(stat func(string) (fs.FileInfo, error), path string, limit int64) ([]byte, error) {
	info, err := stat(path)
	switch {
	case err != nil:
		return nil, errors.Unwrap(err) // without the path
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, fmt.Errorf("it is larger than %d MiB", limit>>20)
	}
	return os.ReadFile(path)
}

// decode reads text in its format's encoding, unless a byte order mark names another.
func decode(raw []byte, format encoding.Encoding) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(format.NewDecoder()), raw) // these replace, and never fail
	return string(text)
}

// read parses the config file, by its extension.
func (c *conversion) read() (m *mistake) {
	extension := strings.ToLower(filepath.Ext(c.Source))
	if extension != ".pb2" && extension != ".json" {
		return mistakef(0, "an MCPDBWizard config is a .pb2 or .json file")
	}
	raw, err := readRegular(os.Stat, c.Source, maxConfigBytes)
	if err != nil {
		return mistakef(0, "%v", err)
	}
	if extension == ".json" {
		c.doc, m = readJSON(decode(raw, encoding.Nop))
		return m
	}

	text := decode(raw, charmap.ISO8859_1)
	if before, _, isBinary := strings.Cut(text, "\x00"); isBinary {
		return mistakef(1+strings.Count(before, "\n"), "this is not text; save the file as ISO-8859-1")
	}
	if utf8.Valid(raw) && len(text) > len(raw) {
		c.reviewf(0, "The file looks like UTF-8. It was read as ISO-8859-1, as MCPDBWizard reads it, so check the accented letters.")
	}
	c.doc, m = readProperties(text)
	return m
}

// sqlFolders lists where a statement's file may be. The config often names a folder
// of another machine, so its own folder comes second.
func (c *conversion) sqlFolders() []string {
	beside, named := filepath.Dir(c.Source), c.doc.scalars["SQL_FILE_DIRECTORY"].value
	if !filepath.IsAbs(named) {
		named = filepath.Join(beside, named)
	}
	return slices.Compact([]string{named, beside})
}

func isSQLFile(name string) bool { return strings.EqualFold(filepath.Ext(name), ".sql") }

// readSQL reads a statement's file. It takes only a .sql file that is itself in one of
// the folders, and follows no link, so that a config cannot copy a secret into the project.
func (c *conversion) readSQL(name setting) (sql string, ok bool) {
	if !isSQLFile(name.value) || strings.ContainsAny(name.value, `/\`) {
		c.failf(name.line, "the statement has no text, and %s is not the plain name of a .sql file", name.key)
		return "", false
	}
	folders := c.sqlFolders()
	for _, folder := range folders {
		raw, err := readRegular(os.Lstat, filepath.Join(folder, name.value), maxSQLBytes)
		sql = decode(raw, encoding.Nop)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			continue
		case err != nil:
			c.failf(name.line, "%q cannot be read: %v", name.value, err)
		case !utf8.ValidString(sql):
			c.failf(name.line, "%q is not UTF-8; save it as that", name.value)
		default:
			return lineEnds.Replace(sql), true
		}
		return "", false
	}
	c.failf(name.line, "the statement has no text, and there is no %q in %q; copy it beside the config", name.value, folders[0])
	return "", false
}

// reportUnlistedSQL names the files of which MCPDBWizard made tools unasked.
func (c *conversion) reportUnlistedSQL(listed map[string]bool) {
	directory := c.doc.scalars["SQL_FILE_DIRECTORY"]
	if directory.value == "" {
		return
	}
	files, _ := os.ReadDir(c.sqlFolders()[0]) // it may well be on another machine
	for _, file := range files {
		if isSQLFile(file.Name()) && !listed[file.Name()] {
			c.leftOutf(directory.line, "File %q: the config does not list it, though MCPDBWizard made a tool of it.", file.Name())
		}
	}
}
