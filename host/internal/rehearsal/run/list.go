package run

import (
	"time"

	"github.com/go-json-experiment/json"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

// A Record is a run, with who began it and when.
type Record struct {
	*verdict.Result

	Tool, Client string
	At           time.Time
}

// Read is Get, for a Record.
func Read(ws *workspace.Workspace, id string) (*Record, error) {
	result, err := Get(ws, id)
	if err != nil {
		return nil, err
	}
	r := &Record{Result: result}
	return r, ws.Store.View(func(tx *store.Tx) error {
		row, err := tx.Rehearsal(id)
		if row != nil {
			r.Tool, r.Client, r.At = row.Tool, row.Client, row.At
		}
		return err
	})
}

// List returns the project's runs among a stretch of the checkout's, newest first and without their figures. more says that older ones follow.
func List(ws *workspace.Workspace, skip, limit int) (records []Record, more bool, err error) {
	var rows []*store.Rehearsal
	err = ws.Store.View(func(tx *store.Tx) (err error) {
		rows, err = tx.Rehearsals(skip, limit+1)
		return err
	})
	if err != nil {
		return nil, false, err
	}
	for _, row := range rows[:min(len(rows), limit)] {
		if row.Project != ws.Name {
			continue
		}
		result := &verdict.Result{}
		if err = json.Unmarshal(row.Result, result); err == nil && Pending(result) {
			result, err = Get(ws, row.ID) // its process may have died
		}
		if err != nil {
			return nil, false, err
		}
		records = append(records, Record{result, row.Tool, row.Client, row.At})
	}
	return records, len(rows) > limit, nil
}
