//go:build linux

package main

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"time"

	"mcpdb/runtime/socket"
)

// connection is a client that does as little as it can, because it shares the
// cores with what it measures.
type connection interface {
	// roundTrip returns the reply's body in buffer's memory, if that is large enough.
	roundTrip(r request, buffer []byte) (status int, body []byte, err error)
	close()
}

// dial opens a connection that fails after lifetime, or when ctx ends.
func (e endpoint) dial(ctx context.Context, lifetime time.Duration) (connection, error) {
	if e.shared != nil {
		return e.shared, nil
	}
	conn, err := (&net.Dialer{Timeout: patience}).DialContext(ctx, "tcp", e.address)
	if err != nil {
		return nil, err
	}
	conn = socket.Direct(conn)
	context.AfterFunc(ctx, func() { _ = conn.Close() })
	if err := conn.SetDeadline(time.Now().Add(lifetime)); err != nil || e.caFile == "" {
		return &http1{conn, bufio.NewReader(conn)}, err
	}
	config, err := e.tlsConfig()
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	secure := tls.Client(&wideReads{conn, bufio.NewReaderSize(conn, 256<<10)}, config)
	return &http1{secure, bufio.NewReader(secure)}, secure.HandshakeContext(ctx)
}

func (e endpoint) tlsConfig() (*tls.Config, error) {
	ca, err := os.ReadFile(e.caFile)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(ca)
	return &tls.Config{RootCAs: roots, ServerName: "127.0.0.1", MinVersion: tls.VersionTLS13}, err
}

// wideReads spares TLS a system call for each record.
type wideReads struct {
	net.Conn
	reader *bufio.Reader
}

func (c *wideReads) Read(p []byte) (int, error) { return c.reader.Read(p) }

type http1 struct {
	socket net.Conn
	reader *bufio.Reader
}

func (c *http1) roundTrip(r request, buffer []byte) (int, []byte, error) {
	if _, err := c.socket.Write(r.http1); err != nil {
		return 0, nil, err
	}
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return 0, nil, err
	}
	body, err := readAll(response.Body, buffer)
	return response.StatusCode, body, errors.Join(err, response.Body.Close())
}

func (c *http1) close() { _ = c.socket.Close() }

func readAll(r io.Reader, buffer []byte) ([]byte, error) {
	body := bytes.NewBuffer(buffer[:0])
	_, err := body.ReadFrom(r)
	return body.Bytes(), err
}

// http2 is Go's own client, with every caller on one connection.
type http2 struct {
	ctx context.Context
	*http.ClientConn
}

func (e endpoint) overHTTP2(ctx context.Context) (endpoint, error) {
	config, err := e.tlsConfig()
	if err != nil {
		return e, err
	}
	transport := &http.Transport{TLSClientConfig: config, Protocols: new(http.Protocols)}
	transport.Protocols.SetHTTP2(true)
	conn, err := transport.NewClientConn(ctx, "https", e.address)
	if err == nil {
		context.AfterFunc(ctx, func() { _ = conn.Close() })
	}
	e.shared = http2{ctx, conn}
	return e, err
}

func (c http2) roundTrip(r request, buffer []byte) (int, []byte, error) {
	out, err := http.ReadRequest(bufio.NewReaderSize(bytes.NewReader(r.http1), 512))
	if err != nil {
		return 0, nil, err
	}
	out.URL.Scheme, out.URL.Host = "https", out.Host
	response, err := c.RoundTrip(out.WithContext(c.ctx))
	if err != nil {
		return 0, nil, err
	}
	body, err := readAll(response.Body, buffer)
	return response.StatusCode, body, errors.Join(err, response.Body.Close())
}

func (http2) close() {}

// stdio is a program's pipes, for one caller.
type stdio struct {
	in  io.Writer
	out *bufio.Reader
}

// overStdio starts a program, which lasts as long as the trial.
func (t *trial) overStdio(cmd *exec.Cmd, d dialect) (endpoint, error) {
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		return endpoint{}, fmt.Errorf("%s: %w", cmd, err)
	}
	t.processes.Go(func() {
		<-t.ctx.Done()
		_ = cmd.Wait() // an early exit shows as a failed call
	})
	return endpoint{shared: stdio{in, bufio.NewReaderSize(out, 256<<10)}, pids: []int{cmd.Process.Pid}, dialect: d}, nil
}

func (c stdio) roundTrip(r request, buffer []byte) (int, []byte, error) {
	_, err := io.WriteString(c.in, r.body)
	for body := buffer[:0]; err == nil || errors.Is(err, bufio.ErrBufferFull); {
		var part []byte
		part, err = c.out.ReadSlice('\n')
		if body = append(body, part...); err == nil {
			return http.StatusOK, body, nil
		}
	}
	return 0, nil, err
}

func (stdio) close() {}
