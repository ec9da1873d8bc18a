//go:build linux

// Package faults breaks things under a real gateway while it is busy, and then
// holds what its callers were told against the database and the audit trail.
// See docs/faults.md.
package faults

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"testing"
	"time"
)

var (
	seed   = flag.Uint64("seed", 1, "decides the order of the faults and each caller's calls")
	length = flag.Duration("length", 0, "go on for this long, and check that nothing grows; by default each fault comes once")
	rate   = flag.Int("rate", 400, "the most calls a second")
)

// patience bounds every wait.
const patience = time.Minute

// trial is one run.
type trial struct {
	*lab
	load   *load
	random *rand.Rand
	// recoveries holds, for each time that a fault came, how long service took to return.
	recoveries map[string][]time.Duration
}

func TestFaults(t *testing.T) {
	l := newLab(t)
	tr := &trial{lab: l, load: startLoad(l), random: rand.New(rand.NewPCG(*seed, 0)), recoveries: map[string][]time.Duration{}}
	tr.load.awaitService()

	start := time.Now()
	for first := true; first || time.Since(start) < *length/3; first = false {
		tr.round(func(f fault) bool { return *length > 0 || !f.slow })
	}
	// A new process would hide a leak, so from here on the same ones serve.
	var samples []sample
	for time.Since(start) < *length {
		tr.round(func(f fault) bool { return !f.replaces })
		samples = append(samples, l.sample(time.Since(start).Round(time.Second).String()))
	}
	tr.load.stop()
	if *length > 0 {
		l.checkUsage(samples)
	}
	l.stopGateway()
	l.await("the servers' backends have ended", func() bool { return l.value("select count(*)"+serversBackends) == "0" })

	tr.checkDatabase()
	tr.checkTrail()
	tr.report(time.Since(start))
}

// round brings about each of the wanted faults once.
func (tr *trial) round(wanted func(fault) bool) {
	for _, i := range tr.random.Perm(len(faults)) {
		if f := faults[i]; wanted(f) {
			tr.doing = f.name
			began := time.Now()
			f.cause(tr)
			ended := time.Now()
			tr.load.awaitService()
			tr.recoveries[f.name] = append(tr.recoveries[f.name], time.Since(ended))
			if *length == 0 {
				tr.t.Logf("%s: %.1f s", f.name, time.Since(began).Seconds())
			}
		}
	}
	tr.doing = "ending"
}

func (tr *trial) report(took time.Duration) {
	text := fmt.Sprintf("seed %d, %s\n\n| Fault | Times | Slowest return to service |\n|---|---|---|\n", *seed, took.Round(time.Second))
	for _, f := range faults {
		var slowest time.Duration
		for _, d := range tr.recoveries[f.name] {
			slowest = max(slowest, d)
		}
		text += fmt.Sprintf("| %s | %d | %.1f s |\n", f.name, len(tr.recoveries[f.name]), slowest.Seconds())
	}
	tr.t.Logf("%s\n%v", text, tr.load.outcomes)
}
