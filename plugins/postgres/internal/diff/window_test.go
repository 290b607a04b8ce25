package diff

import (
	"testing"
	"time"
)

// 1767268830 is its start.
func minuteWindow() window {
	from := time.Date(2026, 1, 1, 12, 0, 30, 500_000_000, time.UTC)
	return newWindow(from, from.Add(time.Minute))
}

func TestTimesOfTheRunsAreTheSame(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"2026-01-01 12:00:31.25+00", "2026-01-01 12:01:29+00", true},
		{"2026-01-01 12:00:30", "2026-01-01 12:01:31", true}, // cut down, and rounded up
		{"2026-01-01 12:00:00+00", "2026-01-01 12:01:00+00", true},
		{"2026-01-01T17:30:40+05:30", "2026-01-01T08:30:50-0330", true},
		{`{"at": "2026-01-01T12:00:40.123Z", "iat": 1767268840}`, `{"at": "2026-01-01T12:00:41Z", "iat": 1767268841}`, true},
		{"1767268840123", "1767268850999", true},
		{"1767268840.5", "1767268850.25", true},
		{"2026-01-08 12:00:40+00", "2026-01-08 12:00:50+00", true},
		{"2026-01-08 12:00:40+00", "2026-01-09 12:00:40+00", false},
		{"2026-01-01 12:00:29+00", "2026-01-01 12:00:40+00", false},
		{"2026-01-01 12:00:40+00", "2026-01-01 13:00:40+00", false},
		{"2020-01-01 12:00:40+00", "2020-01-01 12:00:41+00", false},
		{"2026-01-01", "2026-01-02", false},
		{"5551234567", "5551234568", false},
		{"paid 2026-01-01 12:00:40", "void 2026-01-01 12:00:40", false},
		{"2026-01-01 12:00:40 paid", "2026-01-01 12:00:41 void", false},
		{"2026-13-45", "2026-13-46", false},
	} {
		if got := minuteWindow().same(c.a, c.b); got != c.same {
			t.Errorf("%s and %s: got %v", c.a, c.b, got)
		}
		if (window{}).same(c.a, c.b) {
			t.Errorf("%s and %s are the same with no window", c.a, c.b)
		}
	}
}

func FuzzTimesInText(f *testing.F) {
	f.Add("2026-01-01 12:00:40+00 1767268840.", "2026-01-01T12:00Z")
	f.Add("2026-", "1767268840123456")
	f.Fuzz(func(t *testing.T, a, b string) {
		if w := minuteWindow(); !w.same(a, a) || w.same(a, b) != w.same(b, a) || len(w.mask(a)) > len(a) {
			t.Errorf("%q and %q", a, b)
		}
	})
}
