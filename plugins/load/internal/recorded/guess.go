package recorded

import (
	_ "embed"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// deepest is the most segments that a guessed route has.
const deepest = 12

//go:embed words.txt
var commonWords string

var (
	version = regexp.MustCompile(`^v\d{1,2}$`)
	uuid    = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	// routerValue finds a value as Django's two routers, Flask, Express, ASP.NET and Next.js write it. Its name is the group that is set.
	routerValue = regexp.MustCompile(`\(\?P<(\w+)>[^)]*\)|<(?:[^<>:]+:)?(\w+)>|\B:(\w+)(?:\([^)]*\))?\??|\{\**(\w+)(?:[^{}]|\{[^{}]*\})*\}|\[+\.*(\w+)\]+`)
	routerNoise = strings.NewReplacer("^", "", "$", "", `\Z`, "", "/?", "/")
	routerWord  = regexp.MustCompile(`^([A-Za-z._-]{1,40}\d?|\{[A-Za-z_]\w{0,39}\})$`)
)

// A vocabulary has the words that a route may keep. Nothing tells /users/alice from /users/search but knowing
// the words, so every other segment is taken for a value.
type vocabulary map[string]bool

func wordsOf(s string) []string {
	return strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

func newVocabulary(texts []string) vocabulary {
	v := vocabulary{}
	for _, text := range append(texts, commonWords) {
		words := wordsOf(text)
		for _, word := range append(words, strings.Join(words, "")) {
			if strings.ContainsFunc(word, unicode.IsLetter) {
				v[word], v[word+"s"], v[strings.TrimSuffix(word, "s")] = true, true, true
			}
		}
	}
	return v
}

func (v vocabulary) has(segment string) bool {
	const longest, mostWords = 40, 3
	if len(segment) > longest || strings.ContainsFunc(segment, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}) {
		return false
	}
	words := wordsOf(segment)
	for _, word := range words {
		if !v[word] && !version.MatchString(word) {
			return false
		}
	}
	return len(words) > 0 && len(words) <= mostWords
}

// guess names a route that no template fits, or returns "". routed says that a router wrote the path, whose words are then no values.
func (v vocabulary) guess(method, path string, routed bool) string {
	segments := segmentsOf(path)
	if len(segments) > deepest {
		return ""
	}
	used := map[string]int{}
	for i, segment := range segments {
		if v.has(segment) || routed && routerWord.MatchString(segment) {
			continue
		}
		kind := kindOf(decoded(segment))
		if used[kind]++; used[kind] > 1 {
			kind += strconv.Itoa(used[kind])
		}
		segments[i] = "{" + kind + "}"
	}
	if len(segments) > 0 && strings.HasSuffix(path, "/") {
		segments = append(segments, "")
	}
	return method + " /" + strings.Join(segments, "/")
}

func kindOf(value string) string {
	switch {
	case len(value) == 36 && uuid.MatchString(value):
		return "uuid"
	case strings.Contains(value, "@"):
		return "email"
	case strings.ContainsFunc(value, unicode.IsDigit):
		return "id"
	}
	return "value"
}

// routeOf writes a router's template with {names}. It returns "" for one that takes any path.
func routeOf(route string) string {
	if route == "" {
		return ""
	}
	route = routerValue.ReplaceAllString(strings.ReplaceAll(route, "(.:format)", ""), "{$1$2$3$4$5}")
	if route = routerNoise.Replace(route); strings.Contains(route, "*") {
		return ""
	}
	return "/" + strings.TrimPrefix(route, "/")
}
