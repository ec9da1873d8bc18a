package diff

import (
	"cmp"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"mcpdb/compiler/plan"
)

// pair is one thing, before and after.
type pair[T any] struct{ was, now T }

// take returns the two values of a field and clears both. The caller then answers for it.
func take[T any](was, now *T) (p pair[T]) {
	p.was, *was = *was, p.was
	p.now, *now = *now, p.now
	return p
}

// rest calls wider whatever still differs between two structs. Its sentences are
// about the fields of owner, or about settings if that is empty.
func rest[T any](r recorder, owner string, was, now T) {
	differences("", reflect.ValueOf(was), reflect.ValueOf(now), func(field string, was, now reflect.Value) {
		what := "the setting " + field
		if owner != "" {
			what = fmt.Sprintf("the %s of %s", field, owner)
		}
		if before, after := spell(was), spell(now); before != after {
			r.value(plan.Wider, what, before, after)
		} else { // JSON does not show all of it
			r.wider("%s changes", what)
		}
	})
}

func differences(path string, was, now reflect.Value, found func(field string, was, now reflect.Value)) {
	switch {
	case equal(was, now):
	case was.Kind() == reflect.Pointer && !was.IsNil() && !now.IsNil():
		differences(path, was.Elem(), now.Elem(), found)
	case was.Kind() == reflect.Struct:
		for field := range was.Type().Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			name = strings.TrimPrefix(path+"."+cmp.Or(name, field.Name), ".")
			differences(name, was.FieldByIndex(field.Index), now.FieldByIndex(field.Index), found)
		}
	default:
		found(path, was, now)
	}
}

// spell writes a value as JSON, and an empty one as nothing.
func spell(v reflect.Value) string {
	if !v.CanInterface() || v.Kind() != reflect.Bool && equal(v, reflect.Zero(v.Type())) {
		return ""
	}
	text, _ := json.Marshal(v.Interface(), json.Deterministic(true)) // rest copes with none
	return string(text)
}

func same[T any](a, b T) bool { return equal(reflect.ValueOf(a), reflect.ValueOf(b)) }

// equal is [reflect.DeepEqual], except that an empty list equals a nil one, as
// it must for a plan to equal itself once it has been through a file.
func equal(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Pointer:
		return a.Pointer() == b.Pointer() || !a.IsNil() && !b.IsNil() && equal(a.Elem(), b.Elem())
	case reflect.Struct:
		for i := range a.NumField() {
			if !equal(a.Field(i), b.Field(i)) {
				return false
			}
		}
		return true
	case reflect.Slice:
		for i := range min(a.Len(), b.Len()) {
			if !equal(a.Index(i), b.Index(i)) {
				return false
			}
		}
		return a.Len() == b.Len()
	case reflect.Map:
		return a.Len()+b.Len() == 0 || a.CanInterface() && reflect.DeepEqual(a.Interface(), b.Interface())
	}
	return a.Comparable() && a.Equal(b)
}

// match pairs the items of two lists by key: those of now in their order, and then
// those that only was has. The side that lacks an item is nil.
func match[T any](lists pair[[]T], key func(T) string) iter.Seq2[*T, *T] {
	return func(yield func(was, now *T) bool) {
		unmatched := make(map[string][]int, len(lists.was))
		for i, item := range lists.was {
			unmatched[key(item)] = append(unmatched[key(item)], i)
		}
		matched := make([]bool, len(lists.was))
		for i, item := range lists.now {
			var was *T
			if places := unmatched[key(item)]; len(places) > 0 {
				was, matched[places[0]], unmatched[key(item)] = &lists.was[places[0]], true, places[1:]
			}
			if !yield(was, &lists.now[i]) {
				return
			}
		}
		for i := range lists.was {
			if !matched[i] && !yield(&lists.was[i], nil) {
				return
			}
		}
	}
}

// gainedAndLost compares two lists as sets.
func gainedAndLost(lists pair[[]string]) (gained, lost []string) {
	return without(lists.now, setOf(lists.was)), without(lists.was, setOf(lists.now))
}

type set map[string]bool

func setOf(names []string) set {
	s := make(set, len(names))
	for _, name := range names {
		s[name] = true
	}
	return s
}

func without(names []string, unwanted set) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return unwanted[name] })
}

func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
