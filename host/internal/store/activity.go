package store

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// An Activity is one row of the audit trail: a tool call or a resource read.
// It holds no argument and no result.
type Activity struct {
	At      time.Time `json:"at"`
	Client  string    `json:"client"`
	Session string    `json:"sessionId,omitempty"`
	// Name is the tool's, or the resource's URI.
	Name       string  `json:"name"`
	DurationMs float64 `json:"durationMs"`
	// Outcome is "ok", "asked" where the call went to a person, or an error's code.
	Outcome string `json:"outcome"`
	// Decision says who or what allowed or denied the call.
	Decision string `json:"decision,omitempty"`
	// Run is its rehearsal, or the last of its sends.
	Run   string `json:"runId,omitempty"`
	Sends int    `json:"sends,omitzero"`
	// Printed has the first few of its runs whose hooks printed something.
	Printed []string `json:"printed,omitempty"`

	// A call that names no session is filed under its Connection's only one that has been used within Idle.
	Connection string        `json:"-"`
	Idle       time.Duration `json:"-"`
}

// Sent notes one of the call's runs.
func (a *Activity) Sent(run *Run) {
	const mostPrinted = 10
	a.Run, a.Sends = run.ID, a.Sends+1
	if len(run.Log) > 0 && len(a.Printed) < mostPrinted {
		a.Printed = append(a.Printed, run.ID)
	}
}

// Rehearses reports whether Run is a rehearsal's id.
func (a *Activity) Rehearses() bool { return strings.HasPrefix(a.Run, rehearsalPrefix) }

func (t *Tx) addActivity(row Activity) error {
	n, err := t.next(activityBucket, keptActivity)
	if err != nil {
		return err
	}
	session, err := t.sessionOf(&row)
	if err == nil && session != nil {
		row.Session, session.FirstCall, session.LastCall = session.ID, cmp.Or(session.FirstCall, n), n
		err = t.putJSON(sessionBucket, key(number(sessionPrefix, session.ID)), session)
	}
	if err != nil {
		return err
	}
	return t.putJSON(activityBucket, key(n), row)
}

func (t *Tx) sessionOf(row *Activity) (*Session, error) {
	if row.Session != "" || row.Connection == "" {
		return t.Session(row.Session)
	}
	open, err := t.OpenSessions(row.Connection)
	open = slices.DeleteFunc(open, func(s *Session) bool { return row.At.Sub(s.LastUsedAt) >= row.Idle })
	if len(open) != 1 {
		return nil, err
	}
	return open[0], nil
}

// Activity returns the newest rows of the audit trail.
func (t *Tx) Activity(limit int) ([]*Activity, error) {
	return newest[Activity](t, activityBucket, limit)
}

// Milliseconds gives a duration as it is stored and shown, to a hundredth.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()/10) / 100 }
