package link

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"

	"mcpdb/runtime/socket"
)

// Errors from [Client.Do].
var (
	// ErrClosed means that the request was not sent.
	ErrClosed = errors.New("the server is not running")
	// ErrLost means that the request may have run.
	ErrLost = errors.New("the server stopped before it answered")
)

// Client is the gateway's end of a link. It is safe for concurrent use.
type Client struct {
	writer frameWriter
	done   chan struct{}

	mu      sync.Mutex
	last    uint64
	waiting map[uint64]chan *frame // nil once the link is down
}

// exchange holds the memory of one call, for the next to reuse.
type exchange struct {
	out    frame
	reply  Reply
	answer chan *frame
}

var (
	frames    = sync.Pool{New: func() any { return new(frame) }}
	exchanges = sync.Pool{New: func() any { return &exchange{answer: make(chan *frame, 1)} }}
)

// NewClient waits until the server at the other end of conn is ready. Set a
// deadline on conn to bound the wait. Closing conn ends the client and the server.
func NewClient(conn net.Conn) (*Client, error) {
	conn = socket.Direct(conn)
	reader := bufio.NewReaderSize(conn, bufferSize)
	var first frame
	if err := readFrame(reader, &first); err != nil {
		return nil, fmt.Errorf("wait for the server: %w", err)
	}
	if first.kind != frameReady {
		return nil, errMalformed
	}
	c := &Client{writer: frameWriter{conn: conn}, done: make(chan struct{}), waiting: map[uint64]chan *frame{}}
	go c.dispatch(reader)
	return c, nil
}

// Done is closed once the link is down, and Do returns [ErrClosed].
func (c *Client) Done() <-chan struct{} { return c.done }

// Do sends req and passes the reply to use, which must not keep it. If ctx ends
// first, Do cancels the call but still waits for the reply, since that holds the
// audit record.
func (c *Client) Do(ctx context.Context, req *Request, use func(*Reply)) error {
	x := exchanges.Get().(*exchange)
	defer exchanges.Put(x)
	call, ok := c.register(x.answer)
	if !ok {
		return ErrClosed
	}
	x.out = frame{kind: frameRequest, call: call, head: req.appendHead(x.out.head[:0]), body: req.Body}
	c.writer.send(&x.out)
	x.out.body = nil

	var in *frame
	select {
	case in = <-x.answer:
	case <-ctx.Done():
		c.writer.send(&frame{kind: frameCancel, call: call})
		in = <-x.answer
	}
	if in == nil {
		return ErrLost
	}
	defer frames.Put(in)
	if err := x.reply.parse(in); err != nil {
		return errors.Join(ErrLost, err)
	}
	use(&x.reply)
	return nil
}

// Stats asks for the figures of the server's pool. That waits for no call and no
// database, so a server that does not answer has hung. Unlike [Client.Do], it
// returns as soon as ctx ends.
func (c *Client) Stats(ctx context.Context) (stats PoolStats, err error) {
	answer := make(chan *frame, 1)
	call, ok := c.register(answer)
	if !ok {
		return stats, ErrClosed
	}
	go c.writer.send(&frame{kind: frameStats, call: call}) // a hung server may not be reading
	select {
	case <-ctx.Done():
		return stats, ctx.Err()
	case in := <-answer:
		if in == nil {
			return stats, ErrLost
		}
		defer frames.Put(in)
		err = stats.parse(in)
		return stats, err
	}
}

func (c *Client) register(answer chan *frame) (call uint64, ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == nil {
		return 0, false
	}
	c.last++
	c.waiting[c.last] = answer
	return c.last, true
}

// dispatch hands each reply to its caller until the link goes down.
func (c *Client) dispatch(reader *bufio.Reader) {
	for {
		in := frames.Get().(*frame)
		if readFrame(reader, in) != nil || in.kind != frameReply && in.kind != frameStats {
			break
		}
		c.mu.Lock()
		answer := c.waiting[in.call]
		delete(c.waiting, in.call)
		c.mu.Unlock()
		if answer != nil {
			answer <- in
		}
	}
	_ = c.writer.conn.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, answer := range c.waiting {
		answer <- nil
	}
	c.waiting = nil
	close(c.done)
}
