package compose

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/compose-spec/compose-go/v2/interpolation"
	"github.com/compose-spec/compose-go/v2/template"
	"github.com/compose-spec/compose-go/v2/tree"
	"github.com/mattn/go-shellwords"
)

const (
	// asWritten ends a variable's value that is the Compose file's own. Any other may be from an included project's .env.
	asWritten = "\x00"
	// unsplit starts a command that is one line, and not yet words.
	unsplit = "\x01"
	// unknownPort is one that no service is reached at.
	unknownPort = "9/udp"
)

var (
	plainValue = regexp.MustCompile(`^[\w./:@~ -]*$`)
	required   = regexp.MustCompile(`\$\{(\w+):?\?[^{}]*\}`)
)

// interpolate lets .env shape the stack, as with an image's tag, a port or a path. What a process
// is handed stays as it is written, since that is where the secrets go.
func (r *reading) interpolate(o *interpolation.Options) {
	// Only a cast knows where a text stands, and the library calls it straight after Substitute.
	var written string
	var lacking []string
	o.Substitute = func(text string, included template.Mapping) (string, error) {
		written, lacking = text, nil
		return substitute(text, func(name string) (string, bool) {
			value, found := r.dotenv[name]
			if !found {
				value, found = included(name)
			}
			switch {
			case name == "PWD":
				return ".", true
			case name == "HOME":
				return "~", true
			case found && !isSecret(name) && plainValue.MatchString(value) && !strings.Contains(value, "://") && !liveKey.MatchString(value):
				return value, true
			case !hasDefault(text, name):
				lacking = append(lacking, name)
				r.unset[name]++
			}
			return "", false
		})
	}
	o.TypeCastMapping = maps.Clone(o.TypeCastMapping)
	cast := func(to func(filled string) any, places ...string) {
		for _, place := range places {
			o.TypeCastMapping[tree.Path("services.*."+place)] = func(filled string) (any, error) {
				for _, name := range lacking {
					r.unset[name]--
				}
				return to(filled), nil
			}
		}
	}
	cast(func(string) any { return written + asWritten }, "environment.*", "build.args.*") // a list's items fit these too
	cast(func(string) any { return written }, "command.*", "entrypoint.*", "healthcheck.test", "healthcheck.test.*")
	cast(func(string) any { return []any{unsplit + written} }, "command", "entrypoint")
	// A fresh clone has no .env, and is not to fail over a mount or a port that it names.
	cast(func(filled string) any {
		if i := strings.LastIndex(filled, ":/"); len(lacking) > 0 && i >= 0 {
			return "./$" + lacking[0] + filled[i:]
		}
		return filled
	}, "volumes.*")
	cast(func(filled string) any {
		if len(lacking) > 0 && (filled == "" || strings.HasSuffix(filled, ":")) {
			return unknownPort
		}
		return filled
	}, "ports.*")
}

// substitute takes a required variable for a plain one: a fresh clone has none of them.
func substitute(text string, lookup template.Mapping) (string, error) {
	return template.SubstituteWithOptions(required.ReplaceAllString(text, "$${$1}"), lookup, template.WithoutLogging)
}

func hasDefault(text, name string) bool {
	return regexp.MustCompile(`\$\{` + name + `:?[-+]`).MatchString(text)
}

// actual returns a text as Compose would fill it in. That is for telling what it is, and is never passed on.
func (r *reading) actual(text string) string {
	filled, _ := substitute(text, func(name string) (string, bool) {
		value, found := r.dotenv[name]
		return value, found
	})
	return filled
}

// fill gives each variable of a text its default, or a stand-in. It returns those for which
// there is neither, and whether a stand-in hides a value.
func (r *reading) fill(text string) (filled string, missing []string, stoodIn bool) {
	filled, _ = substitute(text, func(name string) (string, bool) {
		switch value := r.dotenv[name]; {
		case r.isAddress(name, value):
			return value, true
		case hasDefault(text, name):
			return "", false
		case standIn(name) != "":
			stoodIn = true
			return standIn(name), true
		}
		missing = append(missing, name)
		return "", true
	})
	return filled, missing, stoodIn
}

// words returns a command with its variables filled in, and with no secret.
func (r *reading) words(s *service, key string, command []string) (words []string) {
	for _, word := range command {
		line, whole := strings.CutPrefix(word, unsplit)
		filled, missing, _ := r.fill(line)
		if len(missing) > 0 {
			r.leaveOut(s, key, "the value of %s, which is yours to write there", strings.Join(missing, ", "))
		}
		if !whole {
			words = append(words, filled)
			continue
		}
		split, err := shellwords.Parse(filled)
		if err != nil {
			r.leaveOut(s, key, "it cannot be split into words")
		}
		words = append(words, split...)
	}
	for i, word := range words {
		before := words[max(i-1, 0)]
		if secretFlag.MatchString(before) && !strings.HasPrefix(word, "-") || slices.Contains([]string{"-a", "-p", "-P"}, before) && slices.Contains(r.secrets, word) {
			word = r.conceal(word)
		}
		words[i] = r.rehost(r.scrub(word), before == "-h" || before == "--host")
	}
	return words
}

var plainWord = regexp.MustCompile(`^[\w./:=@%+,-]+$`)

// shellLine returns the line that runs these words.
func shellLine(words []string) string {
	if script := scriptOf(words); script != "" && strings.TrimPrefix(words[0], "/bin/") == "sh" && words[1] == "-c" {
		return script
	}
	quoted := make([]string, len(words))
	for i, word := range words {
		if quoted[i] = word; !plainWord.MatchString(word) {
			quoted[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(quoted, " ")
}

// scriptOf returns the script of words such as sh -c SCRIPT, or "".
func scriptOf(words []string) string {
	if len(words) == 3 && strings.HasSuffix(words[0], "sh") && strings.HasPrefix(words[1], "-") && strings.Contains(words[1], "c") {
		return strings.TrimSpace(words[2])
	}
	return ""
}
