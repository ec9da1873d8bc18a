package postgres

import (
	"encoding/binary"
	"iter"
	"regexp"
	"strconv"
)

// node is part of a parse tree, in the text form of pg_node_tree: {KIND :field value ...}.
// Kinds and fields come and go between releases, so it assumes nothing of either.
type node struct {
	kind     string
	words    map[string][]string // by field, with lists flattened
	children map[string][]*node
}

var nodeToken = regexp.MustCompile(`(?s)[(){}]|(?:\\.|[^\s(){}\\])+`)

// parseTree returns a node of no kind, whose children are those of text.
func parseTree(text string) *node {
	tokens := nodeToken.FindAllString(text, -1)
	var parse func(kind string) *node
	parse = func(kind string) *node {
		n := &node{kind, map[string][]string{}, map[string][]*node{}}
		// The first token after a field is its value, even if it is a name that starts with a colon.
		for field, isValue := "", false; len(tokens) > 0; {
			token := tokens[0]
			tokens = tokens[1:]
			switch {
			case token == "}":
				return n
			case token == "{" && len(tokens) > 0:
				kind := tokens[0]
				tokens = tokens[1:]
				n.children[field] = append(n.children[field], parse(kind))
			case token[0] == ':' && !isValue:
				field, isValue = token[1:], true
				continue
			case token != "(" && token != ")":
				n.words[field] = append(n.words[field], token)
			}
			isValue = false
		}
		return n
	}
	return parse("")
}

// all yields n and every node under it, in no particular order.
func (n *node) all() iter.Seq[*node] { return func(yield func(*node) bool) { n.visit(yield) } }

func (n *node) visit(yield func(*node) bool) bool {
	if !yield(n) {
		return false
	}
	for _, children := range n.children {
		for _, child := range children {
			if !child.visit(yield) {
				return false
			}
		}
	}
	return true
}

// numbers returns the integers in a field, such as the members of the set (b 8 9).
func (n *node) numbers(field string) (numbers []int64) {
	for _, word := range n.words[field] {
		if number, err := strconv.ParseInt(word, 10, 64); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// number returns a field's value, or 0 if there is no such field.
func (n *node) number(field string) int64 { return append(n.numbers(field), 0)[0] }

// regclass returns the OID in a constant of that type, or 0. The value is written as
// its length and then the eight bytes of a machine word, in the server's order.
func (n *node) regclass() int64 {
	const regclassType = 2205
	value := n.numbers("constvalue")
	if n.number("consttype") != regclassType || len(value) < 5 {
		return 0
	}
	var word [8]byte
	for i := range min(len(word), len(value)-1) {
		word[i] = byte(value[i+1])
	}
	return int64(max(binary.LittleEndian.Uint32(word[:4]), binary.BigEndian.Uint32(word[4:])))
}
