package api

import (
	"context"

	"github.com/greenroom-dev/greenroom/host/internal/api/matrix"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func (s *Service) accessTools() []*tool.Tool {
	return []*tool.Tool{
		tool.New(tool.Spec{
			Name: "check_access", Title: "Check who can call what", Effect: tool.Sends, Asks: true,
			Description: "Send each endpoint as each sender and anonymously, under one approval. Flags successes that allowed does not list, and tenants that get the same body.",
		}, s.checkAccess),
	}
}

// CheckAccess are the arguments of check_access.
type CheckAccess struct {
	matrix.Question
	Environment string `json:"environment,omitempty" max:"80"`
	InSession
}

func (s *Service) checkAccess(ctx context.Context, call *tool.Call, in *CheckAccess) (*matrix.Matrix, error) {
	trip, err := s.Begin(call.Access, in.SessionID, in.Environment)
	if err != nil {
		return nil, err
	}
	return matrix.Check(ctx, trip, &s.Catalogs, &in.Question)
}
