// Package gc tunes the garbage collector for a process that serves calls.
package gc

import (
	"os"
	"runtime/debug"
)

// Relax collects less often, unless GOGC says how often. The live heap of a
// server or gateway is tiny, so by default it would collect all the time.
func Relax() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(400)
	}
}
