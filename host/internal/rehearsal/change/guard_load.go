package change

import (
	"cmp"
	"slices"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
)

// guardLoad lets a change send more, for longer, under tighter thresholds, and nothing else.
func guardLoad(c *Change) {
	w := c.weighing
	if w.own.Load == nil || w.tip.Load == nil {
		c.Project.Load = settle(w, key{"load"}, func(e *edition) *project.LoadTest { return e.Load }, func(_, to *project.LoadTest) bool { return to == nil })
		return
	}
	l := *w.own.Load
	c.Project.Load = &l
	// No rate is the traffic file's, and nothing here says which of the two is the higher.
	settleLoad(w, &l, func(l *project.LoadTest) *float64 { return &l.Rate }, func(from, to float64) bool { return from == 0 || to < from }, "rate")
	settleLoad(w, &l, func(l *project.LoadTest) *float64 { return &l.Scale }, lowered, "scale")
	settleLoad(w, &l, func(l *project.LoadTest) *project.Duration { return &l.Duration }, lowered, "duration")
	// Fewer at once spare the application, and more spare the requests a wait.
	settleLoad(w, &l, func(l *project.LoadTest) *int { return &l.Concurrency }, always, "concurrency")
	settleLoad(w, &l, func(l *project.LoadTest) *project.Duration { return &l.Timeout }, raised, "timeout")
	settleLoad(w, &l, func(l *project.LoadTest) *[]string { return &l.Senders }, func(from, to []string) bool { return len(from) == 0 || loses(from, to) }, "senders")
	settleLoad(w, &l, func(l *project.LoadTest) *[]string { return &l.Scenarios }, loses, "scenarios")
	settleLoad(w, &l, func(l *project.LoadTest) *[]string { return &l.SafeRoutes }, loses, "safe_routes")
	settleLoad(w, &l, func(l *project.LoadTest) *project.Duration { return &l.Thresholds.P95 },
		func(from, to project.Duration) bool { return from != 0 && (to == 0 || to > from) }, "thresholds", "p95")
	lifted := func(from, to *float64) bool { return from != nil && (to == nil || *to > *from) }
	settleLoad(w, &l, func(l *project.LoadTest) **float64 { return &l.Thresholds.ErrorRate }, lifted, "thresholds", "error_rate")
	settleLoad(w, &l, func(l *project.LoadTest) **float64 { return &l.Thresholds.P95Increase }, lifted, "thresholds", "p95_increase")
	guardValues(w, &l)
	guardMix(c, &l)
}

func settleLoad[V any](w *weighing, l *project.LoadTest, field func(*project.LoadTest) *V, loosens func(from, to V) bool, names ...string) {
	*field(l) = settle(w, append(key{"load"}, names...), func(e *edition) V { return *field(cmp.Or(e.Load, project.DefaultLoad())) }, loosens)
}

// guardValues cannot tell which rows are the cheaper, so only a route that is new to the mix may bring its own.
func guardValues(w *weighing, l *project.LoadTest) {
	l.Values = nil
	members(w, key{"load", "values"}, func(e *edition) schema.Ordered[string] { return orZero(e.Load).Values }, func(at key, of func(*edition) *string) {
		name := at[len(at)-1]
		isNew := w.tip.Load.Traffic == "" && slices.Contains(w.own.Load.Routes.Names(), name) && !slices.Contains(w.tip.Load.Routes.Names(), name)
		if value := settle(w, at, of, func(_, _ *string) bool { return !isNew }); value != nil {
			l.Values = l.Values.With(name, *value)
		}
	})
}

// guardMix settles routes and traffic together, since a manifest has only one of them.
func guardMix(c *Change, l *project.LoadTest) {
	at := key{"load", "routes"}
	if c.tip.Load.Traffic != "" {
		at = key{"load", "traffic"}
	}
	mix := settle(c.weighing, at, func(e *edition) project.LoadTest {
		return project.LoadTest{Routes: orZero(e.Load).Routes, Traffic: orZero(e.Load).Traffic}
	}, func(from, to project.LoadTest) bool {
		return from.Traffic != "" && c.ws.Path(from.Traffic) != c.ws.Path(to.Traffic) || thins(from.Routes, to.Routes)
	})
	if l.Routes, l.Traffic = mix.Routes, mix.Traffic; c.touches(c.tip.Load.Traffic) && c.existed(c.tip.Load.Traffic) {
		c.blame(key{"load", "traffic"})
	}
}

// thins reports whether a route has lost more than a tenth of its share. Less leaves room for a new route.
func thins(from, to schema.Ordered[float64]) bool {
	shareOf := func(routes schema.Ordered[float64], name string) float64 {
		weight, total := 0.0, 0.0
		for other, w := range routes.All() {
			if total += w; other == name {
				weight = w
			}
		}
		return weight / cmp.Or(total, 1)
	}
	return slices.ContainsFunc(from.Names(), func(name string) bool { return shareOf(to, name) < 0.9*shareOf(from, name) })
}
