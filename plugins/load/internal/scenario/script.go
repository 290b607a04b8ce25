// Package scenario takes arrivals through a journey's script: it fills in each request, and checks each answer.
package scenario

import (
	"errors"
	"fmt"
	"slices"

	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// A Script has been checked, and its filters compiled. It is safe for concurrent use.
type Script struct {
	*load.Script

	steps   []load.Step
	filters map[*load.Filter]*filter
}

var errMisfit = errors.New("it names a variable, a step or a place that is not there")

// Compile takes a journey that has a script.
func Compile(j *load.Journey) (*Script, error) {
	s := &Script{Script: j.Script, steps: j.Steps, filters: map[*load.Filter]*filter{}}
	for i, v := range s.Variables {
		if v.Dynamic != "" && dynamic(v.Dynamic) == nil {
			return nil, fmt.Errorf("variable %d: its kind is unknown", i+1)
		}
		if slices.ContainsFunc(v.Otherwise, func(t load.Template) bool { return !fits(t.Holes, len(t.Text), i) }) {
			return nil, fmt.Errorf("variable %d: %w", i+1, errMisfit)
		}
	}
	for i := range s.Actions {
		if err := s.compileAction(&s.Actions[i]); err != nil {
			return nil, fmt.Errorf("action %d: %w", i+1, err)
		}
	}
	return s, nil
}

func (s *Script) compileAction(a *load.Action) error {
	if slices.ContainsFunc(slices.Concat(a.Needs, a.Unless, a.Makes, a.Spoils), s.lacks) {
		return errMisfit
	}
	err := errors.Join(s.compileFilter(a.When), s.compileFilter(a.Assert))
	if a.Send == nil || err != nil {
		return err
	}
	if !s.fitsRequest(a.Send) {
		return errMisfit
	}
	for i, e := range a.Send.Extracts {
		if err = errors.Join(err, s.compileFilter(&a.Send.Extracts[i].Filter)); s.lacks(e.Variable) {
			return errMisfit
		}
	}
	for i, e := range a.Send.Expects {
		if err = errors.Join(err, s.compileFilter(&a.Send.Expects[i].Filter)); !s.fits(e.Value.Holes, len(e.Value.Text)) {
			return errMisfit
		}
	}
	return err
}

func (s *Script) compileFilter(f *load.Filter) (err error) {
	if f == nil {
		return nil
	}
	if slices.ContainsFunc(f.Scope, func(b load.Binding) bool { return !s.fits(b.Value.Holes, len(b.Value.Text)) }) {
		return errMisfit
	}
	s.filters[f], err = compileFilter(f.Source)
	return err
}

func (s *Script) fitsRequest(send *load.Send) bool {
	if send.Step < 0 || send.Step >= len(s.steps) || len(s.steps[send.Step].Requests) != 1 {
		return false
	}
	r := &s.steps[send.Step].Requests[0]
	return s.fits(send.Path, len(r.Path)) && s.fits(send.Body, len(r.Body)) &&
		slices.EqualFunc(send.Headers, r.Headers, func(in load.HeaderHoles, h load.Header) bool { return s.fits(in.Holes, len(h.Value)) })
}

func (s *Script) lacks(variable int) bool { return variable < 0 || variable >= len(s.Variables) }

func (s *Script) fits(holes []load.Hole, length int) bool {
	return fits(holes, length, len(s.Variables))
}

func fits(holes []load.Hole, length, variables int) bool {
	last := 0
	for _, hole := range holes {
		if hole.At < last || hole.At > length || hole.Variable < 0 || hole.Variable >= variables {
			return false
		}
		last = hole.At
	}
	return true
}
