package certs

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"testing"
	"time"

	"mcpdb/db/postgres/pgtest"
	"mcpdb/gateway/certs/acmetest"
)

const domain = "mcp.example.test"

func listen(t *testing.T) (net.Listener, int) {
	t.Helper()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	check(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	return listener, listener.Addr().(*net.TCPAddr).Port
}

// serve opens a source and shakes hands with it, as a gateway would.
func serve(t *testing.T, listener net.Listener, stateDir string, options ACME) (source *Source, stop func()) {
	t.Helper()
	config := Config{StateDir: stateDir, ACME: &options, Listener: listener.Addr()}
	source, err := Open(t.Context(), config, slog.New(slog.DiscardHandler))
	check(t, err)
	server := &http.Server{Handler: http.NotFoundHandler(), ReadHeaderTimeout: time.Minute, ErrorLog: log.New(io.Discard, "", 0)}
	go server.Serve(tls.NewListener(listener, source.TLSConfig())) //nolint:errcheck // it ends with the listener
	stop = sync.OnceFunc(source.Close)
	t.Cleanup(stop)
	return source, stop
}

// awaitCertificate returns the first valid certificate served that is not old.
func awaitCertificate(t *testing.T, listener net.Listener, ca *acmetest.CA, old *x509.Certificate) *x509.Certificate {
	t.Helper()
	dialer := tls.Dialer{Config: &tls.Config{ServerName: domain, RootCAs: ca.Roots, NextProtos: []string{"h2"}}}
	var err error
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		var conn net.Conn
		if conn, err = dialer.DialContext(t.Context(), "tcp", listener.Addr().String()); err != nil {
			continue
		}
		state := conn.(*tls.Conn).ConnectionState()
		check(t, conn.Close())
		wantEqual(t, "protocol", "h2", state.NegotiatedProtocol)
		if leaf := state.PeerCertificates[0]; !leaf.Equal(old) {
			return leaf
		}
	}
	t.Fatal("no new certificate; the last handshake gave", err)
	return nil
}

func TestACMEIssuesAndRenews(t *testing.T) {
	listener, port := listen(t)
	ca := acmetest.Start(t, 0, port, 9*time.Second)
	source, _ := serve(t, listener, t.TempDir(), ACME{Domains: []string{domain}, CA: ca.Directory, CARoot: ca.RootFile, checkEvery: time.Second})

	first := awaitCertificate(t, listener, ca, nil)
	second := awaitCertificate(t, listener, ca, first)
	if !second.NotAfter.After(first.NotAfter) || source.Expiry().Before(second.NotAfter) {
		t.Errorf("the certificates expire at %v and %v, and the source says %v", first.NotAfter, second.NotAfter, source.Expiry())
	}
}

func TestACMEOverHTTPThenFromStorage(t *testing.T) {
	httpPort, err := pgtest.FreePort()
	check(t, err)
	// The CA's TLS challenge meets a listener that hangs up, as behind a balancer that does not pass it.
	deadEnd, deadPort := listen(t)
	go func() {
		for conn, err := deadEnd.Accept(); err == nil; conn, err = deadEnd.Accept() {
			_ = conn.Close()
		}
	}()
	ca, stateDir := acmetest.Start(t, httpPort, deadPort, 90*day), t.TempDir()
	options := ACME{Domains: []string{domain}, Email: "ops@example.test", CA: ca.Directory, CARoot: ca.RootFile, HTTPListen: fmt.Sprint("127.0.0.1:", httpPort)}
	listener, _ := listen(t)
	_, stop := serve(t, listener, stateDir, options)
	issued := awaitCertificate(t, listener, ca, nil)
	stop()

	listener, _ = listen(t)
	restarted, _ := serve(t, listener, stateDir, options)
	wantEqual(t, "expiry as soon as it is open", issued.NotAfter, restarted.Expiry())
	wantEqual(t, "certificate", issued.Raw, awaitCertificate(t, listener, ca, nil).Raw)
}

func TestReplicasShareChallengesAndCertificates(t *testing.T) {
	reached, port := listen(t)
	unreached, _ := listen(t)
	ca, stateDir := acmetest.Start(t, 0, port, 90*day), t.TempDir()
	options := ACME{Domains: []string{domain}, CA: ca.Directory, CARoot: ca.RootFile}
	// The first to start asks for the certificate, and the CA's challenge comes to the other.
	serve(t, unreached, stateDir, options)
	serve(t, reached, stateDir, options)
	wantEqual(t, "certificate", awaitCertificate(t, unreached, ca, nil).Raw, awaitCertificate(t, reached, ca, nil).Raw)
}

func TestACMEThatIsDownStopsNothing(t *testing.T) {
	listener, _ := listen(t)
	closed, port := listen(t)
	check(t, closed.Close())
	source, stop := serve(t, listener, t.TempDir(), ACME{Domains: []string{domain}, CA: fmt.Sprintf("https://127.0.0.1:%d/dir", port)})
	wantEqual(t, "expiry", time.Time{}, source.Expiry())
	stop()
}
