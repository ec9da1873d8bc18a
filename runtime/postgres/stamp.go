package postgres

import (
	"bytes"
	"encoding/binary"
	"math"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"mcpdb/runtime/value"
)

// A stamp is a timestamp in binary: microseconds since 2000, in eight bytes.
const (
	timestampOID   = 1114
	timestampTZOID = 1184

	stampSize  = 8
	stampEpoch = 946684800 // as Unix time
	perSecond  = 1_000_000
)

// stampFormats returns the formats that ask for each timestamp as a stamp, or nil if there
// is none. Writing one as text costs PostgreSQL about as much as three other values.
// For no other type was the binary form found to be cheaper.
func stampFormats(types []TypeID) (formats []int16) {
	for i, t := range types {
		if t.OID == timestampOID || t.OID == timestampTZOID {
			if formats == nil {
				formats = make([]int16, len(types))
			}
			formats[i] = pgproto3.BinaryFormat
		}
	}
	return formats
}

func writeStamp(w *value.Writer, t *value.Type, stamp []byte) error {
	if len(stamp) != stampSize {
		return notA(t)
	}
	w.Quote()
	w.Bytes = appendStamp(w.Bytes, t.Kind, stamp)
	w.Quote()
	return nil
}

// appendStamp writes what [appendMoment] makes of the same value's text.
func appendStamp(dst []byte, kind value.Kind, stamp []byte) []byte {
	micros := int64(binary.BigEndian.Uint64(stamp))
	switch micros {
	case math.MaxInt64:
		return append(dst, "infinity"...)
	case math.MinInt64:
		return append(dst, "-infinity"...)
	}
	moment := time.Unix(stampEpoch+micros/perSecond, micros%perSecond*1000).UTC()
	var fraction []byte
	if micros := int64(moment.Nanosecond() / 1000); micros != 0 {
		var digits [len("1000000")]byte // the 1 holds the leading zeros in place
		fraction = bytes.TrimRight(strconv.AppendInt(digits[:0], perSecond+micros, 10)[1:], "0")
	}
	return value.AppendMoment(dst, kind, moment, fraction)
}
