package diff

import (
	"context"
	"hash/maphash"
	"sync"
)

// groupCost is about the memory that a record takes in a group, beyond its text.
const groupCost = 96

// A pile brings records with one key together. It deals them into bins by a hash, and deals again any bin that memory cannot hold.
type pile struct {
	scratch
	seed maphash.Seed
	bins [64]bin
}

type bin struct {
	sync.Mutex
	spool

	cost int64
	// last is a key's hash. Until the bin is mixed it has one key, which dealing would not divide.
	last  uint64
	mixed bool
}

// A group is the records of one key: by side, how many, and the first's text.
type group struct {
	key   string
	count [3]int64
	text  [3]string
	// nulls counts NULLs by field and side, for strays.
	nulls [][3]int64
}

func newPile(s scratch) *pile {
	p := &pile{scratch: s, seed: maphash.MakeSeed()}
	for i := range p.bins {
		p.bins[i].folder = s.folder
	}
	return p
}

// add may be called concurrently.
func (p *pile) add(r record[[]byte]) error {
	hash := maphash.Bytes(p.seed, r.text[:r.key])
	b := &p.bins[hash%uint64(len(p.bins))]
	b.Lock()
	defer b.Unlock()
	b.mixed = b.mixed || b.cost > 0 && hash != b.last
	b.last = hash
	b.cost += int64(len(r.text)) + groupCost
	return put(&b.spool, r)
}

// drain gives each group, in no order, once fold has seen each of its records. fold may be nil.
func (p *pile) drain(ctx context.Context, fold func(*group, record[string]), each func(*group) error) error {
	index := map[string]int{}
	var groups []group
	for i := range p.bins {
		b := &p.bins[i]
		if b.cost > p.memory && b.mixed {
			index, groups = map[string]int{}, nil
			if err := p.redeal(ctx, b, fold, each); err != nil {
				return err
			}
			continue
		}
		clear(index)
		clear(groups)
		groups = groups[:0]
		err := b.drain(ctx, func(r record[string]) error {
			at, known := index[r.text[:r.key]]
			if !known {
				at = len(groups)
				index[r.text[:r.key]], groups = at, append(groups, group{key: r.text[:r.key]})
			}
			groups[at].take(r, fold)
			return nil
		})
		for j := 0; j < len(groups) && err == nil; j++ {
			err = each(&groups[j])
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (g *group) take(r record[string], fold func(*group, record[string])) {
	if g.count[r.side] == 0 {
		g.text[r.side] = r.text
	}
	g.count[r.side] += r.count
	if fold != nil {
		fold(g, r)
	}
}

func (p *pile) redeal(ctx context.Context, b *bin, fold func(*group, record[string]), each func(*group) error) error {
	finer := newPile(p.scratch)
	defer finer.close()
	var text []byte
	err := b.drain(ctx, func(r record[string]) error {
		text = append(text[:0], r.text...)
		return finer.add(record[[]byte]{r.side, r.count, r.key, text})
	})
	if err != nil {
		return err
	}
	return finer.drain(ctx, fold, each)
}

func (p *pile) close() {
	for i := range p.bins {
		p.bins[i].close()
	}
}
