package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/renameio/v2/maybe"

	"mcpdb/compiler/release"
)

const (
	day          = 24 * time.Hour
	rootLifetime = 3650 * day
	rootRenewal  = 365 * day // before it expires, at a start
	leafLifetime = 30 * day
	leafRenewal  = 10 * day // before it expires, at a handshake
	clockSkew    = time.Hour
)

// localCA signs the gateway's certificate itself. People add its root to their
// trust stores, so the root can vouch for the gateway's names and no others.
type localCA struct {
	file  string
	names []string
	key   *ecdsa.PrivateKey
	root  *x509.Certificate

	mu   sync.Mutex
	leaf *tls.Certificate // never stored
}

// RootFile returns where the local CA keeps its root, which clients must trust.
func RootFile(stateDir string) string { return filepath.Join(stateDir, "ca.pem") }

func openLocalCA(dir string, names []string, log *slog.Logger) (*localCA, error) {
	// Gateways that start together on one folder must agree on the key.
	lock := flock.New(filepath.Join(dir, "ca.lock"))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Unlock() //nolint:errcheck // the work is done by then

	key, err := loadCAKey(filepath.Join(dir, "ca.key"))
	if err != nil {
		return nil, err
	}
	ca := &localCA{file: RootFile(dir), names: names, key: key}
	if err := ca.loadRoot(log); err != nil {
		return nil, err
	}
	_, err = ca.GetCertificate(nil)
	return ca, err
}

func loadCAKey(file string) (*ecdsa.PrivateKey, error) {
	text, err := os.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return createCAKey(file)
	} else if err != nil {
		return nil, err
	}
	key, err := release.ParsePrivateKey(text)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged; restore it, or remove it and have clients trust the new ca.pem", file)
	}
	return key, nil
}

func createCAKey(file string) (*ecdsa.PrivateKey, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	der, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	return key, maybe.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), 0o600)
}

// loadRoot keeps the stored root if it still fits, and else issues a new one.
func (ca *localCA) loadRoot(log *slog.Logger) error {
	text, err := os.ReadFile(ca.file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	template, err := ca.rootTemplate()
	if err != nil {
		return err
	}
	if block, _ := pem.Decode(text); block != nil {
		if ca.root, err = x509.ParseCertificate(block.Bytes); err == nil && ca.rootFits(template) {
			return nil
		}
	}
	if ca.root, err = ca.issue(template, template, &ca.key.PublicKey, rootLifetime); err != nil {
		return err
	}
	if len(text) > 0 {
		log.Warn("issued a new root certificate, since the old one no longer fits the host names, key or date; clients must trust it anew",
			"file", ca.file, "names", ca.names)
	}
	return maybe.WriteFile(ca.file, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: ca.root.Raw}), 0o644)
}

func (ca *localCA) rootTemplate() (*x509.Certificate, error) {
	public, err := ca.key.PublicKey.Bytes()
	if err != nil {
		return nil, err
	}
	domains, addresses := split(ca.names)
	root := &x509.Certificate{
		// A trust store may hold the roots of several gateways, and looks them up by name.
		Subject:                     pkix.Name{CommonName: fmt.Sprintf("mcpdb local CA %.4x", sha256.Sum256(public))},
		IsCA:                        true,
		BasicConstraintsValid:       true,
		MaxPathLenZero:              true,
		KeyUsage:                    x509.KeyUsageCertSign,
		PermittedDNSDomains:         domains,
		PermittedDNSDomainsCritical: true,
	}
	for _, address := range addresses {
		bits := 8 * len(address)
		root.PermittedIPRanges = append(root.PermittedIPRanges, &net.IPNet{IP: address, Mask: net.CIDRMask(bits, bits)})
	}
	return root, nil
}

func (ca *localCA) rootFits(want *x509.Certificate) bool {
	sameRange := func(a, b *net.IPNet) bool { return a.String() == b.String() }
	return ca.key.PublicKey.Equal(ca.root.PublicKey) &&
		time.Until(ca.root.NotAfter) > rootRenewal &&
		slices.Equal(ca.root.PermittedDNSDomains, want.PermittedDNSDomains) &&
		slices.EqualFunc(ca.root.PermittedIPRanges, want.PermittedIPRanges, sameRange)
}

// GetCertificate returns the gateway's certificate, renewed if it is due.
func (ca *localCA) GetCertificate(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	ca.mu.Lock()
	defer ca.mu.Unlock()
	if ca.leaf != nil && time.Until(ca.leaf.Leaf.NotAfter) > leafRenewal {
		return ca.leaf, nil
	}
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject:               pkix.Name{CommonName: "mcpdb gateway"},
		BasicConstraintsValid: true,
		KeyUsage:              x509.KeyUsageDigitalSignature,
	}
	template.DNSNames, template.IPAddresses = split(ca.names)
	leaf, err := ca.issue(template, ca.root, &key.PublicKey, leafLifetime)
	if err != nil {
		return nil, err
	}
	ca.leaf = &tls.Certificate{Certificate: [][]byte{leaf.Raw}, PrivateKey: key, Leaf: leaf}
	return ca.leaf, nil
}

func (ca *localCA) issue(template, parent *x509.Certificate, key *ecdsa.PublicKey, lifetime time.Duration) (*x509.Certificate, error) {
	now := time.Now()
	template.NotBefore, template.NotAfter = now.Add(-clockSkew), now.Add(lifetime)
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, key, ca.key)
	if err != nil {
		return nil, fmt.Errorf("issue a certificate for %q: %w", ca.names, err)
	}
	return x509.ParseCertificate(der)
}

// split sorts names into the two kinds that a certificate has.
func split(names []string) (domains []string, addresses []net.IP) {
	for _, name := range slices.Sorted(slices.Values(names)) {
		if address, err := netip.ParseAddr(name); err == nil {
			addresses = append(addresses, address.AsSlice())
		} else {
			domains = append(domains, name)
		}
	}
	return domains, addresses
}
