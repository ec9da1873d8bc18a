//go:build linux

package main

import (
	"fmt"
	"slices"
	"strings"
)

// report gathers tables of results, and notes on how they were taken.
type report struct {
	tables []table
	notes  []string
}

type table struct {
	header string
	rows   []string
}

// row adds to the table with that header. In both, " | " parts the cells.
func (r *report) row(header, format string, args ...any) {
	i := slices.IndexFunc(r.tables, func(t table) bool { return t.header == header })
	if i < 0 {
		i, r.tables = len(r.tables), append(r.tables, table{header: header})
	}
	r.tables[i].rows = append(r.tables[i].rows, fmt.Sprintf(format, args...))
}

func (r *report) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(r.notes, note) {
		r.notes = append(r.notes, note)
	}
}

func (r *report) markdown() string {
	var out strings.Builder
	for _, t := range r.tables {
		fmt.Fprintf(&out, "| %s |\n|---|%s\n", t.header, strings.Repeat("--:|", strings.Count(t.header, "|")))
		for _, row := range t.rows {
			fmt.Fprintf(&out, "| %s |\n", row)
		}
		out.WriteString("\n")
	}
	for _, note := range r.notes {
		fmt.Fprintf(&out, "- %s.\n", note)
	}
	return out.String()
}

// compare adds a row for mcpdb and Toolbox, once they have raced.
func (r *report) compare(workload string, ours, theirs *contender) {
	rate := func(c *contender) float64 { return c.median(round.callsPerSecond) }
	p99 := func(c *contender) float64 { return c.median(round.p99Millis) }
	cpu := func(c *contender) float64 { return c.median(round.microsPerCall) }
	r.row("Workload | Calls/s | Toolbox | Ratio | p99, ms | Toolbox | Ratio | CPU/call, µs | Toolbox | Ratio",
		"%s | %.0f | %.0f | **%.2fx** | %.1f | %.1f | %.2f | %.0f | %.0f | %.2f", workload,
		rate(ours), rate(theirs), rate(ours)/rate(theirs), p99(ours), p99(theirs), p99(ours)/p99(theirs), cpu(ours), cpu(theirs), cpu(ours)/cpu(theirs))
}

// rank adds a row for each contender, measured against the first.
func (r *report) rank(title string, contenders []*contender) {
	for _, c := range contenders {
		rate := c.median(round.callsPerSecond)
		r.row(title+" | Calls/s | Against the first | p99, ms | CPU/call, µs | Reply, kB", "%s | %.0f | %.2fx | %.1f | %.0f | %.1f", c.name,
			rate, rate/contenders[0].median(round.callsPerSecond), c.median(round.p99Millis), c.median(round.microsPerCall), c.median(round.replyKilobytes))
	}
}
