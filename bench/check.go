//go:build linux

package main

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// call is one use of a tool, and its right answer.
type call struct {
	tool      string
	arguments string // a JSON object
	// path and token, if set, replace the endpoint's.
	path, token string
	// want is the result's JSON, or "" for a write of one row. For a list, it is an array of the tools' names, sorted.
	want string
}

// dialect is how a server lays out its results.
type dialect struct {
	// join makes one JSON value of a result's text blocks.
	join func(blocks []string) (string, error)
	// wrote is that value after a write of one row.
	wrote string
}

var (
	mcpdbDialect = dialect{join: onlyBlock, wrote: `{"executed":true,"rowCount":1}`}
	// Toolbox gives each row a block, and so a write none.
	toolboxDialect = dialect{join: func(rows []string) (string, error) { return jsonArray(rows), nil }, wrote: `[]`}
)

func onlyBlock(blocks []string) (string, error) {
	if len(blocks) != 1 {
		return "", fmt.Errorf("got %d text blocks, want 1", len(blocks))
	}
	return blocks[0], nil
}

func jsonArray(items []string) string { return "[" + strings.Join(items, ",") + "]" }

// checker judges the replies to one request.
type checker struct {
	id      int
	want    string
	dialect dialect
	// proven is a reply that passed in full. Any with the same bytes passes too.
	proven []byte
}

func newChecker(id int, c call, d dialect) checker {
	return checker{id: id, want: cmp.Or(c.want, d.wrote), dialect: d}
}

// prove checks a reply and remembers it. Unlike check, it is not for concurrent use.
func (c *checker) prove(status int, body []byte) error {
	if err := c.check(status, body); err != nil {
		return err
	}
	c.proven = bytes.Clone(body)
	return nil
}

func (c *checker) check(status int, body []byte) error {
	if status != http.StatusOK {
		return fmt.Errorf("status %d: %.300s", status, body)
	}
	if c.proven != nil && bytes.Equal(body, c.proven) {
		return nil
	}
	if err := c.checkInFull(body); err != nil {
		return fmt.Errorf("wrong reply: %w\nreply: %.300s", err, body)
	}
	return nil
}

type reply struct {
	Version string `json:"jsonrpc"`
	ID      int    `json:"id"`
	Result  struct {
		IsError bool `json:"isError"`
		Content []struct {
			Type string `json:"type"`
			Text string `json:"text"`
		} `json:"content"`
		Tools []struct {
			Name string `json:"name"`
		} `json:"tools"`
	} `json:"result"`
}

func (c *checker) checkInFull(body []byte) error {
	var r reply
	switch err := json.Unmarshal(body, &r); {
	case err != nil:
		return err
	case r.Version != "2.0" || r.Result.Content == nil && r.Result.Tools == nil:
		return errors.New("not a tool's result")
	case r.ID != c.id:
		return fmt.Errorf("got id %d, want %d", r.ID, c.id)
	case r.Result.IsError:
		return errors.New("the tool failed")
	}
	if r.Result.Tools != nil {
		var names []string
		for _, tool := range r.Result.Tools {
			names = append(names, strconv.Quote(tool.Name))
		}
		slices.Sort(names)
		return sameJSON(jsontext.Value(jsonArray(names)), jsontext.Value(c.want))
	}
	var blocks []string
	for _, block := range r.Result.Content {
		if block.Type != "text" {
			return fmt.Errorf("got a block of type %q", block.Type)
		}
		blocks = append(blocks, block.Text)
	}
	got, err := c.dialect.join(blocks)
	if err != nil {
		return err
	}
	return sameJSON(jsontext.Value(got), jsontext.Value(c.want))
}

// sameJSON overlooks spacing, escapes, the order of members and trailing zeros.
func sameJSON(got, want jsontext.Value) error {
	if err := errors.Join(got.Canonicalize(), want.Canonicalize()); err != nil {
		return err
	}
	if bytes.Equal(got, want) {
		return nil
	}
	same := 0
	for same < min(len(got), len(want)) && got[same] == want[same] {
		same++
	}
	from := max(0, same-40)
	return fmt.Errorf("from byte %d, got %.120s, want %.120s", from, []byte(got[from:]), []byte(want[from:]))
}
