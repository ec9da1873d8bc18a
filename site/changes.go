package site

import (
	"strconv"
	"strings"
	"unicode"

	"mcpdb/compiler/plan"
)

// change is a plan.Change with its place on the site.
type change struct {
	plan.Change
	id string
	// trail names the place from the outside in. What is gone has no href.
	trail []link
}

// directions are in the order of the page.
var directions = []struct {
	plan.Direction
	tone, heading, meaning string
}{
	{plan.Wider, danger, "Wider", "These let an agent do more, or could not be proven not to."},
	{plan.Narrower, safe, "Narrower", "These only take access away. A client that relied on it will be refused."},
	{plan.Neutral, plain, "Neutral", "These leave access as it was. A model still acts on changed words, so read them."},
}

func (m *model) sortChanges() {
	accounts := map[string]string{}
	if m.Access != nil {
		for _, a := range m.Access.Accounts {
			accounts[a.Name] = accountLink(a.Name)
		}
	}
	m.changes = map[plan.Direction][]change{}
	for _, c := range m.Comparison.Changes {
		direction := c.Direction
		if direction != plan.Narrower && direction != plan.Neutral {
			direction = plan.Wider
		}
		id := string(direction) + "-" + strconv.Itoa(len(m.changes[direction])+1)
		m.changes[direction] = append(m.changes[direction], change{c, id, m.trail(c.Place, accounts)})
	}
}

func (m *model) trail(at plan.Place, accounts map[string]string) (trail []link) {
	server, object, tool := link{text: at.Server}, link{text: at.Object}, link{text: at.Tool}
	if s := m.byName[at.Server]; s != nil {
		server.href, object.text = s.file, s.unqualified(at.Object)
		if o := s.objectByName[at.Object]; o != nil {
			object = link{o.title, o.file}
		}
		if t := s.toolByName[at.Tool]; t != nil {
			tool.href = t.href()
		}
	}
	if tool.text == object.text {
		object = link{}
	}
	for _, step := range []link{{at.Account, accounts[at.Account]}, server, object, tool} {
		if step.text != "" {
			trail = append(trail, step)
		}
	}
	if trail == nil {
		return []link{{text: "gateway"}}
	}
	return trail
}

func verdict(m *model) string {
	switch n := len(m.changes[plan.Wider]); {
	case n > 0:
		return count(n, "change widens access", "changes widen access")
	case len(m.Comparison.Changes) > 0 && m.Comparison.ServersOnly:
		return "No change to a server widens access"
	case len(m.Comparison.Changes) > 0:
		return "No change widens access"
	case m.Comparison.ServersOnly:
		return "No server has changed"
	}
	return "Nothing has changed"
}

// diffLine is a line of a unified diff. If it replaces just one other, middle is what differs.
type diffLine struct {
	sign               byte
	start, middle, end string
}

func (c change) diff() []diffLine {
	var lines []diffLine
	for _, line := range c.Diff() {
		if line != "" {
			lines = append(lines, diffLine{sign: line[0], start: line[1:]})
		}
	}
	is := func(i int, sign byte) bool { return i >= 0 && i < len(lines) && lines[i].sign == sign }
	for i := range lines {
		if !is(i-1, '-') && is(i, '-') && is(i+1, '+') && !is(i+2, '+') {
			contrast(&lines[i], &lines[i+1])
		}
	}
	return lines
}

// contrast finds the words at which two lines part and meet again.
func contrast(before, after *diffLine) {
	a, b := []rune(before.start), []rune(after.start)
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for head > 0 && inWord(a[head-1]) {
		head--
	}
	for head+tail < min(len(a), len(b)) && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	for tail > 0 && inWord(a[len(a)-tail]) {
		tail--
	}
	if strings.TrimSpace(string(a[:head])+string(a[len(a)-tail:])) == "" {
		return // they have nothing in common
	}
	for line, text := range map[*diffLine][]rune{before: a, after: b} {
		line.start, line.middle, line.end = string(text[:head]), string(text[head:len(text)-tail]), string(text[len(text)-tail:])
	}
}
