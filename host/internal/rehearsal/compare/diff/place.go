package diff

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/api/shape"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
)

// anyKey stands in a path for a key that is data.
const anyKey = "*"

// A place is one value in both documents. Its path is only worked out if it differs.
type place struct {
	before, after gjson.Result
	trail         trail
	depth         int

	// child is reused for each member or item in turn, with the room that it has.
	parent, child *place
	ours, theirs  side
	// key is that of an object's member. index is that of an array's item, or -1.
	key   string
	index int
	// contracts are the root's.
	contracts contracts
	// isData is for the keys of before and of after. It is kept, since making one reads the whole object.
	isData [2]func(key string, value gjson.Result) bool
}

// contracts tell each side's fields from its keys that are data.
type contracts struct{ before, after *shape.Contract }

func (p *place) member(key string, before, after gjson.Result) *place {
	return p.enter(p.trail.member(key), key, -1, before, after)
}

func (p *place) item(index int, before, after gjson.Result) *place {
	return p.enter(p.trail.item(), "", index, before, after)
}

func (p *place) enter(at trail, key string, index int, before, after gjson.Result) *place {
	if p.child == nil {
		p.child = &place{parent: p, depth: p.depth + 1}
	}
	c := p.child
	c.trail, c.key, c.index, c.before, c.after = at, key, index, before, after
	clear(c.isData[:])
	return c
}

func (p *place) isItem() bool { return p.parent != nil && p.index >= 0 }

func (t trail) item() trail { return t.to("[]") }

func (t trail) member(key string) trail {
	if !isName(key) {
		key = anyKey
	}
	return t.to(key)
}

// isName reports whether a key is likely to be the same in each run. Whether an agent may see it is a stricter question.
func isName(key string) bool {
	return key != "" && strings.Trim(key, "abcdefghijklmnopqrstuvwxyz-_.") == "" || shape.IsFieldName(key)
}

// paths returns it as an agent may know it, and exactly.
func (p *place) paths() (shown, exact string, c contracts) {
	if p.parent == nil {
		return "$", "$", p.contracts
	}
	shown, exact, c = p.parent.paths()
	if p.isItem() {
		return shown + "[]", exact + "[" + strconv.Itoa(p.index) + "]", contracts{c.before.Item(), c.after.Item()}
	}
	isData, contract, object, value := &p.parent.isData[0], c.before, p.parent.before, p.before
	if !value.Exists() {
		isData, contract, object, value = &p.parent.isData[1], c.after, p.parent.after, p.after
	}
	if *isData == nil {
		*isData = contract.DataKeys(object)
	}
	name := anyKey
	if !(*isData)(p.key, value) {
		name = verdict.Name(p.key)
	}
	return shown + "." + name, exact + "." + p.key, contracts{c.before.Member(p.key), c.after.Member(p.key)}
}

// A side is some members, or items, of one document.
type side struct {
	keys   []string
	values []gjson.Result
}

func (s *side) add(key string, value gjson.Result) {
	s.keys, s.values = append(s.keys, key), append(s.values, value)
}

func (s *side) read(v gjson.Result) {
	s.keys, s.values = s.keys[:0], s.values[:0]
	for key, value := range v.ForEach {
		s.add(key.Str, value)
	}
}

// firsts has the index of the first member of each name.
func (s *side) firsts() map[string]int {
	firsts := make(map[string]int, len(s.keys))
	for i, key := range slices.Backward(s.keys) {
		firsts[key] = i
	}
	return firsts
}
