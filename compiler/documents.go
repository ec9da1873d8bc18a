package compiler

import (
	"mcpdb/db"
	"mcpdb/hcl"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

// The parameters of a duality view's tools, named as MCPDBWizard names them.
const (
	documentParam     = "document"
	documentIDParam   = "docId"
	maxDocumentsParam = "maxDocuments"
)

// refuseColumnSettings reports what a block says of columns, when its view has only documents.
func (r *resolver) refuseColumnSettings(t *table) {
	refuse := func(at hcl.Range, setting, instead string) {
		r.errorf(at, "Not for a duality view", "%s holds whole documents, so %s cannot apply to it. %s", t.Name, setting, instead)
	}
	const filter, narrow = `Filter it in the database, and say scope = "database".`, "Select a duality view that has only the fields to show."
	for _, pin := range t.config.Pins {
		refuse(pin.Column.Range, "pin", filter)
	}
	if through := t.config.PinThrough; through != nil {
		refuse(through.Range, "pin_through", filter)
	}
	if len(t.config.Hide) > 0 {
		refuse(t.config.Hide[0].Range, "hide", narrow)
	}
	if t.config.Columns != nil {
		refuse(t.config.Columns.Range, "columns", narrow)
	}
}

// documentView makes the tools of a JSON duality view.
type documentView struct {
	*table
	r        *resolver
	dialect  db.Documents
	name     string // in descriptions
	document db.Operand
	id       *value.Type
}

// documentTools offers the tools that both t's block and the view itself allow.
func (r *resolver) documentTools(t *table) (offers []offer) {
	v := &documentView{table: t, r: r, dialect: r.engine.(db.Documents), name: r.shownName(&t.Object)}
	document, id := v.dialect.DocumentTypes(t.Table, r.catalog.Types)
	v.document = db.Operand{Column: r.engine.Quote(t.Document.Column), Type: r.shared("document", *document)}
	v.id, _ = id.Exposed(r.server.WideNumbers) // a number, a string or JSON can always be
	if t.Document.ID == "" && !t.Document.ObjectID {
		r.warnf(t.config.Name.Range, "Document key is unknown", "The dictionary does not show which column is the _id of %s, so its tools declare docId as an object "+
			"and may read every document to find one. If the account cannot see the view's root table, grant it READ on that and lock again.", t.Name)
	}

	add := func(op hcl.Operation, viewAllows bool, suffix string, build func() *tool.Tool) {
		name := r.tablePrefix(t) + "_doc_" + suffix
		switch {
		case !t.allows(op):
		case viewAllows:
			offers = append(offers, offer{name, func() (*tool.Tool, error) { return build(), nil }})
		default:
			r.warnf(t.config.Operations.Range, "View forbids an operation", "The duality view %s allows no %s, so there is no %s.", t.Name, suffix, name)
		}
	}
	add(hcl.Read, true, "get_all", v.getAll)
	add(hcl.Read, true, "get_by_id", v.getByID)
	add(hcl.Create, t.Document.Insert, "insert", v.insert)
	add(hcl.Update, t.Document.Update, "update", v.update)
	add(hcl.Delete, t.Document.Delete, "delete", v.delete)
	return offers
}

// read makes a tool that gives each document as it is.
func (v *documentView) read(shape tool.Shape, param value.Field, rest tool.Fragment, description ...string) *tool.Tool {
	return &tool.Tool{
		Description: value.Sentences(description...), Effect: tool.Read, Params: []value.Field{param},
		SQL:   tool.SQL{{Text: "select " + v.r.engine.Selected(v.document) + " from " + v.sql}, rest},
		Shape: shape, Bare: true, Columns: []tool.Column{resultColumn(v.Document.Column, v.document.Type, "")},
	}
}

func (v *documentView) getAll() *tool.Tool {
	limit := value.Field{Name: maxDocumentsParam, Type: v.r.limitType(), Description: "The most documents to return"}
	page := v.r.engine.Page(db.Page{Alias: v.alias, Selected: []db.Operand{v.document}, Limit: limit.Name})
	t := v.read(tool.Rows, limit, page, "List the JSON documents of "+v.name, v.Comment)
	t.Paged, t.Limit = true, limit.Name
	return t
}

func (v *documentView) getByID() *tool.Tool {
	return v.read(tool.OneRow, v.idField(), v.whereID(), "Get one JSON document of "+v.name+" by its _id", v.Comment, `Gives {"found":false} if there is none.`)
}

func (v *documentView) idField() value.Field {
	return value.Field{Name: documentIDParam, Type: v.id, Description: "The document's _id", Required: true}
}

func (v *documentView) whereID() tool.Fragment {
	return where(tool.SQL{v.dialect.HasID(v.Table, documentIDParam, v.id)})
}

// store makes a tool that takes a whole document.
func (v *documentView) store(effect tool.Effect, shape tool.Shape, write db.Write, description ...string) *tool.Tool {
	return &tool.Tool{
		Description: value.Sentences(description...), Effect: effect, SQL: write.SQL, Outs: write.Outs, Shape: shape,
		Params: []value.Field{{Name: documentParam, Type: v.document.Type, Description: "The whole document", Required: true}},
	}
}

func (v *documentView) assignment() db.Assignment {
	return db.Assignment{Operand: v.document, Bind: documentParam}
}

func (v *documentView) insert() *tool.Tool {
	write := v.r.engine.Insert(db.Insertion{Table: v.Table, Values: []db.Assignment{v.assignment()}})
	return v.store(tool.Create, tool.Inserted, write, "Insert one JSON document into "+v.name, v.Comment)
}

func (v *documentView) update() *tool.Tool {
	return v.store(tool.Update, tool.Updated, v.dialect.ReplaceDocument(v.Table, v.assignment(), v.id),
		"Replace the JSON document of "+v.name+" that has this one's _id", v.Comment,
		"Keep _metadata.etag as it was read, and the update is refused if the document has changed since.",
		`Gives {"updated":false} if there is no such document.`)
}

func (v *documentView) delete() *tool.Tool {
	return &tool.Tool{
		Description: value.Sentences("Delete one JSON document of "+v.name+" by its _id", v.Comment, `Gives {"deleted":false} if there is none.`),
		Effect:      tool.Delete, Params: []value.Field{v.idField()},
		SQL: tool.SQL{{Text: "delete from " + v.sql}, v.whereID()}, Shape: tool.Deleted,
	}
}
