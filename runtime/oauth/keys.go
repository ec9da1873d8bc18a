package oauth

import (
	"bytes"
	"context"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const minRSABits = 2048

// keySet is the keys that one document lists.
type keySet struct {
	document []byte
	keys     []jose.JSONWebKey
}

// readKeys fetches such a document.
type readKeys func(context.Context) ([]byte, error)

// parseKeys takes a JWK set or PEM. It passes over keys that cannot check a
// signature, so that a kind unknown here does not spoil the rest. A JWK set may
// be left with none: that is how an issuer withdraws its last key.
func parseKeys(document []byte) (*keySet, error) {
	set := &keySet{document: document}
	text := bytes.TrimSpace(bytes.TrimPrefix(document, []byte("\ufeff")))
	var err error
	if bytes.HasPrefix(text, []byte("{")) {
		set.keys, err = parseJWKS(text)
	} else {
		set.keys, err = parsePEM(text)
	}
	set.keys = slices.DeleteFunc(set.keys, func(key jose.JSONWebKey) bool {
		rsaKey, isRSA := key.Key.(*rsa.PublicKey)
		return !key.IsPublic() || key.Use != "" && key.Use != "sig" || isRSA && rsaKey.N.BitLen() < minRSABits
	})
	return set, err
}

func parseJWKS(text []byte) (keys []jose.JSONWebKey, err error) {
	var set struct {
		Keys []jsontext.Value `json:"keys"`
	}
	if json.Unmarshal(text, &set) != nil || set.Keys == nil {
		return nil, errors.New("it is not a JWK set")
	}
	for _, member := range set.Keys {
		var key jose.JSONWebKey
		if key.UnmarshalJSON(member) == nil {
			keys = append(keys, key)
		}
	}
	return keys, nil
}

func parsePEM(text []byte) (keys []jose.JSONWebKey, err error) {
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		var key jose.JSONWebKey
		switch block.Type {
		case "PUBLIC KEY":
			key.Key, err = x509.ParsePKIXPublicKey(block.Bytes)
		case "RSA PUBLIC KEY":
			key.Key, err = x509.ParsePKCS1PublicKey(block.Bytes)
		case "CERTIFICATE":
			var certificate *x509.Certificate
			if certificate, err = x509.ParseCertificate(block.Bytes); err == nil {
				key.Key = certificate.PublicKey
			}
		default:
			err = fmt.Errorf("it holds a %q block, where only public keys and certificates belong", block.Type)
		}
		if err != nil {
			return nil, err
		}
		keys = append(keys, key)
	}
	if keys == nil {
		return nil, errors.New("it is neither PEM nor a JWK set")
	}
	return keys, nil
}

// signed reports whether one of the keys made the signature.
func (s *keySet) signed(token *jose.JSONWebSignature) bool {
	header := token.Signatures[0].Header
	agree := func(a, b string) bool { return a == "" || b == "" || a == b }
	return s != nil && slices.ContainsFunc(s.keys, func(key jose.JSONWebKey) bool {
		if !agree(key.KeyID, header.KeyID) || !agree(key.Algorithm, header.Algorithm) {
			return false
		}
		_, err := token.Verify(key.Key)
		return err == nil
	})
}
