// Package rollout applies the pending migrations while the previous release serves traffic, as a deploy does.
package rollout

import (
	"cmp"
	"context"
	"crypto/rand"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/golden"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/loadtest"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/migration"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/traffic"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

const (
	// leadIn is how long the traffic runs alone, which warms the application and shows what is usual.
	leadIn = 2 * time.Second
	// readsRate is the traffic of a project that declares none.
	readsRate = 50
	// tries is how often a sweep sends each route.
	tries = 3
)

// A Rollout is one such check.
type Rollout struct {
	// Access asks nobody.
	Access   *workspace.Access
	Pipeline *send.Pipeline
	Shelf    *golden.Shelf
	Base     *git.Base
	// Show, if set, is given the traffic that met the migrations.
	Show func(*load.Measurements)
}

// A stage is the previous release, and what it is sent.
type stage struct {
	*traffic.Subject

	settings *project.LoadTest
	// mix runs through the migrations. sweeps are sent before and after them.
	mix    *traffic.Plan
	sweeps []*traffic.Plan
}

// Check expects that the migrations have been rehearsed alone, and that they apply.
func (r *Rollout) Check(ctx context.Context, m *verdict.Measurements) error {
	if r.Base == nil {
		return fault.NoBase.New("nothing names a base, so there is no previous release to put under load").Then("Commit the project to main, or set base in greenroom.yaml.")
	}
	newest, err := r.Shelf.Newest(ctx)
	if err != nil {
		return err
	}
	sdk.Report(ctx, sdk.Progress{Phase: "starting the previous release"})
	env, err := environment.Release(ctx, r.Access, m, r.Base, newest)
	if err != nil {
		return err
	}
	defer env.Discard(ctx, m)
	s := &stage{Subject: &traffic.Subject{Access: r.Access, Pipeline: r.Pipeline, Env: env}, settings: cmp.Or(r.Access.Load, project.DefaultLoad())}
	if err := s.compile(ctx); err != nil {
		return err
	}
	if len(s.mix.Journeys) == 0 {
		m.Gaps = append(m.Gaps, "the migrations were not tried under load, as no route can be sent. Give load.routes and load.safe_routes, or a provider with GET endpoints")
		return nil
	}
	seen, err := r.observe(ctx, m, s)
	if err != nil {
		return err
	}
	if r.Show != nil {
		r.Show(seen.during)
	}
	m.Figures.Traffic = append(m.Figures.Traffic, loadtest.ReportOf(seen.during).Figure("The previous release's latency during the migrations"))
	seen.measure(m, r.Access.Policy)
	ended := &verdict.Measurements{}
	err = env.Judge(ctx, ended)
	for _, finding := range ended.Findings {
		m.Find(policy.OldCodeBreaks, finding.Where, 1, "The previous release did not outlive the migrations. "+finding.Title, inTwoSteps)
	}
	return err
}

func (s *stage) compile(ctx context.Context) error {
	reads, err := s.Reads(ctx)
	if err != nil {
		return err
	}
	reads.Rate = cmp.Or(s.settings.Rate, readsRate)
	if s.mix, s.sweeps = reads, []*traffic.Plan{reads}; s.settings.HasMix() {
		s.mix, err = s.Mix(ctx, 0)
		s.sweeps = append(s.sweeps, s.mix)
	}
	return err
}

func (r *Rollout) observe(ctx context.Context, m *verdict.Measurements, s *stage) (seen *observed, err error) {
	seen = &observed{rate: s.mix.Rate * s.settings.Scale, unswept: s.sweeps[0].Unsendable, unsafe: s.mix.Unsafe}
	sdk.Report(ctx, sdk.Progress{Phase: "warming the previous release"})
	hushed := sdk.WithProgress(ctx, func(sdk.Progress) {})
	if seen.usual, err = s.Send(hushed, s.request(s.mix, leadIn)); err != nil {
		return nil, err
	}
	if seen.before, err = s.sweep(hushed); err != nil {
		return nil, err
	}
	alone := &verdict.Measurements{}
	if err := s.Env.Judge(ctx, alone); err != nil {
		return nil, err
	}
	if len(alone.Findings) > 0 || seen.usual.Abandoned {
		return nil, fault.NoRelease.New("the previous release, on %s, did not outlive this load even before the migrations", r.Base.Name)
	}
	sdk.Report(ctx, sdk.Progress{Phase: "migrating under load"})
	limit := time.Duration(r.Access.Database.Migrations.Timeout)
	seen.during, err = s.while(ctx, limit+time.Minute, func() (err error) {
		seen.applied, err = r.migrate(hushed, m, s.Env)
		return err
	})
	if err == nil && seen.applied {
		seen.after, err = s.sweep(hushed)
	}
	return seen, err
}

func (r *Rollout) migrate(ctx context.Context, m *verdict.Measurements, env *environment.Environment) (ok bool, err error) {
	branch, err := env.Database(ctx, r.Access)
	if err != nil {
		return false, err
	}
	declared := r.Access.Database.Migrations
	if declared.Command == "" {
		_, ok, err = migration.Apply(ctx, m, r.Access.Project, branch)
		return ok, err
	}
	out, err := branch.Run(ctx, golden.CommandOf(declared), database.WatchRequest{Migrations: database.Migrations{Table: declared.Table}, Unjudged: true})
	if err == nil && out.Failed() {
		m.Find(policy.MigrationFailed, "database.migrations.command", 1, "Under load it "+out.Ending()+out.Cause(), "It applies alone, so look for a deadlock or a lock_timeout, and have it try again.")
	}
	return err == nil && !out.Failed(), err
}

func (s *stage) request(plan *traffic.Plan, lasting time.Duration) *load.RunRequest {
	return &load.RunRequest{
		ID: rand.Text(), Targets: plan.Targets, Journeys: plan.Journeys, Rate: plan.Rate * s.settings.Scale,
		Duration: lasting, Concurrency: s.settings.Concurrency, Timeout: time.Duration(s.settings.Timeout),
	}
}

// sweep sends each route a few times, one request after another.
func (s *stage) sweep(ctx context.Context) (routes []load.Tally, err error) {
	for _, plan := range s.sweeps {
		if len(plan.Journeys) == 0 {
			continue
		}
		req := s.request(plan, 0)
		req.Count = tries
		swept, err := s.Send(ctx, req)
		if err != nil {
			return nil, err
		}
		routes = append(routes, swept.Routes...)
	}
	return routes, nil
}

// while sends the mix from before a job begins until after it has ended. The generator reports each second, which is the clock for both.
func (s *stage) while(ctx context.Context, limit time.Duration, job func() error) (measured *load.Measurements, err error) {
	req, ticks, ended := s.request(s.mix, limit), make(chan struct{}), make(chan struct{})
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go func() {
		defer close(ended)
		measured, err = s.Send(sdk.WithProgress(ctx, func(sdk.Progress) {
			select {
			case ticks <- struct{}{}:
			default:
			}
		}), req)
	}()
	sending := func() bool {
		select {
		case <-ticks:
			return true
		case <-ended:
			return false
		}
	}
	if !sending() && err != nil {
		return nil, err
	}
	failed := job()
	if failed == nil && sending() {
		failed = s.Stop(ctx, req.ID)
	}
	if failed != nil {
		cancel()
	}
	<-ended
	return measured, cmp.Or(failed, err)
}
