package model

import (
	"cmp"
	"context"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// Verify are the arguments of a verification.
type Verify struct {
	TimeoutSeconds int `json:"timeout_seconds,omitzero" min:"1" max:"45" doc:"Default: 20"`
}

// A Verification is what came of one real completion.
type Verification struct {
	// Outcome is ok, no_model, or one of the failures.
	Outcome string `json:"outcome"`
	Summary string `json:"summary"`
	Fix     string `json:"fix,omitempty"`
	// Code is the error that explain_error knows.
	Code fault.ID `json:"code,omitempty"`
	*Endpoint
	Fingerprint   string `json:"key_fingerprint,omitempty"`
	TokensCounted int64  `json:"tokens_counted"`
}

// Works is the Outcome of a completion.
const Works = "ok"

// Verify makes a completion of a single token, under the cap like any other.
func (s *Settings) Verify(ctx context.Context, in Verify) (*Verification, error) {
	seconds := cmp.Or(in.TimeoutSeconds, 20)
	if seconds < 1 || seconds > 45 {
		return nil, fault.Usage.New("the timeout must be from 1 to 45 seconds")
	}
	client, err := s.Open()
	if err != nil {
		return nil, err
	}
	if client == nil {
		return &Verification{Outcome: "no_model", Summary: "No model is set, so nothing was sent.", Fix: "Ask a person to run `greenroom model set`, if one is wanted."}, nil
	}
	reply, err := client.Complete(ctx, Prompt{User: "Say OK.", MaxTokens: 1}, time.Duration(seconds)*time.Second)
	v := &Verification{
		Outcome: Works, Summary: client.String() + " answered.",
		Endpoint: &client.Endpoint, Fingerprint: fingerprint(client.key), TokensCounted: reply.Counted.Input + reply.Counted.Output,
	}
	if err == nil {
		return v, nil
	}
	failure := fault.From(err)
	if v.Outcome = outcome(failure.ID); v.Outcome == "" {
		return nil, err
	}
	v.Summary, v.Fix, v.Code = text.Sentence(failure.Detail), failure.Next, failure.ID
	return v, nil
}

func outcome(id fault.ID) string {
	return map[fault.ID]string{
		fault.ModelKey: "rejected_key", fault.ModelBalance: "empty_balance", fault.ModelUnserved: "model_not_served",
		fault.ModelThrottled: "throttled", fault.ModelOutage: "outage", fault.ModelSilent: "no_answer",
		fault.ModelAnswer: "unexpected_answer", fault.ModelCap: "cap_reached",
	}[id]
}
