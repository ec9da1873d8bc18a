package site

import (
	"regexp"
	"strconv"
	"strings"

	"mcpdb/compiler/plan"
)

// codePackage has a page of its own, so that its source is not repeated for each routine.
type codePackage struct {
	title, file string
	code        []plan.Code
	routines    []*object
	// starts gives the id of the line where each routine, in upper case, seems to be defined.
	starts map[string]string
}

var routineStart = regexp.MustCompile(`^\s*(?i:procedure|function)\s+"?([\pL\pN_$#]+)`)

func (s *server) findPackages() {
	byName := map[string]*codePackage{}
	for _, code := range s.Packages {
		p := byName[code.Name]
		if p == nil {
			p = &codePackage{title: s.unqualified(code.Name), file: s.fileOf("package", code.Name), starts: map[string]string{}}
			s.packages, byName[code.Name] = append(s.packages, p), p
		}
		seen := map[string]bool{}
		for i, line := range strings.Split(code.Text, "\n") {
			if match := routineStart.FindStringSubmatch(line); match != nil && !seen[strings.ToUpper(match[1])] {
				name := strings.ToUpper(match[1])
				p.starts[name], seen[name] = lineID(len(p.code), i), true // the body comes last, and wins
			}
		}
		p.code = append(p.code, code)
	}
	for _, o := range s.objects {
		if p := byName[o.Package]; p != nil {
			name, _, _ := strings.Cut(strings.TrimPrefix(o.Name, o.Package+"."), "(")
			o.definition = link{p.title, strings.TrimSuffix(p.file+"#"+p.starts[strings.ToUpper(name)], "#")}
			p.routines = append(p.routines, o)
		}
	}
}

// lineID names a line of one of a page's listings. Both are counted from zero.
func lineID(listing, line int) string { return listingID(listing) + "-" + strconv.Itoa(line+1) }

func listingID(listing int) string { return "source" + strconv.Itoa(listing+1) }
