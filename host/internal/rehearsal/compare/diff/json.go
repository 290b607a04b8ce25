package diff

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/api/shape"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
)

const (
	// deepest is the level below which a value is compared whole.
	deepest = 32
	// anyKey stands in a path for a key that is data.
	anyKey = "*"
)

// A place is one value in both documents. Its path is only worked out if it differs.
type place struct {
	before, after gjson.Result
	trail         trail
	depth         int

	parent *place
	// key is that of an object's member, or the index of an array's item.
	key    string
	isItem bool
	// contracts are the root's.
	contracts contracts
}

// contracts tell each side's fields from its keys that are data.
type contracts struct{ before, after *shape.Contract }

func (p *place) member(key string, before, after gjson.Result) *place {
	return &place{before: before, after: after, trail: p.trail.member(key), depth: p.depth + 1, parent: p, key: key}
}

func (p *place) item(index int, before, after gjson.Result) *place {
	return &place{before: before, after: after, trail: p.trail.item(), depth: p.depth + 1, parent: p, key: strconv.Itoa(index), isItem: true}
}

func (t trail) item() trail { return t.to("[]") }

func (t trail) member(key string) trail {
	if !isName(key) {
		key = anyKey
	}
	return t.to(key)
}

// isName reports whether a key is likely to be the same in each run. Whether an agent may see it is a stricter question.
func isName(key string) bool {
	return shape.IsFieldName(key) || key != "" && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz-_.") == ""
}

// paths returns it as an agent may know it, and exactly.
func (p *place) paths() (shown, exact string, c contracts) {
	if p.parent == nil {
		return "$", "$", p.contracts
	}
	shown, exact, c = p.parent.paths()
	if p.isItem {
		return shown + "[]", exact + "[" + p.key + "]", contracts{c.before.Item(), c.after.Item()}
	}
	name, contract, object, value := verdict.Name(p.key), c.before, p.parent.before, p.before
	if !value.Exists() {
		contract, object, value = c.after, p.parent.after, p.after
	}
	if contract.DataKeys(object)(p.key, value) {
		name = anyKey
	}
	return shown + "." + name, exact + "." + p.key, contracts{c.before.Member(p.key), c.after.Member(p.key)}
}

func (r *Report) noteAt(p *place, kind Kind) {
	r.note(p.trail, kind, func() (Difference, Sample) {
		shown, exact, _ := p.paths()
		d := Difference{Noun: "value", Path: shown}
		switch {
		case kind == Reordered:
			d.Noun = "list"
		case kind == Retyped:
			d.Detail = "from " + typeOf(p.before) + " to " + typeOf(p.after)
		case kind != Lost && kind != Added:
		case p.isItem:
			d.Noun = "item"
		default:
			d.Noun = "field"
		}
		return d, Sample{exact, p.before.Raw, p.after.Raw}
	})
}

func typeOf(v gjson.Result) string {
	if v.Type == gjson.Number {
		return "number"
	}
	return schema.TypeOf(v)
}

func (r *Report) value(p *place) {
	a, b := p.before, p.after
	switch {
	case a.Raw == b.Raw:
	case !b.Exists():
		r.noteAt(p, Lost)
	case !a.Exists():
		r.noteAt(p, Added)
	case b.Type == gjson.Null || a.Type == gjson.String && b.Raw == `""`:
		r.noteAt(p, Emptied)
	case a.Type == gjson.Null || b.Type == gjson.String && a.Raw == `""`:
		r.noteAt(p, Filled)
	case typeOf(a) != typeOf(b):
		r.noteAt(p, Retyped)
	case a.IsObject() && p.depth < deepest:
		r.object(p)
	case a.IsArray() && p.depth < deepest:
		r.array(p)
	case canonical(a) != canonical(b):
		r.noteAt(p, Changed)
	}
}

// canonical is the same for two spellings of a value. A number keeps all its digits.
func canonical(v gjson.Result) string {
	if v.Type == gjson.String {
		return v.Str
	}
	if v.Type != gjson.Number {
		return v.Raw
	}
	mantissa, power, _ := strings.Cut(strings.ToLower(v.Raw), "e")
	exponent, err := strconv.ParseInt(cmp.Or(power, "0"), 10, 32)
	if err != nil {
		return v.Raw
	}
	unsigned := strings.TrimPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimRight(whole+fraction, "0")
	if digits == "" {
		return "0"
	}
	return mantissa[:len(mantissa)-len(unsigned)] + strings.TrimLeft(digits, "0") + "e" + strconv.FormatInt(exponent+int64(len(whole)-len(digits)), 10)
}

// A side is the members, or the items, of one document that have no partner yet.
type side struct {
	keys   []string
	values []gjson.Result
}

func (s *side) add(key string, value gjson.Result) {
	s.keys, s.values = append(s.keys, key), append(s.values, value)
}

func (r *Report) object(p *place) {
	theirs, ours := p.after.Map(), p.before.Map()
	var gone, come side
	for key, value := range p.before.ForEach {
		if other, kept := theirs[key.Str]; value.Index != ours[key.Str].Index {
			continue // the second of two with one name
		} else if kept || isName(key.Str) {
			r.value(p.member(key.Str, value, other))
		} else {
			gone.add(key.Str, value)
		}
	}
	for key, value := range p.after.ForEach {
		if _, kept := ours[key.Str]; !kept && isName(key.Str) {
			r.value(p.member(key.Str, gjson.Result{}, value))
		} else if !kept {
			come.add(key.Str, value)
		}
	}
	r.rekeyed(p, gone, come)
}

// rekeyed is for keys that are data. Where the baselines show them to be random, their values are paired as items are.
func (r *Report) rekeyed(p *place, gone, come side) {
	at := p.trail.to(anyKey)
	random := spot{at.to("key"), Changed}
	if r.learning && len(gone.keys) > 0 && len(come.keys) > 0 {
		r.noise[random] = true
	}
	m := newMatching(gone.values, come.values)
	if r.noise[random] {
		m.match(r, at)
	}
	for i, j := range m.pairs {
		if i < 0 {
			r.value(p.member(come.keys[j], gjson.Result{}, m.after[j]))
		} else {
			r.value(p.member(gone.keys[i], m.before[i], m.at(j)))
		}
	}
}

func (r *Report) array(p *place) {
	m := newMatching(p.before.Array(), p.after.Array())
	if m.match(r, p.trail.item()) {
		r.noteAt(p, Reordered)
	}
	for i, j := range m.pairs {
		if i < 0 {
			r.value(p.item(j, gjson.Result{}, m.after[j]))
		} else {
			r.value(p.item(i, m.before[i], m.at(j)))
		}
	}
}
