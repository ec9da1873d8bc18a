package call

import (
	"encoding/base64"
	"encoding/binary"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"mcpdb/runtime/engine"
	"mcpdb/runtime/link"
	"mcpdb/runtime/value"
)

// A cursor gives its key back to its own tool. A changed one is refused or, with
// its checksum mended, is no more than another key.
func FuzzCursor(f *testing.F) {
	f.Add([]byte("7"), []byte{}, uint8(1), uint(0))
	f.Add([]byte("\x00\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"), []byte("é"), uint8(14), uint(9))
	f.Add([]byte("\x00\x01a\x03\x00"), []byte("\x04"), uint8(3), uint(70))
	f.Fuzz(func(t *testing.T, first, second []byte, kinds uint8, bit uint) {
		key := []engine.StoredValue{{Kind: cursorKinds[kinds%4], Data: first}, {Kind: cursorKinds[kinds/4%4], Data: second}}
		cursor := encodeCursor("a_list", key)
		want := []value.Value{{Kind: key[0].Kind, Text: string(first)}, {Kind: key[1].Kind, Text: string(second)}}
		if got, ok := decodeCursor("a_list", cursor); !ok || !cmp.Equal(got, want) {
			t.Fatalf("%q gave %v, not %v", cursor, got, want)
		}
		if _, ok := decodeCursor("b_list", cursor); ok {
			t.Errorf("another tool took %q", cursor)
		}
		packed, _ := base64.RawURLEncoding.DecodeString(cursor)
		packed[bit/8%uint(len(packed))] ^= 1 << (bit % 8)
		if _, ok := decodeCursor("a_list", base64.RawURLEncoding.EncodeToString(packed)); ok {
			t.Errorf("%q was taken with bit %d changed", cursor, bit)
		}

		mended := binary.BigEndian.AppendUint32(slices.Clone(first), checksum("a_list", first))
		forged, _ := decodeCursor("a_list", base64.RawURLEncoding.EncodeToString(mended))
		for _, v := range forged {
			if !slices.Contains(cursorKinds, v.Kind) || !strings.Contains(string(first), v.Text) {
				t.Errorf("%q gave %v", first, v)
			}
		}
	})
}

// No query string changes what the credential decides, and the rest is what net/url reads.
func FuzzContextFromURL(f *testing.F) {
	for _, query := range []string{"shop=a+b%26", "SHOP=a&who=b", "shop=a&shop=b", "+Shop%20=1&", "ſhop=1", "shop=a;who=b", "shop=%zz", "shop=%00", "shop=${X}", "shop"} {
		f.Add(query)
	}
	grant := &link.Grant{Context: []link.Field{{Name: "WHO", Value: "granted"}}, ContextFromURL: []string{"SHOP"}}
	f.Fuzz(func(t *testing.T, query string) {
		got := ContextFromURL([]string{"SHOP", "WHO"}, query, grant)
		if got.Refusal != nil {
			if got.Values != nil {
				t.Errorf("%q is refused, yet gives %q", query, got.Values)
			}
			return
		}
		parsed, err := url.ParseQuery(strings.ReplaceAll(query, ";", "%3B"))
		if err != nil || len(parsed) != 1 {
			t.Fatalf("%q was taken, and is %v: %v", query, parsed, err)
		}
		for name, values := range parsed {
			if strings.ToLower(strings.TrimSpace(name)) != "shop" || !slices.Equal(got.Values, append(values, "granted")) {
				t.Errorf("%q gave %q", query, got.Values)
			}
		}
	})
}
