package search

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

const day = 24 * time.Hour

// ParseTime returns the first and last moments of a date in UTC, of an RFC 3339
// time, or of an age such as 24h or 7d.
func ParseTime(text string, now time.Time) (first, last time.Time, err error) {
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return date, date.Add(day - 1), nil
	}
	if moment, err := time.Parse(time.RFC3339, strings.ToUpper(text)); err == nil {
		if strings.ContainsAny(text, ".,") {
			return moment, moment, nil
		}
		return moment, moment.Add(time.Second - 1), nil
	}
	age, err := time.ParseDuration(text)
	if digits, inDays := strings.CutSuffix(text, "d"); inDays {
		var days uint64
		days, err = strconv.ParseUint(digits, 10, 16)
		age = time.Duration(days) * day
	}
	if err != nil || age < 0 {
		return first, last, errors.New("use a date (2026-03-01), a time with its zone (2026-03-01T09:30:00Z) or an age (90m, 24h, 7d)")
	}
	return now.Add(-age), now.Add(-age), nil
}
