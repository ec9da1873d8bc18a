// Package withtls is the part of a server that its tls block links: it speaks
// HTTPS, with a certificate from PEM files or a PKCS12 keystore.
package withtls

import (
	"errors"
	"fmt"

	"mcpdb/runtime/certfile"
	"mcpdb/runtime/server"
	"mcpdb/runtime/source"
)

// Part implements [server.Part].
func Part(s *server.Setup) {
	if !s.OverHTTP {
		return
	}
	pair, err := open(s)
	if err != nil {
		s.Refuse("%w", err)
		return
	}
	s.TLS = certfile.TLSConfig(pair.GetCertificate)
	certificate, _ := pair.GetCertificate(nil) // one has been read, so it cannot fail
	s.Hosts = append(s.Hosts, certificate.Leaf.DNSNames...)
}

func open(s *server.Setup) (*certfile.Pair, error) {
	keystore, cert, key := s.Text("MCP_TLS_KEYSTORE"), s.Text("MCP_TLS_CERT_FILE"), s.Text("MCP_TLS_KEY_FILE")
	password := func() (string, error) { return source.Secret("MCP_TLS_KEYSTORE_PASSWORD", s.Raw) }
	storePassword, err := password()
	keyPassword := s.Raw("MCP_TLS_KEY_PASSWORD")
	switch block := s.Definition.Parts.TLS; {
	case err != nil:
		return nil, err
	case keystore != "" && cert+key != "":
		return nil, errors.New("MCP_TLS_KEYSTORE is set along with MCP_TLS_CERT_FILE or MCP_TLS_KEY_FILE; keep the keystore or the PEM files")
	case keystore == "" && storePassword+keyPassword != "":
		return nil, errors.New("a keystore's password is set, but MCP_TLS_KEYSTORE is not; set that too, or unset the password. A PEM key must not be encrypted")
	case keyPassword != "" && keyPassword != storePassword:
		return nil, errors.New("MCP_TLS_KEY_PASSWORD differs from the keystore's password, and PKCS12 has one for both; " + convert)
	case keystore != "":
		return advise("MCP_TLS_KEYSTORE")(certfile.OpenWith(keystoreParser(password), s.Log, keystore))
	case (cert == "") != (key == ""):
		return nil, errors.New("MCP_TLS_CERT_FILE and MCP_TLS_KEY_FILE go together; set both")
	case cert != "":
		return advise("MCP_TLS_CERT_FILE and MCP_TLS_KEY_FILE")(certfile.Open(cert, key, s.Log))
	case block.CertFile != "":
		return advise("cert_file and key_file, which MCP_TLS_CERT_FILE and MCP_TLS_KEY_FILE replace")(certfile.Open(block.CertFile, block.KeyFile, s.Log))
	}
	return nil, errors.New("this server needs a certificate; set MCP_TLS_CERT_FILE and MCP_TLS_KEY_FILE, or MCP_TLS_KEYSTORE and MCP_TLS_KEYSTORE_PASSWORD")
}

// advise adds to an error the settings that led to it.
func advise(settings string) func(*certfile.Pair, error) (*certfile.Pair, error) {
	return func(pair *certfile.Pair, err error) (*certfile.Pair, error) {
		if err != nil {
			return nil, fmt.Errorf("check %s: %w", settings, err)
		}
		return pair, nil
	}
}
