// Package certfile serves a TLS certificate from files that someone else renews.
package certfile

import (
	"bytes"
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"
)

// checkEvery is the least time between two looks at the files.
const checkEvery = time.Second

// Parse makes a certificate of the contents of a [Pair]'s files.
type Parse func(contents [][]byte) (tls.Certificate, error)

// Pair is a certificate and its key. It is safe for concurrent use, and runs nothing
// in the background: a handshake notices that the files have changed.
type Pair struct {
	files []string
	parse Parse
	log   *slog.Logger

	mu          sync.Mutex
	checked     time.Time
	contents    [][]byte
	certificate *tls.Certificate
	failure     string // the last one logged
}

// Open reads a PEM chain and its key, which may be in one file.
func Open(certFile, keyFile string, log *slog.Logger) (*Pair, error) {
	return OpenWith(func(contents [][]byte) (tls.Certificate, error) {
		bom := []byte("\ufeff")
		return tls.X509KeyPair(bytes.TrimPrefix(contents[0], bom), bytes.TrimPrefix(contents[1], bom))
	}, log, certFile, keyFile)
}

// OpenWith is [Open] for another format, such as a keystore. parse must set the Leaf.
func OpenWith(parse Parse, log *slog.Logger, files ...string) (*Pair, error) {
	p := &Pair{files: files, parse: parse, log: log, checked: time.Now()}
	return p, p.load()
}

func (p *Pair) load() error {
	contents := make([][]byte, len(p.files))
	for i, file := range p.files {
		var err error
		if contents[i], err = os.ReadFile(file); err != nil {
			return err
		}
	}
	if slices.EqualFunc(contents, p.contents, bytes.Equal) {
		return nil
	}
	certificate, err := p.parse(contents)
	if err != nil {
		return fmt.Errorf("certificate %s: %w", p.files[0], err)
	}
	if expiry := certificate.Leaf.NotAfter; time.Now().After(expiry) {
		p.log.Error("the certificate has expired, and clients will refuse it", "file", p.files[0], "expired", expiry)
	} else if p.certificate != nil {
		p.log.Info("serving a new certificate", "file", p.files[0], "expires", expiry)
	}
	p.contents, p.certificate = contents, &certificate
	return nil
}

// GetCertificate returns the latest certificate that could be read. Files that are
// missing, half written or at odds with each other leave the earlier one in use.
func (p *Pair) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if now := time.Now(); now.Sub(p.checked) >= checkEvery {
		p.checked = now
		if err := p.load(); err == nil {
			p.failure = ""
		} else if err.Error() != p.failure {
			p.failure = err.Error()
			p.log.Error("still serving the earlier certificate", "cause", err)
		}
	}
	return p.certificate, nil
}

// TLSConfig returns the settings for every TLS listener, with HTTP/2 offered.
func TLSConfig(getCertificate func(*tls.ClientHelloInfo) (*tls.Certificate, error)) *tls.Config {
	return &tls.Config{
		GetCertificate: getCertificate,
		MinVersion:     tls.VersionTLS12,
		NextProtos:     []string{"h2", "http/1.1"},
		// Small first records help a browser to paint. A reply is of use only whole.
		DynamicRecordSizingDisabled: true,
	}
}
