package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"mcpdb/db"
	"mcpdb/hcl"
)

var wildcards = strings.NewReplacer(`\*`, `.*`, `\?`, `.`)

// matching keeps the candidates that fit a pattern. One that fits nothing is a mistake.
func matching(candidates []*candidate, options ListOptions) ([]*candidate, error) {
	if len(options.Patterns) == 0 {
		return candidates, nil
	}
	kept := map[*candidate]bool{}
	var errs []error
	for _, pattern := range options.Patterns {
		found, err := fitting(candidates, pattern)
		if err == nil && options.Selecting {
			found, err = meant(found, pattern)
		}
		for _, c := range found {
			kept[c] = true
		}
		errs = append(errs, err)
	}
	return slices.DeleteFunc(candidates, func(c *candidate) bool { return !kept[c] }), errors.Join(errs...)
}

func fitting(candidates []*candidate, pattern string) (found []*candidate, err error) {
	name, routinesOnly := strings.CutSuffix(pattern, "()")
	fits, err := regexp.Compile("(?is)^" + wildcards.Replace(regexp.QuoteMeta(name)) + "$")
	if err != nil {
		return nil, fmt.Errorf("%q is not a pattern: %w", pattern, err)
	}
	var labels []string
	for _, c := range candidates {
		names := []string{c.Name.Name, c.ownLabel}
		if strings.Contains(name, ".") { // or p* would fit all that is in public
			names = append(names, db.Name{Package: c.Package, Name: c.Name.Name}.String(), c.String(), c.object.Label, c.fullLabel)
		}
		if labels = append(labels, c.object.Label); slices.ContainsFunc(names, fits.MatchString) && (!routinesOnly || c.Block == "routine") {
			found = append(found, c)
		}
	}
	if found == nil {
		hint := cmp.Or(hcl.Suggest(pattern, labels), " A pattern matches whole names, and * stands for any letters.")
		return nil, fmt.Errorf("no table, routine or sequence matches %q.%s", pattern, hint)
	}
	return found, nil
}

// meant keeps the one object that a name means, with its overloads, and all that a wildcard fits.
func meant(found []*candidate, pattern string) ([]*candidate, error) {
	name := strings.TrimSuffix(pattern, "()")
	best := slices.MinFunc(found, func(a, b *candidate) int { return a.distance(name) - b.distance(name) })
	if strings.ContainsAny(name, "*?") && best.object.Label != name {
		return found, nil
	}
	found = slices.DeleteFunc(found, func(c *candidate) bool { return c.distance(name) > best.distance(name) })
	var labels []string
	for _, c := range found {
		c.object.Named, labels = true, append(labels, hcl.OneLine(c.object.Label))
	}
	if labels = slices.Compact(labels); len(labels) > 1 {
		return nil, fmt.Errorf("%q could mean any of %s; give the one that you want", pattern, strings.Join(labels, ", "))
	}
	return found, nil
}

// distance is least for what a name would mean in a query: a label before another
// schema's object, and a table before a routine.
func (c *candidate) distance(name string) (d int) {
	switch {
	case name == c.object.Label || name == c.fullLabel:
	case strings.EqualFold(name, c.object.Label) || strings.EqualFold(name, c.fullLabel):
		d = 2
	default:
		d = 4
	}
	if c.Block == "routine" {
		d++
	}
	return d
}
