package link

import (
	"bufio"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"syscall"

	"mcpdb/runtime/socket"
)

// Handler answers one request. The reply comes empty, with room left from
// earlier calls, and neither it nor the request may be kept.
type Handler func(ctx context.Context, req *Request, reply *Reply)

// idleWorkers bounds the goroutines kept between calls. A kept one has its stack
// grown already.
const idleWorkers = 64

// Serve answers requests on conn until the gateway closes it. It then cancels
// the calls that are still running, and waits for them. It answers
// [Client.Stats] from stats, which must not wait for the database.
func Serve(conn net.Conn, handle Handler, stats func() PoolStats) error {
	conn = socket.Direct(conn)
	s := &session{
		writer:  frameWriter{conn: conn},
		handle:  handle,
		stats:   stats,
		running: map[uint64]context.CancelFunc{},
		idle:    make(chan *job),
		spare:   make(chan struct{}, idleWorkers),
	}
	s.writer.send(&frame{kind: frameReady})
	err := s.read(bufio.NewReaderSize(conn, bufferSize))

	s.mu.Lock()
	for _, cancel := range s.running {
		cancel()
	}
	s.mu.Unlock()
	close(s.idle)
	s.workers.Wait()
	if errors.Is(err, io.EOF) || errors.Is(err, net.ErrClosed) || errors.Is(err, syscall.ECONNRESET) {
		return nil
	}
	return err
}

type session struct {
	writer  frameWriter
	handle  Handler
	stats   func() PoolStats
	idle    chan *job     // received from by workers between calls
	spare   chan struct{} // one token for each such worker
	workers sync.WaitGroup

	mu      sync.Mutex
	running map[uint64]context.CancelFunc
}

// job holds the memory of one call, for the next to reuse.
type job struct {
	ctx     context.Context
	in, out frame
	request Request
	reply   Reply
}

var jobs = sync.Pool{New: func() any { return new(job) }}

func (s *session) read(reader *bufio.Reader) error {
	for {
		j := jobs.Get().(*job)
		if err := readFrame(reader, &j.in); err != nil {
			return err
		}
		switch j.in.kind {
		case frameCancel:
			s.end(j.in.call)
			jobs.Put(j)
		case frameStats:
			s.workers.Go(func() {
				stats := s.stats()
				s.writer.send(&frame{kind: frameStats, call: j.in.call, head: stats.appendHead(nil)})
			})
		case frameRequest:
			if err := j.request.parse(&j.in); err != nil {
				return err
			}
			s.start(j)
		default:
			return errMalformed
		}
	}
}

func (s *session) start(j *job) {
	s.mu.Lock()
	j.ctx, s.running[j.in.call] = context.WithCancel(context.Background())
	s.mu.Unlock()
	select {
	case s.idle <- j:
	default:
		s.workers.Go(func() { s.work(j) })
	}
}

func (s *session) end(call uint64) {
	s.mu.Lock()
	cancel := s.running[call]
	delete(s.running, call)
	s.mu.Unlock()
	if cancel != nil {
		cancel()
	}
}

func (s *session) work(j *job) {
	for j != nil {
		reply := &j.reply
		*reply = Reply{Header: reply.Header[:0], Audit: reply.Audit[:0], Body: Recycle(reply.Body)}
		s.handle(j.ctx, &j.request, reply)
		s.end(j.in.call)
		j.out = frame{kind: frameReply, call: j.in.call, head: reply.appendHead(j.out.head[:0]), body: reply.Body}
		s.writer.send(&j.out)
		jobs.Put(j)

		select {
		case s.spare <- struct{}{}:
			j = <-s.idle
			<-s.spare
		default:
			return
		}
	}
}
