package api

import (
	"context"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/api/identity"
	"github.com/greenroom-dev/greenroom/host/internal/api/session"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/tool"
)

func sessionTools() []*tool.Tool {
	return []*tool.Tool{
		tool.New(tool.Spec{
			Name: "start_session", Title: "Start a session", Effect: tool.Records,
			Description: "Open a session for one task. Sends need one; budgets and approvals last as long as it does.",
		}, startSession),
		tool.New(tool.Spec{
			Name: "get_session", Title: "Read a session",
			Description: "A session's requests, in order.",
		}, getSession),
		tool.New(tool.Spec{
			Name: "list_sessions", Title: "List sessions",
			Description: "Your sessions, newest first.",
		}, listSessions),
		tool.New(tool.Spec{
			Name: "end_session", Title: "End a session", Effect: tool.Records,
			Description: "Close a session, with what you found as the summary.",
		}, endSession),
	}
}

// InSession names the session of a call.
type InSession struct {
	SessionID string `json:"sessionId,omitempty" max:"80"`
}

// A Session is one task of one agent.
type Session struct {
	ID        string `json:"id"`
	SessionID string `json:"sessionId"`
	Title     string `json:"title"`
	Goal      string `json:"goal,omitempty"`
	Summary   string `json:"summary,omitempty"`
	Client    string `json:"client"`
	// Status is open, ended or idle.
	Status      string       `json:"status"`
	Environment string       `json:"environment,omitempty"`
	Provider    string       `json:"provider,omitempty"`
	Sender      string       `json:"sender,omitempty"`
	Org         string       `json:"org,omitempty"`
	StartedAt   time.Time    `json:"startedAt"`
	EndedAt     time.Time    `json:"endedAt,omitzero"`
	Totals      store.Totals `json:"totals"`
}

func sessionOf(s *store.Session) Session {
	return Session{
		ID: s.ID, SessionID: s.ID, Title: s.Title, Goal: s.Goal, Summary: s.Summary, Client: s.Client, Status: s.Status(),
		Environment: s.Environment, Provider: s.As.Provider, Sender: s.As.Sender, Org: s.As.Org,
		StartedAt: stamp(s.StartedAt), EndedAt: stamp(s.EndedAt), Totals: s.Totals,
	}
}

func stamp(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }

// StartSession are the arguments of start_session.
type StartSession struct {
	Title       string `json:"title" min:"1" max:"200"`
	Goal        string `json:"goal,omitempty" max:"2000"`
	Environment string `json:"environment,omitempty" max:"80" doc:"Default for its sends, as are sender and org"`
	Provider    string `json:"provider,omitempty" max:"80" doc:"The sender's auth provider"`
	Sender      string `json:"sender,omitempty" max:"200"`
	Org         string `json:"org,omitempty" max:"200"`
}

func startSession(_ context.Context, call *tool.Call, in *StartSession) (Session, error) {
	env, err := Environment(call, in.Environment)
	if err != nil {
		return Session{}, fault.AtField(err, "environment")
	}
	started := &store.Session{Title: text.Line(prose(call, in.Title), 800), Goal: prose(call, in.Goal), Environment: in.Environment}
	started.As = store.As{Provider: in.Provider, Sender: in.Sender, Org: in.Org}
	if started.As != (store.As{}) && in.Sender != project.Anonymous {
		who, err := identity.Guess(call.Access, env, started.As)
		if err != nil {
			return Session{}, fault.AtField(err, "provider")
		}
		started.As.Provider = who.Provider
	}
	err = session.Start(call.Access, started)
	return sessionOf(started), err
}

// prose makes an agent's words fit to store and to show to a person.
func prose(call *tool.Call, s string) string {
	return text.Clean(call.Host.Redactor.String(s))
}

// SessionRuns is a session with some of its runs.
type SessionRuns struct {
	Session
	Runs
}

type getSessionArgs struct {
	InSession
	Page
}

func getSession(_ context.Context, call *tool.Call, in *getSessionArgs) (out SessionRuns, err error) {
	err = call.Store.View(func(tx *store.Tx) error {
		found, err := session.Get(tx, call.Access, in.SessionID)
		if err == nil {
			out.Session = sessionOf(found)
			out.Runs, err = queryRuns(call, tx, store.RunQuery{Session: found, OldestFirst: true, Offset: in.Offset, Limit: in.limit()})
		}
		return err
	})
	return out, err
}

// Sessions is a page of sessions.
type Sessions struct {
	Sessions []Session `json:"sessions"`
	Total    int       `json:"total"`
}

// ListSessions are the arguments of list_sessions.
type ListSessions struct {
	AllClients bool `json:"allClients,omitzero"`
	Page
}

func listSessions(_ context.Context, call *tool.Call, in *ListSessions) (out Sessions, err error) {
	err = call.Store.View(func(tx *store.Tx) error {
		all, err := session.List(tx, call.Access, in.AllClients)
		for _, found := range paged(all, in.Page) {
			out.Sessions = append(out.Sessions, sessionOf(found))
		}
		out.Total = len(all)
		return err
	})
	return out, err
}

type endSessionArgs struct {
	InSession
	Summary string `json:"summary,omitempty" max:"4000"`
}

func endSession(_ context.Context, call *tool.Call, in *endSessionArgs) (out SessionRuns, err error) {
	const recap = 10
	summary := prose(call, in.Summary)
	ended, err := session.Change(call.Access, in.SessionID, func(s *store.Session) { s.EndedAt, s.Summary = time.Now(), summary })
	if err != nil {
		return out, err
	}
	out.Session = sessionOf(ended)
	err = call.Store.View(func(tx *store.Tx) (err error) {
		out.Runs, err = queryRuns(call, tx, store.RunQuery{Session: ended, Limit: recap})
		return err
	})
	slices.Reverse(out.Runs.Runs)
	return out, err
}
