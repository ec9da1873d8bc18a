package value

import (
	"bytes"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
)

// Reader decodes JSON that is all in memory, and allocates nothing to start.
type Reader struct {
	jsontext.Decoder
	input bytes.Buffer
	data  []byte
	text  []byte // the last string, unquoted
}

var readers = sync.Pool{New: func() any { return new(Reader) }}

// NewReader returns a reader of data. The caller must Release it.
func NewReader(data []byte, options ...jsontext.Options) *Reader {
	r := readers.Get().(*Reader)
	r.data, r.input = data, *bytes.NewBuffer(data)
	r.Reset(&r.input, options...)
	return r
}

// Release lets the reader's memory be used again.
func (r *Reader) Release() { readers.Put(r) }

// Slice reads the next value. Unlike ReadValue's, the result is a part of the
// data, and so outlives the reader.
func (r *Reader) Slice() ([]byte, error) {
	raw, err := r.ReadValue()
	if err != nil {
		return nil, err
	}
	end := int(r.InputOffset())
	return r.data[end-len(raw) : end], nil
}
