package session

import (
	"context"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/cdp"
	"github.com/greenroom-dev/greenroom/plugins/browser/internal/locate"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// A key has the fields of a KeyboardEvent, and the text that it types.
type key struct {
	name, code, text  string
	number, modifiers int
}

const shift = 8

var (
	modifiers  = map[string]int{"alt": 1, "control": 2, "ctrl": 2, "meta": 4, "shift": shift}
	keyNumbers = map[string]int{
		"Backspace": 8, "Tab": 9, "Enter": 13, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35, "Home": 36,
		"ArrowLeft": 37, "ArrowUp": 38, "ArrowRight": 39, "ArrowDown": 40, "Insert": 45, "Delete": 46,
	}
)

// namedKey returns a key with no name where there is none such.
func namedKey(name string) key {
	for known, number := range keyNumbers {
		if strings.EqualFold(name, known) {
			return key{name: known, code: known, number: number, text: map[string]string{"Enter": "\r"}[known]}
		}
	}
	for n := 1; n <= 12; n++ {
		if known := "F" + strconv.Itoa(n); strings.EqualFold(name, known) {
			return key{name: known, code: known, number: 111 + n}
		}
	}
	if strings.EqualFold(name, "Space") {
		return characterKey(' ')
	} else if r, size := utf8.DecodeRuneInString(name); size > 0 && size == len(name) {
		return characterKey(r)
	}
	return key{}
}

func characterKey(r rune) key {
	k := key{name: string(r), text: string(r)}
	switch upper := unicode.ToUpper(r); {
	case 'A' <= upper && upper <= 'Z':
		k.code, k.number = "Key"+string(upper), int(upper)
	case '0' <= r && r <= '9':
		k.code, k.number = "Digit"+string(r), int(r)
	case r == ' ':
		k.code, k.number = "Space", ' '
	}
	return k
}

func parseKey(chord string) (key, error) {
	held, rest := 0, chord
	for {
		first, after, _ := strings.Cut(rest, "+")
		modifier := modifiers[strings.ToLower(first)]
		if modifier == 0 {
			break
		}
		held, rest = held|modifier, after
	}
	if held&shift != 0 {
		rest = strings.ToUpper(rest)
	} else if held != 0 {
		rest = strings.ToLower(rest)
	}
	k := namedKey(rest)
	if k.name == "" {
		return k, sdk.Invalidf("value", "%q is not a key", chord).WithNext("Name one such as Enter, Tab, Escape, ArrowDown, a or Control+A.")
	}
	if k.modifiers = held; held&^shift != 0 {
		k.text = ""
	}
	return k, nil
}

func (t *tab) strike(k key) []*cdp.Reply {
	event := func(kind, text string) cdp.Args {
		return cdp.Args{"type": kind, "key": k.name, "code": k.code, "windowsVirtualKeyCode": k.number, "modifiers": k.modifiers, "text": text}
	}
	down := event("keyDown", k.text)
	// On macOS this shortcut belongs to the menu, which a headless browser lacks.
	if k.name == "a" && (k.modifiers == modifiers["control"] || k.modifiers == modifiers["meta"]) {
		down["commands"] = []string{"selectAll"}
	}
	return []*cdp.Reply{t.send("Input.dispatchKeyEvent", down), t.send("Input.dispatchKeyEvent", event("keyUp", ""))}
}

func (st *step) press(ctx context.Context) error {
	k, err := parseKey(st.Value)
	if err != nil {
		return err
	}
	strike := func(ctx context.Context, v *view, w *world, ready string, args ...any) error {
		if _, err := w.ready(ctx, ready, args...); err != nil {
			return err
		}
		return st.give(ctx, v, w, v.Scroll, func() []*cdp.Reply { return v.tab.strike(k) })
	}
	if st.Target != (browser.Target{}) {
		return st.work(ctx, func(ctx context.Context, v *view, e *locate.Element) error {
			return strike(ctx, v, v.worldOf(e), "focusOn", e.ID)
		})
	}
	err = st.until(ctx, func(ctx context.Context, v *view) error {
		if st.reacting(v) || !v.Parsed && st.patient() {
			return errLoading
		}
		return strike(ctx, v, v.frames[v.tab.main].world, "mark")
	})
	if err != nil {
		return err
	}
	return st.follow(ctx)
}
