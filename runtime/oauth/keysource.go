package oauth

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-jose/go-jose/v4"
)

// freshness says how closely a source follows its keys.
type freshness struct {
	// maxAge bounds how long a withdrawn key goes on working.
	maxAge time.Duration
	// pause is the least time between two reads, however many unknown keys strangers name.
	pause time.Duration
	// grace is how long the last keys serve while no newer can be read.
	grace time.Duration
}

var (
	issuerFreshness = freshness{maxAge: 5 * time.Minute, pause: 5 * time.Second, grace: 24 * time.Hour}
	fileFreshness   = freshness{maxAge: time.Second, pause: time.Second, grace: 2 * time.Second}
)

const maxWaiting = 2048

// keySource follows an issuer's keys as they rotate. go-oidc's would not do: it keeps a
// withdrawn key for as long as tokens match it, and fetches again for every bad signature.
type keySource struct {
	freshness
	read readKeys
	log  *slog.Logger

	reading sync.Mutex
	waiting atomic.Int64
	latest  atomic.Pointer[reading]
}

// reading is the state after an attempt to read the keys.
type reading struct {
	keys        *keySet // the same pointer while the document is the same
	read, tried time.Time
	failure     error
}

func newKeySource(config Config, log *slog.Logger) (*keySource, error) {
	s := &keySource{freshness: issuerFreshness, log: log}
	s.latest.Store(new(reading))
	file := config.PublicKeyFile
	if file == "" {
		var err error
		s.read, err = issuerKeys(config.Issuer, config.JWKSURL)
		return s, err
	}
	if config.JWKSURL != "" {
		return nil, errors.New("give a JWKS URL or a public key file, not both")
	}
	s.freshness, s.read = fileFreshness, func(context.Context) ([]byte, error) { return os.ReadFile(file) }
	keys, err := s.load(context.Background(), nil)
	if err == nil && len(keys.keys) == 0 {
		err = fmt.Errorf("it holds no public key for signatures, or only RSA keys of under %d bits", minRSABits)
	}
	if err != nil {
		return nil, fmt.Errorf("public key file %s: %w", file, err)
	}
	return s, nil
}

// verify returns the keys under which a token is well signed.
func (s *keySource) verify(ctx context.Context, token *jose.JSONWebSignature, now time.Time) (*keySet, error) {
	tried := s.current(ctx, now)
	if tried.signed(token) {
		return tried, nil
	}
	latest := s.awaitRefresh(ctx, now) // the issuer may have a new key
	switch keys := s.usable(latest, now); {
	case keys != tried && keys.signed(token):
		return keys, nil
	case latest.failure != nil || keys == nil:
		return nil, ErrUnavailable
	}
	return nil, invalid("none of the issuer's keys signed it")
}

// current returns the keys, or nil. When they are due, one caller reads them anew. The
// rest wait only after a quiet spell, in which a key may have been withdrawn long ago.
func (s *keySource) current(ctx context.Context, now time.Time) *keySet {
	latest := s.latest.Load()
	if now.Sub(latest.tried) >= s.maxAge+s.pause {
		latest = s.awaitRefresh(ctx, now)
	} else if now.Sub(latest.read) >= s.maxAge && s.reading.TryLock() {
		defer s.reading.Unlock()
		latest = s.refresh(ctx, now)
	}
	return s.usable(latest, now)
}

// awaitRefresh gives no keys if too many wait already: any stranger can, while the issuer hangs.
func (s *keySource) awaitRefresh(ctx context.Context, now time.Time) *reading {
	defer s.waiting.Add(-1)
	if s.waiting.Add(1) > maxWaiting {
		return new(reading)
	}
	s.reading.Lock()
	defer s.reading.Unlock()
	return s.refresh(ctx, now)
}

func (s *keySource) usable(r *reading, now time.Time) *keySet {
	if now.Sub(r.read) >= s.grace {
		return nil
	}
	return r.keys
}

// refresh needs the lock.
func (s *keySource) refresh(ctx context.Context, now time.Time) *reading {
	last := s.latest.Load()
	if now.Sub(last.tried) < s.pause {
		return last
	}
	// Others wait for this read, so it outlives a caller who hangs up.
	keys, err := s.load(context.WithoutCancel(ctx), last.keys)
	next := &reading{keys: keys, read: now, tried: time.Now()}
	if err != nil {
		next.keys, next.read, next.failure = last.keys, last.read, err
		s.log.Error("cannot read the keys that sign tokens", "cause", err, "old_keys_still_serve", s.usable(last, now) != nil)
	}
	s.latest.Store(next)
	return next
}

func (s *keySource) load(ctx context.Context, last *keySet) (*keySet, error) {
	document, err := s.read(ctx)
	if err != nil {
		return nil, err
	}
	if last != nil && bytes.Equal(document, last.document) {
		return last, nil
	}
	return parseKeys(document)
}
