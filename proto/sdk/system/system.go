// Package system hides from the host and from plugins how Windows differs from Unix.
package system

import (
	"errors"
	"fmt"
	"strings"
)

// Refused reports whether an error says that nothing listens at an address.
func Refused(err error) bool { return errors.Is(err, errRefused) }

// Reset reports whether an error says that the other end dropped a connection.
func Reset(err error) bool { return errors.Is(err, errReset) || errors.Is(err, errAborted) }

// BatchLine writes words so that cmd.exe hands each to a batch file as text. It refuses
// those that no quoting keeps from cmd.exe, whose rules are not those of other programs.
func BatchLine(words []string) (string, error) {
	quoted := make([]string, len(words))
	for i, word := range words {
		if strings.ContainsAny(word, "\"%\r\n") {
			return "", fmt.Errorf("%s is a batch file, and cmd.exe would not pass on a quote, a percent sign or a line break in word %d; name the program that it starts", words[0], i+1)
		}
		if quoted[i] = word; word == "" || strings.ContainsAny(word, " \t&|<>^(),;=!") {
			// The program behind the batch file would take \" for a quote.
			quoted[i] = `"` + word + word[len(strings.TrimRight(word, `\`)):] + `"`
		}
	}
	return strings.Join(quoted, " "), nil
}
