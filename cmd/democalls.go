package cmd

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"mcpdb/gateway"
)

// demoCalls is what --once shows: each account's calls, on the server it is granted.
var demoCalls = []struct{ story, account, server, tool, arguments string }{
	{"The front desk looks for a room", "front_desk", "hotel_staff", "free_rooms", `{"city":"Lisbon","arrival":"2027-05-03","nights":2}`},
	{"and books it", "front_desk", "hotel_staff", "bookings_insert", `{"row":{"customer":"acme","hotel_id":1,"room_number":102,"arrival":"2027-05-03","nights":2}}`},
	{"A wrong argument never reaches the database", "front_desk", "hotel_staff", "bookings_get_by_pk", `{"id":"1; drop table bookings"}`},
	{"Two customers make the same call", "acme_assistant", "hotel_customer", "my_stays", `{}`},
	{"and see different rows", "globex_assistant", "hotel_customer", "my_stays", `{}`},
	{"Booking 1 is acme's", "acme_assistant", "hotel_customer", "bookings_get_by_pk", `{"id":1}`},
	{"so for globex it is not there to read", "globex_assistant", "hotel_customer", "bookings_get_by_pk", `{"id":1}`},
	{"or to cancel", "globex_assistant", "hotel_customer", "cancel_booking", `{"id":1}`},
}

func (a *app) makeDemoCalls(ctx context.Context, g *gateway.Gateway, tokens map[string]string) error {
	root, err := os.ReadFile(g.CAFile())
	if err != nil {
		return err
	}
	transport := &http.Transport{TLSClientConfig: &tls.Config{RootCAs: x509.NewCertPool()}}
	transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(root)
	defer transport.CloseIdleConnections()
	for _, c := range demoCalls {
		session, err := connect(ctx, &mcp.StreamableClientTransport{
			Endpoint:   g.URL() + "/mcp/" + c.server,
			HTTPClient: &http.Client{Transport: bearer{tokens[c.account], transport}},
		})
		if err != nil {
			return err
		}
		text, failed, err := callTool(ctx, session, c.tool, jsontext.Value(c.arguments))
		if err := errors.Join(err, session.Close()); err != nil {
			return err
		}
		fmt.Fprintf(a.stdout, "\n%s:\n  %s calls %s %s\n  %s\n", c.story, c.account, c.tool, c.arguments, text)
		if failed && !strings.Contains(text, "input validation failed") {
			return fmt.Errorf("%s failed", c.tool)
		}
	}
	return nil
}

// bearer adds a token to each request.
type bearer struct {
	token string
	next  http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+b.token)
	return b.next.RoundTrip(request)
}
