package server

import (
	"bytes"
	"crypto/rand"
	"strconv"
	"sync"
)

// minSpooled is the size from which a result is worth keeping from the SDK.
const minSpooled = 4 << 10

// spool carries large results past the SDK, which would unescape, escape and scan each
// several times, at ten times the cost of the call. The SDK gets a stand-in, and the
// transport puts the real JSON in its place.
type spool struct {
	// mark begins each stand-in. No client ever sees it, so none can send it to be echoed.
	mark string

	mu   sync.Mutex
	last int
	held map[string][]byte
}

func newSpool() *spool { return &spool{mark: rand.Text(), held: map[string][]byte{}} }

// hold keeps a JSON value, and returns the text of a string to stand in for it.
func (s *spool) hold(value []byte) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.last++
	key := strconv.Itoa(s.last)
	s.held[key] = value
	return s.mark + key
}

// restore returns the parts of a line, with each stand-in replaced.
func (s *spool) restore(line []byte) (parts [][]byte) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		before, after, found := bytes.Cut(line, []byte(`"`+s.mark))
		if parts = append(parts, before); !found {
			return parts
		}
		key, rest, _ := bytes.Cut(after, []byte(`"`))
		parts, line = append(parts, s.held[string(key)]), rest
		delete(s.held, string(key))
	}
}
