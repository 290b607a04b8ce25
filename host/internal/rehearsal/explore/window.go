package explore

import (
	"context"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/visit"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// A session is the Window of a visit to a running environment.
type session struct {
	*visit.Session

	told int64
}

func (s *session) Do(ctx context.Context, step project.Step) (browser.Problem, error) {
	trouble, err := s.Step(ctx, step)
	if trouble == nil || trouble.Problem == visit.ServerError { // the step was done, and the page has the status
		return "", err
	}
	return trouble.Problem, err
}

func (s *session) Mail(ctx context.Context, to string, wait time.Duration) (Mail, error) {
	arrival, err := s.Arrived(ctx, to, s.told, wait)
	s.told = max(s.told, arrival.ID)
	return Mail{Link: arrival.Link, Code: arrival.Code}, err
}

// addressOf returns the one that a persona signs in with, or "".
func addressOf(persona project.Persona) string {
	for _, step := range persona.SignIn() {
		if step.OpenLink != nil {
			return step.OpenLink.To
		} else if step.Fill != nil && isAddress(step.Fill.With) {
			return step.Fill.With
		}
	}
	return ""
}
