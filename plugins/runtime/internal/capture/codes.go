package capture

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"
)

const mostCodes = 5

var (
	// A word takes in what joins it to more, so that no part of a date, a price or an address stands alone.
	codeWord = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b\d{3} \d{3}\b(?: \d+)*|[#$€£+]?\w+(?:[-.,/@]\w+)*(?::\d\d\b)*`)
	})
	codeCue = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`c[oó]d(?:e|igo|ice)|(?:\b|_)(?:otp|pin|kod|2fa|mfa)(?:\b|_)|one.time|token|verif|код|コード|验证码|驗證碼|코드|인증`)
	})
	otherCodes = strings.NewReplacer("zip code", "", "postal code", "", "postcode", "", "post code", "", "area code", "", "status code", "", "error code", "")
)

// findCodes returns the one-time codes of some texts, the likeliest first.
func findCodes(texts ...string) []string {
	var codes []string
	scores := map[string]int{}
	for _, text := range texts {
		text = urlInText().ReplaceAllString(text, " ")
		for _, at := range codeWord().FindAllStringIndex(text, -1) {
			word := text[at[0]:at[1]]
			if len(word) == len("123 456") {
				word = strings.Replace(word, " ", "", 1)
			}
			score := scoreCode(word, text[max(0, at[0]-120):at[0]], text[at[1]:min(len(text), at[1]+60)])
			if score > 0 && scores[word] == 0 {
				codes = append(codes, word)
			}
			if score > scores[word] {
				scores[word] = score
			}
		}
	}
	slices.SortStableFunc(codes, func(a, b string) int { return cmp.Compare(scores[b], scores[a]) })
	return codes[:min(len(codes), mostCodes)]
}

// scoreCode is 0 for a word that is no code. The less it looks like one, the more plainly the text must say so.
func scoreCode(word, before, after string) int {
	if len(word) < 4 || len(word) > 12 || strings.ContainsAny(word, "#$€£+.,/@:_ ") {
		return 0
	}
	digits, capitals := len(digitsOf(word)), word == strings.ToUpper(word)
	if digits == 0 && !capitals {
		return 0
	}
	before, after = otherCodes.Replace(strings.ToLower(before)), strings.ToLower(after)
	line := before[strings.LastIndexByte(before, '\n')+1:]
	rest, _, _ := strings.Cut(after, "\n")
	alone := strings.Trim(line+rest, " \t*_`") == ""
	sentence := line[strings.LastIndex(line, ". ")+1:] + " " + strings.SplitN(rest, ". ", 2)[0]
	near := codeCue().MatchString(before)
	named := introduced(before) || strings.HasPrefix(rest, " is ") && codeCue().MatchString(sentence) || alone && near
	plain := digits == len(word) && digits >= 6 && digits <= 8
	switch {
	case named && plain:
		return 5
	case named && digits > 0 && !isDate(word):
		return 4
	case named && digits == 0 && (alone || strings.Contains(word, "-") || strings.HasSuffix(strings.TrimSpace(before), ":")):
		return 3
	case plain && (codeCue().MatchString(sentence) || alone && digits == 6):
		return 2
	case digits == 6 && plain && strings.HasPrefix(rest, " to "):
		return 1
	}
	return 0
}

// introduced reports whether a text ends as "your code is" or "enter this code to sign in:" do.
func introduced(before string) bool {
	cues := codeCue().FindAllStringIndex(before, -1)
	if len(cues) == 0 {
		return false
	}
	gap := strings.TrimRight(strings.TrimLeftFunc(before[cues[len(cues)-1][1]:], unicode.IsLetter), " \t\n*_`\"'")
	return gap == "" || !strings.ContainsAny(gap, ".\n0123456789") &&
		slices.ContainsFunc([]string{":", "：", " is", " es", " est", " ist", " lautet"}, func(end string) bool { return strings.HasSuffix(gap, end) })
}

func isDate(word string) bool {
	return len(word) == len(time.DateOnly) && strings.Count(word, "-") == 2 && len(digitsOf(word)) == 8
}

func digitsOf(s string) string {
	return strings.Map(func(r rune) rune {
		if r < '0' || r > '9' {
			return -1
		}
		return r
	}, s)
}
