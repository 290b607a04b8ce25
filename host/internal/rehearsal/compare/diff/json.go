package diff

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/schema"
)

// deepest is the level below which a value is compared whole.
const deepest = 32

func (r *Report) noteAt(p *place, kind Kind) {
	r.note(p.trail, kind, func() (Difference, Sample) { return p.describe(kind) })
}

func (p *place) describe(kind Kind) (Difference, Sample) {
	shown, exact, _ := p.paths()
	d := Difference{Noun: "value", Path: shown}
	switch {
	case kind == Reordered:
		d.Noun = "list"
	case kind == Retyped:
		d.Detail = "from " + typeOf(p.before) + " to " + typeOf(p.after)
	case kind != Lost && kind != Added:
	case p.isItem():
		d.Noun = "item"
	default:
		d.Noun = "field"
	}
	return d, Sample{exact, p.before.Raw, p.after.Raw}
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

func (r *Report) object(p *place) {
	p.ours.read(p.before)
	p.theirs.read(p.after)
	if slices.Equal(p.ours.keys, p.theirs.keys) { // as nearly always
		for i, key := range p.ours.keys {
			if a, b := p.ours.values[i], p.theirs.values[i]; a.Raw != b.Raw {
				r.value(p.member(key, a, b))
			}
		}
		return
	}
	ours, theirs := p.ours.firsts(), p.theirs.firsts()
	var gone, come side
	for i, key := range p.ours.keys {
		switch j, kept := theirs[key]; {
		case ours[key] != i: // the second of two with one name
		case kept:
			r.value(p.member(key, p.ours.values[i], p.theirs.values[j]))
		case isName(key):
			r.value(p.member(key, p.ours.values[i], gjson.Result{}))
		default:
			gone.add(key, p.ours.values[i])
		}
	}
	for j, key := range p.theirs.keys {
		if _, kept := ours[key]; !kept && isName(key) {
			r.value(p.member(key, gjson.Result{}, p.theirs.values[j]))
		} else if !kept {
			come.add(key, p.theirs.values[j])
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
	p.ours.read(p.before)
	p.theirs.read(p.after)
	m := newMatching(p.ours.values, p.theirs.values)
	// Where the number of items is noise, to have none is still a loss, unless a baseline had none.
	if none := p.trail.to("none"); r.learning && len(m.before)*len(m.after) == 0 {
		r.noise[spot{none, Emptied}] = true
	} else if len(m.before) > 0 && len(m.after) == 0 && r.noise[spot{p.trail.item(), Lost}] {
		r.note(none, Emptied, func() (Difference, Sample) { return p.describe(Emptied) })
	}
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
