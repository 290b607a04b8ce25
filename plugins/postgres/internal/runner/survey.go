package runner

import (
	"slices"
)

// A survey compares the working tree's migrations with the base revision's and the database's.
type survey struct {
	runner     *runner
	db         *catalog
	work, base []*entry
	hasBase    bool
	// history is nil where the database has none, and is taken to have all of the base.
	history *history
	had     Journal
}

func byID(entries []*entry) map[string]*entry {
	found := make(map[string]*entry, len(entries))
	for _, e := range entries {
		found[e.id] = e
	}
	return found
}

func (s *survey) plan(judgeBase bool) (*Plan, error) {
	plan := &Plan{Runner: s.runner.name, OutOfOrder: s.outOfOrder()}
	if h := s.history; h == nil {
		plan.Applied, plan.Assumed = len(s.base), s.assumed()
	} else if !h.absent {
		plan.History, plan.Applied = h.String(), len(h.applied)
		for _, e := range s.work {
			if _, listed := h.applied[e.id]; !listed && h.holds(e) && !slices.Contains(plan.OutOfOrder, e.file) {
				plan.Applied++
			}
		}
	}
	catchUp, pending, err := s.divide(plan.OutOfOrder, judgeBase)
	if err != nil {
		return nil, err
	}
	if plan.Edited, err = s.edited(); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(pending, (*entry).hasBOM); s.runner.failsOnBOM && i >= 0 {
		return nil, invalid(pending[i].file, 1, "Save it as UTF-8 without a BOM.", "this file starts with a byte order mark, on which %s would fail", s.runner.name)
	}
	w := &script{runner: s.runner, db: s.db, history: s.history}
	if plan.CatchUp, err = w.run(catchUp); err != nil {
		return nil, inBase(err)
	}
	if plan.Pending, err = w.run(pending); err != nil {
		return nil, err
	}
	return plan, nil
}

// matches reports whether a file is as it was when it was applied, as far as the history can say.
func (s *survey) matches(e *entry) (bool, error) {
	if s.history == nil || s.history.applied[e.id] == "" || e.program {
		return true, nil
	}
	if _, err := e.folder.raw(e.file); err != nil {
		return false, err
	}
	for sum := range s.runner.checksums(s.db, s.history, e) {
		if sum == s.history.applied[e.id] {
			return true, nil
		}
	}
	return false, nil
}

// lacks reports whether the history is without a migration.
func (s *survey) lacks(e *entry) (bool, error) {
	if s.history == nil || !s.history.holds(e) {
		return true, nil
	}
	if !e.repeatable {
		return false, nil
	}
	same, err := s.matches(e)
	return !same, err
}

func differ(a, b *entry) (bool, error) {
	x, err := a.text()
	if err != nil {
		return false, err
	}
	y, err := b.text()
	return x != y, inBase(err)
}

// divide finds what is to be applied. One that is out of order is pending too, so that it is still rehearsed.
func (s *survey) divide(outOfOrder []string, judgeBase bool) (catchUp, pending []*entry, err error) {
	base := byID(s.base)
	var lacking []*entry
	current := map[string]bool{}
	for _, e := range s.work {
		lacks, err := s.lacks(e)
		if err != nil {
			return nil, nil, err
		}
		if !lacks && !slices.Contains(outOfOrder, e.file) || s.had.has(e) {
			current[e.id] = true
			continue
		}
		lacking = append(lacking, e)
		isNew := base[e.id] == nil || s.history == nil && len(s.had) > 0 && !e.repeatable // the base may have moved on since the journal began
		if !isNew && e.repeatable {
			if isNew, err = differ(e, base[e.id]); err != nil {
				return nil, nil, err
			}
		}
		if isNew {
			pending = append(pending, e)
		}
	}
	switch {
	case s.history == nil:
		return nil, pending, nil
	case judgeBase && len(pending) == 0:
		return nil, lacking, nil
	}
	for _, e := range s.base {
		lacks, err := s.lacks(e)
		if err != nil {
			return nil, nil, inBase(err)
		}
		if lacks && !current[e.id] && !s.had.has(e) {
			catchUp = append(catchUp, e)
		}
	}
	return catchUp, pending, nil
}

func (s *survey) edited() (files []string, err error) {
	if s.had != nil {
		return s.had.edited(s.work), nil
	}
	work, base := byID(s.work), byID(s.base)
	for _, e := range s.work {
		if e.repeatable {
			continue
		}
		same, err := s.matches(e)
		if old := base[e.id]; err == nil && old != nil && !e.program && !s.vouchedFor(e, same) {
			var changed bool
			changed, err = differ(e, old)
			same = same && !changed && e.title == old.title
		}
		if err != nil {
			return nil, err
		}
		if !same {
			files = append(files, e.file)
		}
	}
	for _, old := range s.base {
		if work[old.id] == nil && !old.repeatable {
			files = append(files, old.file)
		}
	}
	if s.history != nil && !s.hasBase {
		for id, file := range s.history.required {
			if work[id] == nil {
				files = append(files, file)
			}
		}
	}
	slices.SortFunc(files, byName)
	return files, nil
}

// vouchedFor is for a file that has the history's checksum: if the base's differs, this change undoes an edit.
func (s *survey) vouchedFor(e *entry, matches bool) bool {
	return matches && s.history != nil && s.history.applied[e.id] != ""
}

func (s *survey) outOfOrder() (files []string) {
	order := s.runner.order
	if order == nil {
		return nil
	}
	h, work, base := s.history, byID(s.work), byID(s.base)
	if h == nil {
		h = &history{}
	}
	var lastOfBase, lastApplied string
	for _, e := range s.base {
		if digits(e.id) != "" && order(e.id, lastOfBase) > 0 {
			lastOfBase = e.id
		}
	}
	for id := range h.applied {
		if digits(id) != "" && order(id, lastApplied) > 0 {
			lastApplied = id
		}
	}
	for _, e := range s.work {
		if _, listed := h.applied[e.id]; listed || e.repeatable || base[e.id] != nil {
			continue
		}
		// What is covered, but not listed, was applied if the database was migrated from a folder like this one.
		covered := order(e.id, h.baseline) <= 0 && (!s.hasBase || work[h.baseline] != nil)
		if order(e.id, lastOfBase) < 0 || order(e.id, lastApplied) < 0 && !covered {
			files = append(files, e.file)
		}
	}
	return files
}
