package hcl

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/hashicorp/hcl/v2"
)

// Errorf returns an error at a place in the config. The zero Range is no place.
func Errorf(at Range, summary, detailFormat string, args ...any) *Diagnostic {
	diag := &Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: fmt.Sprintf(detailFormat, args...)}
	if at != (Range{}) {
		diag.Subject = &at
	}
	return diag
}

// Warningf is like [Errorf], for what does not stop a command.
func Warningf(at Range, summary, detailFormat string, args ...any) *Diagnostic {
	diag := Errorf(at, summary, detailFormat, args...)
	diag.Severity = hcl.DiagWarning
	return diag
}

// Suggest returns ` Did you mean "x"?` for the candidate nearest to given,
// ignoring letter case, or "" if none is near. The first wins a tie.
func Suggest(given string, candidates []string) string {
	const longestTyped = 256 // and the work grows with the square of the length
	if len(given) > longestTyped {
		return ""
	}
	given = strings.ToLower(given)
	// Two edits cover swapped letters, but would turn any short word into any other.
	tolerance := min(len(given)/2, max(2, len(given)/4))

	suggestion := ""
	for _, candidate := range candidates {
		if max(len(given), len(candidate))-min(len(given), len(candidate)) > tolerance {
			continue
		}
		if distance := levenshtein.Distance(given, strings.ToLower(candidate), nil); distance <= tolerance {
			suggestion, tolerance = fmt.Sprintf(" Did you mean %q?", candidate), distance-1
		}
	}
	return suggestion
}

func place(at Range) string {
	return fmt.Sprintf("%s line %d", at.Filename, at.Start.Line)
}

func compareRanges(a, b Range) int {
	return cmp.Or(strings.Compare(a.Filename, b.Filename), cmp.Compare(a.Start.Byte, b.Start.Byte))
}

// inSourceOrder sorts diagnostics and drops the repeats that for_each causes.
func inSourceOrder(diags Diagnostics) Diagnostics {
	type identity struct {
		at              Range
		summary, detail string
	}
	seen := map[identity]bool{}
	diags = slices.DeleteFunc(diags, func(d *Diagnostic) bool {
		id := identity{orZero(d.Subject), d.Summary, d.Detail}
		repeat := seen[id]
		seen[id] = true
		return repeat
	})
	slices.SortStableFunc(diags, func(a, b *Diagnostic) int { return compareRanges(orZero(a.Subject), orZero(b.Subject)) })
	return diags
}
