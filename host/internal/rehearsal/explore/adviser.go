package explore

import (
	"context"
	"errors"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/model"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

const (
	answerTime = time.Minute
	// mostLapses in a row end the model's part, since each may cost money and the goal's time.
	mostLapses = 3
)

// An adviser has the machine's model plan one exploration, for as long as it can.
type adviser struct {
	// client is nil where there is no model, or no longer one.
	client *model.Client
	name   string
	// lapse is why the model last made no move, and lapses counts those in a row.
	lapse  error
	lapses int

	moves, fallbacks int
	tokens           int64
}

// newAdviser uses no model unless the pages may be shared with one.
func newAdviser(settings *model.Settings, shares bool) *adviser {
	client, err := settings.Open()
	switch {
	case client == nil:
		return &adviser{lapse: err}
	case !shares:
		return &adviser{lapse: fault.ModelSetting.New("the pages could show production's rows").Then("A model may see them under an accepted policy.rehearsal_bodies: show.")}
	}
	return &adviser{client: client, name: client.Model}
}

// planner returns that of one pursuit. redact knows its session's credentials.
func (a *adviser) planner(fallback Planner, redact func(string) string) Planner {
	return advised{a, fallback, redact}
}

type advised struct {
	*adviser

	fallback Planner
	redact   func(string) string
}

func (p advised) Choose(ctx context.Context, s *Situation) (Choice, error) {
	if p.client != nil {
		choice, err := p.ask(ctx, s)
		switch {
		case ctx.Err() != nil:
			return Choice{}, ctx.Err()
		case err == nil:
			p.moves, p.lapses = p.moves+1, 0
			return choice, nil
		}
		p.lapse, p.lapses = err, p.lapses+1
		passing := errors.Is(err, errNoMove) || fault.ModelThrottled.Is(err) || fault.ModelOutage.Is(err)
		if !passing || p.lapses == mostLapses {
			p.client = nil
		}
	}
	p.fallbacks++
	return p.fallback.Choose(ctx, s)
}

func (p advised) ask(ctx context.Context, s *Situation) (Choice, error) {
	b := briefOf(s, p.redact)
	written, err := text.Marshal(b)
	if err != nil {
		return Choice{}, err
	}
	reply, err := p.client.Complete(ctx, model.Prompt{System: instructions, User: string(written), MaxTokens: model.AnswerTokens}, answerTime)
	if p.tokens += reply.Counted.Input + reply.Counted.Output; err != nil {
		return Choice{}, err
	}
	return b.choice(reply.Text)
}

// tell says who planned. It quotes nothing that the model wrote.
func (a *adviser) tell(m *verdict.Measurements) {
	if a.name != "" {
		m.Measure("model_moves", float64(a.moves), "moves")
		m.Measure("model_tokens", float64(a.tokens), "tokens")
	}
	if a.moves > 0 {
		m.Say("The model %s made %s, so the seed does not replay this run.", a.name, text.Count(a.moves, "choice"))
	}
	if a.lapse == nil {
		return
	}
	why := a.lapse.Error() + "."
	if failure, known := errors.AsType[*fault.Error](a.lapse); known {
		why += " " + failure.Next
	}
	m.Say("The deterministic planner made %s in the model's place, because %s", text.Count(a.fallbacks, "choice"), why)
}
