package diff

import (
	"encoding/json"
	"strconv"
	"strings"
)

// mostPaths bounds what is learned of a column of documents.
const mostPaths = 4096

// A spread sums up, by side, the values that the baselines have in one place, in whatever order they come.
type spread struct {
	count, nulls [3]int64
	sum          [3]uint64
}

func (s *spread) add(side int, count int64, value string) {
	s.count[side] += count
	s.sum[side] += uint64(count) * mix(0, value)
	if value == null {
		s.nulls[side] += count
	}
}

func (s *spread) steady() bool { return s.sum[baseline] == s.sum[again] }

// documents are what the baselines have in a JSON column, by the hash of a path.
type documents struct {
	paths map[uint64]*spread
	// open says that paths are themselves noise, or too many to know, so that a new one is no difference.
	open bool
}

func (d *documents) learn(w window, side int, count int64, document string) {
	if d.paths == nil {
		d.paths = map[uint64]*spread{}
	}
	eachPath(document, func(path uint64, value string) {
		if d.paths[path] == nil && len(d.paths) < mostPaths {
			d.paths[path] = &spread{}
		}
		if s := d.paths[path]; s != nil {
			s.add(side, count, w.mask(value))
		} else {
			d.open = true
		}
	})
}

// settle ends the learning.
func (d *documents) settle() {
	for _, s := range d.paths {
		d.open = d.open || s.count[baseline] != s.count[again]
	}
}

// digest sums up what is steady in a document. Where a value is not, its being there and not null may be.
func (d *documents) digest(w window, document string) (sum uint64) {
	eachPath(document, func(path uint64, value string) {
		switch s := d.paths[path]; {
		case s == nil && d.open, s != nil && s.count[baseline] != s.count[again]:
		case s == nil || s.steady():
			sum += mix(path, w.mask(value))
		default:
			sum += mix(path, value == null && s.nulls[baseline] == s.nulls[again])
		}
	})
	return sum
}

// eachPath gives every value in a document, which is in COPY's text format. One too deep to decode is a single value.
func eachPath(document string, each func(path uint64, value string)) {
	decoder := json.NewDecoder(strings.NewReader(unescaper.Replace(document)))
	decoder.UseNumber()
	var decoded any
	if decoder.Decode(&decoded) != nil {
		decoded = document
	}
	descend(0, decoded, each)
}

func descend(path uint64, value any, each func(path uint64, value string)) {
	switch v := value.(type) {
	case map[string]any:
		each(path, "{}")
		for name, member := range v {
			descend(mix(path, name), member, each)
		}
	case []any:
		each(path, "[]")
		for i, item := range v {
			descend(mix(path, i), item, each)
		}
	case string:
		each(path, `"`+v)
	case json.Number:
		each(path, string(v))
	case bool:
		each(path, strconv.FormatBool(v))
	default:
		each(path, null)
	}
}
