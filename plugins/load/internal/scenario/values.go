package scenario

import (
	"crypto/rand"
	"fmt"
	"maps"
	"math/big"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"
	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// maxValue is a chain's limit too.
const maxValue = 1 << 20

// dynamic is nil for an unknown kind. No seed settles it: a second run on the same database must not repeat a unique value.
func dynamic(kind string) []byte {
	switch kind {
	case "$uuid", "$guid", "$randomUUID":
		return quote(uuid.NewString())
	case "$unique":
		return quote("g" + strings.ToLower(rand.Text()[:7]))
	case "$timestamp":
		return fmt.Append(nil, time.Now().Unix())
	case "$isoTimestamp":
		return quote(time.Now().UTC().Format("2006-01-02T15:04:05.000Z"))
	case "$randomInt":
		return fmt.Append(nil, mathrand.IntN(1001))
	}
	return nil
}

func quote(s string) []byte {
	quoted, _ := jsontext.AppendQuote(nil, s) // invalid UTF-8 is replaced
	return quoted
}

func (a *arrival) make(variables []int) {
	for _, variable := range variables {
		if a.values[variable] = dynamic(a.Variables[variable].Dynamic); a.values[variable] == nil {
			a.values[variable] = []byte("true")
		}
	}
}

// value is nil where a variable has none.
func (a *arrival) value(variable int) []byte {
	value := a.values[variable]
	for _, otherwise := range a.Variables[variable].Otherwise {
		if value == nil {
			value = a.render(otherwise)
		}
	}
	return value
}

func (a *arrival) has(variable int) bool { return a.value(variable) != nil }

// render is nil where a hole has no value.
func (a *arrival) render(t load.Template) []byte {
	filled, _ := a.fill(t.Text, t.Holes, nil)
	return filled
}

// fill returns text with its values, or the trouble with one. refuse, if set, is shown each value as JSON.
func (a *arrival) fill(text []byte, holes []load.Hole, refuse func(*load.Hole, []byte) string) (filled []byte, trouble string) {
	if len(holes) == 0 {
		return text, ""
	}
	done := 0
	filled = make([]byte, 0, len(text)+32*len(holes))
	for i := range holes {
		hole := &holes[i]
		value := a.value(hole.Variable)
		if value == nil {
			trouble = "has no value"
		} else if refuse != nil {
			trouble = refuse(hole, value)
		}
		if trouble != "" {
			return nil, "{{" + a.Variables[hole.Variable].Name + "}} " + trouble
		}
		filled, done = append(append(filled, text[done:hole.At]...), hole.Write(value)...), hole.At
	}
	return append(filled, text[done:]...), ""
}

func (a *arrival) scope(f *load.Filter) map[string]any {
	scope := make(map[string]any, len(f.Scope))
	for _, binding := range f.Scope {
		if value := a.render(binding.Value); value != nil {
			scope[binding.Name] = decode(value)
		}
	}
	return scope
}

// equal compares JSON values. The order of members does not matter, and 1.0 is 1.
func equal(a, b []byte) bool { return alike(gjson.ParseBytes(a), gjson.ParseBytes(b)) }

func alike(a, b gjson.Result) bool {
	switch {
	case a.Type != b.Type || a.IsArray() != b.IsArray():
		return false
	case a.Raw == b.Raw:
		return true
	case a.IsArray():
		return slices.EqualFunc(a.Array(), b.Array(), alike)
	case a.IsObject():
		return maps.EqualFunc(a.Map(), b.Map(), alike)
	case a.Type == gjson.Number:
		x, y := exact(a.Raw), exact(b.Raw)
		return x != nil && y != nil && x.Cmp(y) == 0
	}
	return a.Str == b.Str
}

// exact is nil for a number that is too long or too large to compare but by its digits.
func exact(number string) *big.Float {
	const precision, longest = 512, 150
	if len(number) > longest {
		return nil
	}
	x, _, err := big.ParseFloat(number, 10, precision, big.ToNearestEven)
	if err != nil || x.IsInf() {
		return nil
	}
	return x
}
