package shape

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

// wanted names what is given a value though it may be null, since callers go on to use it.
func wanted(name string) bool {
	return slices.Contains([]string{"id", "item", "url", "status", "state", "metadata", "message"}, name) || strings.HasSuffix(Plain(name), "secret")
}

func tellsProblem(name string) bool {
	return slices.Contains([]string{"error", "errors", "message", "msg", "detail", "title", "errormessage", "errordescription"}, Plain(name))
}

func tellsStatus(name string) bool {
	return slices.Contains([]string{"status", "statuscode", "code"}, Plain(name))
}

// pick chooses the value that a new thing, or this error, is likeliest to have.
func (m *maker) pick(f *Form, at place) any {
	values := slices.DeleteFunc(slices.Clone(f.Enum), func(value any) bool { return value == nil || !m.meets(&f.Keywords, value) })
	if len(values) == 0 {
		return nil
	}
	var starts []string
	switch name := Plain(at.name); {
	case m.Status != 0:
		starts = []string{strconv.Itoa(m.Status), Plain(http.StatusText(m.Status)), "invalidrequest", "invalid"}
	case strings.HasSuffix(name, "status") || strings.HasSuffix(name, "state"):
		starts = []string{"ok", "draft", "open", "new", "created", "active", "available", "pending", "queued", "unpaid", "requires"}
	}
	for _, start := range starts {
		for _, value := range slices.Backward(values) {
			if strings.HasPrefix(Plain(Text(value)), start) {
				return value
			}
		}
	}
	return values[at.index%len(values)]
}

// moment is when a timestamp of this name falls: what ends or expires has not yet.
func (m *maker) moment(name string) time.Time {
	if name = Plain(name); strings.Contains(name, "expir") || strings.HasSuffix(name, "end") || strings.Contains(name, "until") {
		return m.At.UTC().AddDate(0, 0, 30)
	}
	return m.At.UTC()
}

func (m *maker) number(f *Form, at place) json.Number {
	n := float64(at.index)
	switch {
	case m.Status != 0 && tellsStatus(at.name):
		n = float64(m.Status)
	case f.Format == "unix-time" || at.name == "created" || strings.HasSuffix(at.name, "_at"):
		n = float64(m.moment(at.name).Unix())
	case isID(at.name):
		n += float64(max(m.Serial, 1))
	}
	step := cmp.Or(f.MultipleOf, 1)
	candidates := []float64{n}
	for _, bound := range []*float64{f.Minimum, f.Above, f.Maximum, f.Below} {
		if bound != nil {
			nearest := math.Round(*bound/step) * step
			candidates = append(candidates, nearest+n*step, nearest, nearest+step, nearest-step, *bound, *bound+0.01)
		}
	}
	for _, candidate := range append(candidates, 0) {
		if value := json.Number(strconv.FormatFloat(candidate, 'f', -1, 64)); !math.IsInf(candidate, 0) && m.meets(&f.Keywords, value) {
			return value
		}
	}
	return "0"
}

func isID(name string) bool {
	return slices.Contains([]string{"id", "uid", "uuid", "sid", "pk", "number"}, strings.ToLower(name)) ||
		strings.HasSuffix(name, "_id") || strings.HasSuffix(name, "Id")
}

// Key makes up an id that no other serial gives, whatever the schema's examples.
func (set *Set) Key(s *Schema, name, owner string, serial int) any {
	m, at := &maker{Set: set, Wish: Wish{Serial: serial}}, place{name: "id", owner: cmp.Or(owner, name)}
	for _, f := range set.Forms(s) {
		switch f.Kind() {
		case "integer", "number":
			return m.number(f, at)
		case "string", "":
			// An example such as ord_8f3 shows how the API's ids begin.
			if len(f.Examples) > 0 {
				if prefix, _, ok := strings.Cut(Text(f.Examples[0]), "_"); ok {
					at.owner = prefix
				}
			}
			return m.text(f, at)
		}
	}
	return None{}
}

func (m *maker) text(f *Form, at place) string {
	serial := max(m.Serial, 1) + at.index
	text := m.natural(f.Format, at, serial)
	padded := text + strings.Repeat("x", max(0, min(f.MinLength, maxLeast)-len(text)))
	if f.MaxLength != nil && len(padded) > *f.MaxLength {
		// The end has the serial.
		padded = padded[len(padded)-max(0, *f.MaxLength):]
	}
	if m.meets(&f.Keywords, padded) {
		return padded
	}
	for _, repeat := range []int{6, 1, f.MinLength, f.MinLength - 1, 0} {
		if spelled := spell(f.Pattern, serial, repeat); m.meets(&f.Keywords, spelled) {
			return spelled
		}
	}
	return padded
}

// natural is what a string of this format or name would hold. Its addresses are the reserved ones, which lead nowhere.
func (m *maker) natural(format string, at place, serial int) string {
	name := Plain(at.name)
	switch {
	case format == "date-time" || format == "" && (strings.HasSuffix(at.name, "_at") || strings.HasSuffix(at.name, "At")):
		return m.moment(name).Format(time.RFC3339)
	case format == "date":
		return m.moment(name).Format(time.DateOnly)
	case format == "uuid" || name == "uuid":
		return fmt.Sprintf("00000000-0000-4000-8000-%012d", serial)
	case formats[format] != "":
		return formats[format]
	case m.Status != 0 && tellsProblem(name):
		return m.Message
	case m.Status != 0 && tellsStatus(name):
		return strings.ReplaceAll(strings.ToLower(http.StatusText(m.Status)), " ", "_")
	case format == "email" || strings.HasSuffix(name, "email"):
		return fmt.Sprintf("user%d@example.com", serial)
	case strings.HasPrefix(format, "ur") || strings.HasSuffix(name, "url") || strings.HasSuffix(name, "uri") || name == "href":
		return fmt.Sprintf("https://mock.example/%s/%d", cmp.Or(Plain(at.owner), "page"), serial)
	case name == "currency":
		return "usd"
	case strings.HasSuffix(name, "secret") || strings.HasSuffix(name, "token"):
		return fmt.Sprintf("%s_%06d_secret_mock", stem(at.owner), serial)
	case name == "id":
		return fmt.Sprintf("%s_%06d", stem(at.owner), serial)
	case isID(at.name) || at.index > 0:
		return fmt.Sprintf("%s_%06d", stem(at.name), serial)
	}
	return cmp.Or(at.name, "text")
}

var formats = map[string]string{
	"time": "12:00:00Z", "duration": "PT1H", "hostname": "mock.example", "ipv4": "192.0.2.1", "ipv6": "2001:db8::1",
	"byte": "bW9jaw==", "decimal": "0", "int64": "0",
}

// stem makes a definition's name fit to begin an id, which will stand in a URL.
func stem(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') })
	return cmp.Or(strings.Join(words[max(0, len(words)-2):], "_"), "id")
}
