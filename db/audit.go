package db

import (
	"context"
	"fmt"
	"strings"

	"mcpdb/runtime/source"
)

// Auditor is an [Engine] that can say whether a live database is fit for a server.
type Auditor interface {
	// Placeholder is what the number of a bind follows.
	Placeholder() string
	// Audit prepares the statements, runs none of them, and reads what the account may do.
	// The error is for a database that cannot be read at all.
	Audit(ctx context.Context, src source.Source, request AuditRequest) (*Audit, error)
}

// AuditRequest is what the servers of one account send and need.
type AuditRequest struct {
	Statements []string
	Grants     []Grant
	Contexts   bool
}

// Audit is what a database says of an account.
type Audit struct {
	Account string
	// Refusals holds the database's objections, by the statement's index.
	Refusals map[int]Refusal
	Held     []Held
	// Findings are the engine's own, about powers that no list of rights shows.
	Findings []Finding
}

// Refusal is why a statement cannot be prepared.
type Refusal struct {
	Message string
	// Denied says that a missing privilege could be the cause.
	Denied bool
}

// Held is a right that an account has.
type Held struct {
	Right
	// Columns lists those that it covers, if the database says. Partial means that there are others.
	Columns []string `json:"columns"`
	Partial bool     `json:"partial"`
	// Public says that every account has it.
	Public bool `json:"public"`
	// Unremarkable rights are harmless, or follow from something that is itself a finding.
	Unremarkable bool `json:"unremarkable"`
}

// FindingKind classifies what an audit finds.
type FindingKind string

// The kinds of finding.
const (
	Unreachable      FindingKind = "unreachable"
	RefusedStatement FindingKind = "refused_statement"
	MissingGrant     FindingKind = "missing_grant"
	NoContextPackage FindingKind = "missing_context_package"
	Superuser        FindingKind = "superuser"
	Owner            FindingKind = "owner"
	PowerfulRole     FindingKind = "powerful_role"
	BypassesPolicies FindingKind = "bypasses_row_security"
	ExcessPrivilege  FindingKind = "excess_privilege"
	PublicPrivilege  FindingKind = "public_privilege"
	UnknownNeeds     FindingKind = "unknown_needs"
)

// Finding is one thing that a DBA should know of an account.
type Finding struct {
	Kind FindingKind `json:"kind"`
	// Warning says that it does not fail the check.
	Warning bool   `json:"warning,omitzero"`
	Message string `json:"message"`
	// Privilege is what is missing or in excess, as GRANT writes it.
	Privilege string   `json:"privilege,omitzero"`
	Tools     []string `json:"tools,omitempty"`
}

// Report adds a finding, whose text follows the account's name.
func (a *Audit) Report(kind FindingKind, format string, args ...any) {
	a.Findings = append(a.Findings, Finding{Kind: kind, Message: a.Account + " " + fmt.Sprintf(format, args...)})
}

// Warn is [Audit.Report] for a finding that does not fail the check.
func (a *Audit) Warn(kind FindingKind, format string, args ...any) {
	a.Report(kind, format, args...)
	a.Findings[len(a.Findings)-1].Warning = true
}

// Some lists the first few of names, and counts the rest.
func Some(names []string) string {
	const few = 5
	if len(names) <= few+1 {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:few], ", "), len(names)-few)
}
