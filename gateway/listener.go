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
)

// backlogGrace is how long connections that the system has taken get to be accepted.
const backlogGrace = 250 * time.Millisecond

// listener bounds the open connections. When it is full, a new one displaces the
// oldest that has never shown a credential, so idle strangers cannot keep callers out.
type listener struct {
	*net.TCPListener
	limit int

	mu        sync.Mutex
	open      int
	strangers list.List // of *connection, oldest first
}

// connection is one client's connection.
type connection struct {
	batchingConn
	listener *listener
	known    atomic.Bool
	place    *list.Element // among the strangers
	closing  sync.Once
}

func listen(ctx context.Context, address string, limit int) (*listener, error) {
	var config net.ListenConfig
	config.SetMultipathTCP(false) // it takes no socket filter
	socket, err := config.Listen(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	return &listener{TCPListener: socket.(*net.TCPListener), limit: limit}, nil
}

func (l *listener) Accept() (net.Conn, error) {
	for {
		socket, err := l.AcceptTCP()
		if err != nil {
			return nil, err
		}
		c := &connection{batchingConn: batchingConn{Conn: socket}, listener: l}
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
	if l.open++; l.open > l.limit {
		return l.strangers.Front().Value.(*connection)
	}
	return nil
}

func (l *listener) isEmpty() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.open == 0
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

// markKnown notes that the client has shown a credential.
func (c *connection) markKnown() {
	if c.known.Load() {
		return
	}
	c.known.Store(true)
	c.listener.mu.Lock()
	defer c.listener.mu.Unlock()
	c.listener.strangers.Remove(c.place)
}

func (c *connection) Close() error {
	c.closing.Do(func() {
		c.listener.mu.Lock()
		defer c.listener.mu.Unlock()
		c.listener.strangers.Remove(c.place)
		c.listener.open--
	})
	return c.Conn.Close()
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *connection) CloseWrite() error { return c.Conn.(*net.TCPConn).CloseWrite() }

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
