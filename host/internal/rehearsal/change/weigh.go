package change

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/plugin"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// A weighing merges three editions of the manifest, key by key: the change answers
// for what it did since the fork, and is held to the base's tip.
type weighing struct {
	fork, tip, own *edition
	allowed        bool
	// adopts says that the base has no manifest. The change's own then judges it.
	adopts bool

	loosened []key
	// barred says that the change brings a plugin or a secret that nobody has allowed.
	barred bool
	// borrowed has each enforced value that the checkout's manifest does not show.
	borrowed approval.Terms
}

// A key is a path in the manifest, or a file's name.
type key []string

func (k key) String() string { return strings.Join(k, ".") }

func (c *Change) weigh(ctx context.Context, allowed bool) error {
	lock, _ := plugin.ReadLock(c.ws.Dir) // the workspace has read it, if it has plugins
	w := &weighing{own: editionOf(c.ws.Project, lock), allowed: allowed, borrowed: approval.Terms{}}
	c.weighing, c.Project = w, c.ws.Project
	fork, errFork := c.editionIn(ctx, c.Base.Fork)
	tip, err := fork, errFork
	if c.newest = c.Base.Fork; c.Base.Tip != c.Base.Fork.Commit {
		if c.newest, err = git.Open(ctx, c.ws.Dir, c.Base.Tip); err != nil {
			return err
		}
		tip, err = c.editionIn(ctx, c.newest)
	}
	if err != nil && !allowed {
		return fault.NoBase.New("the manifest of %s, which judges the change, cannot be read: %s", c.Base.Name, fault.From(err).Detail).
			Then("If this change mends it, ask a person to run `greenroom ci --allow-loosening`.")
	}
	w.fork, w.tip = cmp.Or(fork, tip), cmp.Or(tip, fork)
	if w.adopts = w.tip == nil; w.adopts {
		w.fork, w.barred = &edition{Project: &project.Project{}}, !allowed
		return nil
	}
	enforced := *c.ws.Project
	c.Project = &enforced
	for _, guard := range guards {
		guard(c)
	}
	return nil
}

// blames notes a key that the change has made looser than it was at the fork and than it is at the tip.
func blames[V any](w *weighing, at key, of func(*edition) V, loosens func(from, to V) bool) bool {
	own := of(w.own)
	for _, base := range []V{of(w.fork), of(w.tip)} {
		if reflect.DeepEqual(base, own) || !loosens(base, own) {
			return false
		}
	}
	w.blame(at)
	return true
}

func (w *weighing) blame(at key) {
	if !slices.ContainsFunc(w.loosened, func(known key) bool { return known.String() == at.String() }) {
		w.loosened = append(w.loosened, at)
	}
}

// settle returns the value that is enforced: the change's where it is as strict as the tip's, or is allowed, and else the tip's.
func settle[V any](w *weighing, at key, of func(*edition) V, loosens func(from, to V) bool) V {
	own, tip := of(w.own), of(w.tip)
	edited := !reflect.DeepEqual(own, of(w.fork))
	if reflect.DeepEqual(own, tip) || edited && !loosens(tip, own) || blames(w, at, of, loosens) && w.allowed {
		return own
	}
	written, _ := text.Marshal(tip) // it was decoded from JSON
	w.borrowed[at.String()+", as the base has it"] = string(written)
	return tip
}

// members calls fn for each name that a block has in any edition. Its value is nil in one that lacks it.
func members[V any](w *weighing, at key, block func(*edition) schema.Ordered[V], fn func(at key, of func(*edition) *V)) {
	var names []string
	values := map[*edition]map[string]*V{}
	for _, e := range []*edition{w.tip, w.own, w.fork} {
		byName := map[string]*V{}
		for name, value := range block(e).All() {
			if byName[name] = &value; values[w.tip][name] == nil && values[w.own][name] == nil {
				names = append(names, name)
			}
		}
		values[e] = byName
	}
	for _, name := range names {
		fn(append(slices.Clip(at), name), func(e *edition) *V { return values[e][name] })
	}
}

// settleEach is settle for each member of a block.
func settleEach[V any](w *weighing, at key, block func(*edition) schema.Ordered[V], loosens func(from, to *V) bool) (settled schema.Ordered[V]) {
	members(w, at, block, func(at key, of func(*edition) *V) {
		if value := settle(w, at, of, loosens); value != nil {
			settled = append(settled, schema.Entry[V]{Name: at[len(at)-1], Value: *value})
		}
	})
	return settled
}

// The common ways to loosen a value. None is asked about two that are the same.

func always[V any](_, _ V) bool              { return true }
func raised[V cmp.Ordered](from, to V) bool  { return to > from }
func lowered[V cmp.Ordered](from, to V) bool { return to < from }
func stays[V any](_, to *V) bool             { return to != nil }

func gains(from, to []string) bool {
	return slices.ContainsFunc(to, func(item string) bool { return !slices.Contains(from, item) })
}

func loses(from, to []string) bool { return gains(to, from) }

func orZero[V any](value *V) V { return *cmp.Or(value, new(V)) }
