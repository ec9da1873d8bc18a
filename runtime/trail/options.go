package trail

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// Options says where a trail is, and how much of it to keep.
type Options struct {
	Dir           string
	Retention     time.Duration // 90 days if zero
	MaxFileBytes  int64         // 128 MiB if zero
	MaxTotalBytes int64         // no limit if zero
	// Continue lets calls go on while the trail cannot be written.
	Continue bool
}

const forever = time.Duration(math.MaxInt64)

func (o Options) withDefaults() Options {
	o.Retention, o.MaxFileBytes = cmp.Or(o.Retention, 90*day), cmp.Or(o.MaxFileBytes, 128<<20)
	return o
}

// Settings is how a server without a gateway audits.
type Settings struct {
	// Values has every argument's value and the response recorded, up to MaxBytes of each.
	Values   bool
	MaxBytes int
	// Files has no Dir if there is to be no trail.
	Files Options
}

const (
	levelVariable     = "MCP_AUDIT_LEVEL"
	maxBytesVariable  = "MCP_AUDIT_MAX_BYTES"
	dirVariable       = "MCP_AUDIT_FILE_DIR"
	totalVariable     = "MCP_AUDIT_FILE_MAX_BYTES"
	segmentVariable   = "MCP_AUDIT_FILE_SEGMENT_BYTES"
	retentionVariable = "MCP_AUDIT_RETENTION_DAYS"
	failureVariable   = "MCP_AUDIT_ON_FAILURE"
)

// Variables are those that [FromEnvironment] reads.
var Variables = []string{levelVariable, maxBytesVariable, dirVariable, totalVariable, segmentVariable, retentionVariable, failureVariable}

// FromEnvironment reads [Variables]. Its error names every one that is wrong.
func FromEnvironment(getenv func(string) string) (Settings, error) {
	var errs []error
	number := func(name string, usual, least, most int64) int64 {
		text := strings.TrimSpace(getenv(name))
		if text == "" {
			return usual
		}
		n, err := strconv.ParseInt(text, 10, 64)
		if err != nil || n < least || n > most {
			errs = append(errs, fmt.Errorf("%s must be a whole number from %d to %d, not %q", name, least, most, text))
		}
		return n
	}
	choice := func(name, usual, other string) bool {
		text := cmp.Or(strings.TrimSpace(getenv(name)), usual)
		if !strings.EqualFold(text, usual) && !strings.EqualFold(text, other) {
			errs = append(errs, fmt.Errorf("%s must be %s or %s, not %q", name, usual, other, text))
		}
		return strings.EqualFold(text, other)
	}
	s := Settings{
		Values:   choice(levelVariable, "names", "values"),
		MaxBytes: int(number(maxBytesVariable, 8192, 0, math.MaxInt32)),
		Files: Options{
			Dir:           getenv(dirVariable),
			Retention:     cmp.Or(time.Duration(number(retentionVariable, 90, 0, 36500))*day, forever),
			MaxFileBytes:  number(segmentVariable, 1<<20, 1, 1<<50),
			MaxTotalBytes: number(totalVariable, 512<<20, 0, 1<<50),
			Continue:      choice(failureVariable, "refuse", "continue"),
		},
	}
	if total := s.Files.MaxTotalBytes; total > 0 && total < s.Files.MaxFileBytes {
		errs = append(errs, fmt.Errorf("%s (%d) must be at least %s (%d)", totalVariable, total, segmentVariable, s.Files.MaxFileBytes))
	}
	return s, errors.Join(errs...)
}
