//go:build !race

package socket

import (
	"io"
	"net"
	"os"
	"sync"
	"syscall"
	"unsafe"
)

// Direct returns conn with cheaper reads and writes. conn must be a TCP or Unix stream socket of package net.
func Direct(conn net.Conn) net.Conn {
	system, ok := conn.(syscall.Conn)
	if !ok {
		return conn
	}
	raw, err := system.SyscallConn()
	if err != nil {
		return conn
	}
	c := &direct{Conn: conn, raw: raw}
	c.in.try, c.out.try = c.in.read, c.out.write
	return c
}

type direct struct {
	net.Conn
	raw     syscall.RawConn
	in, out transfer
}

// transfer is the read or write under way. It is kept between them so that none allocates.
type transfer struct {
	sync.Mutex
	try   func(fd uintptr) (finished bool)
	data  []byte
	done  int
	errno syscall.Errno
}

func (c *direct) Read(p []byte) (int, error) {
	n, err := c.in.run("read", c.raw.Read, p)
	if n == 0 && err == nil && len(p) > 0 {
		return 0, io.EOF
	}
	return n, err
}

func (c *direct) Write(p []byte) (int, error) { return c.out.run("write", c.raw.Write, p) }

func (t *transfer) run(op string, poll func(func(uintptr) bool) error, p []byte) (int, error) {
	t.Lock()
	defer t.Unlock()
	t.data, t.done, t.errno = p, 0, 0
	err := poll(t.try)
	if t.data = nil; err == nil && t.errno != 0 {
		err = &net.OpError{Op: op, Net: "socket", Err: os.NewSyscallError(op, t.errno)}
	}
	return t.done, err
}

func (t *transfer) read(fd uintptr) bool {
	t.call(syscall.SYS_READ, fd)
	return t.errno != syscall.EAGAIN
}

func (t *transfer) write(fd uintptr) bool {
	for t.errno = 0; t.done < len(t.data) && t.errno == 0; {
		t.call(syscall.SYS_WRITE, fd)
	}
	return t.errno != syscall.EAGAIN
}

func (t *transfer) call(trap, fd uintptr) {
	for rest := t.data[t.done:]; ; {
		var n uintptr
		if n, _, t.errno = syscall.RawSyscall(trap, fd, uintptr(unsafe.Pointer(unsafe.SliceData(rest))), uintptr(len(rest))); t.errno == 0 {
			t.done += int(n)
		}
		if t.errno != syscall.EINTR {
			return
		}
	}
}
