package value

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agext/levenshtein"
	"github.com/go-json-experiment/json/jsontext"
)

// Error says which value was refused and what would be accepted. It never
// quotes the value.
type Error struct {
	Path    string // as in "row.tags[2]"; empty for the value as a whole
	Problem string // completes a sentence that starts with the path
}

func (e *Error) Error() string {
	if e.Path == "" {
		return "The value " + e.Problem + "."
	}
	return fmt.Sprintf("Argument %q %s.", e.Path, e.Problem)
}

// under prefixes the path of err, if it is an [Error], with one more step.
func under(step string, err error) error {
	if e, ok := errors.AsType[*Error](err); ok {
		if e.Path != "" && e.Path[0] != '[' {
			step += "."
		}
		e.Path = step + e.Path
	}
	return err
}

// unfit is the error for a value that is not of type t.
func (t *Type) unfit() error { return &Error{Problem: "must be " + t.Accepts()} }

// Decode checks one JSON value against t. Its errors are of type [*Error].
func (t *Type) Decode(data []byte) (Value, error) {
	d := NewReader(data)
	defer d.Release()
	v, err := d.value(t)
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		path := strings.Join(slices.Collect(syntax.JSONPointer.Tokens()), ".")
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return Value{}, &Error{Path: clip(path), Problem: "is given more than once"}
		}
		return Value{}, &Error{Path: clip(path), Problem: "is not valid JSON in UTF-8"}
	}
	return v, err
}

func (d *Reader) value(t *Type) (Value, error) {
	kind := d.PeekKind()
	switch {
	case kind == 'n':
		_, err := d.ReadToken()
		return Value{Null: true}, err
	case t.Kind == Record && kind == '{':
		return d.record(t)
	case t.Kind == Map && kind == '{':
		return d.entries(t)
	case (t.Kind == Array || t.Kind == Vector) && kind == '[':
		return d.list(t)
	}
	raw, err := d.ReadValue()
	if err != nil {
		return Value{}, err
	}
	if t.Kind == JSON && (kind != '0' || t.Bits == 0) {
		d.text, err = jsontext.AppendFormat(d.text[:0], raw, jsontext.PreserveRawStrings(true))
		return Value{Kind: JSON, Text: string(d.text)}, err
	}
	switch kind {
	case '"':
		if d.text, err = jsontext.AppendUnquote(d.text[:0], raw); err != nil {
			return Value{}, err
		}
		text := string(d.text)
		v, err := t.Parse(text)
		if err != nil && t.Loose {
			return Value{Kind: Text, Text: text, Misfit: err}, nil
		}
		return v, err
	case '0':
		return t.bareNumber(string(raw))
	case 't', 'f':
		if t.Kind == Boolean || t.Kind == Any {
			return t.bounded(Value{Kind: Boolean, Text: strconv.FormatBool(kind == 't')})
		}
	}
	return Value{}, t.unfit()
}

func (d *Reader) record(t *Type) (Value, error) {
	if _, err := d.ReadToken(); err != nil {
		return Value{}, err
	}
	items := make([]Value, len(t.Fields))
	for next := 0; d.PeekKind() != '}'; {
		raw, err := d.ReadValue()
		if err != nil {
			return Value{}, err
		}
		if d.text, err = jsontext.AppendUnquote(d.text[:0], raw); err != nil {
			return Value{}, err
		}
		i := t.field(d.text, next)
		if i < 0 {
			return Value{}, t.unknownField(string(d.text))
		}
		if items[i], err = d.value(t.Fields[i].Type); err != nil {
			return Value{}, under(t.Fields[i].Name, err)
		}
		items[i].locateMisfits(t.Fields[i].Name)
		next = i + 1
	}
	if _, err := d.ReadToken(); err != nil {
		return Value{}, err
	}
	for i := range t.Fields {
		if err := t.Fields[i].complete(&items[i]); err != nil {
			return Value{}, under(t.Fields[i].Name, err)
		}
	}
	return Value{Kind: Record, Items: items}, nil
}

func (d *Reader) entries(t *Type) (Value, error) {
	if _, err := d.ReadToken(); err != nil {
		return Value{}, err
	}
	v := Value{Kind: Map}
	for d.PeekKind() != '}' {
		token, err := d.ReadToken()
		if err != nil {
			return Value{}, err
		}
		key := token.String()
		if key == "" || strings.Contains(key, "\x00") {
			return Value{}, &Error{Problem: "must have keys that are not empty and hold no NUL character"}
		}
		item, err := d.value(t.Elem)
		if err != nil {
			return Value{}, under(clip(key), err)
		}
		v.Keys, v.Items = append(v.Keys, key), append(v.Items, item)
	}
	_, err := d.ReadToken()
	return v, err
}

// field finds a field by name. Callers tend to keep the order, so it starts at next.
func (t *Type) field(name []byte, next int) int {
	for n := range t.Fields {
		if i := (next + n) % len(t.Fields); t.Fields[i].Name == string(name) {
			return i
		}
	}
	return -1
}

func (v *Value) locateMisfits(step string) {
	if v.Misfit != nil {
		v.Misfit = under(step, v.Misfit)
	}
	if v.Kind == Record {
		for i := range v.Items {
			v.Items[i].locateMisfits(step)
		}
	}
}

// complete fills in a field that was not given, or says that it must be.
func (f *Field) complete(v *Value) (err error) {
	switch {
	case v.Given():
	case f.Default != "":
		*v, err = f.Type.Decode([]byte(f.Default))
	case f.Required && (!v.Null || !f.Nullable):
		err = &Error{Problem: "is required, and must be " + f.Type.Accepts()}
	}
	return err
}

func (t *Type) unknownField(name string) error {
	name = clip(name)
	if len(t.Fields) == 0 {
		return &Error{Path: name, Problem: "is unknown. No arguments are accepted here"}
	}
	hint, nearest := "", 3
	for _, f := range t.Fields {
		if distance := levenshtein.Distance(strings.ToLower(name), strings.ToLower(f.Name), nil); distance < nearest {
			hint, nearest = fmt.Sprintf(" Did you mean %q?", f.Name), distance
		}
	}
	return &Error{Path: name, Problem: "is unknown." + hint + " Accepted: " + t.fieldList()}
}

// clip shortens a name that the caller made up.
func clip(name string) string {
	const limit = 100
	if len(name) <= limit {
		return name
	}
	return strings.ToValidUTF8(name[:limit], "") + "..."
}

func (d *Reader) list(t *Type) (Value, error) {
	v, _, err := d.dimension(t, 1)
	if err == nil && t.Kind == Vector && (len(v.Items) == 0 || t.Length != 0 && len(v.Items) != t.Length) {
		return Value{}, t.unfit()
	}
	if err == nil && t.Length != 0 && len(v.Items) > t.Length {
		return Value{}, t.unfit()
	}
	return v, err
}

// dimension reads one level of a list and returns the sizes from there down.
func (d *Reader) dimension(t *Type, depth int) (v Value, sizes []int, err error) {
	if _, err := d.ReadToken(); err != nil {
		return Value{}, nil, err
	}
	v.Kind = t.Kind
	for d.PeekKind() != ']' {
		var item Value
		var inner []int
		if d.PeekKind() == '[' && depth < t.MaxDimensions {
			item, inner, err = d.dimension(t, depth+1)
		} else if item, err = d.value(t.Elem); err == nil && item.Null && t.Kind == Vector {
			err = t.Elem.unfit()
		}
		if err == nil && (slices.Contains(inner, 0) || len(v.Items) > 0 && !slices.Equal(inner, sizes)) {
			err = &Error{Problem: "must match the items beside it: nested lists are all of one length, and not empty"}
		}
		if err != nil {
			return Value{}, nil, under("["+strconv.Itoa(len(v.Items))+"]", err)
		}
		v.Items, sizes = append(v.Items, item), inner
	}
	_, err = d.ReadToken()
	return v, append(sizes, len(v.Items)), err
}
