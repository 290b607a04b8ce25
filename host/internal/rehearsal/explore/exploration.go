package explore

import (
	"cmp"
	"context"
	"fmt"

	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/visit"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// An Exploration pursues some goals on a running environment, one after another.
type Exploration struct {
	Access   *workspace.Access
	Pipeline *send.Pipeline
	Env      *environment.Environment
	Goals    schema.Ordered[project.Goal]
	Seed     int64
	// Replays asks that each goal which is reached be tried again as a workflow.
	Replays bool
	// Reveal, if set, is given the report as its reader may see it.
	ForPerson bool
	Reveal    func(*Report)

	adviser *adviser
}

// Check measures. It finds nothing, since nobody has declared what the pages that it wanders onto should do.
func (x *Exploration) Check(ctx context.Context, m *verdict.Measurements) error {
	sdk.Report(ctx, sdk.Progress{Phase: "starting the browser"})
	b, err := visit.Launch(ctx, x.Access)
	if err != nil {
		return err
	}
	defer b.Quit(ctx)
	folder, err := visit.NewFolder(ctx, x.Access.Workspace)
	if err != nil {
		return err
	}
	x.adviser = newAdviser(x.Access.Host.Model(), visit.Shares(x.Access, x.Env))
	var pursued []*attempt
	for name, goal := range x.Goals.All() {
		a := &attempt{name: name, goal: goal, Result: &Result{}}
		if err = x.pursue(ctx, b, folder, a); err == nil && a.Reached && x.Replays {
			err = x.replay(ctx, b, a)
		}
		if pursued = append(pursued, a); err != nil {
			a.Unmeasured = "it was stopped"
			break
		}
	}
	return cmp.Or(err, x.report(m, folder, pursued))
}

// report puts into the result only what an agent may see, whoever asked, since any caller can read a run.
func (x *Exploration) report(m *verdict.Measurements, folder *visit.Folder, pursued []*attempt) error {
	veiled := !visit.Shares(x.Access, x.Env)
	if veiled {
		m.Withheld = append(m.Withheld, Withheld)
	}
	shared, full := reportOf(pursued, x.Seed, veiled), reportOf(pursued, x.Seed, false)
	var sessions []*visit.Evidence
	for i, a := range pursued {
		if full.Goals[i].Evidence = a.evidence; a.evidence != nil {
			sessions = append(sessions, a.evidence)
		}
	}
	shared.tell(m, len(x.Goals))
	x.adviser.tell(m)
	visit.TellRefused(m, sessions)
	if full.Folder = folder.Dir; x.ForPerson {
		shared = full
	}
	if x.Reveal != nil {
		x.Reveal(shared)
	}
	return folder.Report(full)
}

// An attempt is one goal's pursuit.
type attempt struct {
	*Result

	name     string
	goal     project.Goal
	redact   func(string) string
	evidence *visit.Evidence
	// replayed is the workflow that reached the goal again, and unreplayed is why none did.
	replayed   *project.Workflow
	unreplayed string
}

func (x *Exploration) open(ctx context.Context, b *visit.Browser, persona string) (*visit.Session, *visit.Trouble, error) {
	v, err := b.Begin(ctx, x.Pipeline, x.Env)
	if err != nil {
		return nil, nil, err
	}
	return v.Open(ctx, persona)
}

func (x *Exploration) pursue(ctx context.Context, b *visit.Browser, folder *visit.Folder, a *attempt) (err error) {
	s, trouble, err := x.open(ctx, b, a.goal.Persona)
	if s != nil {
		a.redact = s.Redact
		defer func() {
			var unclosed error
			if a.evidence, unclosed = s.Close(ctx, folder, a.name); err == nil {
				err = unclosed
			}
		}()
	}
	if trouble != nil {
		a.Unmeasured = trouble.Why + ". " + trouble.Fix
	}
	if trouble != nil || err != nil {
		return err
	}
	// The browser cuts long names, so one may end inside a secret.
	redact := func(shown string) string { return string(x.Access.Host.Redactor.Cut([]byte(s.Redact(shown)))) }
	planner := x.adviser.planner(Ranker{Seed: uint64(x.Seed)}, redact)
	persona, _ := x.Access.Personas.Get(a.goal.Persona)
	a.Result, err = Pursue(ctx, &session{Session: s}, planner, a.goal, addressOf(persona))
	return err
}

func (x *Exploration) replay(ctx context.Context, b *visit.Browser, a *attempt) error {
	sdk.Report(ctx, sdk.Progress{Phase: "replaying"})
	for _, workflow := range a.Workflows(a.goal) {
		s, trouble, err := x.open(ctx, b, workflow.Persona)
		at := "signing in"
		for i := 0; i < len(workflow.Steps) && trouble == nil && err == nil; i++ {
			at = fmt.Sprintf("step %d, %s", i+1, workflow.Steps[i])
			trouble, err = s.Step(ctx, workflow.Steps[i])
		}
		if s != nil {
			_, _ = s.Close(ctx, nil, "") // it goes with the browser in any case
		}
		if err != nil {
			return err
		}
		if trouble == nil {
			a.replayed, a.unreplayed = &workflow, ""
			return nil
		}
		a.unreplayed = a.redact(at + ": " + trouble.Why)
	}
	return nil
}
