package diff

import (
	"slices"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/value"
)

func fieldName(f value.Field) string { return f.Name }

// arguments compares a tool's arguments, or the fields of the record called within.
func (r toolRecorder) arguments(within string, fields pair[[]value.Field]) {
	r.kind = plan.ArgumentChange
	for old, current := range match(fields, fieldName) {
		switch {
		case current == nil:
			r.wider("the argument %s%s is gone", within, old.Name)
		case old == nil:
			r.wider("the argument %s%s is new", within, current.Name)
		case !r.set.isExplained(r.place.Tool, current.Name, plan.Wider):
			r.argument(within+current.Name, *old, *current)
		}
	}
}

func (r toolRecorder) argument(path string, was, now value.Field) {
	name := "the argument " + path
	r.prose("the description of "+now.Name, take(&was.Description, &now.Description))
	if now.Required && now.Default == "" && !was.Required {
		was.Default = "" // which no call can fall back on now
	}
	r.safeguard(take(&was.Required, &now.Required), name+" must now be given", name+" may now be left out")
	types := take(&was.Type, &now.Type)
	// Fields are bound by their places, so these must stay.
	if types.was != nil && types.now != nil && slices.Equal(each(types.was.Fields, fieldName), each(types.now.Fields, fieldName)) {
		was, now := *types.was, *types.now
		r.arguments(path+".", take(&was.Fields, &now.Fields))
		types = pair[*value.Type]{&was, &now}
	}
	r.types(name, r.bounds(name, types))
	rest(r.recorder, name, was, now)
}

var ordered = []value.Kind{value.Integer, value.Decimal, value.Money, value.Float, value.Date, value.Timestamp, value.TimestampTZ}

// bounds compares which values of one type an argument takes. It returns the types
// without their bounds.
func (r toolRecorder) bounds(name string, types pair[*value.Type]) pair[*value.Type] {
	if types.was == nil || types.now == nil || types.was.Kind != types.now.Kind {
		return types
	}
	was, now := *types.was, *types.now
	items := r.bounds("each item of "+name, pair[*value.Type]{was.Elem, now.Elem})
	was.Elem, now.Elem = items.was, items.now

	enum := take(&was.Enum, &now.Enum)
	gained, lost := gainedAndLost(enum)
	switch about := literally(name); {
	case len(enum.now) == 0:
		r.listing(plan.Wider, about+" is no longer kept to %s", each(lost, quoted))
	case len(enum.was) == 0:
		r.listing(plan.Narrower, about+" now takes only %s", each(gained, quoted))
	default:
		r.listing(plan.Wider, about+" now also takes %s", each(gained, quoted))
		r.listing(plan.Narrower, about+" no longer takes %s", each(lost, quoted))
	}

	// inward is the sign of a comparison with a value that lies inside the bound.
	bound := func(what string, limit pair[string], inward int) {
		inside := func(v string) bool { return v != "" && (limit.was == "" || now.Compare(v, limit.was)*inward >= 0) }
		listedInside := len(enum.now) > 0 && !slices.ContainsFunc(enum.now, func(v string) bool { return !inside(v) })
		r.value(narrowerIf(inside(limit.now) || listedInside), "the "+what+" of "+name, limit.was, limit.now)
	}
	if slices.Contains(ordered, now.Kind) {
		bound("min", take(&was.Min, &now.Min), +1)
		bound("max", take(&was.Max, &now.Max), -1)
	}
	return pair[*value.Type]{&was, &now}
}

// types calls any change of type wider, but for how it is described and quoted.
func (r toolRecorder) types(name string, types pair[*value.Type]) {
	if types.was == nil || types.now == nil {
		rest(r.recorder, name, struct{ Type *value.Type }{types.was}, struct{ Type *value.Type }{types.now})
		return
	}
	was, now := *types.was, *types.now
	if was.Name != now.Name {
		r.value(plan.Wider, "the type of "+name, quoted(was.Name), quoted(now.Name))
		return
	}
	if r.set.servers.was.QuoteWide != r.set.servers.now.QuoteWide {
		take(&was.Quoted, &now.Quoted)
	}
	if was.Elem != nil && now.Elem != nil {
		r.types("each item of "+name, take(&was.Elem, &now.Elem))
	}
	if len(was.Fields) == len(now.Fields) {
		fields := take(&was.Fields, &now.Fields)
		for i, field := range fields.now {
			old, name := fields.was[i], "the field "+field.Name+" of "+name
			r.prose("the description of "+field.Name, take(&old.Description, &field.Description))
			r.types(name, take(&old.Type, &field.Type))
			rest(r.recorder, name, old, field)
		}
	}
	rest(r.recorder, name, was, now)
}
