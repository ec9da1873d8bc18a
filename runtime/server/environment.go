package server

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// Environment reads variables, and collects all that is wrong with them. One that
// is empty counts as unset. No message quotes a value, which may be a misplaced secret.
type Environment struct {
	values   map[string]string
	problems []error
}

func newEnvironment(environ []string) *Environment {
	e := &Environment{values: map[string]string{}}
	for _, variable := range environ {
		if name, value, _ := strings.Cut(variable, "="); value != "" {
			e.values[name] = value
		}
	}
	return e
}

// Refuse stops start-up. The message says what to do.
func (e *Environment) Refuse(format string, args ...any) {
	e.problems = append(e.problems, fmt.Errorf(format, args...))
}

func (e *Environment) err() error { return errors.Join(e.problems...) }

// Raw returns a variable as it is.
func (e *Environment) Raw(name string) string { return e.values[name] }

// Text returns a variable without the space around it, such as the CR of a file of variables.
func (e *Environment) Text(name string) string { return strings.TrimSpace(e.values[name]) }

// List splits a variable at commas and spaces.
func (e *Environment) List(name string) []string {
	items := strings.FieldsFunc(e.Text(name), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	if len(items) == 0 && e.Text(name) != "" {
		e.Refuse("%s lists nothing; fill it in or unset it", name)
	}
	return items
}

// Int returns a whole number, and whether the variable holds one in that range.
func (e *Environment) Int(name string, least, most int) (int, bool) {
	n, err := strconv.Atoi(e.Text(name))
	return n, e.check(name, err == nil && least <= n && n <= most, fmt.Sprintf("a whole number from %d to %d", least, most))
}

// amount returns a number above zero, and whether the variable holds one.
func (e *Environment) amount(name, unit string) (float64, bool) {
	const most = 1e9
	n, err := strconv.ParseFloat(e.Text(name), 64)
	return n, e.check(name, err == nil && n > 0 && n <= most, fmt.Sprintf("a number of %s, above 0 and at most %.0f", unit, most))
}

var flagWords = map[string]bool{"YES": true, "TRUE": true, "1": true, "NO": false, "FALSE": false, "0": false}

func (e *Environment) flag(name string) bool {
	on, known := flagWords[strings.ToUpper(e.Text(name))]
	return e.check(name, known, "YES or NO") && on
}

// check reports whether a variable is set and good.
func (e *Environment) check(name string, good bool, wanted string) bool {
	if !good && e.Text(name) != "" {
		e.Refuse("%s must be %s; correct it or unset it", name, wanted)
	}
	return good
}
