package stage

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

// Drift reports each way in which the chains' answers broke their contracts, once, less what a person has dismissed.
func Drift(m *verdict.Measurements, access *workspace.Access, sends *Sends) error {
	var found []verdict.Finding
	err := access.Store.View(func(tx *store.Tx) error {
		for _, drift := range sends.drift {
			if tx.Dismissed(&drift) {
				continue
			}
			finding := findingOfDrift(&drift)
			if i := slices.IndexFunc(found, func(f verdict.Finding) bool { return f.Where == finding.Where && f.Title == finding.Title }); i >= 0 {
				found[i].Count++
			} else {
				found = append(found, finding)
			}
		}
		return nil
	})
	m.Findings = append(m.Findings, found...)
	m.Say("%s from the specs, in %s.", text.Count(len(found), "difference"), text.Count(sends.Checked, "answer"))
	m.Measure("drift_findings", float64(len(found)), "findings")
	return err
}

func findingOfDrift(d *store.Drift) verdict.Finding {
	field := text.Line(d.FieldPath, 200)
	title := map[string]string{
		store.UndeclaredStatus:  fmt.Sprintf("It answered %d, and the spec lists %s", d.Status, d.Expected),
		store.MissingRequired:   fmt.Sprintf("A %d lacks %s, which the spec requires", d.Status, field),
		store.UndocumentedField: fmt.Sprintf("A %d has %s, which the spec lacks", d.Status, field),
		store.TypeMismatch:      fmt.Sprintf("In a %d, %s is %s, and the spec says %s", d.Status, field, d.Actual, d.Expected),
	}[d.Kind]
	return verdict.Finding{
		Rule: policy.Drifted, Where: text.Line(cmp.Or(d.EndpointID, d.Provider), 200), Count: 1, Title: title,
		Fix: "Change the application or its spec, so that they agree.", Mild: d.Kind == store.UndocumentedField,
	}
}
