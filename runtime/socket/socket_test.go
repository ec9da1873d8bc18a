package socket

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"syscall"
	"testing"
	"time"
)

func pair(t *testing.T) (ours net.Conn, theirs *net.TCPConn) {
	t.Helper()
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	theirs, dialErr := net.DialTCP("tcp", nil, listener.Addr().(*net.TCPAddr))
	ours, acceptErr := listener.Accept()
	if err := errors.Join(dialErr, acceptErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = ours.Close(), theirs.Close() })
	return Direct(ours), theirs
}

func TestMoreThanTheBuffersHoldArrivesWhole(t *testing.T) {
	ours, theirs := pair(t)
	sent := make([]byte, 32<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	go func() {
		_, _ = io.CopyN(theirs, theirs, int64(len(sent)))
		_ = theirs.Close()
	}()
	written := make(chan int)
	go func() {
		n, _ := ours.Write(sent)
		written <- n
	}()
	got, err := io.ReadAll(ours)
	if n := <-written; err != nil || n != len(sent) || !bytes.Equal(got, sent) {
		t.Errorf("wrote %d and read back %d of %d bytes: %v", n, len(got), len(sent), err)
	}
}

func TestErrorsAreThoseOfPackageNet(t *testing.T) {
	read := func(conn net.Conn) error { _, err := conn.Read(make([]byte, 1)); return err }
	want := func(what string, got, want error) {
		t.Helper()
		if !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", what, got, want)
		}
	}
	ours, theirs := pair(t)
	_, err := ours.Read(nil)
	want("a read of nothing", err, nil)

	_ = ours.SetDeadline(time.Now().Add(10 * time.Millisecond))
	want("a read past its deadline", read(ours), os.ErrDeadlineExceeded)
	_ = ours.SetDeadline(time.Now().Add(10 * time.Millisecond))
	_, err = ours.Write(make([]byte, 64<<20))
	want("a write that no one reads", err, os.ErrDeadlineExceeded)
	if timeout, ok := errors.AsType[net.Error](err); !ok || !timeout.Timeout() {
		t.Errorf("%v is not a timeout", err)
	}

	_ = ours.SetDeadline(time.Time{})
	_ = theirs.Close() // with bytes unread
	want("a read after a reset", read(ours), syscall.ECONNRESET)
	_, err = ours.Write([]byte("x"))
	want("a write after a reset", err, syscall.EPIPE)

	ours, _ = pair(t)
	time.AfterFunc(10*time.Millisecond, func() { _ = ours.Close() })
	want("a read that Close cuts short", read(ours), net.ErrClosed)
}
