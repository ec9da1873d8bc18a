package compiler

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"mcpdb/compiler/plan"
	"mcpdb/db"
	"mcpdb/hcl"
)

// Checked is what a live database says of the servers that share one account on it.
type Checked struct {
	Servers []string `json:"servers"`
	Account string   `json:"account,omitzero"`
	// Statements counts those that were prepared, and Grants those that were looked for.
	Statements int          `json:"statements"`
	Grants     int          `json:"grants"`
	Findings   []db.Finding `json:"findings"`
}

// Passed reports whether there are only warnings.
func (c *Checked) Passed() bool {
	return !slices.ContainsFunc(c.Findings, func(f db.Finding) bool { return !f.Warning })
}

// Check prepares the plans' statements on their databases and runs none, and compares
// each account's privileges with those that its servers need.
func Check(ctx context.Context, project *hcl.Project, plans []*plan.Plan) (results []*Checked, err error) {
	for len(plans) > 0 {
		var sharing, others []*plan.Plan
		for _, p := range plans {
			if p.Server.Database == plans[0].Server.Database {
				sharing = append(sharing, p)
			} else {
				others = append(others, p)
			}
		}
		checked, err := checkAccount(ctx, project, sharing, engines[plans[0].Engine].(db.Auditor))
		if err != nil {
			return nil, err
		}
		results, plans = append(results, checked), others
	}
	return results, ctx.Err()
}

func checkAccount(ctx context.Context, project *hcl.Project, plans []*plan.Plan, auditor db.Auditor) (*Checked, error) {
	needed, err := Grants(project, plans, "")
	if err != nil {
		return nil, err
	}
	request := db.AuditRequest{Grants: needed.Grants, Contexts: hasContexts(plans)}
	var senders []string
	for _, p := range plans {
		for _, t := range p.Server.Tools {
			for _, sql := range variants(t, auditor.Placeholder()) {
				request.Statements, senders = append(request.Statements, sql), append(senders, toolLabel(plans, p, t.Name))
			}
		}
	}
	c := &Checked{Servers: needed.Servers, Account: needed.Account}
	audit, err := auditor.Audit(ctx, plans[0].Server.Database, request)
	if err != nil {
		c.Findings = []db.Finding{{Kind: db.Unreachable, Message: err.Error()}}
		return c, nil //nolint:nilerr // it is a finding, and the other databases are still checked
	}
	c.Account, c.Statements, c.Grants = audit.Account, len(request.Statements), len(needed.Grants)
	granter, _ := engines[needed.Engine].(db.Granter) // without one, nothing is needed or held
	c.addMissing(granter, needed.Grants, audit.Held)
	c.addRefused(audit.Refusals, senders)
	c.Findings = append(c.Findings, audit.Findings...)
	c.addExcess(granter, needed, audit.Held)
	for _, unknown := range needed.Unknown {
		c.Findings = append(c.Findings, db.Finding{
			Kind: db.UnknownNeeds, Warning: true, Tools: unknown.Tools,
			Message: fmt.Sprintf("%s may need more than can be checked. %s", db.Some(unknown.Tools), unknown.Reason),
		})
	}
	return c, nil
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}

func (c *Checked) addMissing(granter db.Granter, grants []db.Grant, held []db.Held) {
	has := map[db.Right]*db.Held{}
	for _, h := range held {
		if sum := has[h.Right]; sum != nil { // by two ways
			h.Columns, h.Partial = slices.Concat(sum.Columns, h.Columns), sum.Partial && h.Partial
		}
		has[h.Right] = &h
	}
	for _, g := range grants {
		lacking := g.Columns
		if h := has[g.Right]; h != nil {
			if lacking = without(g.Columns, h.Columns); !h.Partial || g.AnyColumn || len(g.Columns) > 0 && len(lacking) == 0 {
				continue
			}
		}
		privilege := granter.Describe(g.Right, lacking)
		c.Findings = append(c.Findings, db.Finding{
			Kind: db.MissingGrant, Privilege: privilege, Tools: g.Tools,
			Message: fmt.Sprintf("%s lacks %s. %s", c.Account, privilege, purpose(g, db.Some(g.Tools))),
		})
	}
}

// addRefused gives each objection once, and not at all where a missing grant explains it.
func (c *Checked) addRefused(refusals map[int]db.Refusal, senders []string) {
	lacksGrant := map[string]bool{}
	for _, missing := range c.Findings {
		for _, tool := range missing.Tools {
			lacksGrant[tool] = true
		}
	}
	refused := map[string][]string{}
	for i, refusal := range refusals {
		if !refusal.Denied || !lacksGrant[senders[i]] {
			refused[refusal.Message] = append(refused[refusal.Message], senders[i])
		}
	}
	for _, message := range slices.Sorted(maps.Keys(refused)) {
		tools := sortedSet(refused[message])
		c.Findings = append(c.Findings, db.Finding{
			Kind: db.RefusedStatement, Tools: tools, Message: fmt.Sprintf("The database refuses the SQL of %s: %s", db.Some(tools), message),
		})
	}
}

func (c *Checked) addExcess(granter db.Granter, needed *Privileges, held []db.Held) {
	grants := index(needed.Grants, func(g db.Grant) []db.Right { return []db.Right{g.Right} })
	slices.SortStableFunc(held, func(a, b db.Held) int { return compareRights(a.Right, b.Right) })
	for _, h := range held {
		g, isNeeded := grants[h.Right]
		extra := without(h.Columns, g.Columns)
		if h.Unremarkable || isNeeded && (len(g.Columns) == 0 || len(h.Columns) > 0 && len(extra) == 0 || g.AnyColumn && len(h.Columns) == 1) {
			continue
		}
		if !isNeeded && !h.Partial {
			extra = nil
		}
		// Where needs are unknown, a DBA may have granted an object with good reason.
		f := db.Finding{Kind: db.ExcessPrivilege, Warning: len(needed.Unknown) > 0 && h.Kind != "", Privilege: granter.Describe(h.Right, extra)}
		holder := c.Account
		if h.Public {
			f.Kind, f.Warning, holder = db.PublicPrivilege, true, "Every account, through PUBLIC,"
		}
		f.Message = fmt.Sprintf("%s has %s, which no tool is known to need", holder, f.Privilege)
		if isNeeded && len(extra) == 0 {
			f.Message += " on every column"
		}
		c.Findings = append(c.Findings, f)
	}
}
