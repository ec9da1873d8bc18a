package hcl

import (
	"strconv"
	"strings"
)

// BaseName makes a database's name into part of a tool's, as MCPDBWizard does,
// so that prompts written for it keep working.
func BaseName(name string) string {
	base := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return '_'
	}, strings.ToLower(name))
	if strings.Contains(name, " ") {
		return "__" + base + "__"
	}
	return base
}

// ToolPrefix starts the names of an object's tools. Its parts are the object's
// schema, package and name, and those that are empty are left out.
func ToolPrefix(parts ...string) string {
	var bases []string
	for _, part := range parts {
		if part != "" {
			bases = append(bases, BaseName(part))
		}
	}
	prefix := strings.Join(bases, "_")
	if prefix == "" || prefix[0] <= '9' {
		return "_" + prefix
	}
	return prefix
}

// OverloadSuffix ends the name of the tool of one overload.
func OverloadSuffix(overload int) string { return "_overload" + strconv.Itoa(overload) }
