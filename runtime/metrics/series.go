package metrics

import (
	"slices"
	"sync"
	"time"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/link"
)

// window is how many of a tool's latest calls its quantiles and maximum cover.
const window = 2048

// series is the counts of one tool.
type series struct {
	seriesKey

	mu sync.Mutex
	counts
}

type counts struct {
	outcomes                    []outcomeCount
	calls                       uint64
	seconds                     float64
	requestBytes, responseBytes int64
	latest                      []time.Duration // a ring once it is full
}

type outcomeCount struct {
	outcome audit.Outcome
	calls   int64
}

func (s *series) observe(call *link.Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	i := slices.IndexFunc(s.outcomes, func(c outcomeCount) bool { return c.outcome == call.Outcome })
	if i < 0 {
		// The outcome is a part of the whole reply's text, which is not to be kept.
		i, s.outcomes = len(s.outcomes), append(s.outcomes, outcomeCount{outcome: audit.Outcome([]byte(call.Outcome))})
	}
	s.outcomes[i].calls++
	if len(s.latest) < window {
		s.latest = append(s.latest, call.Duration)
	} else {
		s.latest[s.calls%window] = call.Duration
	}
	s.calls++
	s.seconds += call.Duration.Seconds()
	s.requestBytes += int64(call.RequestBytes)
	s.responseBytes += int64(call.ResponseBytes)
}

func (s *series) snapshot() counts {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.counts
	c.outcomes, c.latest = slices.Clone(c.outcomes), slices.Clone(c.latest)
	return c
}
