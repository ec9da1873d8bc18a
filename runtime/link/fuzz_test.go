package link

import (
	"bufio"
	"bytes"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// No text of a client's can pass for another field, such as a grant, and a head that is cut short is refused.
func FuzzRequestFrame(f *testing.F) {
	f.Add("who=a", "\x00\x00\x00\x01*", []byte("{}"), uint(3))
	f.Fuzz(func(t *testing.T, query, header string, body []byte, cut uint) {
		sent := Request{
			Method: "POST", Query: query, Header: Header{{header, query}, {"Accept", header}}, Body: body,
			Caller: Caller{Account: "a", Subject: header, Grant: Grant{Tools: []string{"get"}, ReadOnly: true, Context: []Field{{"WHO", query}}}},
		}
		head := sent.appendHead(nil)
		wire := append(appendHead(nil, &frame{kind: frameRequest, call: 7, head: head, body: body}), body...)
		var read frame
		var got Request
		if err := readFrame(bufio.NewReader(bytes.NewReader(wire)), &read); err != nil {
			t.Fatal(err)
		}
		if err := got.parse(&read); err != nil || !cmp.Equal(sent, got, cmpopts.EquateEmpty()) {
			t.Errorf("sent %+v, got %+v: %v", sent, got, err)
		}
		if short := head[:cut%uint(len(head))]; got.parse(&frame{head: short}) == nil {
			t.Errorf("%q was taken for a whole head", short)
		}
	})
}

// A head that a server sends is refused, or is just what its reply would be written as.
func FuzzReplyHead(f *testing.F) {
	f.Add((&Reply{Status: 200, Header: Header{{"A", "b"}}, Audit: []byte("{}\n"), Call: Call{Tool: "get", Rows: 1}}).appendHead(nil))
	f.Add([]byte("\x00\x00\x00\xc8\xff\xff\xff\xff"))
	f.Fuzz(func(t *testing.T, head []byte) {
		var reply Reply
		if reply.parse(&frame{head: head}) == nil && !bytes.Equal(reply.appendHead(nil), head) {
			t.Errorf("%q was read as %+v", head, reply)
		}
	})
}
