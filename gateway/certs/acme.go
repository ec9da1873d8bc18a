package certs

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/caddyserver/certmagic"
	"github.com/mholt/acmez/v3"

	"mcpdb/runtime/certfile"
)

// ACME says which certificates to ask of which CA. Asking agrees to its terms.
type ACME struct {
	Domains []string
	Email   string
	CA      string // the directory's URL; "" for Let's Encrypt
	CARoot  string // a PEM file that vouches for the CA's own TLS; "" for the system's roots
	// HTTPListen is where to answer HTTP-01 challenges, if anywhere. TLS-ALPN-01 is always on.
	HTTPListen string

	// checkEvery is how often renewal is considered; zero for certmagic's ten minutes.
	checkEvery time.Duration
}

// obtainAgain is the pause after certmagic, which backs off by itself, has given a name up.
const obtainAgain = 15 * time.Minute

// acmeSource keeps its account, certificates and open challenges in the state
// folder, so any gateway that shares the folder can answer for another.
type acmeSource struct {
	domains []string
	cache   *certmagic.Cache
	magic   *certmagic.Config
	stop    context.CancelFunc
	running sync.WaitGroup
}

func openACME(ctx context.Context, config Config, log *slog.Logger) (*acmeSource, error) {
	options, logger := config.ACME, zapTo(log)
	roots, err := readRoots(options.CARoot)
	if err != nil {
		return nil, err
	}
	// certmagic binds these ports for a challenge unless it finds them taken, as they are by us.
	listener := config.Listener.(*net.TCPAddr)
	template := certmagic.ACMEIssuer{
		CA: cmp.Or(options.CA, certmagic.LetsEncryptProductionCA), Email: options.Email, Agreed: true, TrustedRoots: roots, Logger: logger,
		ListenHost: listener.IP.String(), AltTLSALPNPort: listener.Port, DisableHTTPChallenge: options.HTTPListen == "",
	}
	var plain net.Listener
	if options.HTTPListen != "" {
		if plain, err = new(net.ListenConfig).Listen(ctx, "tcp", options.HTTPListen); err != nil {
			return nil, fmt.Errorf(`%w; free that address, or change "http_listen"`, err)
		}
		template.AltHTTPPort = plain.Addr().(*net.TCPAddr).Port
	}

	s := &acmeSource{domains: options.Domains}
	s.cache = certmagic.NewCache(certmagic.CacheOptions{
		GetConfigForCert:   func(certmagic.Certificate) (*certmagic.Config, error) { return s.magic, nil },
		RenewCheckInterval: options.checkEvery,
		Logger:             logger,
	})
	s.magic = certmagic.New(s.cache, certmagic.Config{
		Storage:           &certmagic.FileStorage{Path: filepath.Join(config.StateDir, "acme")},
		DefaultServerName: options.Domains[0],
		OCSP:              certmagic.OCSPConfig{DisableStapling: true}, // public CAs are retiring it
		Logger:            logger,
	})
	issuer := certmagic.NewACMEIssuer(s.magic, template)
	s.magic.Issuers = []certmagic.Issuer{issuer}

	ctx, s.stop = context.WithCancel(context.WithoutCancel(ctx))
	if plain != nil {
		s.serveChallenges(ctx, plain, issuer)
	}
	for _, domain := range s.domains {
		// A stored certificate serves from the first handshake.
		if _, err := s.magic.CacheManagedCertificate(ctx, domain); err != nil {
			s.running.Go(func() { s.obtain(ctx, domain, log) })
		}
	}
	s.running.Go(func() { _ = s.cache.RenewManagedCertificates(ctx) }) // it may have expired meanwhile; failures are logged
	return s, nil
}

func readRoots(file string) (*x509.CertPool, error) {
	if file == "" {
		return nil, nil //nolint:nilnil // nil is the system's roots
	}
	text, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(bytes.TrimPrefix(text, []byte("\ufeff"))) {
		return nil, fmt.Errorf("%s holds no PEM certificate", file)
	}
	return roots, nil
}

// obtain gets a name's first certificate. The cache renews it from then on.
func (s *acmeSource) obtain(ctx context.Context, domain string, log *slog.Logger) {
	for {
		err := s.magic.ObtainCertAsync(ctx, domain)
		if err == nil {
			_, err = s.magic.CacheManagedCertificate(ctx, domain)
		}
		if err == nil || ctx.Err() != nil {
			return
		}
		log.Error("no certificate, so clients cannot connect", "domain", domain, "cause", err, "retry_in", obtainAgain)
		select {
		case <-time.After(obtainAgain):
		case <-ctx.Done():
		}
	}
}

// serveChallenges redirects nothing: a client that sends its token in the clear should fail, and be mended.
func (s *acmeSource) serveChallenges(ctx context.Context, listener net.Listener, issuer *certmagic.ACMEIssuer) {
	const timeout = 10 * time.Second
	server := &http.Server{
		Handler: issuer.HTTPChallengeHandler(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, "Not found. Use https.", http.StatusNotFound)
		})),
		ReadTimeout: timeout, WriteTimeout: timeout, MaxHeaderBytes: 8 << 10,
	}
	context.AfterFunc(ctx, func() { _ = server.Close() })
	s.running.Go(func() { _ = server.Serve(listener) })
}

func (s *acmeSource) tlsConfig() *tls.Config {
	config := certfile.TLSConfig(s.magic.GetCertificate)
	config.NextProtos = append(config.NextProtos, acmez.ACMETLS1Protocol)
	return config
}

func (s *acmeSource) expiry() time.Time {
	var expiries []time.Time
	for _, domain := range s.domains {
		var latest time.Time
		for _, certificate := range s.cache.AllMatchingCertificates(strings.ToLower(domain)) {
			if certificate.Leaf.NotAfter.After(latest) {
				latest = certificate.Leaf.NotAfter
			}
		}
		expiries = append(expiries, latest)
	}
	return slices.MinFunc(expiries, time.Time.Compare)
}

func (s *acmeSource) close() {
	s.stop()
	s.running.Wait()
	s.cache.Stop()
}
