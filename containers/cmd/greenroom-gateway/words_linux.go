package main

import (
	"fmt"
	"os/exec"
	"strings"
)

// commandOf gives a line to sh or, in an image that has none, takes it for plain words.
func commandOf(line string) ([]string, error) {
	for _, name := range []string{"/bin/sh", "sh"} {
		if sh, err := exec.LookPath(name); err == nil {
			return []string{sh, "-c", line}, nil
		}
	}
	if args, plain := words(line); plain {
		return args, nil
	}
	return nil, fmt.Errorf("the command is more than a program and its arguments, so it needs sh: %w", exec.ErrNotFound)
}

// words splits a line as sh would, if sh would do no more than split it and take off its quotes.
func words(line string) (all []string, plain bool) {
	var word []byte
	var quote byte
	var begun, escaped bool
	for _, c := range []byte(strings.Trim(line, " \t\n") + " ") {
		switch {
		case escaped && c == '\n':
			return nil, false
		case escaped:
			word, escaped = append(word, c), false
		case quote != 0 && c == quote:
			quote = 0
		case quote == '"' && strings.IndexByte("$`\\", c) >= 0:
			return nil, false
		case quote != 0:
			word = append(word, c)
		case c == '\'' || c == '"':
			quote, begun = c, true
		case c == '\\':
			escaped, begun = true, true
		case c == ' ' || c == '\t':
			if begun {
				all, word, begun = append(all, string(word)), nil, false
			}
		case strings.IndexByte("|&;<>()$`*?[\n", c) >= 0, !begun && (c == '#' || c == '~'), c == '=' && all == nil:
			return nil, false
		default:
			word, begun = append(word, c), true
		}
	}
	return all, !begun && all != nil
}
