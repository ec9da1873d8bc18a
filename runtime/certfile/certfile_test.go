package certfile

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func selfSigned(t *testing.T, name string) (certificate, key string) {
	t.Helper()
	public, private, _ := ed25519.GenerateKey(nil)
	template := &x509.Certificate{DNSNames: []string{name}, NotAfter: time.Now().Add(time.Hour)}
	certificateDER, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	if err != nil {
		t.Fatal(err)
	}
	keyDER, _ := x509.MarshalPKCS8PrivateKey(private)
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificateDER})), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}))
}

func TestRotation(t *testing.T) {
	certFile, keyFile := filepath.Join(t.TempDir(), "tls.crt"), filepath.Join(t.TempDir(), "tls.key")
	synctest.Test(t, func(t *testing.T) {
		write := func(file, text string) { // as Notepad saves it
			if err := os.WriteFile(file, []byte("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		certificate, key := selfSigned(t, "old.test")
		write(certFile, certificate)
		write(keyFile, key)
		var log strings.Builder
		pair, err := Open(certFile, keyFile, slog.New(slog.NewTextHandler(&log, nil)))
		if err != nil {
			t.Fatal(err)
		}
		serves := func(want string) {
			t.Helper()
			time.Sleep(checkEvery)
			if got, err := pair.GetCertificate(nil); err != nil || got.Leaf.DNSNames[0] != want {
				t.Errorf("serving %v (%v), want %s", got.Leaf.DNSNames, err, want)
			}
		}
		certificate, key = selfSigned(t, "new.test")
		write(certFile, certificate)
		serves("old.test")
		serves("old.test")
		if n := strings.Count(log.String(), "does not match"); n != 1 {
			t.Errorf("want one complaint of the mismatch, got:\n%s", &log)
		}
		if _, err := Open(certFile, keyFile, slog.Default()); err == nil {
			t.Error("a mismatched pair opened")
		}
		write(keyFile, key)
		serves("new.test")
	})
}
