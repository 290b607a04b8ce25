package golden

import (
	"context"
	"fmt"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/engine"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/seal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// shownLines is how much of a failed command's output a person gets.
const shownLines = 60

// A Command is one of the manifest's that works on a database.
type Command struct {
	Line, Service string
	Timeout       time.Duration
	// Revision is the code to run in place of the working tree's, or nil.
	Revision *git.Revision
	// Guessed says that the revision's own manifest does not have the command, so that it may well not work there.
	Guessed bool
}

// An Outcome is what a Command came to.
type Outcome struct {
	*database.Rehearsal

	Command Command
	// Exit is the build's, where Unbuilt says that the command was not run.
	Exit    *runtime.Exit
	Unbuilt bool
	// Output is the end of what it printed, if it failed. It may hold rows, and is only for a person.
	Output []string
}

// Failed reports whether it, or its build, did.
func (o *Outcome) Failed() bool { return seal.Failed(o.Exit) }

// Ending completes a sentence about one that failed.
func (o *Outcome) Ending() string {
	if o.Unbuilt {
		return "was not run, as the build " + seal.Ending(o.Exit)
	}
	return seal.Ending(o.Exit)
}

// ReadyCommands asks for all that running the project's commands needs from a person. It starts nothing.
func (s *Shelf) ReadyCommands(ctx context.Context) (err error) {
	if s.plan == nil {
		s.plan, err = seal.Ready(ctx, s.access)
	}
	return err
}

// Run runs a command in a seal of its own, whose only way to the branch is watched.
func (b *Branch) Run(ctx context.Context, c Command, watch database.WatchRequest) (*Outcome, error) {
	watch.Golden, watch.Branch = b.shelf.ref(b.Golden.Version), b.Name
	return b.shelf.run(ctx, "migrating", c, watch)
}

func (s *Shelf) run(ctx context.Context, phase string, c Command, watch database.WatchRequest) (*Outcome, error) {
	if err := s.ReadyCommands(ctx); err != nil {
		return nil, err
	}
	// A cancel must not leave a watch that nobody ends.
	access, err := engine.Database(context.WithoutCancel(ctx), s.Engine, database.Plugin.Watch, watch)
	if err != nil {
		return nil, err
	}
	out := &Outcome{Command: c}
	errRun := s.runSealed(ctx, phase, access.URL, out)
	ended := database.WatchedRequest{Golden: watch.Golden, Branch: watch.Branch, Failed: errRun != nil || out.Failed(), TimedOut: errRun != nil || out.Exit.TimedOut}
	if out.Rehearsal, err = engine.Database(context.WithoutCancel(ctx), s.Engine, database.Plugin.Watched, ended); errRun != nil {
		return nil, errRun
	}
	return out, err
}

func (s *Shelf) runSealed(ctx context.Context, phase, url string, out *Outcome) error {
	sealed, err := s.plan.Throwaway(ctx, url)
	if err != nil {
		return err
	}
	defer sealed.Remove(ctx) //nolint:errcheck // it also goes with this process
	if out.Exit, err = sealed.Build(ctx, out.Command.Revision); err != nil {
		return err
	}
	log := runtime.BuildLog
	if out.Unbuilt = out.Failed(); !out.Unbuilt {
		sdk.Report(ctx, sdk.Progress{Phase: phase})
		log = "command"
		out.Exit, err = sealed.Run(ctx, log, out.Command.Line, out.Command.Service, out.Command.Timeout)
	}
	if err == nil && out.Failed() {
		out.Output = sealed.Tail(ctx, log, shownLines)
	}
	return err
}

// Cause names the error of Postgres's that came before a failure, or is "".
func (o *Outcome) Cause() string {
	if o.Failure == nil || o.Failure.Code == "" {
		return ""
	}
	return fmt.Sprintf(", after %s (SQLSTATE %s)", verdict.Name(o.Failure.Condition), verdict.Name(o.Failure.Code))
}
