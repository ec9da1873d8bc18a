// Package theme is the look that mcpdb's pages share.
package theme

import _ "embed"

// CSS is the base stylesheet: colours for light and dark, type, controls, code and
// tables. It names no font file or image, so a page that uses it fetches nothing.
// A data-theme of "light" or "dark" on the root overrides the system's choice.
//
//go:embed theme.css
var CSS string
