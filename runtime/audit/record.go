// Package audit formats the one record that every call leaves.
package audit

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// Outcome says how a call ended.
type Outcome string

// Outcomes of a call that reached a server.
const (
	OK             Outcome = "ok"
	NotFound       Outcome = "not-found"
	BadArguments   Outcome = "invalid-arguments"
	BadRequest     Outcome = "bad-request"
	UnknownTool    Outcome = "unknown-tool"
	ContextRefused Outcome = "context-refused"
	RateLimited    Outcome = "rate-limited"
	PoolExhausted  Outcome = "pool-exhausted"
	DatabaseError  Outcome = "database-error"
	StaleDocument  Outcome = "document-changed"
	Timeout        Outcome = "timeout"
	Cancelled      Outcome = "cancelled"
	Unknown        Outcome = "outcome-unknown" // a write that may or may not be stored
	Error          Outcome = "error"
)

// Outcomes of a request that was refused before that.
const (
	BadToken    Outcome = "bad-token"
	Forbidden   Outcome = "forbidden"
	NotRunning  Outcome = "not-running"
	Unavailable Outcome = "audit-unavailable" // the trail cannot be written
)

// Event is something other than a request that the trail tells of.
type Event string

// Most events end in [OK] or [Error].
const (
	Started         Event = "start"
	Reloaded        Event = "reload"
	Stopped         Event = "stop"
	ServerStarted   Event = "server-start"
	ServerExited    Event = "server-exit"
	RefusalsOmitted Event = "refusals-omitted" // has the outcome of those refusals
	RecordsLost     Event = "records-lost"
)

// Outcomes and Events list all that a record can have.
var (
	Outcomes = []Outcome{
		OK, NotFound, BadArguments, BadRequest, UnknownTool, ContextRefused, RateLimited, PoolExhausted, DatabaseError,
		StaleDocument, Timeout, Cancelled, Unknown, Error, BadToken, Forbidden, NotRunning, Unavailable,
	}
	Events = []Event{Started, Reloaded, Stopped, ServerStarted, ServerExited, RefusalsOmitted, RecordsLost}
)

// Record is one line of the trail. Empty fields are left out of it.
type Record struct {
	Start    time.Time
	Event    Event // empty for a request
	Account  string
	TokenID  string
	Subject  string // of a JWT
	Remote   string // the client's address
	Server   string
	Release  string
	Tool     string
	Outcome  Outcome
	Duration time.Duration
	// Arguments is the JSON that the caller sent, well-formed or not. Only the names
	// in it are recorded, unless AuditArgs or Response asks for more.
	Arguments []byte
	// AuditArgs names the arguments, and the columns of a row, whose values are recorded.
	AuditArgs []string
	// Response, if set, has the answer recorded, and the value of every argument.
	Response *Response
	Context  []Pair
	Rows     int
	Status   int    // the HTTP status of a refusal
	Reason   string // of a refusal: one of a few fixed words, since it also labels a metric
	Detail   string // of an event
	TraceID  string
}

// Pair is a context's name and value.
type Pair struct{ Name, Value string }

// Response is what a call answered.
type Response struct {
	Text []byte
	// MaxBytes is how much to keep of Text and of each argument. Zero keeps all.
	MaxBytes int
}

// These bound what a caller can make a record hold.
const (
	maxText  = 4000
	maxArgs  = 64
	maxValue = 16 << 10 // also too short to nest deeper than a reader of the trail can follow
)

// Append appends r as one line of JSON, with a new id.
func (r *Record) Append(dst []byte) []byte {
	dst = appendUUID(append(dst, `{"id":"`...))
	dst = strconv.AppendInt(append(dst, `","ts":`...), r.Start.UnixMilli(), 10)
	dst = appendMember(dst, `,"event":`, string(r.Event))
	dst = appendMember(dst, `,"account":`, r.Account)
	dst = appendMember(dst, `,"token_id":`, r.TokenID)
	dst = appendMember(dst, `,"subject":`, r.Subject)
	dst = appendMember(dst, `,"remote":`, r.Remote)
	dst = appendMember(dst, `,"server":`, r.Server)
	dst = appendMember(dst, `,"release":`, r.Release)
	dst = appendMember(dst, `,"tool":`, r.Tool)
	dst = appendMember(dst, `,"outcome":`, string(r.Outcome))
	if r.Event == "" {
		dst = r.appendRequest(dst)
	}
	dst = appendMember(dst, `,"reason":`, r.Reason)
	dst = appendMember(dst, `,"detail":`, r.Detail)
	dst = appendMember(dst, `,"trace_id":`, r.TraceID)
	return append(dst, "}\n"...)
}

func (r *Record) appendRequest(dst []byte) []byte {
	dst = strconv.AppendInt(append(dst, `,"ms":`...), r.Duration.Milliseconds(), 10)
	dst, cut := r.appendArguments(dst)
	if len(r.Context) > 0 {
		dst = append(dst, `,"context":{`...)
		for _, pair := range r.Context {
			dst = appendText(append(appendText(separate(dst), pair.Name), ':'), pair.Value)
		}
		dst = append(dst, '}')
	}
	dst = strconv.AppendInt(append(dst, `,"rows":`...), int64(r.Rows), 10)
	if response := r.Response; response != nil {
		kept, sum := shorten(response.Text, response.MaxBytes), sha256.Sum256(response.Text)
		cut = cut || len(kept) < len(response.Text)
		dst = appendQuoted(append(dst, `,"response":`...), kept)
		dst = strconv.AppendInt(append(dst, `,"responseBytes":`...), int64(len(response.Text)), 10)
		dst = append(hex.AppendEncode(append(dst, `,"responseSha256":"`...), sum[:]), '"')
	}
	if cut || r.Response != nil {
		dst = strconv.AppendBool(append(dst, `,"truncated":`...), cut)
	}
	if r.Status != 0 {
		dst = strconv.AppendInt(append(dst, `,"status":`...), int64(r.Status), 10)
	}
	return dst
}

// separate appends a comma, unless an array or object has only just begun.
func separate(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '[' || last == '{' {
		return dst
	}
	return append(dst, ',')
}

func appendMember(dst []byte, key, text string) []byte {
	if text == "" {
		return dst
	}
	return appendText(append(dst, key...), text)
}

func appendText[T string | []byte](dst []byte, text T) []byte {
	return appendQuoted(dst, shorten(text, maxText))
}

func appendQuoted[T string | []byte](dst []byte, text T) []byte {
	dst, _ = jsontext.AppendQuote(dst, text) // the only error is for invalid UTF-8, which is replaced
	return dst
}

// shorten cuts text to at most limit bytes, between characters. Zero is no limit.
func shorten[T string | []byte](text T, limit int) T {
	if limit == 0 || len(text) <= limit {
		return text
	}
	end := limit
	for end > max(0, limit-utf8.UTFMax+1) && !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
}

// appendUUID appends a random, version 4 UUID.
func appendUUID(dst []byte) []byte {
	var id [16]byte
	rand.Read(id[:])
	id[6] = id[6]&0x0f | 0x40
	id[8] = id[8]&0x3f | 0x80
	dst = hex.AppendEncode(dst, id[:4])
	for _, group := range [][]byte{id[4:6], id[6:8], id[8:10], id[10:]} {
		dst = hex.AppendEncode(append(dst, '-'), group)
	}
	return dst
}
