package hcl

var asOperation = oneOf[Operation](string(Read), string(Create), string(Update), string(Delete))

func (s *Server) decodeTable(b *block) *Table {
	if name := b.optional("name"); b.written("for_each") {
		b.rename(name)
	} else if name != nil {
		name.errorf("Invalid name", "The label names the table, so name needs for_each. To rename a tool, use a tool block.")
	}

	columns, hide := b.optional("columns"), b.optional("hide")
	b.exclusive(columns, hide, "List either the columns to show or those to hide.")

	scope, pin, pinThrough := b.optional("scope"), s.pinning(b, "pin"), s.pinning(b, "pin_through")
	const pinIsScope = "A pinned table needs no scope."
	b.exclusive(pin, scope, pinIsScope)
	b.exclusive(pinThrough, scope, pinIsScope)

	return &Table{
		Name:       b.name(anyName),
		Operations: decodeOperations(b),
		Tools:      nonEmptyList(b.optional("tools"), asNonBlank, "List at least one tool, or remove this line to get them all."),
		Columns:    nonEmptyList(columns, asNonBlank, "List at least one column, or remove this line to get them all."),
		Hide:       valueOf(list(hide, asNonBlank)),
		KeyedOnly:  valueOf(one(b.optional("keyed_only"), asBool)),
		Prefix:     one(b.optional("prefix"), asNonBlank),
		Overrides:  distinct(b.loader, "tool", decodeNamed(b, "tool", decodeToolOverride), exactly),
		Scope:      one(scope, asScope),
		Pins:       decodePins(pin),
		PinThrough: one(pinThrough, asNonBlank),
	}
}

func decodeOperations(b *block) Located[[]Operation] {
	operations := nonEmptyList(b.optional("operations"), asOperation, "List at least one operation, or remove this line to only read.")
	if operations == nil {
		return Located[[]Operation]{[]Operation{Read}, b.label.Range}
	}
	return Located[[]Operation]{valuesOf(operations.Value), operations.Range}
}

// pinning returns an argument that only a server with a context can have.
func (s *Server) pinning(b *block, name string) *argument {
	if len(s.Contexts) > 0 {
		return b.optional(name)
	}
	attr := b.attribute(name, false)
	if attr == nil {
		return nil
	}
	// The references are bound to fail, which would only repeat this error.
	if value, diags := attr.Expr.Value(b.scope); diags.HasErrors() || value.IsKnown() && !value.IsNull() {
		b.errorf(attr.NameRange, "Pin without a context", "%q needs a context to pin to. Add one to the server:\n\n  context \"NAME\" {}", name)
	}
	return nil
}

func decodePins(arg *argument) []Pin {
	entries, ok := arg.entries()
	if ok && arg != nil && len(entries) == 0 {
		arg.errorf("Empty pin", "Pin at least one column, as in { customer_id = context.NAME }.")
	}
	var pins []Pin
	for _, e := range entries {
		column := one(e.keyArgument(), asNonBlank)
		context := one(e.value, referenceTo(contextReference, "context.NAME"))
		if column != nil && context != nil {
			pins = append(pins, Pin{Column: *column, Context: context.Value})
		}
	}
	return pins
}

func decodeToolOverride(b *block) *ToolOverride {
	return &ToolOverride{
		Generated:   b.name(anyName),
		Name:        one(b.optional("name"), asNonBlank),
		Description: one(b.optional("description"), asString),
		Disabled:    !valueOr(one(b.optional("enabled"), asBool), true),
	}
}
