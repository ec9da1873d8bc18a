package hcl

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// Finding is a diagnostic as --json prints it.
type Finding struct {
	Severity string `json:"severity"` // "error" or "warning"
	Summary  string `json:"summary"`
	Detail   string `json:"detail"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
	Column   int    `json:"column,omitempty"`
}

// Report turns diagnostics into findings, without any password. The result is
// never nil.
func (p *Project) Report(diags Diagnostics) []Finding {
	findings := make([]Finding, len(diags))
	for i, diag := range p.secrets.redactAll(diags) {
		severity := "error"
		if diag.Severity == hcl.DiagWarning {
			severity = "warning"
		}
		at := orZero(diag.Subject)
		findings[i] = Finding{severity, diag.Summary, diag.Detail, at.Filename, at.Start.Line, at.Start.Column}
	}
	return findings
}

// WriteDiagnostics prints each diagnostic with its file, line and source,
// without any password.
func (p *Project) WriteDiagnostics(w io.Writer, diags Diagnostics) error {
	masked := map[string]*hcl.File{}
	for name, file := range p.files {
		if file != nil && len(diags) > 0 {
			masked[name] = &hcl.File{Bytes: p.secrets.mask(name, file.Bytes), Nav: file.Nav}
		}
	}

	printed := 0
	for i, diag := range diags {
		if printed > maxPrintedBytes {
			_, err := fmt.Fprintf(w, "There are %d more. \"mcpdb validate --json\" lists every mistake in the config.\n", len(diags)-i)
			return err
		}
		size, err := io.WriteString(w, p.secrets.redact(render(*diag, masked)))
		if printed += size; err != nil {
			return err
		}
	}
	return nil
}

var numberedLine = regexp.MustCompile(`(?m)^[ \d]{3,}\d: `)

// render gives HCL's writer only the lines that it will show, and then puts
// their numbers right. Given the whole file it scans all of it each time, which
// takes minutes for a mistake repeated in thousands of tables.
func render(diag Diagnostic, files map[string]*hcl.File) string {
	shown := orZero(diag.Subject)
	file := files[shown.Filename]
	if diag.Context != nil {
		shown = hcl.RangeOver(shown, *diag.Context)
	}
	if file == nil || !shown.CanSliceBytes(file.Bytes) {
		return renderWith(&diag, nil)
	}

	start := bytes.LastIndexByte(file.Bytes[:shown.Start.Byte], '\n') + 1
	restOfLine, _, _ := bytes.Cut(file.Bytes[shown.End.Byte:], lf)
	excerpt := &hcl.File{Bytes: file.Bytes[start : shown.End.Byte+len(restOfLine)]}
	if nav, ok := file.Nav.(interface{ ContextString(offset int) string }); ok {
		excerpt.Nav = enclosingBlock(nav.ContextString(diag.Subject.Start.Byte))
	}
	shift := func(at Range) *Range {
		at.Start.Byte -= start
		at.End.Byte -= start
		return &at
	}
	diag.Subject, diag.Context = shift(*diag.Subject), shift(shown)

	detail := diag.Detail
	diag.Detail = "" // it may have numbered lines of its own
	text := numberedLine.ReplaceAllStringFunc(renderWith(&diag, map[string]*hcl.File{shown.Filename: excerpt}), func(prefix string) string {
		line, _ := strconv.Atoi(strings.Trim(prefix, " :"))
		return fmt.Sprintf("%4d: ", shown.Start.Line+line-1)
	})
	if detail != "" {
		text += detail + "\n\n"
	}
	return text
}

func renderWith(diag *Diagnostic, files map[string]*hcl.File) string {
	var text strings.Builder
	_ = hcl.NewDiagnosticTextWriter(&text, files, 0, false).WriteDiagnostic(diag) // a Builder does not fail
	return text.String()
}

// enclosingBlock gives HCL's writer the block that an excerpt came from.
type enclosingBlock string

func (b enclosingBlock) ContextString(int) string { return string(b) }
