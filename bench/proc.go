//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// tick is the unit of the times in /proc: USER_HZ is 100 wherever Go runs.
const tick = 10 * time.Millisecond

// cpuOf is the CPU time of some processes, and that of their running children.
func cpuOf(pids []int) (total time.Duration, err error) {
	processes, err := family(pids)
	for _, p := range processes {
		total += p.cpu
	}
	return total, err
}

// Two measures of memory, in which what processes share is counted once.
var (
	resident = regexp.MustCompile(`Pss: +(\d+) kB`)
	// anonymous leaves out the programs' own files, which the system can drop and read again.
	anonymous = regexp.MustCompile(`Pss_Anon: +(\d+) kB`)
)

// megabytesOf is the memory of some processes and their children.
func megabytesOf(pids []int, kind *regexp.Regexp) (float64, error) {
	processes, err := family(pids)
	total := 0
	for _, p := range processes {
		rollup, err := os.ReadFile(fmt.Sprintf("/proc/%d/smaps_rollup", p.pid))
		if err != nil {
			return 0, err
		}
		kilobytes, _ := strconv.Atoi(string(kind.FindSubmatch(rollup)[1]))
		total += kilobytes
	}
	return float64(total) * 1024 / 1e6, err
}

// family returns the processes and their children.
func family(pids []int) (found []stat, err error) {
	files, err := filepath.Glob("/proc/[0-9]*/stat")
	for _, file := range files {
		line, err := os.ReadFile(file)
		if err != nil {
			continue // the process has ended since the listing
		}
		s, err := parseStat(line)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if slices.Contains(pids, s.pid) || slices.Contains(pids, s.parent) {
			found = append(found, s)
		}
	}
	return found, err
}

type stat struct {
	pid, parent int
	cpu         time.Duration // user and system
}

// parseStat reads the line that proc_pid_stat(5) describes.
func parseStat(line []byte) (stat, error) {
	id, _, _ := bytes.Cut(line, []byte(" "))
	// These start at the third field. The second is a name, which may hold anything.
	fields := strings.Fields(string(line[bytes.LastIndexByte(line, ')')+1:]))
	if len(fields) < 13 {
		return stat{}, errors.New("too few fields")
	}
	var s stat
	var user, system time.Duration
	_, err := fmt.Sscan(strings.Join([]string{string(id), fields[1], fields[11], fields[12]}, " "), &s.pid, &s.parent, &user, &system)
	s.cpu = (user + system) * tick
	return s, err
}

var cpuModel = regexp.MustCompile(`model name\s*: (.*)`)

func hardware() (string, error) {
	cpuInfo, err := os.ReadFile("/proc/cpuinfo")
	if err != nil {
		return "", err
	}
	model := runtime.GOARCH // Arm's kernels give no name
	if match := cpuModel.FindSubmatch(cpuInfo); match != nil {
		model = string(match[1])
	}
	var system syscall.Sysinfo_t
	if err := syscall.Sysinfo(&system); err != nil {
		return "", err
	}
	memory := float64(system.Totalram) * float64(system.Unit) / (1 << 30)
	return fmt.Sprintf("%d cores of %s and %.0f GiB", runtime.GOMAXPROCS(0), model, memory), nil
}
