package theme

import "testing"

func TestReveal(t *testing.T) {
	for text, want := range map[string]string{
		"Café 東京 שלום 🙂\tok\r\n": "Café 東京 שלום 🙂\tok\r\n",
		"a\u202eb\u2066c\u061c":  "a⟨U+202E⟩b⟨U+2066⟩c⟨U+061C⟩",
		"\u200b\ufeff\u00ad":     "⟨U+200B⟩⟨U+FEFF⟩⟨U+00AD⟩",
		"\U000e0041\x00\x1b\x7f": "⟨U+E0041⟩⟨U+0000⟩⟨U+001B⟩⟨U+007F⟩",
		"\u3164\u034f\u2800":     "⟨U+3164⟩⟨U+034F⟩⟨U+2800⟩",
		"x\ufe01\U000e0100":      "x⟨U+FE01⟩⟨U+E0100⟩",
		"a\u00a0b\u2028c":        "a⟨U+00A0⟩b⟨U+2028⟩c",
		"-- note\rand owner = 1": "-- note⟨U+000D⟩and owner = 1",
		"caf\xe9 \ufffd":         "caf⟨0xE9⟩ \ufffd",
	} {
		if got := string(Reveal([]byte(text))); got != want {
			t.Errorf("Reveal(%q) = %q, want %q", text, got, want)
		}
	}
}
