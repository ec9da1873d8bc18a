package value

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// The parts of an ISO 8601 date or time. A year outside 0 to 9999 has a sign.
const (
	datePattern   = `(\d{4}|[+-]\d{4,7})-(\d\d)-(\d\d)`
	clockPattern  = `(\d\d):(\d\d)(?::(\d\d)(?:\.(\d+))?)?`
	offsetPattern = `([Zz]|[+-]\d\d(?::?\d\d(?::\d\d)?)?)?`
)

var (
	momentSyntax = regexp.MustCompile(`^` + datePattern + `(?:[Tt ]` + clockPattern + offsetPattern + `)?$`)
	clockSyntax  = regexp.MustCompile(`^()()()` + clockPattern + offsetPattern + `$`)
	// PostgreSQL reads the seconds as a double, which holds 15 digits.
	intervalSyntax = regexp.MustCompile(`^P(-?\d+Y)?(-?\d+M)?(-?\d+W)?(-?\d+D)?(?:T(-?\d+H)?(-?\d+M)?(-?(?:\d+|\d{1,9}\.(\d+))S)?)?$`)
)

// moment is a date, a time of day or both, as written.
type moment struct {
	year, month, day     int
	hour, minute, second int
	fraction             string // without trailing zeros
	offset               int    // seconds east of UTC
	hasClock, hasOffset  bool
}

func scanMoment(syntax *regexp.Regexp, text string) (m moment, ok bool) {
	parts := syntax.FindStringSubmatch(text)
	if parts == nil {
		return m, false
	}
	for i, field := range []*int{&m.year, &m.month, &m.day, &m.hour, &m.minute, &m.second} {
		*field, _ = strconv.Atoi(parts[i+1]) // an absent part is zero
	}
	m.fraction = strings.TrimRight(parts[7], "0")
	m.hasClock, m.hasOffset = parts[4] != "", parts[8] != ""
	if len(parts[8]) > 1 {
		packed, _ := strconv.Atoi((strings.ReplaceAll(parts[8][1:], ":", "") + "0000")[:6])
		hours, minutes, seconds := packed/10000, packed/100%100, packed%100
		if hours > 15 || minutes > 59 || seconds > 59 {
			return m, false
		}
		if m.offset = hours*3600 + minutes*60 + seconds; parts[8][0] == '-' {
			m.offset = -m.offset
		}
	}
	return m, m.minute < 60 && m.second < 60
}

// utc returns m without its fraction.
func (m moment) utc() time.Time {
	return time.Date(m.year, time.Month(m.month), m.day, m.hour, m.minute, m.second-m.offset, 0, time.UTC)
}

func (m moment) exists() bool {
	day := time.Date(m.year, time.Month(m.month), m.day, 0, 0, 0, 0, time.UTC)
	return int(day.Month()) == m.month && day.Day() == m.day && m.hour < 24
}

// parseMoment returns the standard form of a date or time that t holds. For a
// Loose type it returns the text as given, since that is what gets compared.
// There is an error only where the type's description would not explain the refusal.
func (t *Type) parseMoment(text string) (standard string, ok bool, err error) {
	if t.Kind == Time || t.Kind == TimeTZ {
		m, ok := scanMoment(clockSyntax, text)
		endOfDay := m.hour == 24 && m.minute == 0 && m.second == 0 && m.fraction == ""
		return text, ok && (m.hour < 24 || endOfDay) && m.hasOffset == (t.Kind == TimeTZ) && len(m.fraction) <= t.Scale, nil
	}
	if text == "infinity" || text == "-infinity" {
		return text, t.Infinite, nil
	}
	m, ok := scanMoment(momentSyntax, text)
	year := m.year
	if !t.Loose { // the offset can carry it past either end
		year = m.utc().Year()
	}
	switch {
	case !ok, !m.exists(), len(m.fraction) > t.Scale,
		m.hasClock && t.Kind == Date,
		m.hasOffset != (t.Kind == TimestampTZ):
		return "", false, nil
	case !t.Infinite && (year < 1 || year > 9999):
		return "", false, &Error{Problem: "must be in the years 1 to 9999, in UTC if it has an offset"}
	case t.Loose:
		return text, true, nil
	}
	return string(AppendMoment(nil, t.Kind, m.utc(), m.fraction)), true, nil
}

// AppendMoment appends a Date, Timestamp or TimestampTZ in its standard form.
// The time is in UTC, and fraction holds the digits after its seconds.
func AppendMoment[Digits string | []byte](dst []byte, kind Kind, utc time.Time, fraction Digits) []byte {
	year, month, day := utc.Date()
	if year < 0 || year > 9999 {
		dst = fmt.Appendf(dst, "%+05d", year)
	} else {
		dst = appendPair(appendPair(dst, year/100), year%100)
	}
	dst = appendPair(append(appendPair(append(dst, '-'), int(month)), '-'), day)
	if kind == Date {
		return dst
	}
	hour, minute, second := utc.Clock()
	dst = appendPair(append(dst, 'T'), hour)
	dst = appendPair(append(appendPair(append(dst, ':'), minute), ':'), second)
	if len(fraction) > 0 {
		dst = append(append(dst, '.'), fraction...)
	}
	if kind == TimestampTZ {
		dst = append(dst, 'Z')
	}
	return dst
}

func appendPair(dst []byte, n int) []byte { return append(dst, byte('0'+n/10), byte('0'+n%10)) }

func compareMoments(a, b string) int {
	rank := func(text string) int { return map[string]int{"-infinity": -1, "infinity": 1}[text] }
	m, _ := scanMoment(momentSyntax, a)
	n, _ := scanMoment(momentSyntax, b)
	return cmp.Or(cmp.Compare(rank(a), rank(b)), m.utc().Compare(n.utc()), strings.Compare(m.fraction, n.fraction))
}

// intervalUnits gives the last group of intervalSyntax that each Smallest keeps.
var intervalUnits = map[string]int{"years": 1, "months": 2, "days": 4, "hours": 5, "minutes": 6, "": 7}

func (t *Type) holdsInterval(text string) bool {
	if text == "infinity" || text == "-infinity" {
		return t.Infinite
	}
	parts := intervalSyntax.FindStringSubmatch(text)
	if parts == nil || text == "P" || strings.HasSuffix(text, "T") {
		return false
	}
	for _, dropped := range parts[intervalUnits[t.Smallest]+1 : 8] {
		if strings.ContainsAny(dropped, "123456789") {
			return false
		}
	}
	return len(strings.TrimRight(parts[8], "0")) <= t.Scale
}
