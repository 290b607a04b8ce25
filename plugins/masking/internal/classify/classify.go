// Package classify chooses a transform for a column that no rule names. When in doubt, it masks.
package classify

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/greenroom-dev/greenroom/plugins/masking/internal/detect"
	"github.com/greenroom-dev/greenroom/plugins/masking/internal/transform"
	"github.com/greenroom-dev/greenroom/proto/sdk/masking"
)

// A subject is a column, as far as it is known.
type subject struct {
	table, name []string
	shape       transform.Shape
	// values are the sample's, or its elements, that are neither NULL nor empty.
	values [][]byte
	rows   int64
}

// Guess takes the bare names of a table and its column, some of its values, and the table's rows or -1. The origin
// is masking.ByGuess or masking.ByType, and the reason quotes no value. Where nothing safe fits the column,
// transform.New refuses the spec and says why.
func Guess(table, column string, shape transform.Shape, sample [][]byte, rows int64) (spec transform.Spec, origin, reason string) {
	s := subject{table: transform.Words(table), name: transform.Words(column), shape: shape, rows: rows}
	for _, value := range sample {
		if shape.Array {
			s.values = append(s.values, transform.Elements(value)...)
		} else {
			s.values = append(s.values, value)
		}
	}
	for i, value := range s.values {
		s.values[i] = bytes.TrimSpace(value)
	}
	s.values = slices.DeleteFunc(s.values, func(value []byte) bool { return len(value) == 0 })

	name, reason := s.choose()
	if name == "" {
		return transform.Spec{Name: transform.Keep}, masking.ByType, "its type is kept"
	}
	spec = transform.Spec{Name: name}
	if name == transform.DateShift && s.numeric() {
		const fiveYears = 0.25 // of a year's number, in percent
		spec = transform.Spec{Name: transform.NumberNoise, Percent: fiveYears}
	}
	if _, err := transform.New(spec, shape, nil); err != nil && shape.Kind() == transform.KindText {
		spec = transform.Spec{Name: transform.Text}
	}
	return spec, masking.ByGuess, reason
}

const (
	byName   = "its name says so"
	byValues = "its values say so"
	byType   = "its type can hold anything"
)

func (s subject) numeric() bool {
	return s.shape.Kind() == transform.KindInteger || s.shape.Kind() == transform.KindNumber
}

// choose returns a transform's name, or "" for a column that is kept for its type.
func (s subject) choose() (name, reason string) {
	named := transform.ByName(s.name)
	switch s.shape.Kind() {
	case transform.KindText:
		return s.text(named)
	case transform.KindInteger, transform.KindNumber:
		return s.number()
	case transform.KindDate:
		return only(named == transform.DateShift, transform.DateShift), byName
	case transform.KindUUID:
		return only(named == transform.Token && !handles[last(s.name)], transform.UUID), byName
	case transform.KindRange:
		return only(named == transform.DateShift || named == transform.NumberNoise, transform.Null), byName
	case transform.KindJSON:
		return transform.JSON, byType
	case transform.KindBytes:
		return transform.Bytes, byType
	case transform.KindXML, transform.KindTSVector, transform.KindHstore, transform.KindLtree, transform.KindVector:
		return transform.Text, byType
	case transform.KindInet:
		return transform.IP, "it holds addresses"
	case transform.KindMAC:
		return transform.Token, "it holds addresses"
	case transform.KindPoint:
		return transform.NumberNoise, "it holds coordinates"
	case transform.KindUnknown:
		return transform.Null, "no transform knows its type"
	}
	return "", ""
}

func only(when bool, name string) string {
	if when {
		return name
	}
	return ""
}

func last(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

func (s subject) number() (name, reason string) {
	if name := transform.NumberByName(s.name); name != "" {
		return name, byName
	}
	if pay[last(s.table)] && amounts[last(s.name)] {
		return transform.NumberNoise, "its table's name says so"
	}
	// One id in ten passes a card's check.
	if len(s.values) >= 3 && s.share(func(value []byte) bool { return detect.Scan(value) == detect.Card }) > 0.9 {
		return transform.Card, byValues
	}
	return "", ""
}

var (
	// handles name a UUID that other rows go by.
	handles   = transform.NewGlossary("id uuid guid key")
	pay       = transform.NewGlossary("salary wage payroll payslip compensation")
	amounts   = transform.NewGlossary("amount gross net rate value pay")
	companies = transform.NewGlossary("company organization organisation org vendor supplier merchant employer business tenant")
)

func (s subject) text(named string) (name, reason string) {
	plainly := s.commonest()
	switch {
	case len(s.shape.Labels) > 0:
		return transform.Keep, "a CHECK lists its values"
	case plainly == transform.UUID && named == "" && slices.Contains([]string{"id", "ids", "uuid", "guid"}, last(s.name)) &&
		s.share(func(value []byte) bool { return transform.ByValue(value) == transform.UUID }) == 1:
		return transform.Keep, "it holds only UUIDs"
	case plainly != "":
		return plainly, byValues
	case s.share(isDocument) > 0.5:
		return transform.JSON, byValues
	case s.categories(named):
		return transform.Category, "it is a small set of categories"
	case len(s.name) == 1 && s.name[0] == "name":
		return s.bareName()
	case named == transform.NumberNoise, named == transform.Street && slices.Contains(s.name, "wallet"),
		named == transform.State && len(s.values) == 0:
		return transform.Text, byName
	case named != "":
		return named, byName
	case last(s.name) == "id":
		return transform.Token, byName
	}
	return transform.Text, "nothing shows that it is safe"
}

// bareName chooses for a column called name, by what its table's rows are.
func (s subject) bareName() (name, reason string) {
	switch table := last(s.table); {
	case transform.IsPerson(table):
		return transform.Name, "it names a person"
	case companies[table]:
		return transform.Company, "it names a company"
	}
	return transform.Text, "nothing shows that it is safe"
}

// commonest returns the transform for what most of the values plainly are, or "".
func (s subject) commonest() string {
	counts := map[string]int{}
	for _, value := range s.values {
		name := transform.ByValue(value)
		if counts[name]++; counts[name]*2 > len(s.values) {
			return name
		}
	}
	return ""
}

// share returns the part of the values that pass a test.
func (s subject) share(test func([]byte) bool) float64 {
	n := 0
	for _, value := range s.values {
		if test(value) {
			n++
		}
	}
	return float64(n) / float64(max(1, len(s.values)))
}

// isDocument accepts the beginning of one, since a sample cuts long values. An application may write an empty one as null.
func isDocument(value []byte) bool {
	return string(value) == "null" || bytes.HasPrefix(value, []byte(`{"`)) || bytes.HasPrefix(value, []byte(`[{"`)) ||
		(value[0] == '{' || value[0] == '[') && json.Valid(value)
}
