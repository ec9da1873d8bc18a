package search

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"strconv"
)

const (
	blockSize = 128 << 10
	maxLine   = 64 << 20
)

// block is some whole lines of a file.
type block struct {
	file     string
	offset   int64
	size     int
	line     int   // the number of the first
	earliest int64 // of the times that are asked for
	wanted   bool  // it has such a time, or a line with no time
}

// index appends the blocks of a file that may hold a match.
func (s *searcher) index(ctx context.Context, blocks []block, name string) ([]block, error) {
	file, err := os.Open(name)
	if err != nil {
		return blocks, err
	}
	defer file.Close() //nolint:errcheck // only read
	reader := bufio.NewReaderSize(file, blockSize)
	b := block{file: name, line: 1, earliest: math.MaxInt64}
	for number := 1; err == nil; number++ {
		var line []byte
		var size int
		line, size, err = s.readLine(reader)
		if size > maxLine {
			s.skipped(damaged(name, number))
		} else {
			b.size += size
			s.note(&b, trim(line))
			size = 0
		}
		if b.size >= blockSize || size > 0 || err != nil {
			if b.wanted {
				blocks = append(blocks, b)
			}
			b = block{file: name, offset: b.offset + int64(b.size+size), line: number + 1, earliest: math.MaxInt64}
			err = errors.Join(err, ctx.Err())
		}
	}
	if errors.Is(err, io.EOF) {
		return blocks, nil
	}
	return blocks, err
}

// readLine returns all of a line's size, and no more than about maxLine of it.
func (s *searcher) readLine(reader *bufio.Reader) (line []byte, size int, err error) {
	s.text = s.text[:0]
	for {
		line, err = reader.ReadSlice('\n')
		if size += len(line); size <= maxLine {
			s.text = append(s.text, line...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return s.text, size, err
		}
	}
}

func (s *searcher) note(b *block, line []byte) {
	if len(line) == 0 {
		return
	}
	at, err := quickTime(line)
	if err != nil {
		at, _, err = s.match(line)
	}
	if err != nil {
		b.wanted = true // to be reported
	} else if s.covers(at) {
		b.wanted, b.earliest = true, min(b.earliest, at)
	}
}

// quickTime reads the time from where a trail puts it.
func quickTime(line []byte) (int64, error) {
	const idEnd = len(`{"id":"01234567-0123-0123-0123-0123456789ab"`)
	rest, ok := bytes.CutPrefix(line[min(idEnd, len(line)):], []byte(`,"ts":`))
	if end := bytes.IndexByte(rest, ','); ok && end > 0 {
		return strconv.ParseInt(string(rest[:end]), 10, 64)
	}
	return 0, errDamaged
}

// trim allows for a file that an editor has saved.
func trim(line []byte) []byte { return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))) }
