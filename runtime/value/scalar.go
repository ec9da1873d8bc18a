package value

import (
	"encoding/base64"
	"encoding/hex"
	"net"
	"net/netip"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Parse checks a value that comes as text: a JSON string, or a context value.
func (t *Type) Parse(text string) (Value, error) {
	v := Value{Kind: t.Kind, Text: text}
	var ok bool
	switch t.Kind {
	case Text:
		ok = t.holdsText(text)
	case Any:
		v.Kind, ok = Text, true
	case Integer, Decimal, Money, Float:
		v.Text, ok = t.parseNumber(text)
	case Bytes:
		data, err := base64.StdEncoding.DecodeString(text)
		v.Text, ok = string(data), err == nil && (len(data) > 0 || !t.NotEmpty) && (t.Length == 0 || len(data) <= t.Length)
	case Date, Time, TimeTZ, Timestamp, TimestampTZ:
		var err error
		if v.Text, ok, err = t.parseMoment(text); err != nil {
			return Value{}, err
		}
	case Interval:
		ok = t.holdsInterval(text) && (!t.isSpan() || t.holdsSpan(text))
	case UUID:
		if ok = isUUID(text); !t.Loose { // where it is text, its case counts
			v.Text = strings.ToLower(text)
		}
	case Inet, CIDR:
		ok = isNetwork(text, t.Kind == CIDR)
	case MAC:
		address, err := net.ParseMAC(text)
		v.Text, ok = address.String(), err == nil && len(address) == t.Length
	case Range:
		v, ok = t.parseRange(text)
	case Multirange:
		v, ok = t.parseMultirange(text)
	}
	switch {
	case !ok && text == "" && t.NotEmpty:
		return Value{}, &Error{Problem: "must not be empty, since Oracle takes an empty value for NULL"}
	case !ok:
		return Value{}, t.unfit()
	}
	return t.bounded(v)
}

// bounded checks v against t's Enum, Min and Max.
func (t *Type) bounded(v Value) (Value, error) {
	switch {
	case t.Enum != nil && !slices.ContainsFunc(t.Enum, func(allowed string) bool { return t.Compare(v.Text, allowed) == 0 }),
		t.Min != "" && t.Compare(v.Text, t.Min) < 0,
		t.Max != "" && t.Compare(v.Text, t.Max) > 0:
		return Value{}, t.unfit()
	}
	return v, nil
}

// Compare orders two scalars of type t, each in the form of [Value.Text].
func (t *Type) Compare(a, b string) int {
	switch t.Kind {
	case Integer, Decimal, Money, Float:
		return compareNumbers(a, b)
	case Date, Timestamp, TimestampTZ:
		return compareMoments(a, b)
	}
	return strings.Compare(a, b)
}

func (t *Type) holdsText(text string) bool {
	if strings.IndexByte(text, 0) >= 0 || text == "" && t.NotEmpty {
		return false
	}
	return t.Length == 0 || len(text) <= t.Length || !t.InBytes && t.characters(text) <= t.Length
}

// national reports whether t is one of Oracle's types whose Length counts UTF-16 units.
func (t *Type) national() bool { return t.Native == "NCHAR" || t.Native == "NVARCHAR2" }

func (t *Type) characters(text string) (count int) {
	if !t.national() {
		return utf8.RuneCountInString(text)
	}
	for _, r := range text {
		count += utf16.RuneLen(r)
	}
	return count
}

func isUUID(text string) bool {
	if len(text) != 36 || text[8] != '-' || text[13] != '-' || text[18] != '-' || text[23] != '-' {
		return false
	}
	digits, err := hex.DecodeString(strings.ReplaceAll(text, "-", ""))
	return err == nil && len(digits) == 16
}

// isNetwork accepts an address with an optional prefix length. With masked, no
// bit may be set to the right of the prefix.
func isNetwork(text string, masked bool) bool {
	if prefix, err := netip.ParsePrefix(text); err == nil {
		return !masked || prefix == prefix.Masked()
	}
	address, err := netip.ParseAddr(text)
	return err == nil && address.Zone() == ""
}
