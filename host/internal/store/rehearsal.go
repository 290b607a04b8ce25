package store

import (
	"crypto/rand"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

const (
	rehearsalBucket = "rehearsals"
	rehearsalPrefix = "reh_"
	keptRehearsals  = 1000
)

// A Rehearsal is one run of a tool that takes minutes. It holds no value from a database.
type Rehearsal struct {
	// Key stands for the project and the idempotency key, and Call for the tool and its arguments.
	Key  string `json:"key,omitempty"`
	Call string `json:"call"`

	ID      string    `json:"id"`
	Project string    `json:"project"`
	Tool    string    `json:"tool"`
	Client  string    `json:"client"`
	At      time.Time `json:"at"`
	// Result is what is known of it so far, with none of it cut.
	Result jsontext.Value `json:"result"`
	// Figures are what its page draws.
	Figures jsontext.Value `json:"figures,omitzero"`
}

// NewRehearsalID returns an id that no other checkout issues.
func (t *Tx) NewRehearsalID() (string, error) {
	n, err := t.next(rehearsalBucket, keptRehearsals)
	return makeID(rehearsalPrefix, n) + "_" + strings.ToLower(rand.Text()[:6]), err
}

func rehearsalKey(id string) string {
	return key(number(rehearsalPrefix, id[:max(0, strings.LastIndexByte(id, '_'))]))
}

// PutRehearsal stores a run under its id.
func (t *Tx) PutRehearsal(r *Rehearsal) error {
	return t.putJSON(rehearsalBucket, rehearsalKey(r.ID), r)
}

// Rehearsal returns the run with this id, or nil.
func (t *Tx) Rehearsal(id string) (*Rehearsal, error) {
	r, err := decode[Rehearsal](t.get(rehearsalBucket, rehearsalKey(id)))
	if r == nil || r.ID != id {
		return nil, err
	}
	return r, err
}

// RehearsalByKey returns the run with this Key, or nil.
func (t *Tx) RehearsalByKey(key string) (*Rehearsal, error) {
	for _, row := range t.newestFirst(rehearsalBucket, 0) {
		if gjson.GetBytes(row[:min(len(row), 100)], "key").Str == key {
			return decode[Rehearsal](row)
		}
	}
	return nil, nil
}

// Rehearsals returns the newest runs, after skipping some.
func (t *Tx) Rehearsals(skip, limit int) (all []*Rehearsal, err error) {
	for _, row := range t.newestFirst(rehearsalBucket, 0) {
		if skip--; skip >= 0 {
			continue
		}
		r, err := decode[Rehearsal](row)
		if err != nil || len(all) == limit {
			return all, err
		}
		all = append(all, r)
	}
	return all, nil
}
