// Package search finds records in the files of an audit trail, and shows them.
//
// A record is written when its call ends, by any of several processes, so the
// files are only roughly in order. [Run] first notes the earliest time in each
// block of lines, and then reads the blocks in that order. It holds only the
// matches that a later block could still precede, however long the trail is.
package search

import (
	"bytes"
	"cmp"
	"container/heap"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mcpdb/runtime/trail"
)

// Run passes each line that matches q to found, earliest first. It passes to
// skipped whatever it cannot read, and goes on.
func Run(ctx context.Context, dir string, q *Query, found func(line []byte) error, skipped func(error)) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	s := &searcher{matcher: newMatcher(q), skipped: skipped}
	var blocks []block
	files := 0
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		if !strings.Contains(entry.Name(), ".jsonl") || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		files++
		if end, ours := trail.End(entry.Name()); ours && !end.After(q.Since) {
			continue
		}
		if !strings.HasSuffix(name, ".jsonl") {
			skipped(fmt.Errorf("%q: only files that end in .jsonl are searched", name))
			continue
		}
		if blocks, err = s.index(ctx, blocks, name); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			skipped(err)
		}
	}
	if files == 0 {
		return fmt.Errorf("%s holds no audit files (*.jsonl)", dir)
	}

	slices.SortStableFunc(blocks, func(a, b block) int { return cmp.Compare(a.earliest, b.earliest) })
	for _, b := range blocks {
		if err := cmp.Or(ctx.Err(), s.release(b.earliest, found)); err != nil {
			return err
		}
		if err := s.scan(b); err != nil {
			skipped(err)
		}
	}
	return s.release(math.MaxInt64, found)
}

type searcher struct {
	*matcher
	skipped func(error)
	text    []byte
	held    matches
	seen    int
}

// scan holds the matches of one block.
func (s *searcher) scan(b block) error {
	file, err := os.Open(b.file)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	s.text = slices.Grow(s.text[:0], b.size+1)[:b.size+1]
	n, err := file.ReadAt(s.text, b.offset)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	text := s.text[:min(n, b.size)]
	if n > b.size { // a line that has grown since it was indexed was still being written
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	number := b.line
	for line := range bytes.Lines(text) {
		if line = trim(line); len(line) > 0 {
			if at, matched, err := s.match(line); err != nil {
				s.skipped(damaged(b.file, number))
			} else if matched {
				s.seen++
				heap.Push(&s.held, &match{at, s.seen, bytes.Clone(line)})
			}
		}
		number++
	}
	return nil
}

func damaged(file string, line int) error {
	return fmt.Errorf("%q line %d is not a whole audit record", file, line)
}

// release passes on the matches up to a time.
func (s *searcher) release(until int64, found func([]byte) error) error {
	for len(s.held) > 0 && s.held[0].at <= until {
		if err := found(heap.Pop(&s.held).(*match).line); err != nil {
			return err
		}
	}
	return nil
}

type match struct {
	at    int64
	order int
	line  []byte
}

// matches is a heap with the earliest on top.
type matches []*match

func (m matches) Len() int      { return len(m) }
func (m matches) Swap(i, j int) { m[i], m[j] = m[j], m[i] }
func (m matches) Less(i, j int) bool {
	return m[i].at < m[j].at || m[i].at == m[j].at && m[i].order < m[j].order
}
func (m *matches) Push(x any) { *m = append(*m, x.(*match)) }
func (m *matches) Pop() any {
	last := len(*m) - 1
	top := (*m)[last]
	(*m)[last], *m = nil, (*m)[:last]
	return top
}
