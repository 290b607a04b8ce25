package project

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// An Oracle says how a change is compared with the previous release.
type Oracle struct {
	Probes []string `json:"probes,omitempty" doc:"The chains to run on both. Default: the GET endpoints of the specs."`
	FailOn Severity `json:"fail_on,omitempty" enum:"critical,major,minor,none" doc:"The least difference that fails. Default: critical."`

	// Declared says that the manifest has the block, even an empty one, which adds the comparison to the checks of a change.
	Declared bool `json:"-"`
}

// A Severity ranks a difference.
type Severity string

// The severities.
const (
	Critical Severity = "critical"
	Major    Severity = "major"
	Minor    Severity = "minor"
	// NoSeverity is only for FailOn.
	NoSeverity Severity = "none"
)

func (p *Project) settleOracle() {
	p.Oracle.Declared, p.Oracle.FailOn = gjson.GetBytes(p.doc.JSON(), "oracle").Exists(), cmp.Or(p.Oracle.FailOn, Critical)
}

func (p *Project) checkOracle() error {
	if p.Oracle.Declared && len(p.Services) == 0 {
		return p.Errorf([]string{"oracle"}, "needs services to compare")
	}
	for i, name := range p.Oracle.Probes {
		switch at := []string{"oracle", "probes", strconv.Itoa(i)}; {
		case strings.TrimSpace(name) == "" || strings.Contains(name, " /"):
			return p.Errorf(at, "must be the name of a saved chain")
		case slices.ContainsFunc(p.Oracle.Probes[:i], func(other string) bool { return strings.EqualFold(other, name) }):
			return p.Errorf(at, "names %q a second time", text.Line(name, 80))
		}
	}
	return nil
}
