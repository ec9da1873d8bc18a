package compiler

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"mcpdb/db"
	"mcpdb/hcl"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// writeTools offers the tools that change t.
func (r *resolver) writeTools(t *table) (offers []offer) {
	add := func(op hcl.Operation, suffix string, build func(*table) (*tool.Tool, error)) {
		if t.allows(op) && !t.lacksKey() {
			offers = append(offers, offer{r.tablePrefix(t) + suffix, func() (*tool.Tool, error) { return build(t) }})
		}
	}
	add(hcl.Create, "_insert", r.insert)
	if !t.config.KeyedOnly || r.hasMoreThanKey(t) {
		add(hcl.Update, "_update", r.update)
	} else if t.allows(hcl.Update) && !t.lacksKey() {
		r.warnf(t.config.Operations.Range, "Nothing to update", "%s has no column to change besides its key, so it has no update tool.", t.Name)
	}
	add(hcl.Delete, "_delete", r.delete)
	return offers
}

func (r *resolver) hasMoreThanKey(t *table) bool {
	key := r.named(t, t.PrimaryKey)
	return slices.ContainsFunc(t.columns, func(c *column) bool { return settable(c) && !slices.Contains(key, c) })
}

func rowBind(c *column) string { return tool.RowParam + "." + c.property }

// settable reports whether a caller may give c a value.
func settable(c *column) bool { return !c.hidden && !c.Generated && c.context == "" }

func (r *resolver) insert(t *table) (*tool.Tool, error) {
	if t.ReadOnly {
		return nil, fmt.Errorf("the database takes no inserts into this %s", t.Kind)
	}
	if err := r.checkGuardable(t, true); err != nil {
		return nil, err
	}
	b := r.newBuilder(tool.Create)
	row := &value.Type{Kind: value.Record}
	insertion := db.Insertion{Table: t.Table}
	var nullable []string
	defaulted := false
	for _, c := range t.columns {
		required := c.NotNull && c.Default == "" && !c.Generated && !setByTrigger(t, c)
		switch {
		case c.context != "":
			insertion.Values = append(insertion.Values, db.Assignment{Operand: c.operand(), Bind: b.pin(c.context, c.typ)})
		case c.hidden && required:
			return nil, fmt.Errorf("the hidden column %q must have a value, and has no default", c.Name)
		case settable(c):
			// A default could name someone else's row, and no guard would see it.
			required = required || t.placesRow(c) || c.Default != "" && t.guarded(c)
			field := value.Field{Name: c.property, Type: r.strictly(c.typ), Description: c.Comment, Required: required}
			if required {
				field.Nullable = !c.NotNull && !t.placesRow(c)
			} else if !c.NotNull {
				nullable, defaulted = append(nullable, c.property), defaulted || c.Default != ""
			}
			row.Fields = append(row.Fields, field)
			insertion.Values = append(insertion.Values, db.Assignment{Operand: c.operand(), Bind: rowBind(c), Optional: !required})
		}
	}
	b.Params = []value.Field{{Name: tool.RowParam, Type: row, Required: true}}
	if defaulted {
		b.clearParam(nullable, "Columns to store as NULL in place of their defaults")
	}
	b.guardInsert(t)

	returned, gives := visible(t.columns), "Gives the stored row."
	if len(t.Triggers) > 0 {
		gives = "Gives the row as it was inserted; a trigger may change it after that."
	}
	if !t.allows(hcl.Read) {
		returned, gives = visible(r.named(t, t.PrimaryKey)), "Gives the new row's key."
	}
	insertion.Returning = operands(returned)
	write := r.engine.Insert(insertion)
	if !write.Returns || len(returned) == 0 {
		returned, gives = nil, ""
	}
	b.Shape, b.SQL, b.Outs = tool.Inserted, write.SQL, write.Outs
	for _, c := range returned {
		b.Columns = append(b.Columns, t.shown[c.position])
	}
	b.Description = value.Sentences("Insert one row into "+r.shownName(&t.Object), t.Comment, "A column that is left out or null gets its default.", gives)
	return b.Tool, nil
}

// setByTrigger reports whether a trigger seems to fill c in.
func setByTrigger(t *table, c *column) bool {
	if len(t.Triggers) == 0 {
		return false
	}
	field := `new\."?` + regexp.QuoteMeta(c.Name) + `"?`
	assigns := regexp.MustCompile(`(?im)` + field + `\s*:=|(?:^|;|\b(?:begin|then|else))\s*` + field + `\s*=|into\s+:?` + field + `\W`)
	return slices.ContainsFunc(t.Triggers, func(trigger db.Source) bool { return assigns.MatchString(string(trigger.Definition)) })
}

// writeKey returns the columns that name the one row to change.
func (r *resolver) writeKey(t *table) ([]*column, error) {
	key := r.named(t, t.PrimaryKey)
	switch {
	case t.Inherited:
		return nil, errors.New("other tables inherit from it, so one key can find a row in each")
	case len(key) == 0:
		return nil, fmt.Errorf("the %s has no primary key to find a row by", t.Kind)
	case slices.ContainsFunc(key, func(c *column) bool { return c.incomparable }):
		return nil, errors.New("the database cannot compare a column of the primary key")
	case !usable(key):
		return nil, errors.New("a column of the primary key is hidden")
	}
	return key, nil
}

func (r *resolver) update(t *table) (*tool.Tool, error) {
	key, err := r.writeKey(t)
	if err == nil {
		err = r.checkGuardable(t, false)
	}
	if err != nil {
		return nil, err
	}
	b := r.newBuilder(tool.Update)
	row := &value.Type{Kind: value.Record}
	var sets []db.Assignment
	var conditions, unchanged tool.SQL
	var changeable []*column
	var nullable []string
	for _, c := range visible(t.columns) {
		field := value.Field{Name: c.property, Type: c.typ, Description: c.Comment}
		switch {
		case c.context != "":
			field.Ignored, field.Equals = true, b.pin(c.context, c.typ)
		case slices.Contains(key, c):
			field.Required, conditions = true, append(conditions, b.equals(c.sql, c, rowBind(c)))
		case c.Generated:
			field.Ignored = true
		default:
			changeable, sets = append(changeable, c), append(sets, db.Assignment{Operand: c.operand(), Bind: rowBind(c), Optional: true})
			if !c.NotNull && !t.placesRow(c) {
				nullable = append(nullable, c.property)
			}
			if c.typ.Loose { // a value of the wrong type may be written back, but not written anew
				unchanged = append(unchanged, tool.Fragment{WhenMisfit: rowBind(c), Parts: tool.SQL{b.equals(c.sql, c, rowBind(c))}})
			}
		}
		row.Fields = append(row.Fields, field)
	}
	if len(sets) == 0 {
		return nil, errors.New("no column is left that an update could change")
	}
	b.Params = []value.Field{{Name: tool.RowParam, Type: row, Required: true}}
	erase := ""
	if len(nullable) > 0 {
		b.clearParam(nullable, "Columns to set to NULL")
		erase = "To erase a column, name it in clear."
	}
	conditions = append(conditions, b.filter(t, t.alias)...)
	b.probeFor(t, conditions)
	write := r.engine.Update(t.Table, sets, where(slices.Concat(conditions, unchanged, b.guardUpdate(t, changeable, conditions))))
	b.Shape, b.SQL, b.Outs = tool.Updated, write.SQL, write.Outs
	b.Description = value.Sentences("Change one row of "+r.shownName(&t.Object)+byColumns(key), t.Comment,
		"A column that is left out or null stays as it is.", erase, `Gives {"updated":false} if there is no such row.`)
	return b.Tool, nil
}

// probeFor lets a write that changed no row tell a missing row from one that a trigger took over.
func (b *builder) probeFor(t *table, row tool.SQL) {
	if len(t.Triggers) > 0 {
		b.Probe = tool.SQL{{Text: "select 1 from " + t.sql}, where(row)}
	}
}

func (r *resolver) delete(t *table) (*tool.Tool, error) {
	key, err := r.writeKey(t)
	if err != nil {
		return nil, err
	}
	b := r.newBuilder(tool.Delete)
	row := append(b.match(key, key, false), b.filter(t, t.alias)...)
	b.probeFor(t, row)
	b.Shape, b.SQL = tool.Deleted, tool.SQL{{Text: "delete from " + t.sql}, where(row)}
	b.Description = value.Sentences("Delete one row of "+r.shownName(&t.Object)+byColumns(key), t.Comment, `Gives {"deleted":false} if there is no such row.`)
	return b.Tool, nil
}
