package change

import (
	"fmt"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/git"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// The most files that a plan lists, and that it gives as examples.
const (
	mostFiles    = 50
	mostExamples = 3
)

// A Plan says what would look at a change. It has no verdict.
type Plan struct {
	Summary string `json:"summary"`
	// EverythingSelected says that the selection is a fallback, for a path that no rule knows.
	EverythingSelected bool        `json:"everything_selected"`
	Checks             []Choice    `json:"checks"`
	Unchecked          []Unchecked `json:"unchecked"`
	// Files has those that select a check first.
	Files     []File `json:"files"`
	Total     int    `json:"total"`
	Truncated bool   `json:"truncated"`
	// Base is the branch, and Fork the commit at which the checkout left it.
	Base string `json:"base"`
	Fork string `json:"fork"`
	git.Head
}

// A Choice is one check.
type Choice struct {
	Name      string `json:"name"`
	Selected  bool   `json:"selected"`
	Available bool   `json:"available"`
	Why       string `json:"why"`
	Tool      string `json:"tool,omitempty"`
}

// Unchecked are the files of one kind that nothing will look at.
type Unchecked struct {
	Kind  string   `json:"kind"`
	Why   string   `json:"why"`
	Files []string `json:"files"`
	Total int      `json:"total"`
}

// A File is one that differs. Its paths are from the checkout's top.
type File struct {
	Path    string   `json:"path"`
	Status  string   `json:"status"`
	From    string   `json:"from,omitempty"`
	Kind    string   `json:"kind"`
	Selects []string `json:"selects"`
}

// Plan returns the change's.
func (c *Change) Plan(head git.Head) *Plan {
	p := &Plan{Head: head, Base: c.Base.Name, Fork: c.Base.Fork.Commit, Total: len(c.files), EverythingSelected: c.has(unrecognised), Unchecked: c.unchecked()}
	for _, one := range c.checks() {
		p.Checks = append(p.Checks, c.choose(one))
	}
	for _, f := range c.files {
		shown := File{Path: f.Path, Status: f.Status, From: f.From, Kind: f.kinds[0].Name}
		for _, one := range c.checks() {
			if c.selects(f, one) {
				shown.Selects = append(shown.Selects, one.name)
			}
		}
		p.Files = append(p.Files, shown)
	}
	rank := func(f File) int { return (len(f.Selects) + len(checks)) % (len(checks) + 1) } // none is last, after all
	slices.SortStableFunc(p.Files, func(a, b File) int { return rank(a) - rank(b) })
	p.Files, p.Truncated = p.Files[:min(p.Total, mostFiles)], p.Total > mostFiles
	for i, f := range p.Files {
		p.Files[i].Path, p.Files[i].From = verdict.Path(f.Path), verdict.Path(f.From)
	}
	p.Summary = strings.TrimSpace(p.summary() + " " + c.offer())
	return p
}

func (c *Change) choose(one check) Choice {
	var known, unknown []string
	for _, f := range c.files {
		if f.is(unrecognised) {
			unknown = append(unknown, f.Path)
		} else if c.selects(f, one) {
			known = append(known, f.Path)
		}
	}
	lacks, why := one.lacks(c), "Nothing that it reads has changed"
	if len(known) > 0 {
		why = "Selected by " + examples(known)
	} else if len(unknown) > 0 {
		why = "Selected as a fallback, since no rule knows " + examples(unknown)
	}
	if lacks != "" {
		why += "; " + lacks
	}
	return Choice{Name: one.name, Selected: len(known)+len(unknown) > 0, Available: lacks == "", Why: why + ".", Tool: one.tool}
}

func examples(paths []string) string {
	var names []string
	for _, name := range paths[:min(len(paths), mostExamples)] {
		names = append(names, verdict.Path(name))
	}
	if more := len(paths) - len(names); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), more)
	}
	return strings.Join(names, ", ")
}

func (c *Change) unchecked() (groups []Unchecked) {
	for _, k := range kinds() {
		group := Unchecked{Kind: k.Name, Why: text.Sentence(k.Unchecked)}
		for _, f := range c.files {
			if f.kinds[0] != k || k.Unchecked == "" || k.RunsSealed && lacksServices(c) == "" {
				continue
			}
			if group.Total++; group.Total <= mostExamples {
				group.Files = append(group.Files, verdict.Path(f.Path))
			}
		}
		if group.Total > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

func countUnchecked(groups []Unchecked) (files int) {
	for _, group := range groups {
		files += group.Total
	}
	return files
}

func (p *Plan) summary() string {
	if p.Total == 0 {
		return "Nothing differs from " + p.Base + "."
	}
	var ready, lacking []string
	for _, one := range p.Checks {
		if one.Selected && one.Available {
			ready = append(ready, one.Name)
		} else if one.Selected {
			lacking = append(lacking, one.Name)
		}
	}
	said := []string{fmt.Sprintf("%s changed since %s. Checks to run: %s.", text.Count(p.Total, "file"), p.Base, text.List(ready))}
	if len(lacking) > 0 {
		said = append(said, "Selected and not available: "+text.List(lacking)+".")
	}
	if p.EverythingSelected {
		said = append(said, "A path that no rule knows selects every check.")
	}
	if n := countUnchecked(p.Unchecked); n > 0 {
		said = append(said, "No check looks at "+text.Count(n, "file")+".")
	}
	return strings.Join(said, " ")
}
