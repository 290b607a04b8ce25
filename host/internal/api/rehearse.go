package api

import (
	"context"

	"github.com/greenroom-dev/greenroom/host/internal/api/chain"
	"github.com/greenroom-dev/greenroom/host/internal/api/send"
	"github.com/greenroom-dev/greenroom/host/internal/api/shape"
	"github.com/greenroom-dev/greenroom/host/internal/api/step"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

// SendTo is send_request for a request that another tool has made, to a running environment. It needs no session.
func (s *Service) SendTo(ctx context.Context, call *tool.Call, stage workspace.Stage, request send.Request) (*Response, error) {
	shaping, err := (&shape.Options{}).Compile()
	if err != nil {
		return nil, err
	}
	trip, err := s.Rehearse(call.Access, stage)
	if err != nil {
		return nil, err
	}
	result, err := sendOne(ctx, chain.NewPlan(trip), step.Spec{Request: request})
	if err != nil {
		return nil, err
	}
	out := responseOf(result, false)
	if out.Binary == nil {
		out.Shaped = shaping.Apply(ctx, s.JQ, result.Body, bodyLimit(call))
	}
	return out, nil
}
