package store

import (
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"
)

const (
	chainRunBucket = "chain-runs"
	chainRunPrefix = "chain_"
	keptChainRuns  = 500
)

// A ChainRun is how one run of a chain went. It is for people only, and holds none of the run's variables.
type ChainRun struct {
	Chain       string    `json:"chain"`
	ID          string    `json:"id"`
	At          time.Time `json:"at"`
	Environment string    `json:"environment"`
	Client      string    `json:"client"`
	Session     string    `json:"session,omitempty"`
	Status      string    `json:"status"`
	FailedNode  string    `json:"failedNode,omitempty"`
	Error       string    `json:"error,omitempty"`
	DurationMs  float64   `json:"durationMs"`
	// Outline is the chain as it was then, with each node's outcome.
	Outline jsontext.Value `json:"outline"`
}

// AddChainRun gives a run its id, and stores it.
func (t *Tx) AddChainRun(run *ChainRun) error {
	n, err := t.next(chainRunBucket, keptChainRuns)
	if err != nil {
		return err
	}
	run.ID = makeID(chainRunPrefix, n)
	return t.putJSON(chainRunBucket, key(n), run)
}

// ChainRun returns the run with this id, or nil.
func (t *Tx) ChainRun(id string) (*ChainRun, error) {
	return decode[ChainRun](t.get(chainRunBucket, key(number(chainRunPrefix, id))))
}

// ChainRuns returns a page of the runs of one chain or, for "", of all, newest first, and how many there are.
func (t *Tx) ChainRuns(chain string, offset, limit int) (page []*ChainRun, total int, err error) {
	for _, row := range t.newestFirst(chainRunBucket, 0) {
		if chain != "" && !strings.EqualFold(gjson.GetBytes(row, "chain").Str, chain) {
			continue
		}
		if total++; total > offset && len(page) < limit {
			run, err := decode[ChainRun](row)
			if err != nil {
				return nil, 0, err
			}
			page = append(page, run)
		}
	}
	return page, total, nil
}
