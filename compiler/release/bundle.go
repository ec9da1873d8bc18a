package release

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
)

const (
	bundleType  = "application/vnd.dev.sigstore.bundle.v0.3+json"
	payloadType = "application/vnd.in-toto+json"
)

// bundle is a Sigstore bundle signed with a plain key: no certificate, no log.
type bundle struct {
	MediaType string `json:"mediaType"`
	Material  struct {
		PublicKey struct {
			Hint []byte `json:"hint"` // SHA-256 of the key's DER
		} `json:"publicKey"`
	} `json:"verificationMaterial"`
	Envelope dsse.Envelope `json:"dsseEnvelope"`
}

// sign returns the text of a bundle that holds s.
func sign(s *statement, key *ecdsa.PrivateKey) ([]byte, error) {
	payload, err := json.Marshal(s)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256(dsse.PAE(payloadType, payload))
	signature, err := key.Sign(nil, digest[:], crypto.SHA256) // without randomness: RFC 6979
	if err != nil {
		return nil, err
	}
	hint, err := Fingerprint(&key.PublicKey)
	if err != nil {
		return nil, err
	}
	b := bundle{MediaType: bundleType, Envelope: dsse.Envelope{
		PayloadType: payloadType,
		Payload:     base64.StdEncoding.EncodeToString(payload),
		Signatures:  []dsse.Signature{{Sig: base64.StdEncoding.EncodeToString(signature)}},
	}}
	b.Material.PublicKey.Hint = hint
	return marshalFile(b)
}

// Fingerprint is the SHA-256 of a public key in PKIX DER.
func Fingerprint(key *ecdsa.PublicKey) ([]byte, error) {
	der, err := x509.MarshalPKIXPublicKey(key)
	sum := sha256.Sum256(der)
	return sum[:], err
}

// checkSignature checks that the bundle at path is about file, and returns the
// trusted key that signed it.
func checkSignature(fsys fs.FS, path string, file File, trust []*ecdsa.PublicKey) (*ecdsa.PublicKey, error) {
	text, err := readFile(fsys, path, maxBundleBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("the signature %s is missing; %s", path, rebuildHint)
	} else if err != nil {
		return nil, err
	}
	notBundle := fmt.Errorf("%s is not a signature that mcpdb wrote; %s", path, rebuildHint)
	var b bundle
	if json.Unmarshal(text, &b) != nil || b.MediaType != bundleType || b.Envelope.PayloadType != payloadType {
		return nil, notBundle
	}
	payload, err := b.Envelope.DecodeB64Payload()
	if err != nil {
		return nil, notBundle
	}
	signer := signerAmong(trust, payload, b.Envelope.Signatures)
	if signer == nil {
		return nil, fmt.Errorf("%s is not signed by a trusted key; trust the .pub file of the key that built it, or build again with a trusted key", file.Path)
	}
	var s statement
	if json.Unmarshal(payload, &s) != nil || s.Type != statementType || s.PredicateType != provenanceType {
		return nil, notBundle
	}
	if !slices.Contains(s.Subject, resourceOf(file)) {
		return nil, fmt.Errorf("%s changed after it was signed; %s", file.Path, rebuildHint)
	}
	return signer, nil
}

func signerAmong(trust []*ecdsa.PublicKey, payload []byte, signatures []dsse.Signature) *ecdsa.PublicKey {
	digest := sha256.Sum256(dsse.PAE(payloadType, payload))
	for _, signature := range signatures {
		der, err := base64.StdEncoding.DecodeString(signature.Sig)
		for _, key := range trust {
			if err == nil && ecdsa.VerifyASN1(key, digest[:], der) {
				return key
			}
		}
	}
	return nil
}
