package oauth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
)

const (
	fetchTimeout     = 5 * time.Second
	maxDocumentBytes = 1 << 20
	maxRedirects     = 5
)

var client = &http.Client{CheckRedirect: func(r *http.Request, via []*http.Request) error {
	if len(via) > maxRedirects {
		return errors.New("too many redirects")
	}
	_, err := secureURL(r.URL.String())
	return err
}}

// secureURL refuses an address at which keys could be swapped on the way.
func secureURL(text string) (*url.URL, error) {
	u, err := url.Parse(text)
	if err == nil && u.Host != "" {
		address, _ := netip.ParseAddr(u.Hostname())
		if u.Scheme == "https" || u.Scheme == "http" && (address.IsLoopback() || u.Hostname() == "localhost") {
			return u, nil
		}
	}
	return nil, fmt.Errorf("%q must be an https URL, or an http one on loopback", text)
}

// issuerKeys reads from jwksURL or, without one, from where the issuer says.
func issuerKeys(issuer, jwksURL string) (readKeys, error) {
	var base *url.URL
	if jwksURL == "" {
		var err error
		if base, err = secureURL(issuer); err != nil {
			return nil, fmt.Errorf("the issuer %w, unless its keys are named by a JWKS URL or a public key file", err)
		}
	} else if _, err := secureURL(jwksURL); err != nil {
		return nil, fmt.Errorf("the JWKS URL %w", err)
	}
	return func(ctx context.Context) ([]byte, error) {
		ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
		defer cancel()
		if jwksURL != "" {
			return fetch(ctx, jwksURL)
		}
		address, err := discover(ctx, issuer, base)
		if err != nil {
			return nil, err
		}
		return fetch(ctx, address)
	}, nil
}

// discover tries OpenID's metadata, then RFC 8414's. An issuer with neither gets MCPDBWizard's default.
func discover(ctx context.Context, issuer string, base *url.URL) (string, error) {
	origin, path := base.Scheme+"://"+base.Host, strings.TrimSuffix(base.EscapedPath(), "/")
	for _, address := range []string{origin + path + "/.well-known/openid-configuration", origin + "/.well-known/oauth-authorization-server" + path} {
		document, err := fetch(ctx, address)
		if _, unreachable := errors.AsType[*url.Error](err); unreachable {
			return "", err
		}
		var metadata struct {
			Issuer  string `json:"issuer"`
			JWKSURI string `json:"jwks_uri"`
		}
		if err != nil || json.Unmarshal(document, &metadata) != nil || metadata.JWKSURI == "" {
			continue
		}
		if metadata.Issuer != issuer {
			return "", fmt.Errorf("%s names the issuer %q, and the config %q; they must be equal", address, metadata.Issuer, issuer)
		}
		_, err = secureURL(metadata.JWKSURI)
		return metadata.JWKSURI, err
	}
	return origin + path + "/.well-known/jwks.json", nil
}

func fetch(ctx context.Context, address string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close() //nolint:errcheck // only read
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s answered with status %d", address, response.StatusCode)
	}
	return io.ReadAll(http.MaxBytesReader(nil, response.Body, maxDocumentBytes))
}
