package project

import "cmp"

// An Oracle says how a change is compared with the previous release.
type Oracle struct {
	Probes []string `json:"probes,omitempty" doc:"The chains to run on both. Default: the GET endpoints of the specs."`
	FailOn Severity `json:"fail_on,omitempty" enum:"critical,major,minor,none" doc:"The least difference that fails. Default: critical."`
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

func (o *Oracle) fillDefaults() { o.FailOn = cmp.Or(o.FailOn, Critical) }
