//go:build linux

package faults

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"
)

// checkDatabase holds the stored rows against what the callers were told.
func (tr *trial) checkDatabase() {
	rows, err := tr.db.Query(tr.t.Context(), "select customer, split_part(ref, '/', 2), ref from entries")
	tr.must(err)
	stored := map[action]int{}
	for _, row := range rows {
		stored[action{row[0], row[1], row[2]}]++
	}
	tr.compare("rows", stored, func(a action) bool { return a.ref != "" })

	var told, found [3]int
	for a, verdicts := range tr.load.told {
		for v, n := range verdicts {
			if a.ref != "" && n > 0 {
				told[v], found[v] = told[v]+n, found[v]+stored[a]
			}
		}
	}
	tr.t.Logf("writes: %d acknowledged, with %d rows; %d failed, with %d rows; %d in doubt, with %d rows",
		told[acknowledged], found[acknowledged], told[failed], found[failed], told[inDoubt], found[inDoubt])
}

// checkTrail holds the records of successful calls against what the callers were told.
func (tr *trial) checkTrail() {
	files, err := filepath.Glob(tr.path(trailFiles))
	tr.must(err)
	recorded, ids := map[action]int{}, map[string]bool{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		tr.must(err)
		for line := range bytes.Lines(text) {
			var r struct {
				ID      string            `json:"id"`
				Tool    string            `json:"tool"`
				Outcome string            `json:"outcome"`
				Values  map[string]string `json:"values"`
				Context map[string]string `json:"context"`
			}
			if err := json.Unmarshal(line, &r); err != nil || ids[r.ID] {
				tr.load.complain("a record is damaged or stands twice: %s", line)
			}
			ids[r.ID] = true
			if r.Tool != "" && (r.Outcome == "ok" || r.Outcome == "not-found") {
				recorded[action{cmp.Or(r.Context["CUSTOMER"], "office"), r.Tool, cmp.Or(r.Values["ref"], r.Values["row.ref"])}]++
			}
		}
	}
	tr.compare("audit records of success", recorded, func(action) bool { return true })
	tr.t.Logf("audit trail: %d records in %d files", len(ids), len(files))
}

// compare wants one trace of each acknowledged call, at most one of each that is
// in doubt, and none of any other.
func (tr *trial) compare(traces string, found map[action]int, leavesTrace func(action) bool) {
	for a, told := range tr.load.told {
		if n := found[a]; leavesTrace(a) && (n < told[acknowledged] || n > told[acknowledged]+told[inDoubt]) {
			tr.load.complain("%v has %d "+traces+", and was acknowledged %d times, failed %d times and was in doubt %d times",
				a, n, told[acknowledged], told[failed], told[inDoubt])
		}
	}
	for a, n := range found {
		if _, sent := tr.load.told[a]; !sent {
			tr.load.complain("%v has %d %s, and that customer never sent it", a, n, traces)
		}
	}
}
