package main

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"
)

func FuzzPlainWords(f *testing.F) {
	for line, want := range map[string]bool{
		"redis-cli  ping\n": true, `a 'b c' "d 'e" '' f\ g --x=1 é a#b`: true, `'it'\''s' '$HOME'`: true,
		"": false, "a | b": false, "A=1 a": false, `a "$B"`: false, "a 'b": false, "a\nb": false, "ls *": false, "a ~": false, "a #b": false, `a\`: false,
	} {
		if _, plain := words(line); plain != want {
			f.Errorf("%q is plain: %t", line, plain)
		}
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		all, plain := words(line)
		if !plain || strings.Contains(line, "\x00") {
			return
		}
		// With -n, sh reads the line and runs none of it.
		if err := exec.CommandContext(t.Context(), "sh", "-nc", ": "+strings.Trim(line, " \t\n")).Run(); err != nil {
			t.Errorf("sh cannot read %q: %v", line, err)
		}
		var quoted []string
		for _, word := range all {
			quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
		}
		if again, _ := words(strings.Join(quoted, " ")); fmt.Sprintf("%q", again) != fmt.Sprintf("%q", all) {
			t.Errorf("%q became %q, and then %q", line, all, again)
		}
	})
}

func TestQuotesComeOff(t *testing.T) {
	got, _ := words(`a 'b c' "d 'e" '' f\ g 'it'\''s'`)
	if want := `["a" "b c" "d 'e" "" "f g" "it's"]`; fmt.Sprintf("%q", got) != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestAUserIsReadAsAnEngineReadsIt(t *testing.T) {
	const passwd, groups = "root:x:0:0::/root:/bin/sh\r\n\nbroken\nnode:x:1000:1001::/home/node:/bin/sh", "root:x:0:\nwww:x:33:other,node\nnode:x:1001:\n"
	for spec, want := range map[string]string{
		"":         "{0 0 [0] /root}",
		"node":     "{1000 1001 [1001 33] /home/node}",
		"1000":     "{1000 1001 [1001 33] /home/node}",
		"node:www": "{1000 33 [33] /home/node}",
		"65532":    "{65532 0 [0] /}",
		"7:8":      "{7 8 [8] /}",
		"nosuch":   "the image has no user nosuch",
		"-1":       "the image has no user -1",
		"node:no":  "the image has no group no",
	} {
		u, err := userOf(spec, passwd, groups)
		got := fmt.Sprint(u)
		if err != nil {
			got = err.Error()
		}
		if got != want {
			t.Errorf("%q gave %s, want %s", spec, got, want)
		}
	}
}
