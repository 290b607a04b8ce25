package replay

import (
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/runner"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// A log is what a command's sessions have done. Its Watch's mutex guards it.
type log struct {
	began   time.Time
	records []*record
	text    int
	locks   []database.Lock
	// culprit is the latest statement to fail, unless the command has gone on to change something.
	culprit *record
	// changed says that a statement has changed the database, and lost that a session could not be followed to its end.
	changed, lost bool
}

// A record is one statement that a command sent.
type record struct {
	database.Statement

	step          runner.Step
	before, after string
	err           error
	// entry has the values that it wrote to a history, and is nil for any other statement.
	entry []string
}

func (w *Watch) join(r *relay) bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.sessions) >= mostSessions {
		return false
	}
	if w.began.IsZero() {
		w.began = time.Now()
	}
	w.sessions[r.wire.conn.PID()], r.clock = r, time.Since(w.began)
	return true
}

func (w *Watch) leave(r *relay) {
	r.release()
	w.mu.Lock()
	defer w.mu.Unlock()
	delete(w.sessions, r.wire.conn.PID())
	w.locks = append(w.locks, r.ledger.all()...)
}

// note makes a request the session's current statement.
func (r *relay) note(req *request) (*record, error) {
	w := r.watch
	r.latest = &record{
		Statement: database.Statement{Outcome: database.Ran, Start: r.clock},
		step:      runner.Step{Statement: req.Statement, Session: int(r.wire.conn.PID())}, before: req.before, after: req.after,
	}
	if w.req.Unjudged {
		return r.latest, nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.text += len(req.before) + len(req.Text) + len(req.after); w.text > mostText || len(w.records) >= mostRecords {
		w.lost = true
		return nil, &pgconn.PgError{Code: "54000", Message: "this is more SQL than a rehearsal observes"}
	}
	r.current, w.records = len(w.records), append(w.records, r.latest)
	return r.latest, nil
}

func (w *Watch) succeed(done *record, req *request, tag string) {
	done.entry = historyEntry(req, tag, w.req.Migrations.Table)
	if done.entry != nil || !isRoutine(req.Statement, w.req.Migrations.Table) {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.changed, w.culprit = true, nil
	}
}

func (w *Watch) blame(failed *record, err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if failed.err == nil {
		failed.err, failed.Outcome = err, database.Failed
	}
	// A runner's probes fail before a migration does, and its clearing up may fail afterwards.
	routine := func(r *record) bool { return isRoutine(r.step.Statement, w.req.Migrations.Table) }
	if w.culprit == nil || pg.Condition(err) != "in_failed_sql_transaction" && (routine(w.culprit) || !routine(failed)) {
		w.culprit = failed
	}
}

// lose is for a session that was ended in the middle of a message.
func (w *Watch) lose() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lost = true
}
