package diff

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"
)

// A matching pairs the items of two arrays, so that one which is lost does not shift the rest.
type matching struct {
	before, after []gjson.Result
	// partner has, for each of before, its index in after, or -1.
	partner []int
	taken   []bool
}

func newMatching(before, after []gjson.Result) *matching {
	return &matching{before, after, slices.Repeat([]int{-1}, len(before)), make([]bool, len(after))}
}

// pairs yields each index of before with its partner, and then -1 with each of after that has none.
func (m *matching) pairs(yield func(i, j int) bool) {
	for i, j := range m.partner {
		if !yield(i, j) {
			return
		}
	}
	for j, taken := range m.taken {
		if !taken && !yield(-1, j) {
			return
		}
	}
}

func (m *matching) at(j int) gjson.Result {
	if j < 0 {
		return gjson.Result{}
	}
	return m.after[j]
}

func (m *matching) pair(i, j int) { m.partner[i], m.taken[j] = j, true }

// An outline is what an item is known by. A value that is noise has no part in it.
type outline struct {
	// leaves has a hash for each scalar with its path, but for the id.
	leaves []trail
	// id is 0 where it has none, and rest sums the leaves.
	id, rest trail
}

func (o outline) whole() trail { return o.id + o.rest }

var idNames = []string{"id", "_id", "uuid", "ID", "Id"}

func (r *Report) outlines(items []gjson.Result, at trail) []outline {
	all, leaves := make([]outline, len(items)), 0
	for i, item := range items {
		all[i].leaves = make([]trail, 0, leaves) // it is likely to be like the last
		all[i].add(r, item, at, 0)
		leaves = len(all[i].leaves)
	}
	return all
}

func (o *outline) add(r *Report, v gjson.Result, at trail, depth int) {
	if v.Type != gjson.JSON || depth == deepest {
		if !r.noise[spot{at, Changed}] {
			leaf := at.to(canonical(v))
			o.leaves, o.rest = append(o.leaves, leaf), o.rest+leaf
		}
		return
	}
	for key, member := range v.ForEach {
		switch {
		case key.Type != gjson.String:
			o.add(r, member, at.item(), depth+1)
		case depth == 0 && o.id == 0 && member.Type != gjson.Null && slices.Contains(idNames, key.Str) && !r.noise[spot{at.member(key.Str), Changed}]:
			o.id = at.to(member.String())
		default:
			o.add(r, member, at.member(key.Str), depth+1)
		}
	}
}

// match pairs by what is surest first, and reports whether the order changed.
func (m *matching) match(r *Report, at trail) (reordered bool) {
	if len(m.before) == 1 && len(m.after) == 1 && (r.learning || !slices.ContainsFunc(idNames, func(name string) bool { return m.before[0].Get(name).Exists() })) {
		m.pair(0, 0)
		return false
	}
	a, b := r.outlines(m.before, at), r.outlines(m.after, at)
	if repeats(a) || repeats(b) {
		m.inOrder(a, b)
	}
	m.by(a, b, outline.whole)
	m.by(a, b, func(o outline) trail { return o.id })
	reordered = m.crosses()
	m.by(a, b, func(o outline) trail { return o.rest })
	// Two ids are two things, unless they are the baselines', whose ids are then noise.
	may := func(i, j int) bool { return !m.taken[j] && (r.learning || a[i].id == 0 || b[j].id == 0) }
	m.byLikeness(a, b, may)
	reordered = reordered || r.learning && m.crosses()
	next := 0
	for i := range a {
		for next < len(b) && m.taken[next] {
			next++
		}
		if m.partner[i] < 0 && next < len(b) && may(i, next) {
			m.pair(i, next)
		}
	}
	return reordered
}

// repeats reports whether two items are equal, or one has nothing to be known by.
func repeats(outlines []outline) bool {
	wholes := make([]trail, len(outlines)+1)
	for i, o := range outlines {
		wholes[i] = o.whole()
	}
	slices.Sort(wholes)
	return len(slices.Compact(wholes)) <= len(outlines)
}

// inOrder pairs the longest run of equal items, which tells apart those that repeat.
func (m *matching) inOrder(a, b []outline) {
	hashes := func(outlines []outline) []string {
		all := make([]string, len(outlines))
		for i, o := range outlines {
			all[i] = strconv.FormatUint(uint64(o.whole()), 36)
		}
		return all
	}
	i, j := 0, 0
	for _, e := range append(align(hashes(a), hashes(b)), edit{Start: len(a)}) {
		for ; i < e.Start; i, j = i+1, j+1 {
			m.pair(i, j)
		}
		i, j = e.End, e.ReplEnd
	}
}

// by pairs those that have the same key, unless that is 0.
func (m *matching) by(a, b []outline, key func(outline) trail) {
	waiting := map[trail][]int{}
	for j, o := range b {
		if !m.taken[j] && key(o) != 0 {
			waiting[key(o)] = append(waiting[key(o)], j)
		}
	}
	for i, o := range a {
		if queue := waiting[key(o)]; m.partner[i] < 0 && len(queue) > 0 {
			m.pair(i, queue[0])
			waiting[key(o)] = queue[1:]
		}
	}
}

// byLikeness pairs those that share the most values.
func (m *matching) byLikeness(a, b []outline, may func(i, j int) bool) {
	holders, votes := m.holders(b), map[int]int{}
	likest := func(i int) (best, most int) {
		clear(votes)
		for _, leaf := range a[i].leaves {
			for _, j := range holders[leaf] {
				if !may(i, j) {
					continue
				}
				if votes[j]++; votes[j] > most || votes[j] == most && j < best {
					best, most = j, votes[j]
				}
			}
		}
		return best, most
	}
	var waiting []int
	scores := make([]int, len(a))
	for i := range a {
		if m.partner[i] < 0 {
			_, scores[i] = likest(i)
			waiting = append(waiting, i)
		}
	}
	slices.SortStableFunc(waiting, func(x, y int) int { return cmp.Compare(scores[y], scores[x]) })
	for _, i := range waiting {
		if j, shared := likest(i); shared > 0 {
			m.pair(i, j)
		}
	}
}

// holders lists the unpaired items that have each value. One that many have says little, and would take quadratic time.
func (m *matching) holders(b []outline) map[trail][]int {
	const common = 32
	holders := map[trail][]int{}
	for j, o := range b {
		for _, leaf := range o.leaves {
			if !m.taken[j] && len(holders[leaf]) <= common {
				holders[leaf] = append(holders[leaf], j)
			}
		}
	}
	maps.DeleteFunc(holders, func(_ trail, items []int) bool { return len(items) > common })
	return holders
}

func (m *matching) crosses() bool {
	return !slices.IsSorted(slices.DeleteFunc(slices.Clone(m.partner), func(j int) bool { return j < 0 }))
}
