package supervisor

import (
	"context"
	"errors"
	"strings"
	"time"

	"github.com/robfig/cron/v3"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func parseSchedule(text string) (schedule cron.Schedule, err error) {
	text = strings.Join(strings.Fields(text), " ")
	if strings.Contains(text, " ") || !strings.Contains(text, "TZ=") { // the parser panics on a zone alone
		schedule, err = cron.ParseStandard(text)
	}
	if err == nil && (schedule == nil || schedule.Next(time.Now()).IsZero()) {
		err = errors.New("it never comes round")
	}
	if err != nil {
		return nil, sdk.Invalidf("schedule", "%q is not a schedule: %v", text, err).WithNext(`Write a crontab's five fields, such as "*/5 * * * *", or @hourly or "@every 30s".`)
	}
	return schedule, nil
}

// repeat runs a process on its schedule. A time that passes during a run is skipped.
func (s *supervisor) repeat(ctx context.Context, site Site, p runtime.Process, schedule cron.Schedule, update func(func(*runtime.Status))) {
	update(func(status *runtime.Status) { status.Phase = runtime.Ready })
	for sleepUntil(ctx, schedule.Next(time.Now())) {
		code := 126 // as a shell has it for a command that cannot be run
		if r, err := s.launch(site, p); err != nil {
			s.logs.Note(p.Name, "%v", err)
		} else {
			spare := context.AfterFunc(ctx, func() { r.Stop(grace) })
			if <-r.done; !spare() {
				return
			}
			code = r.code
		}
		s.logs.Note(p.Name, "exited with %d", code)
		update(func(status *runtime.Status) {
			if status.Runs++; code != 0 {
				status.Failures, status.Code = status.Failures+1, code
			}
		})
	}
}

func sleepUntil(ctx context.Context, t time.Time) bool {
	for !past(t) && ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-time.After(min(time.Until(t), time.Second)):
		}
	}
	return ctx.Err() == nil
}
