//go:build linux

package faults

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// gauge is something that a leak would raise, and by how much it may rise by chance.
type gauge struct {
	name  string
	slack float64
	read  func(*lab) float64
}

var gauges = []gauge{
	{"Gateway MB", 16, func(l *lab) float64 { return megabytes(l.gateway.Process.Pid) }},
	{"Gateway goroutines", 12, func(l *lab) float64 { return l.metric("go_goroutines") }},
	{"Gateway descriptors", 6, func(l *lab) float64 { return descriptors(l.gateway.Process.Pid) }},
	{"Servers' MB", 16, func(l *lab) float64 { return megabytes(l.server("portal")) + megabytes(l.server("office")) }},
	{"Servers' descriptors", 6, func(l *lab) float64 { return descriptors(l.server("portal")) + descriptors(l.server("office")) }},
}

// megabytes leaves out the pages of the binary, which come and go with the system's cache.
func megabytes(pid int) float64 {
	kilobytes, _ := strconv.ParseFloat(status(pid)["RssAnon"], 64)
	return kilobytes * 1024 / 1e6
}

func descriptors(pid int) float64 {
	open, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", pid))
	return float64(len(open))
}

// sample holds a value for each of the gauges.
type sample struct {
	when   string
	values []float64
}

func (l *lab) sample(when string) sample {
	s := sample{when: when}
	for _, g := range gauges {
		value := g.read(l)
		if value == 0 {
			l.t.Errorf("%s cannot be read", g.name)
		}
		s.values = append(s.values, value)
	}
	return s
}

// checkUsage compares the lowest values of the first and the last third of the
// samples. A burst raises some samples, and a leak raises them all.
func (l *lab) checkUsage(samples []sample) {
	third := len(samples) / 3
	if third == 0 {
		l.t.Fatal("the run is too short to show a trend; give a greater -length")
	}
	for i, g := range gauges {
		var series []float64
		for _, s := range samples {
			series = append(series, s.values[i])
		}
		if early, late := slices.Min(series[:third]), slices.Min(series[len(series)-third:]); late > early+g.slack {
			l.t.Errorf("%s rose from %.0f to %.0f", g.name, early, late)
		}
	}
	time.Sleep(idleTime)
	var table strings.Builder
	for _, g := range gauges {
		table.WriteString(" | " + g.name)
	}
	for _, s := range append(samples, l.sample("idle")) {
		table.WriteString("\n| " + s.when)
		for _, value := range s.values {
			fmt.Fprintf(&table, " | %.0f", value)
		}
	}
	l.t.Log("\n| At" + table.String())
	l.checkGoroutines()
}

// idleTime is long enough for a process to give back its memory.
const idleTime = 15 * time.Second

var goroutineHeading = regexp.MustCompile(`goroutine \d+ `)

// checkGoroutines ends each server with SIGQUIT, on which it lists its goroutines.
func (l *lab) checkGoroutines() {
	const most = 100 // a server keeps up to 64 between calls
	for _, name := range []string{"portal", "office"} {
		logged, pid := len(l.read(logFile)), l.server(name)
		l.raises(func() { l.must(syscall.Kill(pid, syscall.SIGQUIT)) }, "server_restarts_total", name)
		l.await("the list is in the log", func() bool { return strings.Contains(l.read(logFile)[logged:], "server restarted") })
		n := len(goroutineHeading.FindAllString(l.read(logFile)[logged:], -1))
		if l.t.Logf("%s ended with %d goroutines", name, n); n == 0 || n > most {
			l.t.Errorf("want 1 to %d", most)
		}
	}
}
