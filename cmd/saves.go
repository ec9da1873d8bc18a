package cmd

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"mcpdb/hcl"
)

// savePoll is how often a project's files are looked at. Unlike notifications, looking
// works through links, in mounted folders, and when an editor saves by renaming.
const savePoll = 75 * time.Millisecond

// awaitSave returns once a file of the project has been saved since it was loaded, and
// the files have come to rest. It reports false if ctx ends first.
func awaitSave(ctx context.Context, project *hcl.Project) bool {
	last := fileStamps(project)
	for saved := project.Changed(); ; {
		select {
		case <-ctx.Done():
			return false
		case <-time.After(savePoll):
		}
		now := fileStamps(project)
		if saved && now == last {
			return true
		}
		saved, last = saved || now != last, now
	}
}

// fileStamps differs after any save, even of the same text: that is how a person asks to try again.
func fileStamps(project *hcl.Project) string {
	var stamps strings.Builder
	for _, file := range project.Files() {
		if info, err := os.Stat(file); err == nil {
			fmt.Fprintln(&stamps, file, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamps.String()
}
