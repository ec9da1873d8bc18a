package wizard

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// conversion makes one config into one server. It goes on after a mistake, so that a run reports them all.
type conversion struct {
	Server
	doc      *document
	mistakes []*mistake

	address      address
	database     *database
	contexts     []string
	instructions string
	// passwords are the literal ones that the config holds.
	passwords []string
	// uses counts the tools so far that wanted each name.
	uses map[string]int
	// has holds the kinds of difference that apply.
	has map[topic]bool

	// The server's blocks.
	settings, objects body
}

func (c *conversion) failf(line int, format string, args ...any) {
	c.mistakes = append(c.mistakes, mistakef(line, format, args...))
}

func (c *conversion) reviewf(line int, format string, args ...any) {
	c.Review = append(c.Review, Note{line, fmt.Sprintf(format, args...)})
}

func (c *conversion) leftOutf(line int, format string, args ...any) {
	c.LeftOut = append(c.LeftOut, Note{line, fmt.Sprintf(format, args...)})
}

func (c *conversion) changedf(line int, format string, args ...any) {
	c.Changed = append(c.Changed, Note{line, fmt.Sprintf(format, args...)})
}

var unfitForServerName = regexp.MustCompile(`[^\w.]`)

func convert(file string) *conversion {
	stem := strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))
	c := &conversion{
		Server: Server{Source: file, File: stem + ".hcl", Name: unfitForServerName.ReplaceAllString(stem, "_")},
		uses:   map[string]int{},
		has:    map[topic]bool{always: true},
	}
	if m := c.read(); m != nil {
		c.mistakes = append(c.mistakes, m)
		return c
	}
	switch server := c.doc.scalars["MCP_SERVER"]; {
	case len(c.doc.scalars) == 0:
		c.failf(1, "this is not an MCPDBWizard config: it has none of the settings of one")
	case server.value != "YES":
		c.failf(server.line, "MCP_SERVER is not YES, so MCPDBWizard served nothing from this config; if the file is whole and should be served, set it")
	default:
		c.readAddress()
	}
	if c.mistakes != nil { // the rest depends on the engine
		return c
	}
	if c.Name != stem {
		c.changedf(0, "A server's name has only letters, digits, _ and ., so %q is now %q, in its URL too.", stem, c.Name)
	}
	c.database = &database{url: c.address.url.String(), pool: c.readPool()}
	c.writeSettings()
	// In the order in which MCPDBWizard gave out names.
	c.writeTables()
	c.writeRoutines()
	c.writeQueries()
	c.writeSequences()
	c.reportUnknownKeys()
	c.checkLastLine()
	return c
}

// flag reads a setting that is on only when it is exactly YES.
func (c *conversion) flag(key string, byDefault bool) bool {
	s := c.doc.scalars[key]
	if !s.given() {
		return byDefault
	}
	if !slices.Contains([]string{"YES", "NO", ""}, s.value) {
		c.reviewf(s.line, "%s is taken as off, as MCPDBWizard takes all but exactly YES.", s.key)
	}
	return s.value == "YES"
}

// number reads a whole number from least to most.
func (c *conversion) number(s setting, byDefault, least, most int) int {
	if s.value == "" {
		return byDefault
	}
	n, err := strconv.Atoi(s.value)
	if err != nil || n < least || n > most {
		c.failf(s.line, "%s must be a whole number from %d to %d", s.key, least, most)
		return byDefault
	}
	return n
}

// shortestSecret is the length below which a password is in many texts by chance.
const shortestSecret = 6

// prose returns text that goes into the project as it is, and so must not hold the password.
func (c *conversion) prose(s setting) string {
	for _, password := range c.passwords {
		if len(password) >= shortestSecret && !strings.EqualFold(password, c.address.url.User.Username()) && strings.Contains(s.value, password) {
			c.failf(s.line, "this text holds the database's password; take it out, or if that is chance, put %s in the password's place", passwordPlaceholder)
			return ""
		}
	}
	return s.value
}

// checkLastLine refuses a last line that would allow more if it were cut off: SQL
// may have lost its WHERE, and a key its CRUD letters or its NO.
func (c *conversion) checkLastLine() {
	last := c.doc.unended
	switch value := strings.TrimSpace(last.value); {
	case !last.given():
	case value == "" && !ignoredKey.MatchString(last.key), strings.HasPrefix(last.key, "SQL_TEXT_") && !strings.HasSuffix(value, ";"):
		c.failf(last.line, "the file ends in this setting, with no line end, so it may be cut off; if it is whole, add one")
	default:
		c.reviewf(last.line, "The last line has no line end, which MCPDBWizard always writes. Check that the file is not cut off.")
	}
}

// likeKey tells a key from a stray line, which could be a password.
var likeKey = regexp.MustCompile(`^[A-Za-z]\w*$`)

func (c *conversion) reportUnknownKeys() {
	for _, s := range c.doc.unknown {
		if s.value != "" && likeKey.MatchString(s.key) && !slices.Contains(c.passwords, s.key) {
			c.reviewf(s.line, "The key %s is unknown, and was ignored.", s.key)
		} else {
			c.reviewf(s.line, "The key on this line is unknown, and was ignored.")
		}
	}
}
