package site

import (
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// searchEntry is one thing that site.js can find.
type searchEntry struct {
	Name   string `json:"name"`
	Kind   string `json:"kind"`
	Tone   string `json:"tone"`
	Within string `json:"within"`
	Text   string `json:"text"`
	Link   string `json:"link"`
}

// searchIndex lists larger things first, since equal matches keep their order.
func searchIndex(m *model) ([]byte, error) {
	var servers, objects, tools, columns, accounts []searchEntry
	add := func(to *[]searchEntry, name, kind, tone, within, text, link string) {
		*to = append(*to, searchEntry{revealed(name), revealed(kind), tone, revealed(within), revealed(text), link})
	}
	for _, s := range m.servers {
		add(&servers, s.name(), "server", plain, s.Owner, s.Server.Instructions, s.file)
		for _, p := range s.packages {
			add(&objects, p.title, "package", plain, s.name(), "", p.file)
		}
		for _, o := range s.objects {
			add(&objects, o.title, o.Kind, plain, s.name(), o.Comment, o.file)
			for _, t := range o.tools {
				add(&tools, t.Name, effectLabel(t.Effect)+" tool", effectTone(t.Effect), s.name(), t.Description, t.href())
			}
			for _, c := range o.Columns {
				kind := "column"
				if c.Hidden {
					kind = "hidden column"
				}
				add(&columns, c.Name, kind, plain, s.name()+" / "+o.title, c.Comment, o.file+"#"+anchor("column", c.Name))
			}
		}
	}
	if m.Access != nil {
		for _, a := range m.Access.Accounts {
			add(&accounts, a.Name, "account", pinned, "", "", accountLink(a.Name))
		}
	}
	return json.Marshal(slices.Concat(servers, objects, accounts, tools, columns), jsontext.EscapeForHTML(true))
}
