package locate

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

var unseen = strings.NewReplacer("\u200b", "", "\u00ad", "", "\ufeff", "")

// Tidy makes each run of white space one space, and drops characters that have no width.
func Tidy(text string) string { return strings.Join(strings.Fields(unseen.Replace(text)), " ") }

// HasWords reports whether words are in a tidy text, and not as a part of a longer word or number.
func HasWords(text, words string) bool {
	words = Tidy(words)
	for from := 0; words != ""; {
		i := strings.Index(text[from:], words)
		if i < 0 {
			break
		}
		if start := from + i; breaksAt(text, start) && breaksAt(text, start+len(words)) {
			return true
		}
		from += i + 1
	}
	return false
}

func breaksAt(text string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, _ := utf8.DecodeRuneInString(text[i:])
	return (!inWord(before) || !inWord(after)) && !separatesDigits(text, i) && !separatesDigits(text, i-1)
}

// inWord is false for scripts that put no space between words.
func inWord(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai)
}

func separatesDigits(text string, i int) bool {
	digit := func(b byte) bool { return '0' <= b && b <= '9' }
	return i > 0 && i+1 < len(text) && (text[i] == '.' || text[i] == ',') && digit(text[i-1]) && digit(text[i+1])
}

// AtURL reports whether an address is the one wanted. An origin, a query and a fragment count only where that has them.
func AtURL(address string, want *url.URL) bool {
	got, err := url.Parse(address)
	if err != nil || got.Host == "" {
		return false
	}
	if want.Host != "" && (want.Scheme != got.Scheme || !fits(hostOf(want), hostOf(got))) {
		return false
	}
	if want.Fragment != "" && !fits(want.Fragment, got.Fragment) {
		return false
	}
	if want.RawQuery != "" && !sameQuery(want.Query(), got.Query()) {
		return false
	}
	return fits("/"+strings.TrimPrefix(want.Path, "/"), got.Path)
}

func hostOf(u *url.URL) string {
	return strings.TrimSuffix(strings.ToLower(u.Host), map[string]string{"http": ":80", "https": ":443"}[u.Scheme])
}

func sameQuery(want, got url.Values) bool {
	for name, values := range want {
		if !slices.EqualFunc(values, got[name], func(w, g string) bool { return fits(w, strings.ReplaceAll(g, "/", "\x00")) || w == g }) {
			return false
		}
	}
	return len(want) == len(got)
}

// A star stands for at least one character, or /orders/* would hold at /orders/.
var onlyStars = strings.NewReplacer(`\`, `\\`, "?", `\?`, "[", `\[`, "*", "?*")

func fits(pattern, text string) bool {
	ok, _ := path.Match(onlyStars.Replace(pattern), text)
	return ok
}
