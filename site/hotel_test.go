package site

import (
	"fmt"
	"time"

	"mcpdb/compiler/plan"
	"mcpdb/runtime/source"
	"mcpdb/runtime/tool"
	"mcpdb/runtime/value"
)

var (
	integer = &value.Type{Kind: value.Integer, Name: "integer", Bits: 32}
	text    = &value.Type{Kind: value.Text, Name: "text"}
	date    = &value.Type{Kind: value.Date, Name: "date"}
)

// hotel returns a review that has every part: a server for customers that uses all of
// a plan, a bare one named like a page, accounts, changes and provenance.
func hotel() Review {
	return Review{Plans: []*plan.Plan{customerPlan(), {
		Engine:  "sqlite",
		Server:  newDefinition("index", func(s *tool.Server) { s.Tools = []*tool.Tool{hotelsIn()} }),
		Objects: []plan.Object{{Kind: "query", Name: "hotels_in", Tools: []string{"hotels_in"}}},
	}}, Access: access(), Comparison: comparison(), Provenance: &Provenance{
		Go: "go1.26.0", CC: "gcc 12", Target: "linux/amd64", Runtime: "aa11", Revision: "4f2c9e1", Key: "bb22",
		Binaries: []Binary{{"hotel_customer", "hotel_customer/hotel_customer", "cc33"}, {"index", "index/index", "dd44"}},
	}}
}

func customerPlan() *plan.Plan {
	return &plan.Plan{
		Owner: "alice", Engine: "postgres", Schema: "public",
		Server: newDefinition("hotel_customer", func(s *tool.Server) {
			s.Instructions = "Booking assistant for one customer.\nConfirm the dates before you book."
			s.Contexts, s.AuditArgs, s.TerseErrors, s.Limits.Rate = []string{"CUSTOMER_NAME"}, []string{"id"}, true, 2.5
			s.Parts = tool.Parts{OAuth: &tool.OAuth{Issuer: "https://id.example.com", Scopes: []string{"stay"}}, Metrics: &tool.Metrics{Port: 9464}}
			s.Tools = []*tool.Tool{book(), hotelsIn(), paymentsInsert(), bookingsDelete()}
		}),
		Objects: []plan.Object{{
			Kind: "table", Name: "public.room_bookings", Comment: "One room for some nights", Tools: []string{"room_bookings_delete"},
			Scope: &plan.Scope{Kind: "pin", Enforced: true, Detail: "customer_name = CUSTOMER_NAME", Leaks: []string{"Deleting a row cascades to invoices.", "Trigger free_room runs on delete."}},
			Columns: []plan.Column{
				{Name: "id", Type: "integer", NotNull: true, Generated: true, Default: "identity"},
				{Name: "customer_name", Type: "text", Pin: "CUSTOMER_NAME"},
				{Name: "card_number", Type: "text", Hidden: true, Comment: "As embossed"},
			},
			PrimaryKey:  []string{"id"},
			UniqueKeys:  []plan.Key{{Name: "one_card", Columns: []string{"card_number"}}},
			ForeignKeys: []plan.ForeignKey{{Name: "bookings_customer_fk", Columns: []string{"customer_name"}, Parent: "public.customers", References: []string{"name"}}},
			Cascades:    []plan.Cascade{{Table: "public.invoices", Key: "invoices_fk", Action: "on delete cascade"}},
			Code:        []plan.Code{{Kind: "trigger", Name: "free_room", Text: "begin\r\n  perform free(old.id);\r\nend"}, {Kind: "policy", Name: "secret"}},
		}, {
			Kind: "table", Name: "public.payments", Tools: []string{"payments_insert"},
			Scope:       &plan.Scope{Kind: "pin_through", Enforced: true, Detail: "payments_booking_fk into room_bookings"},
			Columns:     []plan.Column{{Name: "booking_id", Type: "integer"}, {Name: "paid_on", Type: "date"}},
			ForeignKeys: []plan.ForeignKey{{Name: "payments_booking_fk", Columns: []string{"booking_id"}, Parent: "public.room_bookings", References: []string{"id"}, PinThrough: true}},
		},
			{Kind: "procedure", Name: "public.PORTAL.BOOK(DATE)", Package: "public.PORTAL", Tools: []string{"book"}, Scope: &plan.Scope{Kind: "database"}},
			{Kind: "query", Name: "hotels_in", Tools: []string{"hotels_in"}, Scope: &plan.Scope{Kind: "shared"}},
		},
		Packages: []plan.Code{
			{Kind: "package", Name: "public.PORTAL", Text: "package portal as\n  procedure book;\nend;"},
			{Kind: "package body", Name: "public.PORTAL", Text: "package body portal as\n\n  PROCEDURE book is begin null; end;\nend;"},
		},
		OtherCode: []plan.Digest{{Name: "public.free", SHA256: "ee55"}},
		Warnings:  []string{"The name room_bookings_delete may be too long for some clients."},
	}
}

func access() *plan.Access {
	grant := func(source plan.PinSource, value string, tools ...string) []plan.Grant {
		return []plan.Grant{{Server: "hotel_customer", Patterns: []string{"*"}, Tools: tools, Pins: []plan.Pin{{Context: "CUSTOMER_NAME", Source: source, Value: value}}}}
	}
	return &plan.Access{
		Gateway: &plan.Gateway{
			Listen: "0.0.0.0:8443", AdminListen: "127.0.0.1:9090", Hosts: []string{"mcp.example.com"}, TLS: "ACME", Other: plan.Settings{"audit.retention": "30d"},
			Releases: []plan.Release{{Name: "main", Path: "dist", Env: &[]string{}, Trust: []plan.PublicKey{{File: "release.pub", Fingerprint: "bb22"}}}},
		},
		Accounts: []plan.Account{
			{
				Name: "acme", Grants: grant(plan.FromGrant, "ACME LTD", "hotels_in", "room_bookings_delete"),
				Tokens: []plan.Token{{ID: "k3f9a2", Seal: "never shown", Expires: time.Date(2027, 3, 1, 1, 0, 0, 0, time.FixedZone("", 3600))}},
			},
			{
				Name: "portal", Grants: grant(plan.FromClaim, "sub", "hotels_in", "room_bookings_delete"),
				JWT: &plan.JWT{Issuer: "https://id.example.com", Audience: "mcp", Claims: map[string]string{"tier": "gold", "org": "hotel"}},
			},
			{Name: "reports", Grants: append(grant(plan.FromURL, "", "hotels_in"), plan.Grant{Server: "payroll", Patterns: []string{"get_*"}, Elsewhere: true, ReadOnly: true, Rate: 5})},
		},
	}
}

func comparison() *Comparison {
	return &Comparison{Changes: []plan.Change{
		{Direction: plan.Neutral, Place: plan.Place{Server: "hotel_customer", Tool: "book"}, Summary: "The description changed.", Before: "Book a room now.", After: "Book a suite now."},
		{Direction: plan.Narrower, Place: plan.Place{Server: "gone", Tool: "drop_all"}, Summary: "A tool was removed."},
		{Direction: plan.Wider, Place: plan.Place{Account: "reports", Server: "hotel_customer"}, Summary: "The URL now gives CUSTOMER_NAME."},
		{
			Direction: plan.Wider, Place: plan.Place{Server: "hotel_customer", Object: "public.room_bookings"}, Summary: "A trigger changed.",
			Lines: []string{" begin", "-  null;", "+  perform free(old.id);", "@", "+end"},
		},
	}}
}

func book() *tool.Tool {
	address := &value.Type{Kind: value.Record, Fields: []value.Field{{Name: "city", Type: text}}}
	return &tool.Tool{
		Name: "book", Description: "Book a room.", Effect: tool.Write, Shape: tool.Outputs,
		Params:  []value.Field{{Name: "from", Type: address, Required: true}},
		SQL:     tool.SQL{{Text: "begin\n  portal.book(", Bind: "from", Path: []int{0}, End: ");\nend;"}},
		Columns: []tool.Column{{Name: "home", Type: address}, {Name: "stays", Type: &value.Type{Kind: value.Cursor}}},
		Outs:    []tool.Out{{Name: "o1", Form: tool.Present}, {Name: "o2", Path: []int{0}}, {Name: "o3", Column: 1}, {Name: "o4", Form: tool.RowCount}},
	}
}

// bank returns a server of some tables, each with a parent and four tools, and accounts that differ.
func bank(tools int) Review {
	p := &plan.Plan{Engine: "postgres", Schema: "public", Server: newDefinition("bank", func(*tool.Server) {})}
	review := Review{Plans: []*plan.Plan{p}, Access: &plan.Access{}}
	name := func(table int) string { return fmt.Sprintf("ledger%04d", table) }
	for i := range tools / 4 {
		table := customerPlan().Objects[0]
		table.Name, table.Tools, table.Scope = "public."+name(i), nil, nil
		table.ForeignKeys[0].Parent = "public." + name(i/3*(i%2)) // half of them share one parent
		for _, t := range []*tool.Tool{book(), hotelsIn(), paymentsInsert(), bookingsDelete()} {
			t.Name = name(i) + "_" + t.Name
			p.Server.Tools, table.Tools = append(p.Server.Tools, t), append(table.Tools, t.Name)
		}
		p.Objects = append(p.Objects, table)
		review.Access.Accounts = append(review.Access.Accounts, plan.Account{Name: name(i), Grants: []plan.Grant{{Server: "bank", Tools: table.Tools}}})
	}
	return review
}

func newDefinition(name string, fill func(*tool.Server)) *tool.Server {
	s := &tool.Server{
		Name:     name,
		Version:  "0f1e2d",
		Database: source.Source{URL: "postgres://app@db.example.com:5432/hotel", URLEnv: "HOTEL_URL", PasswordEnv: "DB_PASS"},
		Pool:     tool.Pool{MaxSize: 10, MaxWait: 5000},
		Limits:   tool.Limits{MaxRows: 1000, MaxResultBytes: 1 << 20, MaxRequestBytes: 1500, Timeout: 30000},
	}
	fill(s)
	return s
}

func hotelsIn() *tool.Tool {
	return &tool.Tool{
		Name: "hotels_in", Description: "Find the hotels of a city, best first.", Effect: tool.Read,
		Params: []value.Field{
			{Name: "city", Type: text, Required: true, Description: "The city's English name."},
			{Name: "stars", Type: &value.Type{Kind: value.Integer, Name: "integer", Min: "1", Max: "5"}, Default: "3"},
			{Name: "boards", Type: &value.Type{Kind: value.Array, Elem: &value.Type{Kind: value.Text, Name: "board", Enum: []string{"half", "full"}}}},
		},
		SQL: tool.SQL{
			{Text: "select id, name as \"hotel name\", offers\nfrom hotels\nwhere city = ", Bind: "city"},
			{Text: " and stars >= ", Bind: "stars"},
			{Text: " and board = any(", Bind: "boards", End: ")"},
		},
		Shape: tool.Rows,
		Columns: []tool.Column{
			{Name: "id", Type: integer},
			{Name: "hotel_name", Source: "hotel name", Type: text, Description: "As on the sign."},
			{Name: "offers", Type: &value.Type{Kind: value.Array, Elem: &value.Type{
				Kind: value.Record, Name: "offer", Fields: []value.Field{{Name: "until", Type: date}},
			}}},
		},
	}
}

func paymentsInsert() *tool.Tool {
	return &tool.Tool{
		Name: "payments_insert", Description: "Record a payment.", Effect: tool.Create,
		Params: []value.Field{{Name: "row", Required: true, Type: &value.Type{Kind: value.Record, Fields: []value.Field{
			{Name: "booking_id", Type: integer, Required: true, Nullable: true},
			{Name: "paid_on", Type: date},
		}}}},
		Pins:  []tool.Pin{{Bind: "pin.0", Context: "CUSTOMER_NAME", Type: text}},
		Probe: tool.SQL{{Text: "select 1 from payments"}},
		Guards: []tool.Guard{{WhenAll: []string{"row.booking_id"}, Constraint: "payments_booking_fk", SQL: tool.SQL{
			{Text: "select 1 where not exists (select from room_bookings where id = ", Bind: "row.booking_id"},
			{Text: " and customer_name = ", Bind: "pin.0", End: ")"},
		}}},
		SQL: tool.SQL{{Text: "insert into payments (booking_id, paid_on) values (", Join: ", ", End: ")", Parts: []tool.Fragment{
			{Bind: "row.booking_id"},
			{When: "row.paid_on", Bind: "row.paid_on", Else: "default"},
		}}},
		Shape: tool.Inserted,
	}
}

func bookingsDelete() *tool.Tool {
	return &tool.Tool{
		Name: "room_bookings_delete", Description: "Cancel one booking.", Effect: tool.Delete,
		Params: []value.Field{{Name: "id", Type: integer, Required: true}},
		Pins:   []tool.Pin{{Bind: "pin.0", Context: "CUSTOMER_NAME", Type: text}},
		SQL:    tool.SQL{{Text: "delete from room_bookings where id = ", Bind: "id"}, {Text: " and customer_name = ", Bind: "pin.0"}},
		Shape:  tool.Deleted,
	}
}
