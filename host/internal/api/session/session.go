// Package session files an agent's sends under the task that it is doing, and
// holds each task to its budgets.
package session

import (
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

// Start stores a new session for the caller.
func Start(access *workspace.Access, session *store.Session) error {
	session.Client, session.Connection = access.Caller.Client, access.Caller.Connection
	session.StartedAt = time.Now()
	session.LastUsedAt = session.StartedAt
	err := access.Store.Update(func(tx *store.Tx) error {
		open, err := tx.OpenSessions("")
		for _, other := range open {
			if err == nil && expire(access, other) {
				err = tx.PutSession(other)
			}
		}
		if err != nil {
			return err
		}
		return tx.PutSession(session)
	})
	access.Audit.Session = session.ID
	return err
}

// expire ends a session that has gone unused for too long, and reports whether it
// did. There is no process to do that on time, so each reader does it.
func expire(access *workspace.Access, session *store.Session) bool {
	end := session.LastUsedAt.Add(time.Duration(access.Agent.SessionIdle))
	if !session.EndedAt.IsZero() || time.Now().Before(end) {
		return false
	}
	session.EndedAt, session.Idle = end, true
	return true
}

// List returns the caller's sessions, or everyone's, newest first.
func List(tx *store.Tx, access *workspace.Access, everyone bool) ([]*store.Session, error) {
	sessions, err := tx.Sessions()
	return slices.DeleteFunc(sessions, func(session *store.Session) bool {
		expire(access, session)
		return !everyone && session.Client != access.Caller.Client
	}), err
}

// Browse returns a page of everyone's sessions.
func Browse(tx *store.Tx, access *workspace.Access, window store.Window) (store.Found[store.Session], error) {
	found, err := tx.BrowseSessions(window)
	for _, session := range found.Rows {
		expire(access, session)
	}
	return found, err
}

// Get returns any session by its id or, for "", the caller's one open session.
func Get(tx *store.Tx, access *workspace.Access, id string) (*store.Session, error) {
	if id == "" {
		return only(tx, access)
	}
	session, err := tx.Session(id)
	if err != nil {
		return nil, err
	}
	if session == nil {
		return nil, fault.NoSession.New("there is no session %q", text.Line(id, 80)).At("sessionId")
	}
	expire(access, session)
	return session, nil
}

func only(tx *store.Tx, access *workspace.Access) (*store.Session, error) {
	unended, err := tx.OpenSessions(access.Caller.Connection)
	if err != nil {
		return nil, err
	}
	open := slices.DeleteFunc(slices.Clone(unended), func(session *store.Session) bool { return expire(access, session) })
	switch {
	case len(open) == 1:
		return open[0], nil
	case len(open) > 1:
		var ids []string
		for _, session := range open {
			ids = append(ids, session.ID)
		}
		return nil, fault.AmbiguousSession.New("several sessions are open: %s", text.List(ids)).At("sessionId")
	case len(unended) > 0:
		return nil, ended(access, unended[0])
	}
	return nil, fault.NoSession.New("no session is open")
}

// Use returns the session that a call works in. It must be open, and the
// caller's own: what a person allowed one agent is not allowed to another.
func Use(tx *store.Tx, access *workspace.Access, id string) (*store.Session, error) {
	session, err := Get(tx, access, id)
	switch {
	case err != nil:
		return nil, err
	case session.Client != access.Caller.Client && !access.Caller.Person:
		return nil, fault.NoSession.New("the session %s belongs to another client", session.ID).At("sessionId")
	case !session.EndedAt.IsZero():
		return nil, ended(access, session)
	}
	access.Audit.Session = session.ID
	return session, nil
}

func ended(access *workspace.Access, session *store.Session) error {
	if session.Idle {
		return fault.SessionEnded.New("the session %s ended after %s unused", session.ID, access.Agent.SessionIdle)
	}
	return fault.SessionEnded.New("the session %s has been ended", session.ID)
}

// Change applies fn to one of the caller's open sessions, and stores it.
func Change(access *workspace.Access, id string, fn func(*store.Session)) (session *store.Session, err error) {
	err = access.Store.Update(func(tx *store.Tx) error {
		if session, err = Use(tx, access, id); err != nil {
			return err
		}
		fn(session)
		return tx.PutSession(session)
	})
	return session, err
}
