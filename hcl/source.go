package hcl

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2/maybe"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

var (
	byteOrderMark = []byte("\uFEFF")
	crlf          = []byte("\r\n")
	lf            = []byte("\n")
)

// source is one config file.
type source struct {
	path string          // with links resolved
	raw  []byte          // as stored
	file *hcl.File       // its Bytes are plain text
	body *hclsyntax.Body // nil if the file does not parse
}

// configFiles returns the names of a project's files, sorted.
func configFiles(dir string) ([]string, Diagnostics) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, Diagnostics{unreadableFolder(dir, err)}
	}
	var names []string
	for _, entry := range entries {
		name := entry.Name()
		if hasExtension(name, ".hcl") && !IsSkipped(name) && !entry.IsDir() {
			names = append(names, name)
		}
	}
	if len(names) == 0 {
		return nil, Diagnostics{Errorf(Range{}, "No .hcl files", `There is no .hcl file in %s. Name the project folder with -C, or start one with "mcpdb init".`, dir)}
	}
	return names, nil
}

// IsSkipped reports whether a project ignores a file as hidden, or as left over by an editor.
func IsSkipped(name string) bool { return strings.IndexAny(name, ".#~") == 0 }

func unreadableFolder(dir string, err error) *Diagnostic {
	return Errorf(Range{}, "Cannot read the project folder", "%s: %v.", dir, withoutPath(err))
}

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(filepath.Ext(name)))
}

// parseFile reports only a file's first syntax error, because the parser's
// later ones are mostly echoes of it.
func parseFile(dir, name string) (source, Diagnostics) {
	src, err := readConfig(filepath.Join(dir, name))
	if err != nil {
		return src, Diagnostics{Errorf(Range{}, "Cannot read "+name, "%s: %v.", name, withoutPath(err))}
	}
	text := plainText(src.raw)
	src.file = &hcl.File{Bytes: text}
	if diag := checkComplexity(text, name); diag != nil {
		return src, Diagnostics{diag}
	}

	var diags Diagnostics
	src.file, diags = hclsyntax.ParseConfig(text, name, hcl.InitialPos)
	diags = inSourceOrder(diags)
	// A repeated argument does not throw the parser off.
	if i := slices.IndexFunc(diags, func(d *Diagnostic) bool { return d.Summary != "Attribute redefined" }); i >= 0 {
		return src, diags[:i+1]
	}
	src.body = src.file.Body.(*hclsyntax.Body)
	return src, diags
}

func readConfig(path string) (source, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return source{}, err
	}
	// A syntax error would quote the file, whatever it is.
	if !hasExtension(path, ".hcl") {
		return source{}, errors.New("it links to a file that is not .hcl")
	}
	raw, err := readFile(os.DirFS(filepath.Dir(path)), filepath.Base(path), maxConfigBytes)
	return source{path: path, raw: raw}, err
}

// readFile reads a regular file of text.
func readFile(folder fs.FS, name string, limit int64) ([]byte, error) {
	info, err := fs.Stat(folder, name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("it is not a regular file")
	case info.Size() > limit:
		return nil, fmt.Errorf("it is larger than %d MiB", limit>>20)
	}
	raw, err := fs.ReadFile(folder, name)
	if bytes.IndexByte(raw, 0) >= 0 {
		return nil, errors.New("it is UTF-16 or binary; save it as UTF-8")
	}
	return raw, err
}

// plainText removes what differs between editors and checkouts, so that it
// cannot reach a signed release.
func plainText(raw []byte) []byte {
	return bytes.ReplaceAll(bytes.TrimPrefix(raw, byteOrderMark), crlf, lf)
}

// withLineEnds gives plain text the line ends of the file's first line.
func (s source) withLineEnds(text []byte) []byte {
	if firstLine := s.raw[:bytes.IndexByte(s.raw, '\n')+1]; bytes.HasSuffix(firstLine, crlf) {
		return bytes.ReplaceAll(text, lf, crlf)
	}
	return text
}

// replace changes the file atomically. An existing file keeps its mode.
func (s source) replace(raw []byte) error {
	return maybe.WriteFile(s.path, raw, 0o644)
}

func withoutPath(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}
