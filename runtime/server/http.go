package server

import (
	"bytes"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mcpdb/runtime/audit"
	"mcpdb/runtime/call"
	"mcpdb/runtime/link"
	"mcpdb/runtime/origin"
)

const (
	endpoint       = "/mcp"
	reasonTooLarge = "too-large"
)

// web serves stateless Streamable HTTP to callers that come through no gateway.
type web struct {
	server      *Server
	address     string
	tls         *tls.Config // nil for plain HTTP
	hosts       origin.Hosts
	allowOrigin func(header []string) bool
	guard       Guard // nil lets everyone in
	pages       map[string]http.Handler
}

func newWeb(s *Setup, port string) *web {
	host := s.ListenHost("MCP_HTTP_HOST")
	w := &web{address: net.JoinHostPort(host, port), tls: s.TLS, allowOrigin: origin.Hosts{}.AllowPages, guard: s.Guard, pages: s.Pages}
	exposed, parts := !origin.IsLoopback(host), s.Definition.Parts
	switch open := s.flag("MCP_ALLOW_UNAUTHENTICATED_EXPOSURE"); {
	case !exposed:
	case parts.Token || parts.OAuth != nil:
		if parts.TLS == nil {
			s.Log.Warn(`tokens and data cross the network unencrypted; add "tls {}" to the server block, unless a proxy in front has TLS`)
		}
	case open:
		s.Log.Warn("whoever can reach this port can call every tool, since MCP_ALLOW_UNAUTHENTICATED_EXPOSURE is set")
	default:
		s.Refuse(`MCP_HTTP_HOST would serve other machines, and this server authenticates no one; add "token {}" or "oauth {}" to its server block ` +
			`and build again, or use "mcpdb gateway". If the network itself keeps strangers out, set MCP_ALLOW_UNAUTHENTICATED_EXPOSURE=YES`)
	}

	hosts := s.List("MCP_ALLOWED_HOSTS")
	s.check("MCP_ALLOWED_HOSTS", !slices.ContainsFunc(hosts, func(host string) bool { return !isHost(host) }), "a list of host names without schemes or ports, or *")
	if len(hosts) == 0 && exposed { // its names are not known, and a page that rebinds one still shows its Origin
		hosts = []string{origin.Any}
	}
	w.hosts = origin.NewHosts(append(hosts, s.Hosts...)...)
	if listed := s.List("MCP_ALLOWED_ORIGINS"); len(listed) > 0 {
		origins, err := origin.ParseOrigins(listed)
		if err != nil {
			s.Refuse("MCP_ALLOWED_ORIGINS: %w", err)
		}
		w.allowOrigin = origins.Allow
	}
	return w
}

// exchange holds the memory of one request, for the next to reuse.
type exchange struct {
	body    bytes.Buffer
	request link.Request
	reply   link.Reply
}

var exchanges = sync.Pool{New: func() any { return new(exchange) }}

func (w *web) ServeHTTP(out http.ResponseWriter, r *http.Request) {
	if r.URL.Path != endpoint {
		if page := w.pages[r.URL.Path]; page != nil {
			page.ServeHTTP(out, r)
		} else {
			http.Error(out, "Not found. The MCP endpoint is "+endpoint+".", http.StatusNotFound)
		}
		return
	}
	x := exchanges.Get().(*exchange)
	defer exchanges.Put(x)
	x.request = link.Request{Method: r.Method, Header: x.request.Header[:0].AppendMCP(r.Header)}
	x.reply = link.Reply{Header: x.reply.Header[:0], Body: link.Recycle(x.reply.Body)}
	p := peer{caller: &x.request.Caller, reply: &x.reply}
	p.caller.Remote, _, _ = net.SplitHostPort(r.RemoteAddr)

	var refusal *Refusal
	if p.caller.Subject, refusal = w.admit(r); refusal == nil {
		// Only now, so that no stranger can put a customer's name in the trail.
		p.context = call.ContextFromURL(w.server.definition.Contexts, r.URL.RawQuery, nil)
		refusal = x.read(out, r, w.server.definition.Limits.MaxRequestBytes)
	}
	if refusal != nil {
		w.refuse(out, &p, refusal)
		return
	}
	w.server.handle(r.Context(), &x.request, &p)

	x.reply.Header.CopyTo(out.Header())
	out.Header().Set("Content-Length", strconv.Itoa(len(x.reply.Body)))
	out.WriteHeader(x.reply.Status)
	_, _ = out.Write(x.reply.Body) // a client that has gone needs no answer
}

// admit decides by a request's headers, before any of its body is read.
func (w *web) admit(r *http.Request) (subject string, refusal *Refusal) {
	switch {
	case !w.hosts.Allow(r.Host):
		return "", &Refusal{Status: http.StatusForbidden, Reason: "bad-host", Text: "Forbidden: this Host is not one of the server's MCP_ALLOWED_HOSTS."}
	case !w.allowOrigin(r.Header["Origin"]):
		return "", &Refusal{Status: http.StatusForbidden, Reason: "bad-origin", Text: "Forbidden: this Origin is not one of the server's MCP_ALLOWED_ORIGINS."}
	case w.guard == nil:
		return "", nil
	}
	return w.guard(r.Context(), bearer(r.Header["Authorization"]))
}

func bearer(header []string) string {
	if len(header) == 1 {
		if scheme, token, _ := strings.Cut(header[0], " "); strings.EqualFold(scheme, "Bearer") {
			return strings.TrimSpace(token)
		}
	}
	return ""
}

func (x *exchange) read(out http.ResponseWriter, r *http.Request, limit int) *Refusal {
	if r.ContentLength <= int64(limit) {
		x.body = *bytes.NewBuffer(link.Recycle(x.body.Bytes()))
		_, err := x.body.ReadFrom(http.MaxBytesReader(out, r.Body, int64(limit)))
		if x.request.Body = x.body.Bytes(); err == nil {
			return nil
		}
		if _, tooLarge := errors.AsType[*http.MaxBytesError](err); !tooLarge {
			return &Refusal{Status: http.StatusBadRequest, Reason: "cut-short", Text: "The request's body could not be read."}
		}
	}
	return &Refusal{
		Status: http.StatusRequestEntityTooLarge, Reason: reasonTooLarge,
		Text: fmt.Sprintf("The request is larger than this server's limit of %d bytes.", limit),
	}
}

var refusalOutcomes = map[int]audit.Outcome{
	http.StatusBadRequest:            audit.BadRequest,
	http.StatusUnauthorized:          audit.BadToken,
	http.StatusForbidden:             audit.Forbidden,
	http.StatusRequestEntityTooLarge: audit.BadRequest,
	http.StatusServiceUnavailable:    audit.Error,
}

func (w *web) refuse(out http.ResponseWriter, p *peer, refusal *Refusal) {
	record := newRecord(refusalOutcomes[refusal.Status], "", nil)
	record.Status, record.Reason = refusal.Status, refusal.Reason
	w.server.audit(p, record, link.Call{})
	if refusal.Challenge != "" {
		out.Header().Set("WWW-Authenticate", refusal.Challenge)
	}
	http.Error(out, refusal.Text, refusal.Status)
}
