package store

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	driftBucket = "drift"
	// dismissedBucket keeps only keys, and keeps them for good.
	dismissedBucket = "dismissed-drift"
	driftPrefix     = "drift_"

	// KeptDrift is how many findings are kept. Past it, those seen longest ago go.
	KeptDrift = 2_000
)

// The kinds of Difference.
const (
	UndeclaredStatus  = "undeclaredStatus"
	MissingRequired   = "missingRequired"
	UndocumentedField = "undocumentedField"
	TypeMismatch      = "typeMismatch"
)

// A Difference is one way in which a response broke its contract. It holds no value from the response.
type Difference struct {
	Kind string `json:"kind"`
	// FieldPath is a jq filter, and "" for a finding about the status.
	FieldPath string `json:"fieldPath"`
	Expected  string `json:"expected"`
	Actual    string `json:"actual"`
}

// Identity is the same for two that are one finding. A field that is wrong in a new
// way is another finding; an undocumented one is not, whatever it holds.
func (d Difference) Identity() string {
	if d.Kind == TypeMismatch {
		return d.Kind + d.FieldPath + "\x00" + d.Actual
	}
	return d.Kind + d.FieldPath
}

// Words says it to a person.
func (d Difference) Words() string {
	if d.FieldPath == "." {
		d.FieldPath = "the body"
	}
	switch d.Kind {
	case UndeclaredStatus:
		return "the spec declares only " + d.Expected
	case MissingRequired:
		return d.FieldPath + " is required, and missing"
	case UndocumentedField:
		return fmt.Sprintf("%s (%s) is not in the spec", d.FieldPath, d.Actual)
	}
	return fmt.Sprintf("%s is %s, not %s", d.FieldPath, d.Actual, d.Expected)
}

// A Drift is a Difference at one endpoint and status, however often it was seen.
type Drift struct {
	ID string `json:"id"`
	// At, RunID and Environment are those of the last response that showed it.
	At         time.Time `json:"at"`
	Provider   string    `json:"provider"`
	EndpointID string    `json:"endpointId,omitempty"`
	Method     string    `json:"method"`
	Path       string    `json:"path"`
	Status     int       `json:"status"`
	Difference
	Count       int    `json:"count"`
	RunID       string `json:"runId"`
	Environment string `json:"environment"`
}

// key keeps an endpoint's findings together, so that a send rewrites few pages.
func (d *Drift) key() string {
	return strings.Join([]string{d.Provider, d.Method, d.Path, strconv.Itoa(d.Status), d.Identity()}, "\x00")
}

// AddDrift records what a run's response showed, less what has been dismissed.
func (t *Tx) AddDrift(run *Run, findings []Drift) error {
	grew := false
	for _, finding := range findings {
		key := finding.key()
		if t.get(dismissedBucket, key) != nil {
			continue
		}
		if earlier := t.get(driftBucket, key); earlier != nil {
			finding.ID, finding.Count = gjson.GetBytes(earlier, "id").Str, int(gjson.GetBytes(earlier, "count").Int())
		} else {
			b, err := t.tx.CreateBucketIfNotExists([]byte(driftBucket))
			if err != nil {
				return err
			}
			n, _ := b.NextSequence() // it fails only where creating the bucket would
			finding.ID, grew = makeID(driftPrefix, n), true
		}
		finding.At, finding.RunID, finding.Environment, finding.Count = run.At, run.ID, run.Environment, finding.Count+1
		if err := t.putJSON(driftBucket, key, finding); err != nil {
			return err
		}
	}
	if !grew {
		return nil
	}
	return t.pruneDrift()
}

func (t *Tx) pruneDrift() error {
	type row struct {
		key, data []byte
		run       uint64
	}
	b := t.bucket(driftBucket)
	var rows []row
	_ = b.ForEach(func(key, data []byte) error { // it fails only if this does
		rows = append(rows, row{key: key, data: data})
		return nil
	})
	if len(rows) <= KeptDrift {
		return nil
	}
	for i := range rows {
		rows[i].run = number(runPrefix, gjson.GetBytes(rows[i].data, "runId").Str)
	}
	slices.SortFunc(rows, func(a, b row) int { return cmp.Compare(b.run, a.run) })
	for _, old := range rows[KeptDrift:] {
		if err := b.Delete(bytes.Clone(old.key)); err != nil {
			return err
		}
	}
	return nil
}

// Drift returns the findings that have not been dismissed, the last seen first.
func (t *Tx) Drift() (findings []*Drift, err error) {
	if b := t.bucket(driftBucket); b != nil {
		err = b.ForEach(func(_, data []byte) error {
			finding, err := decode[Drift](data)
			findings = append(findings, finding)
			return err
		})
	}
	slices.SortFunc(findings, func(a, b *Drift) int {
		return cmp.Or(b.At.Compare(a.At), cmp.Compare(number(driftPrefix, a.ID), number(driftPrefix, b.ID)))
	})
	return findings, err
}

// ClearDrift drops a finding that Drift returned, until a response shows it again.
func (t *Tx) ClearDrift(finding *Drift) error {
	return t.bucket(driftBucket).Delete([]byte(finding.key()))
}

// DismissDrift drops a finding that Drift returned, and keeps it from coming back.
func (t *Tx) DismissDrift(finding *Drift) error {
	return errors.Join(t.ClearDrift(finding), t.put(dismissedBucket, finding.key(), []byte{1}))
}

// ForgetDismissals lets every dismissed finding come back, and returns how many there were.
func (t *Tx) ForgetDismissals() (int, error) {
	b := t.bucket(dismissedBucket)
	if b == nil {
		return 0, nil
	}
	return b.Stats().KeyN, t.tx.DeleteBucket([]byte(dismissedBucket))
}

// Dismissed reports whether a person has said that a finding is not to come back.
func (t *Tx) Dismissed(finding *Drift) bool { return t.get(dismissedBucket, finding.key()) != nil }
