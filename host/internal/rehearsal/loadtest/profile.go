package loadtest

import (
	"cmp"
	"fmt"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/project"
)

// A Profile is what a run sends.
type Profile string

// The profiles.
const (
	Smoke     Profile = "smoke"
	Mix       Profile = "mix"
	Scenarios Profile = "scenarios"
)

// The most that a smoke is.
const (
	smokeDuration = 10 * time.Second
	smokeScale    = 0.1
)

// Options are a caller's. The manifest decides each that is absent.
type Options struct {
	Profile     Profile `json:"profile,omitempty" enum:"smoke,mix,scenarios" doc:"Default: smoke, at most 10 s at a tenth of the rate"`
	Seconds     int     `json:"duration_seconds,omitzero" min:"1" max:"600"`
	Scale       float64 `json:"scale,omitzero" min:"0.01" max:"10"`
	Concurrency int     `json:"concurrency,omitzero" min:"1" max:"200"`
	Seed        int64   `json:"seed,omitzero"`
}

// A pace is how hard, and for how long, a profile is sent.
type pace struct {
	profile     Profile
	duration    time.Duration
	scale       float64
	concurrency int
}

func (o Options) pace(l *project.LoadTest) pace {
	p := pace{
		profile: cmp.Or(o.Profile, Smoke), duration: cmp.Or(time.Duration(o.Seconds)*time.Second, time.Duration(l.Duration)),
		scale: cmp.Or(o.Scale, l.Scale), concurrency: cmp.Or(o.Concurrency, l.Concurrency),
	}
	if p.profile == Smoke {
		p.duration, p.scale = min(p.duration, smokeDuration), min(p.scale, smokeScale)
	}
	return p
}

// full returns the pace that the manifest asks for, of what this one sends.
func (p pace) full(l *project.LoadTest) pace {
	if p.profile == Smoke {
		p.profile = Mix
	}
	return Options{Profile: p.profile}.pace(l)
}

// eased names each way in which a run was easier than the manifest asks. inFlight is how many
// arrivals it had under way at its busier times: beyond the manifest's limit, they would have had to wait.
func (p pace) eased(l *project.LoadTest, inFlight float64) (ways []string) {
	full := p.full(l)
	if p.duration < full.duration {
		ways = append(ways, fmt.Sprintf("%s instead of %s", project.Duration(p.duration), l.Duration))
	}
	if p.scale < full.scale {
		ways = append(ways, fmt.Sprintf("scale %g instead of %g", p.scale, full.scale))
	}
	if p.concurrency < full.concurrency || p.concurrency > full.concurrency && inFlight > float64(full.concurrency) {
		ways = append(ways, fmt.Sprintf("concurrency %d instead of %d", p.concurrency, full.concurrency))
	}
	return ways
}

// warmUp is how long it is sent before anything counts.
func (p pace) warmUp() time.Duration { return min(p.duration/5, 3*time.Second) }
