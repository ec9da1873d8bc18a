package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"mcpdb/compiler/plan"
	"mcpdb/db"
	"mcpdb/hcl"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

const renameBlock = `name = "..."`

func (r *resolver) addRoutines() {
	locked := r.lockedRoutines(r.catalog)
	for i, config := range r.routines {
		if routine := locked[r.Routines[i]]; routine != nil {
			r.addRoutine(config, routine)
		} else {
			r.notLocked(config.Name, "routine")
		}
	}
	r.flagUnseenText()
}

// flagUnseenText tells the reviewer of code that the lock file cannot vouch for.
func (r *resolver) flagUnseenText() {
	const unseen = "The account cannot see the text of %s, so the lock file would not show a change to it."
	for _, p := range r.catalog.Packages {
		if p.Body == "" {
			r.plan.Warnings = append(r.plan.Warnings, fmt.Sprintf(unseen, "the package body "+p.Schema+"."+p.Name))
		}
	}
	for _, routine := range r.catalog.Routines {
		if routine.Package == "" && routine.Definition == "" {
			r.plan.Warnings = append(r.plan.Warnings, fmt.Sprintf(unseen, routine.FullName()))
		}
	}
}

func (r *resolver) addRoutine(config *hcl.Routine, routine *db.Routine) {
	at, name := config.Name.Range, r.shownRoutine(routine)
	b := r.newBuilder(effectOf(config.Writes))
	call, err := r.engine.(db.Procedural).Call(r.catalog, routine, r.routineParams(b, at, routine))
	if err != nil {
		r.errorf(at, "Routine cannot be exposed", "%s cannot be called: %s. Wrap it in a routine that can be, or remove this block.", name, err)
		return
	}
	b.SQL, b.Shape, b.Outs = call.SQL, call.Shape, call.Outs
	b.Columns = r.resultColumns(at, name, call.Columns)
	if (b.Shape == tool.RowSet || b.Shape == tool.ValueSet) && call.Columns == nil {
		b.Columns = r.returnedColumns(at, name, routine)
	}
	var names []string
	for _, c := range b.Columns {
		names = append(names, cmp.Or(c.Source, c.Name))
		if c.Type.Kind == value.Cursor {
			r.plan.Warnings = append(r.plan.Warnings, fmt.Sprintf("%s gives a cursor, whose columns cannot be known before it runs.", name))
		}
	}
	if first, second, found := sameProperty(names); found {
		r.errorf(at, "Column names collide", "%s gives %q and %q, which would have one name. Call it from a query block, with aliases.", name, first, second)
	}

	if returned := r.catalog.Types[routine.Returns]; returned != nil {
		if table := strings.TrimRight(returned.Name, "[]"); r.hidden[table] != nil {
			r.warnf(at, "Routine shows hidden columns", "%s gives whole rows of %s, with %s: hide governs only a table's own tools.", name, table, strings.Join(r.hidden[table], ", "))
		}
	}

	summary := cmp.Or(routine.Comment, fmt.Sprintf("Call the %s %s", routine.Kind, name))
	b.Name = textOr(config.ToolName, r.routineToolName(routine))
	b.Description = textOr(config.Description, value.Sentences(summary, describeOutputs(b.Tool)))
	r.addObject(plan.Object{Kind: routine.Kind, Name: routineObjectName(routine), Scope: r.claimed(config.Scope)})
	r.addTool(b.Tool, cmp.Or(config.ToolName, &config.Name).Range, renameBlock)
}

// shownRoutine is a routine's name in a description.
func (r *resolver) shownRoutine(routine *db.Routine) string {
	if routine.Package == "" {
		return r.shownName(&routine.Object)
	}
	return r.shownName(packageOf(routine)) + "." + routine.Name
}

func packageOf(routine *db.Routine) *db.Object {
	return &db.Object{Schema: routine.Schema, Name: routine.Package, Synonym: routine.Synonym}
}

// routineToolName is [<owner>_][<package>_]<routine>[_overload<n>]. A synonym stands
// for the owner and the package or, where there is no package, the routine.
func (r *resolver) routineToolName(routine *db.Routine) string {
	if routine.Package == "" {
		return r.prefix(&routine.Object)
	}
	name := r.prefix(packageOf(routine)) + "_" + hcl.BaseName(routine.Name)
	if routine.Overload > 0 {
		name += hcl.OverloadSuffix(routine.Overload)
	}
	return name
}

// routineParams adds a routine's arguments, and returns their names by parameter.
func (r *resolver) routineParams(b *builder, at hcl.Range, routine *db.Routine) []string {
	binds := make([]string, len(routine.Params))
	taken := make(map[string]bool, len(routine.Params))
	var defaulted []string
	for i, p := range routine.Params {
		if !p.In {
			continue
		}
		name := value.PropertyName(cmp.Or(p.Name, fmt.Sprint("arg", i+1)))
		t, err := r.typeOf(p.Type)
		switch {
		case err == nil && t.Kind == value.Cursor && (p.Out || p.Default != ""):
			continue // the routine opens it, under a name of its own
		case err == nil && t.Kind == value.Cursor:
			err = errors.New("it takes a cursor, and a caller has none to give")
		case taken[name]:
			err = fmt.Errorf("another would be called %q too", name)
		}
		if err != nil {
			r.errorf(at, "Routine cannot be exposed", "The parameter %q of %s cannot be an argument: %s. Call the routine from a query block, or remove this one.", name, routine.Name, err)
			continue
		}
		field := value.Field{Name: name, Type: t, Required: p.Default == "", Nullable: true}
		if !field.Required {
			field.Description, defaulted = "Leave out for the routine's default.", append(defaulted, name)
		}
		binds[i], taken[name], b.Params = name, true, append(b.Params, field)
	}
	if defaulted != nil {
		b.clearParam(defaulted, "Arguments to pass as NULL in place of their defaults")
	}
	return binds
}

// returnedColumns gives the columns of the rows that a routine returns: one for each
// field, or just "result" if they have none.
func (r *resolver) returnedColumns(at hcl.Range, of string, routine *db.Routine) (columns []tool.Column) {
	whole := r.resultColumns(at, of, []db.Column{{Name: "result", Type: routine.Returns}})
	if whole == nil {
		return nil
	}
	stored, exposed := r.catalog.Types[routine.Returns], whole[0].Type
	if routine.Pipelined {
		stored, exposed = stored.Elem, exposed.Elem
	}
	if stored.Kind != value.Record {
		return []tool.Column{resultColumn("result", exposed, "")}
	}
	for i, f := range stored.Fields {
		columns = append(columns, resultColumn(f.Name, exposed.Fields[i].Type, f.Description))
	}
	return columns
}

func (r *resolver) addSequences() {
	locked := index(r.catalog.Sequences, func(s *db.Sequence) []db.Name { return r.keys(&s.Object) })
	for i, config := range r.sequences {
		sequence := locked[r.Sequences[i]]
		if sequence == nil {
			r.notLocked(config.Name, "sequence")
			continue
		}
		name := r.shownName(&sequence.Object)
		r.addObject(plan.Object{Kind: sequence.Kind, Name: sequence.FullName().String()})
		r.addTool(&tool.Tool{
			Name:        textOr(config.ToolName, r.prefix(&sequence.Object)+"_nextval"),
			Description: textOr(config.Description, value.Sentences("Take the next number from the sequence "+name, sequence.Comment)),
			Effect:      tool.Create,
			SQL:         r.engine.(db.Procedural).NextValue(sequence),
			Shape:       tool.Outputs,
			Columns:     r.resultColumns(config.Name.Range, name, []db.Column{{Name: "nextval", Type: sequence.Type}}),
		}, cmp.Or(config.ToolName, &config.Name).Range, renameBlock)
	}
}
