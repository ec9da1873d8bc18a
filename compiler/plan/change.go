package plan

// Change is one difference between two snapshots.
type Change struct {
	Direction Direction  `json:"direction"`
	Kind      ChangeKind `json:"kind"`
	Place     Place      `json:"place"`
	// Summary is a sentence for a reviewer, in plain text. It does not repeat the
	// server or account of Place.
	Summary string `json:"summary"`
	// Before and After are the text that changed, where Summary does not hold it.
	// Either may be empty.
	Before string `json:"before,omitzero"`
	After  string `json:"after,omitzero"`
	// Lines is a unified diff of Before and After, if either has several lines. Each
	// starts with "+", "-", " " or, between hunks, "@".
	Lines []string `json:"lines,omitempty"`
}

// Diff returns the text that changed as the lines of a diff, however short it is.
func (c Change) Diff() []string {
	lines := c.Lines
	if c.Lines == nil && c.Before != "" {
		lines = append(lines, "-"+c.Before)
	}
	if c.Lines == nil && c.After != "" {
		lines = append(lines, "+"+c.After)
	}
	return lines
}

// Direction is what a change does to access.
type Direction string

// The directions. Whatever is not proven to be one of the others is Wider.
const (
	Wider    Direction = "wider"
	Narrower Direction = "narrower"
	Neutral  Direction = "neutral"
)

// ChangeKind is the sort of thing that changed.
type ChangeKind string

// The kinds of change.
const (
	ServerChange   ChangeKind = "server"
	SettingChange  ChangeKind = "setting"
	LimitChange    ChangeKind = "limit"
	ObjectChange   ChangeKind = "object"
	ColumnChange   ChangeKind = "column"
	ScopeChange    ChangeKind = "scope"
	ToolChange     ChangeKind = "tool"
	ArgumentChange ChangeKind = "argument"
	SQLChange      ChangeKind = "sql"
	CodeChange     ChangeKind = "code"
	ProseChange    ChangeKind = "prose"
	AccountChange  ChangeKind = "account"
	TokenChange    ChangeKind = "token"
	GrantChange    ChangeKind = "grant"
	GatewayChange  ChangeKind = "gateway"
	TrustChange    ChangeKind = "trust"
)

// Place says what a change concerns, which may be gone in the newer snapshot. A
// grant has an Account and a Server. The gateway has neither.
type Place struct {
	Account string `json:"account,omitzero"`
	Server  string `json:"server,omitzero"`
	// Object is the Name of an [Object].
	Object string `json:"object,omitzero"`
	Tool   string `json:"tool,omitzero"`
}
