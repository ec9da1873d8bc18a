package certs

import (
	"crypto/x509"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"
)

var loopback = []string{"localhost", "127.0.0.1", "::1"}

func verifyLeaf(t *testing.T, ca *localCA, name string) error {
	t.Helper()
	root, err := os.ReadFile(ca.file)
	check(t, err)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(root)
	certificate, err := ca.GetCertificate(nil)
	check(t, err)
	_, err = certificate.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: name})
	return err
}

func TestRootLastsUntilTheNamesChange(t *testing.T) {
	dir := t.TempDir()
	var log strings.Builder
	open := func(names []string) *localCA {
		ca, err := openLocalCA(dir, names, slog.New(slog.NewTextHandler(&log, nil)))
		check(t, err)
		for _, name := range names {
			check(t, verifyLeaf(t, ca, name))
		}
		return ca
	}
	first := open(loopback)
	wantEqual(t, "root after a restart", first.root.Raw, open([]string{"::1", "127.0.0.1", "localhost"}).root.Raw)
	wantEqual(t, "log", "", log.String())

	open(append([]string{"mcp.example.test", "192.0.2.7"}, loopback...))
	wantText(t, log.String(), "issued a new root certificate", "mcp.example.test")
}

func TestRootVouchesForNoOtherName(t *testing.T) {
	ca, err := openLocalCA(t.TempDir(), loopback, slog.Default())
	check(t, err)
	for _, name := range []string{"bank.example.test", "127.0.0.2", "2001:db8::1"} {
		ca.names, ca.leaf = []string{name}, nil
		wantText(t, fmt.Sprint(verifyLeaf(t, ca, name)), "not authorized to sign for this name")
	}
}

func TestCertificatesAreRenewed(t *testing.T) {
	dir := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		for range 3 {
			ca, err := openLocalCA(dir, loopback, slog.New(slog.DiscardHandler))
			check(t, err)
			for range 10 {
				time.Sleep(9 * day)
				check(t, verifyLeaf(t, ca, "localhost"))
			}
			time.Sleep(rootLifetime / 2)
		}
	})
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantEqual[T any](t *testing.T, what string, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func wantText(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
