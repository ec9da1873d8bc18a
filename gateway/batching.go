package gateway

import (
	"net"
	"sync"
)

const (
	// Up to minBatch, net/http's own buffer sends a header and body in one write.
	minBatch = 3 << 10
	maxBatch = 256 << 10
)

// batchingConn lies beneath TLS, which makes a system call for every 16 KB
// record. Between hold and release, it gathers the records into large writes.
type batchingConn struct {
	net.Conn

	mu    sync.Mutex // TLS can also write while it reads
	batch *[]byte    // nil unless held
}

var batches = sync.Pool{New: func() any { return new([]byte) }}

func (c *batchingConn) hold() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.batch = batches.Get().(*[]byte)
}

func (c *batchingConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.batch == nil {
		return c.Conn.Write(p)
	}
	if len(*c.batch)+len(p) > maxBatch {
		if err := c.flush(); err != nil {
			return 0, err
		}
	}
	*c.batch = append(*c.batch, p...)
	return len(p), nil
}

func (c *batchingConn) release() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.flush() != nil {
		_ = c.Close() // the layers above believe that it was all sent
	}
	batches.Put(c.batch)
	c.batch = nil
}

func (c *batchingConn) flush() error {
	_, err := c.Conn.Write(*c.batch)
	*c.batch = (*c.batch)[:0]
	return err
}
