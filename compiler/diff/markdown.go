package diff

import (
	"fmt"
	"regexp"
	"strings"

	"mcpdb/compiler/plan"
)

// markdownBytes is what the changes may fill. With the lines around them, they
// stay within the 65,536 characters of a comment, which is GitHub's smallest limit.
const markdownBytes = 64_000

// Markdown writes the report for a pull request. Where it is too long, details give
// way to sentences, and later changes to earlier ones.
func (r *Report) Markdown() string {
	items, room := r.items(), markdownBytes
	var bullets []string
	for _, item := range items {
		bullet := "- **" + item.where(codeSpan) + "**: " + inline(item.Summary) + "\n"
		if len(bullet) > room {
			break
		}
		bullets, room = append(bullets, bullet), room-len(bullet)
	}

	var out strings.Builder
	fmt.Fprintf(&out, "## What this changes for agents\n\n**%s**\n", r.verdict())
	if !r.AccessCompared {
		out.WriteString("\n" + accessNotCompared + "\n")
	}
	var direction plan.Direction
	detailsLeft := 0
	for i, bullet := range bullets {
		if items[i].Direction != direction {
			direction = items[i].Direction
			fmt.Fprintf(&out, "\n### %s\n\n", headings[direction])
		}
		out.WriteString(bullet)
		if block := codeBlock(items[i].detail()); len(block) > room {
			detailsLeft++
		} else {
			room -= len(block)
			out.WriteString(block)
		}
	}
	out.WriteString(leftOut(items[len(bullets):], detailsLeft))
	return out.String()
}

func leftOut(items []item, details int) string {
	counts := map[plan.Direction]int{}
	for _, item := range items {
		counts[item.Direction] += max(1, len(item.accounts))
	}
	var parts []string
	for _, direction := range directions {
		if n := counts[direction]; n > 0 {
			parts = append(parts, count(n, string(direction)+" change"))
		}
	}
	if details > 0 {
		parts = append(parts, "the text of "+count(details, "change")+" above")
	}
	if parts == nil {
		return ""
	}
	return "\n**Left out, to fit this page: " + list(parts) + ".** `mcpdb diff` and the review site show everything.\n"
}

var (
	// word is a quoted string, a signature or a run without spaces, and then the punctuation of a sentence.
	word = regexp.MustCompile(`("(?:[^"\\]|\\.)*"|[^ (]+\([^()]*\)|[^ ]+?)([.,;:]?(?: +|$))`)
	// Neither Markdown nor GitHub makes anything of a plainWord, unless it could be a commit.
	plainWord = regexp.MustCompile(`^\(?(?:[A-Za-z]+(?:['-][A-Za-z]+)*|[0-9]+|=)\)?$`)
	commit    = regexp.MustCompile(`(?i)\b[0-9a-f]{7,}\b`)
	backticks = regexp.MustCompile("`+")
)

// inline writes a sentence with all but its plain words as code. To escape them
// would not do: GitHub finds mentions, issue numbers and addresses in the result.
func inline(text string) string {
	var out strings.Builder
	for _, parts := range word.FindAllStringSubmatch(text, -1) {
		if plainWord.MatchString(parts[1]) && !commit.MatchString(parts[1]) {
			out.WriteString(parts[0])
		} else {
			out.WriteString(codeSpan(parts[1]) + parts[2])
		}
	}
	return out.String()
}

// fence returns at least so many backticks, and more than text has in a row.
func fence(text string, least int) string {
	for _, run := range backticks.FindAllString(text, -1) {
		least = max(least, len(run)+1)
	}
	return strings.Repeat("`", least)
}

func codeSpan(text string) string {
	text = Visible(text)
	ticks := fence(text, 1)
	if len(ticks) > 1 {
		text = " " + text + " "
	}
	return ticks + text + ticks
}

// codeBlock writes the lines of a diff inside an item of a list.
func codeBlock(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	body := strings.Join(lines, "\n  ")
	ticks := fence(body, 3)
	return fmt.Sprintf("  %sdiff\n  %s\n  %[1]s\n", ticks, body)
}
