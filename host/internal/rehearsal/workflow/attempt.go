package workflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/environment"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/visit"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// An Attempt is one go at a workflow.
type Attempt struct {
	// Retry says that it was made in a fresh throwaway.
	Retry bool `json:"retry,omitzero"`
	// Steps are those that were begun. Where there is Trouble, the last of them is the one that was not done.
	Steps   []Step         `json:"steps"`
	Trouble *visit.Trouble `json:"trouble,omitzero"`
	// Sessions has one for each persona, and first the one who acted last.
	Sessions []*visit.Evidence `json:"sessions"`
}

// A Step is one that was begun.
type Step struct {
	// Number counts from 1. Action is in the manifest's own words.
	Number int    `json:"number"`
	Action string `json:"action"`
	Done   bool   `json:"done"`
	Millis int64  `json:"ms"`
}

// fails reports whether the application stood in its way.
func (a *Attempt) fails() bool { return a.Trouble != nil && !a.Trouble.Blocks() }

func (r *Run) attempt(ctx context.Context, e *environment.Environment, o *Outcome, workflow *project.Workflow) (a *Attempt, err error) {
	a = &Attempt{Retry: e != r.Env}
	o.Attempts = append(o.Attempts, a)
	if err = e.Look(ctx); err != nil {
		return a, err
	}
	if !e.Alive() {
		return a, e.NotAlive()
	}
	if !e.Serves() {
		a.Trouble = &visit.Trouble{Problem: browser.NoAnswer, Why: "a service is down", Fix: "Call `read_service_logs` for the cause, and then `start_environment`."}
		return a, nil
	}
	people := &cast{}
	if people.visit, err = r.browser.Begin(ctx, r.Pipeline, e); err != nil {
		return a, err
	}
	a.Trouble, err = people.become(ctx, workflow.Persona)
	for i := 0; i < len(workflow.Steps) && a.Trouble == nil && err == nil; i++ {
		began := time.Now()
		a.Trouble, err = people.do(ctx, workflow.Steps[i])
		a.Steps = append(a.Steps, Step{i + 1, workflow.Steps[i].String(), a.Trouble == nil && err == nil, time.Since(began).Milliseconds()})
		if r.Watch != nil {
			r.Watch(o.Name, a, a.Steps[i])
		}
	}
	for _, one := range slices.Backward(people.sessions) {
		// The number keeps apart two names that differ only in letter case.
		evidence, closeErr := one.Close(ctx, r.folder, fmt.Sprintf("%02d-%s-%s", r.nextSession(), o.Name, one.persona))
		a.Sessions, err = append(a.Sessions, evidence), cmp.Or(err, closeErr)
	}
	return a, err
}

func (r *Run) nextSession() int {
	r.sessions++
	return r.sessions
}

// A cast is the people of one attempt. The last of its sessions is that of the one who acts.
type cast struct {
	visit    *visit.Visit
	sessions []session
}

type session struct {
	*visit.Session

	persona string
}

func (c *cast) do(ctx context.Context, step project.Step) (*visit.Trouble, error) {
	if step.As != "" {
		return c.become(ctx, step.As)
	}
	return c.sessions[len(c.sessions)-1].Step(ctx, step)
}

// become signs a persona in or, where they have acted before, returns to their window as they left it.
func (c *cast) become(ctx context.Context, persona string) (*visit.Trouble, error) {
	persona = cmp.Or(persona, project.Anonymous)
	if i := slices.IndexFunc(c.sessions, func(s session) bool { return s.persona == persona }); i >= 0 {
		c.sessions = slices.Concat(c.sessions[:i], c.sessions[i+1:], c.sessions[i:i+1])
		return nil, nil
	}
	opened, trouble, err := c.visit.Open(ctx, persona)
	if opened != nil {
		c.sessions = append(c.sessions, session{opened, persona})
	}
	return trouble, err
}
