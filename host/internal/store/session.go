package store

import (
	"bytes"
	"time"
)

const sessionPrefix = "ses_"

// A Session is one task of one agent.
type Session struct {
	ID string `json:"id"`
	// Client is the agent's program, and Connection one run of it.
	Client     string `json:"client"`
	Connection string `json:"connection"`

	Title       string `json:"title"`
	Goal        string `json:"goal,omitempty"`
	Summary     string `json:"summary,omitempty"`
	Environment string `json:"environment,omitempty"`
	// As is who its sends go out as, where they use that auth provider.
	As As `json:"as,omitzero"`

	StartedAt  time.Time `json:"startedAt"`
	LastUsedAt time.Time `json:"lastUsedAt"`
	EndedAt    time.Time `json:"endedAt,omitzero"`
	// Idle says that it ended by going unused.
	Idle bool `json:"idle,omitzero"`
	// AllowedFor is the connection whose sends in it a person has all allowed.
	AllowedFor string `json:"allowedFor,omitempty"`

	Totals Totals `json:"totals"`
	// Charged counts requests as they leave, while the manifest sets a budget.
	Charged  Totals `json:"charged,omitzero"`
	FirstRun uint64 `json:"firstRun,omitzero"`
	LastRun  uint64 `json:"lastRun,omitzero"`
	// FirstCall and LastCall bound its rows of the audit trail.
	FirstCall uint64 `json:"firstCall,omitzero"`
	LastCall  uint64 `json:"lastCall,omitzero"`
}

// Status is open, ended or idle.
func (s *Session) Status() string {
	switch {
	case s.Idle:
		return "idle"
	case !s.EndedAt.IsZero():
		return "ended"
	}
	return "open"
}

// Totals count a session's sends.
type Totals struct {
	Sends  int `json:"sends"`
	Writes int `json:"writes"`
	// Failed counts those that the server refused or did not answer.
	Failed int `json:"failed"`
}

func (s *Session) count(n uint64, run *Run) {
	if s.FirstRun == 0 {
		s.FirstRun = n
	}
	s.LastRun, s.LastUsedAt = n, time.Now()
	s.Totals.Sends++
	if run.Writes {
		s.Totals.Writes++
	}
	if run.Failed {
		s.Totals.Failed++
	}
}

// PutSession stores a session, giving a new one its id.
func (t *Tx) PutSession(session *Session) error {
	if session.ID == "" {
		if err := t.closeDisplaced(); err != nil {
			return err
		}
		n, err := t.next(sessionBucket, keptSessions)
		if err != nil {
			return err
		}
		session.ID = makeID(sessionPrefix, n)
	}
	var err error
	if session.EndedAt.IsZero() {
		err = t.put(openBucket, session.openKey(), []byte(session.ID))
	} else {
		err = t.dropOpen(session)
	}
	if err != nil {
		return err
	}
	return t.putJSON(sessionBucket, key(number(sessionPrefix, session.ID)), session)
}

// openKey sorts a connection's sessions oldest first.
func (s *Session) openKey() string { return s.Connection + "/" + key(number(sessionPrefix, s.ID)) }

func (t *Tx) dropOpen(session *Session) error {
	if open := t.bucket(openBucket); open != nil && session != nil {
		return open.Delete([]byte(session.openKey()))
	}
	return nil
}

// closeDisplaced keeps the index from growing: a killed server never ends its sessions.
func (t *Tx) closeDisplaced() error {
	sessions := t.bucket(sessionBucket)
	if sessions == nil || sessions.Sequence() < keptSessions {
		return nil
	}
	displaced, err := decode[Session](t.get(sessionBucket, key(sessions.Sequence()+1-keptSessions)))
	if err != nil {
		return err
	}
	return t.dropOpen(displaced)
}

// Session returns the session with this id, or nil.
func (t *Tx) Session(id string) (*Session, error) {
	return decode[Session](t.get(sessionBucket, key(number(sessionPrefix, id))))
}

// OpenSessions returns a connection's sessions that nobody has ended. For "" it
// returns every connection's.
func (t *Tx) OpenSessions(connection string) ([]*Session, error) {
	open := t.bucket(openBucket)
	if open == nil {
		return nil, nil
	}
	var prefix []byte
	if connection != "" {
		prefix = []byte(connection + "/")
	}
	var sessions []*Session
	cursor := open.Cursor()
	for k, id := cursor.Seek(prefix); k != nil && bytes.HasPrefix(k, prefix); k, id = cursor.Next() {
		session, err := t.Session(string(id))
		if err != nil {
			return nil, err
		}
		if session != nil {
			sessions = append(sessions, session)
		}
	}
	return sessions, nil
}

// Sessions returns every session, newest first.
func (t *Tx) Sessions() ([]*Session, error) { return newest[Session](t, sessionBucket, keptSessions) }

func newest[T any](t *Tx, bucket string, limit int) ([]*T, error) {
	var rows []*T
	for _, data := range t.newestFirst(bucket, 0) {
		if len(rows) == limit {
			break
		}
		row, err := decode[T](data)
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}
