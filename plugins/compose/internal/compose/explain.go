package compose

import (
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// explain finds the file and the line in one of the library's messages.
func (r *reading) explain(file string, err error) error {
	message := strings.Join(strings.Fields(strings.ReplaceAll(err.Error(), asWritten, "")), " ")
	if m := regexp.MustCompile(`(failed to parse|failed to read|validating) (.+?): (.*)`).FindStringSubmatch(message); m != nil {
		if file, message = m[2], m[3]; m[1] == "failed to read" {
			return r.broken(file, lineIn(message), badEnv)
		}
	}
	line := lineIn(message)
	content, _ := readText(file)
	if line > 0 {
		message = regexp.MustCompile(`^yaml: line \d+: `).ReplaceAllString(message, "") + unseen(string(content), line)
	}
	if keys := regexp.MustCompile(`\b(?:services|volumes|networks|secrets|configs)(?:\.[\w-]+)+`).FindString(message); line == 0 && keys != "" {
		line = lineOf(string(content), strings.Split(keys, ".")...)
	}
	message = strings.Replace(message, " false schema", " is not a key that Compose has", 1)
	// These go on to quote a value.
	message = regexp.MustCompile("(You may need to escape any \\$ with another \\$\\.|Invalid template).*|`[^`]*`").ReplaceAllString(message, "$1")
	if maps.DeleteFunc(r.unset, func(_ string, places int) bool { return places == 0 }); len(r.unset) > 0 {
		message += fmt.Sprintf(" (.env gives no plain value to %s)", strings.Join(slices.Sorted(maps.Keys(r.unset)), ", "))
	}
	return r.broken(file, line, r.scrub(strings.ReplaceAll(message, r.Dir+string(filepath.Separator), "")))
}

// unseen names what a pasted file often has on a line, or on the one before, and an editor does not show as a fault.
func unseen(content string, line int) string {
	lines := strings.Split(content, "\n")
	near := strings.Join(lines[min(max(line-2, 0), len(lines)):min(line, len(lines))], "\n")
	switch {
	case strings.Contains(near, "\u00a0"):
		return "; there is a no-break space where YAML needs a plain one"
	case strings.Contains(near, "\t"):
		return "; there is a tab where YAML needs spaces"
	case strings.Contains(near, "```"):
		return "; remove the Markdown fence"
	}
	return ""
}

func (r *reading) broken(file string, line int, cause string) error {
	return &sdk.Error{Reason: sdk.Invalid, File: r.relative(file), Line: line, Message: cause}
}

func lineIn(message string) (line int) {
	if all := regexp.MustCompile(`(?:\bline |\bL)(\d+)`).FindAllStringSubmatch(regexp.MustCompile(`already defined.*|quoted value.*|unexpected character.*`).ReplaceAllString(message, ""), 2); all != nil {
		line, _ = strconv.Atoi(all[len(all)-1][1])
	}
	return line
}

// lineOf follows keys down a YAML text as far as they go. With fewer than two found it returns 0.
func lineOf(text string, keys ...string) (line int) {
	depth, indent, children := 0, -1, -1
	for i, written := range strings.Split(text, "\n") {
		trimmed := strings.TrimLeft(written, " ")
		if trimmed == "" || trimmed[0] == '#' || trimmed == "---" {
			continue
		}
		at := len(written) - len(trimmed)
		if at <= indent || depth == len(keys) {
			break
		}
		if children < 0 {
			children = at
		}
		if key, _, _ := strings.Cut(trimmed, ":"); at == children && strings.Trim(key, `"' `) == keys[depth] {
			if depth, indent, children = depth+1, at, -1; depth > 1 {
				line = i + 1
			}
		}
	}
	return line
}
