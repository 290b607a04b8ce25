package runner

import "slices"

// rivals is for a new migration whose version the base has used, or gone past, since the fork.
// Once production has applied the base's, its runner will not apply this one.
func (s *survey) rivals(dir string) (map[string]string, error) {
	tip, err := openFolder(dir)
	if err != nil {
		return nil, inBase(err)
	}
	defer tip.close()
	gained, _ := s.runner.list(tip)
	base, found := byID(s.base), map[string]string{}
	gained = slices.DeleteFunc(gained, func(e *entry) bool { return base[e.id] != nil || e.repeatable || e.replaces != "" })
	for _, ours := range s.work {
		merged := slices.ContainsFunc(gained, func(theirs *entry) bool { return theirs.file == ours.file && theirs.id == ours.id })
		if merged || base[ours.id] != nil || ours.repeatable {
			continue
		}
		i := slices.IndexFunc(gained, func(theirs *entry) bool {
			return ours.id == theirs.id || s.runner.order != nil && s.runner.order(ours.id, theirs.id) < 0
		})
		if i >= 0 {
			found[ours.file] = gained[i].file
		}
	}
	return found, nil
}
