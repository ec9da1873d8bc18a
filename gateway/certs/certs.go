// Package certs gives the gateway its TLS certificate and keeps it renewed: from
// an ACME CA, from the operator's own files, or from a local CA.
//
// Start with [Open]. A [Source] is safe for concurrent use, and several gateways
// may share a state folder.
package certs

import (
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"time"

	"mcpdb/runtime/certfile"
)

// Config chooses a source: ACME if that is set, else the files, else the local CA.
type Config struct {
	StateDir string   // must exist
	Names    []string // the host names and addresses that the local CA vouches for
	CertFile string
	KeyFile  string
	ACME     *ACME
	// Listener is the address that the gateway is listening on already. An ACME CA's challenges arrive there.
	Listener net.Addr
}

// Source supplies the certificate for each handshake.
type Source struct {
	tls  *tls.Config
	acme *acmeSource
}

// Open does not wait for an ACME CA, which will call back before it issues anything.
// Handshakes fail until it has.
func Open(ctx context.Context, config Config, log *slog.Logger) (*Source, error) {
	switch {
	case config.ACME != nil:
		source, err := openACME(ctx, config, log)
		if err != nil {
			return nil, fmt.Errorf("ACME: %w", err)
		}
		return &Source{tls: source.tlsConfig(), acme: source}, nil
	case config.CertFile != "":
		pair, err := certfile.Open(config.CertFile, config.KeyFile, log)
		if err != nil {
			return nil, err
		}
		return &Source{tls: certfile.TLSConfig(pair.GetCertificate)}, nil
	}
	ca, err := openLocalCA(config.StateDir, config.Names, log)
	if err != nil {
		return nil, fmt.Errorf("local CA: %w", err)
	}
	return &Source{tls: certfile.TLSConfig(ca.GetCertificate)}, nil
}

// TLSConfig returns the settings for the gateway's listener.
func (s *Source) TLSConfig() *tls.Config { return s.tls }

// Expiry returns when the first certificate expires, or the zero time while one has yet to be issued.
// Readiness must not wait for that, or a balancer would keep the CA's challenge away.
func (s *Source) Expiry() time.Time {
	if s.acme != nil {
		return s.acme.expiry()
	}
	certificate, err := s.tls.GetCertificate(nil)
	if err != nil {
		return time.Time{}
	}
	return certificate.Leaf.NotAfter
}

// Close stops renewing.
func (s *Source) Close() {
	if s.acme != nil {
		s.acme.close()
	}
}
