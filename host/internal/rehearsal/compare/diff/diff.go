// Package diff says how a candidate's answers differ from a baseline's. It is given the baseline's twice,
// and takes what differs between those for noise. It does no I/O.
package diff

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// A Kind is the direction of a difference.
type Kind string

// The kinds. Broke is a success that became a failure, and Emptied a value that became null or "".
const (
	Broke     Kind = "broke"
	Lost      Kind = "lost"
	Emptied   Kind = "emptied"
	Changed   Kind = "changed"
	Retyped   Kind = "retyped"
	Reordered Kind = "reordered"
	Mended    Kind = "mended"
	Added     Kind = "added"
	Filled    Kind = "filled"
)

// Severity ranks by direction: a loss is seldom meant, and an addition is what most changes are for.
func (k Kind) Severity() project.Severity {
	switch k {
	case Broke, Lost, Emptied:
		return project.Critical
	case Added, Filled:
		return project.Minor
	default:
		return project.Major
	}
}

// opposites say what a kind would be with the two sides swapped, where that is another.
var opposites = map[Kind]Kind{Broke: Mended, Mended: Broke, Lost: Added, Added: Lost, Emptied: Filled, Filled: Emptied}

// A Difference is all of one kind at one path. Only its Samples hold values.
type Difference struct {
	Kind Kind
	// Noun is what differs, such as a field or a header, and Path which, if there are several.
	Noun, Path string
	// Detail is a clause, or "".
	Detail  string
	Count   int64
	Samples []Sample

	spot spot
}

// A Sample is for a person. A side that lacks the thing has "".
type Sample struct {
	At     string `json:"at,omitempty"`
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// MostSamples is how many a Difference keeps.
const MostSamples = 3

const (
	mostDifferences = 1000
	longestSample   = 300
)

// A trail is the hash of a path, in which all of an array's items are one.
type trail uint64

var seed = maphash.MakeSeed()

func (t trail) to(name string) trail {
	return trail(maphash.Comparable(seed, struct {
		trail
		string
	}{t, name}))
}

// A spot is what noise is learned by. So a field whose value is noise can still be lost.
type spot struct {
	trail trail
	kind  Kind
}

// A Report is the outcome of one comparison.
type Report struct {
	Differences []*Difference
	// Unread says, in a clause, what could not be compared, or is "".
	Unread string

	noise map[spot]bool
	found map[spot]*Difference
	// statuses are the first baseline's and the candidate's.
	statuses [2]string
	// learning says that the two baselines are being compared.
	learning bool
}

// report calls compare with the second baseline, and then with the candidate.
func report[T any](after, again T, compare func(r *Report, other T)) *Report {
	r := &Report{noise: map[spot]bool{}, found: map[spot]*Difference{}, learning: true}
	compare(r, again)
	r.learning = false
	compare(r, after)
	return r
}

// note learns a difference, or counts it. describe is called only for the few that are kept.
func (r *Report) note(at trail, kind Kind, describe func() (Difference, Sample)) {
	here := spot{at, kind}
	if r.learning {
		if r.noise[here] = true; opposites[kind] != "" {
			r.noise[spot{at, opposites[kind]}] = true
		}
		return
	}
	d := r.found[here]
	// Additions do not take the room of worse things.
	if r.noise[here] || d == nil && len(r.found) >= mostDifferences*(1+Rank(kind.Severity())) {
		return
	}
	if d == nil || len(d.Samples) < MostSamples {
		first, sample := describe()
		if d == nil {
			d, first.Kind, first.spot = &first, kind, here
			r.found[here], r.Differences = d, append(r.Differences, d)
		}
		d.Samples = append(d.Samples, Sample{clip(sample.At), clip(sample.Before), clip(sample.After)})
	}
	d.Count++
}

// clip also lets go of the body that a sample is cut from.
func clip(s string) string { return strings.Clone(text.Clip(s, longestSample)) }

// Rank is 0 for minor, and more for what is worse. Nothing reaches that of none.
func Rank(s project.Severity) int {
	return slices.Index([]project.Severity{project.Minor, project.Major, project.Critical, project.NoSeverity}, s)
}

// Mirrors reports whether a later comparison got the same statuses. One that met a rate limit, or an expired token, shows nothing of this one.
func (r *Report) Mirrors(later *Report) bool { return r.statuses == later.statuses }

// Confirm drops what a later comparison of the same request shows to be chance: a value with few possibilities may
// be the same in both baselines, and another in the candidate. moved is how the baseline's answer has itself changed
// since, or nil if nothing was written. Where it has, a difference may be gone and yet have been real.
func (r *Report) Confirm(later, moved *Report) {
	r.Differences = slices.DeleteFunc(r.Differences, func(d *Difference) bool {
		switch {
		case later.noise[d.spot]:
			if d.Kind == Broke {
				r.Unread = unsteady
			}
			return true
		case later.statuses[0] != r.statuses[0] || d.Noun != status && (!r.Mirrors(later) || later.Unread != ""):
			return false
		case later.found[d.spot] != nil || d.Kind == Broke: // to fail only at times is to fail
			return false
		}
		return moved == nil || !slices.ContainsFunc(moved.Differences, func(m *Difference) bool {
			return m.spot.trail == d.spot.trail || m.Noun == status || m.Kind.Severity() == project.Critical
		})
	})
}
