package gateway

import (
	"container/list"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"mcpdb/runtime/socket"
)

const (
	// backlogGrace is how long connections that the system has taken get to be accepted.
	backlogGrace = 250 * time.Millisecond
	// minRest is how long after its last call a connection may be displaced. Its reply has left by then.
	minRest = 10 * time.Second
	// maxSearch bounds the search for a connection at rest.
	maxSearch = 100
)

// listener bounds the open connections. When it is full, a new one displaces one
// that has made no call, or none lately, so holding connections keeps nobody out.
type listener struct {
	*net.TCPListener
	limit int

	mu                 sync.Mutex
	strangers, callers list.List // of *connection; strangers are oldest first
}

// connection is one client's connection.
type connection struct {
	batchingConn
	tcp      *net.TCPConn
	listener *listener
	place    *list.Element // in one of its lists, or nil once closed

	known    atomic.Bool // a call on it has been admitted
	calls    atomic.Int64
	lastCall atomic.Int64 // its end, since epoch
}

func listen(ctx context.Context, address string, limit int) (*listener, error) {
	var config net.ListenConfig
	config.SetMultipathTCP(false) // it takes no socket filter
	tcp, err := config.Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return &listener{TCPListener: tcp.(*net.TCPListener), limit: limit}, nil
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		tcp, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		c := &connection{batchingConn: batchingConn{Conn: socket.Direct(tcp)}, tcp: tcp, listener: l}
		displaced := l.add(c)
		if displaced != nil {
			_ = displaced.Close()
		}
		if displaced != c {
			return c, nil
		}
	}
}

// add returns the connection that must make room, if any. That may be c.
func (l *listener) add(c *connection) (displaced *connection) {
	l.mu.Lock()
	defer l.mu.Unlock()
	c.place = l.strangers.PushBack(c)
	if l.strangers.Len()+l.callers.Len() <= l.limit {
		return nil
	}
	// Newcomers need some room of their own, or each would displace the one before.
	if l.strangers.Len() <= 1+l.limit/10 {
		now := time.Since(epoch)
		for range min(maxSearch, l.callers.Len()) {
			caller := l.callers.Front().Value.(*connection)
			if caller.calls.Load() == 0 && now-time.Duration(caller.lastCall.Load()) > minRest {
				return caller
			}
			l.callers.MoveToBack(caller.place)
		}
	}
	return l.strangers.Front().Value.(*connection)
}

func (l *listener) isEmpty() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.strangers.Len()+l.callers.Len() == 0
}

// stopAccepting closes the listener. Closing resets the connections that wait in
// the backlog, whose clients could not tell whether their request ran, so it first
// lets that empty. Later clients are refused, which is safe to retry elsewhere.
func (l *listener) stopAccepting(ctx context.Context) {
	if ignoreNewConnections(l.TCPListener) {
		sleep(ctx, backlogGrace)
	}
	_ = l.Close()
}

// beginCall takes the listener's lock only for a connection's first.
func (c *connection) beginCall() {
	if c.calls.Add(1); c.known.Load() || c.known.Swap(true) {
		return
	}
	l := c.listener
	l.mu.Lock()
	defer l.mu.Unlock()
	if c.place != nil {
		l.strangers.Remove(c.place)
		c.place = l.callers.PushBack(c)
	}
}

func (c *connection) endCall() {
	c.lastCall.Store(int64(time.Since(epoch)))
	c.calls.Add(-1)
}

func (c *connection) Close() error {
	l := c.listener
	l.mu.Lock()
	if c.place != nil {
		l.strangers.Remove(c.place) // a list ignores an element of another
		l.callers.Remove(c.place)
		c.place = nil
	}
	l.mu.Unlock()
	return c.Conn.Close()
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *connection) CloseWrite() error { return c.tcp.CloseWrite() }

type connectionKey struct{}

func withConnection(ctx context.Context, conn net.Conn) context.Context {
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn()
	}
	return context.WithValue(ctx, connectionKey{}, conn)
}

func connectionOf(r *http.Request) *connection {
	return r.Context().Value(connectionKey{}).(*connection)
}
