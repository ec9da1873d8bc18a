package withtls

import (
	"bytes"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"

	"software.sslmate.com/src/go-pkcs12"

	"mcpdb/runtime/certfile"
)

const convert = `convert it with "keytool -importkeystore -srckeystore OLD -destkeystore NEW.p12 -deststoretype PKCS12"`

// keystoreParser asks for the password each time, since a renewed keystore may have a new one.
func keystoreParser(password func() (string, error)) certfile.Parse {
	return func(contents [][]byte) (tls.Certificate, error) {
		secret, err := password()
		if err != nil {
			return tls.Certificate{}, err
		}
		return parseKeystore(contents[0], secret)
	}
}

func parseKeystore(data []byte, password string) (tls.Certificate, error) {
	key, first, rest, err := pkcs12.DecodeChain(data, password)
	switch {
	case bytes.HasPrefix(data, []byte("\xfe\xed\xfe\xed")), bytes.HasPrefix(data, []byte("\xce\xce\xce\xce")):
		return tls.Certificate{}, errors.New("it is in Java's JKS or JCEKS format; " + convert)
	case err != nil && bytes.Contains(data, []byte("-----BEGIN ")):
		return tls.Certificate{}, errors.New("it is PEM; name it in MCP_TLS_CERT_FILE and its key in MCP_TLS_KEY_FILE")
	case errors.Is(err, pkcs12.ErrIncorrectPassword):
		return tls.Certificate{}, errors.New("MCP_TLS_KEYSTORE_PASSWORD does not open it")
	case err != nil:
		return tls.Certificate{}, fmt.Errorf("it is not a PKCS12 keystore with one key and its certificate: %w", err)
	}
	// A keystore's certificates are in no fixed order, and TLS needs the key's own first.
	chain := append([]*x509.Certificate{first}, rest...)
	signer, canSign := key.(crypto.Signer)
	own := slices.IndexFunc(chain, func(c *x509.Certificate) bool {
		public, ok := c.PublicKey.(interface{ Equal(crypto.PublicKey) bool })
		return ok && canSign && public.Equal(signer.Public())
	})
	if own < 0 {
		return tls.Certificate{}, errors.New("none of its certificates is for its key")
	}
	certificate := tls.Certificate{PrivateKey: key, Leaf: chain[own], Certificate: [][]byte{chain[own].Raw}}
	for _, other := range slices.Delete(chain, own, own+1) {
		certificate.Certificate = append(certificate.Certificate, other.Raw)
	}
	return certificate, nil
}
