package visit

import (
	"context"
	"fmt"

	"github.com/greenroom-dev/greenroom/host/internal/api/chain"
	"github.com/greenroom-dev/greenroom/host/internal/api/step"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/webhook"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

// deliver sends an event as send_webhook_event does, so it is in the history too.
func (v *Visit) deliver(ctx context.Context, delivery *project.Delivery) (*Trouble, error) {
	planned, err := v.planDelivery(ctx, delivery)
	if err != nil {
		return v.unprepared(Unprepared, err)
	}
	result, err := planned(ctx)
	if err != nil {
		return v.unprepared(browser.NoAnswer, err)
	}
	if status := result.Run.Status; status != nil && *status/100 != 2 {
		return &Trouble{Problem: Rejected, Why: fmt.Sprintf("the application answered %d", *status), Fix: "Read " + result.Run.ID + " with `get_run`."}, nil
	}
	return nil, nil
}

func (v *Visit) planDelivery(ctx context.Context, delivery *project.Delivery) (func(context.Context) (*step.Result, error), error) {
	hook, event, err := webhook.Make(v.trip.Webhooks, delivery.Provider, delivery.Event, delivery.Fields)
	if err != nil {
		return nil, err
	}
	status, err := v.env.Service(hook.Service)
	if err != nil {
		return nil, err
	}
	service, _ := v.trip.Services.Get(hook.Service)
	request, err := event.Request(hook, service.Origin(), status.Env)
	if err != nil {
		return nil, err
	}
	plan := chain.NewPlan(v.trip)
	planned, err := plan.Call(ctx, step.Spec{Request: request})
	if err != nil {
		return nil, err
	}
	return planned.Go, plan.Approve(ctx, "")
}
