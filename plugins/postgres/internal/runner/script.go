package runner

import (
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/sqlscript"
)

// A script writes the steps of a runner's session.
type script struct {
	runner *runner
	db     *catalog
	// history is nil where nothing is to be recorded.
	history *history

	steps      []Step
	statements int
	// first says that a run is starting, and open that the steps so far leave a transaction open.
	first, open bool
}

// run writes one run of the runner, which leaves the session as it found it.
func (s *script) run(entries []*entry) (migrations []*Migration, err error) {
	var last *Migration
	for _, e := range entries {
		m := &Migration{File: e.file, Unreadable: e.program}
		if migrations = append(migrations, m); e.program {
			continue
		}
		if m.Text, err = e.text(); err != nil {
			return nil, err
		}
		if s.history != nil && s.history.absent {
			s.createHistory(entries)
		}
		s.searchSchema()
		s.first = last == nil
		if err := s.runner.apply(s, e, m.Text); err != nil {
			return nil, err
		}
		m.Steps, s.steps, last = s.steps, nil, m
	}
	if last != nil {
		s.commit()
		s.reset()
		last.Steps, s.steps = append(last.Steps, s.steps...), nil
	}
	return migrations, nil
}

func (s *script) createHistory(entries []*entry) {
	s.history.absent = false
	for _, e := range entries {
		// A project that has no runner may make its history in a migration, in a shape of its own.
		if text, _ := e.text(); s.runner.columns == nil && strings.Contains(strings.ToLower(text), strings.ToLower(s.history.Name)) {
			s.history = nil
			return
		}
	}
	if s.history.Schema != s.db.schema {
		s.own("CREATE SCHEMA IF NOT EXISTS " + pg.Name(s.history.Schema))
	}
	for _, sql := range s.runner.create {
		s.record(sql)
	}
}

// searchSchema does what the runner's connection must, if its history is among tables that search_path leaves out.
func (s *script) searchSchema() {
	h := s.history
	if h == nil || h.Visible || s.runner.schema != "" {
		return
	}
	if s.runner.searchesSchema || slices.ContainsFunc(s.db.tables, func(t table) bool { return t.Schema == h.Schema && t.Name != h.Name }) {
		s.own("SET search_path = " + pg.Name(h.Schema) + ", " + pg.Name(s.db.schema))
	}
}

// own adds one of the runner's statements.
func (s *script) own(sql string) {
	statement, err := sqlscript.NewTextReader(sql).Next()
	if err != nil { // the server will say what is wrong
		statement = &sqlscript.Statement{Text: sql}
	}
	statement.Line = 0
	s.add(statement, true)
}

// record adds a statement about the history, if one is kept. The history replaces {table}, and a value each ?.
func (s *script) record(sql string, values ...string) {
	if s.history == nil {
		return
	}
	var filled strings.Builder
	for i, part := range strings.Split(sql, "?") {
		if i > 0 {
			filled.WriteString(pg.Literal(values[i-1]))
		}
		filled.WriteString(strings.ReplaceAll(part, "{table}", s.history.quoted()))
	}
	s.own(filled.String())
}

func (s *script) add(statement *sqlscript.Statement, own bool) {
	s.steps = append(s.steps, Step{Statement: statement, Own: own})
	s.open = begins(statement) || s.open && !ends(statement)
}

func (s *script) begin() {
	if !s.open {
		s.own("BEGIN")
	}
}

func (s *script) commit() {
	if s.open {
		s.own("COMMIT")
	}
}

// reset does what a new connection would.
func (s *script) reset() {
	s.own("RESET ROLE")
	s.own("RESET ALL")
}

// each adds statements that are sent one by one.
func (s *script) each(statements []*sqlscript.Statement) {
	for _, statement := range statements {
		s.add(statement, false)
	}
}

// A part is some of a file's text, and the line on which that starts.
type part struct {
	text string
	line int
}

// send adds a part that is sent as one query.
func (s *script) send(file string, p part) error {
	statements, err := s.split(file, p.text, p.line)
	s.query(statements)
	return err
}

// query adds statements that are sent as one. If there are several, the server puts those that are in no transaction in
// one, which lasts to the end of the query unless a BEGIN adopts it.
func (s *script) query(statements []*sqlscript.Statement) {
	implicit := false
	for _, statement := range statements {
		if controls(statement) {
			implicit = false
		} else if !s.open && len(statements) > 1 {
			s.begin()
			implicit = true
		}
		s.add(statement, false)
	}
	if implicit {
		s.commit()
	}
}
