package diff

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

const (
	day = 24 * time.Hour
	// horizon is how far ahead a bare number is still taken for a time.
	horizon = 400 * day
)

// A window is when the runs took place. It finds times anywhere in a value, so also in an array, a range or a document.
// The zero window finds none.
type window struct {
	from, to time.Time
	// firstDay is the earliest date that a time in the window has in any zone.
	firstDay string
}

func newWindow(from, to time.Time) window {
	if from.IsZero() {
		return window{}
	}
	// A time may have been rounded up to a second.
	return window{from, to.Add(time.Second), from.UTC().Add(-day).Format(time.DateOnly)}
}

// A moment is a time that may be in the window or after it, with the text around it.
type moment struct {
	before, text, after string
	at                  time.Time
}

// mask puts one word for each time in the window.
func (w window) mask(value string) string {
	var masked strings.Builder
	rest := value
	for m, found := w.next(rest); found; m, found = w.next(rest) {
		if !m.at.After(w.to) {
			m.text = `\now`
		}
		masked.WriteString(m.before + m.text)
		rest = m.after
	}
	if masked.Len() == 0 {
		return value
	}
	return masked.String() + rest
}

// same reports whether values differ only in times in the window, or in later ones, such as expiries, that are no further apart than it is long.
func (w window) same(a, b string) bool {
	for {
		x, found := w.next(a)
		if !found {
			return a == b
		}
		y, found := w.next(b)
		if !found || x.before != y.before || (x.at.After(w.to) || y.at.After(w.to)) && x.at.Sub(y.at).Abs() > w.to.Sub(w.from) {
			return false
		}
		a, b = x.after, y.after
	}
}

func (w window) next(text string) (moment, bool) {
	for i := 0; i < len(text) && w.firstDay != ""; i++ {
		start := i
		for i < len(text) && '0' <= text[i] && text[i] <= '9' {
			i++
		}
		var length int
		var at time.Time
		var grain time.Duration
		switch digits := i - start; {
		case digits == 4 && i < len(text) && text[i] == '-' && text[start:] >= w.firstDay:
			length, at, grain = readDate(text[start:])
		case digits == 10 || digits == 13 || digits == 16:
			if length, at, grain = readEpoch(text[start:], digits); at.After(w.to.Add(horizon)) {
				continue
			}
		}
		if length > 0 && at.Add(grain).After(w.from) {
			return moment{text[:start], text[start : start+length], text[start+length:], at}, true
		}
	}
	return moment{}, false
}

var date = regexp.MustCompile(`^(\d{4}-\d\d-\d\d)(?:[ T](\d\d):(\d\d)(?::(\d\d(?:\.\d+)?))?(?:Z|([+-]\d\d)(?::?(\d\d))?)?)?`)

// readDate takes a time with no zone as UTC. The grain is what it may have been cut down to.
func readDate(text string) (length int, at time.Time, grain time.Duration) {
	m := date.FindStringSubmatch(text[:min(len(text), 48)])
	if m == nil {
		return 0, at, 0
	}
	at, err := time.Parse(time.DateOnly, m[1])
	if err != nil {
		return 0, at, 0
	}
	// What is absent fails to parse, and is 0.
	clock, _ := time.ParseDuration(m[2] + "h" + m[3] + "m0" + m[4] + "s")
	zone, _ := time.ParseDuration(m[5] + "h0" + m[6] + "m")
	for _, grain = range []time.Duration{day, time.Hour, time.Minute, time.Second, time.Millisecond} {
		if clock%grain == 0 {
			break
		}
	}
	return len(m[0]), at.Add(clock - zone), grain
}

// readEpoch reads seconds, milliseconds or microseconds since 1970, and passes over a fraction.
func readEpoch(text string, digits int) (length int, at time.Time, grain time.Duration) {
	seconds, _ := strconv.ParseInt(text[:10], 10, 64)
	rest := text[digits:]
	if fraction, ok := strings.CutPrefix(rest, "."); ok {
		rest = strings.TrimLeft(fraction, "0123456789")
	}
	return len(text) - len(rest), time.Unix(seconds, 0), time.Second
}
