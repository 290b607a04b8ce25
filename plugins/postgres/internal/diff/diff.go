// Package diff compares the tables of branches of one golden.
//
// It reads only the parts of a table in which the branches hold different row versions, and brings rows
// with one key together in a pile on disk. Rows that find no partner there are strays, which are matched by their values.
package diff

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/pg"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/runner"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// The sides of a comparison. The last may be absent.
const (
	baseline = iota
	candidate
	again
)

const (
	// mostSamples is for one change in one table, and enoughSamples where further tables get none.
	mostSamples   = 20
	enoughSamples = 1000
	// pileMemory is about what the rows that are being matched may take.
	pileMemory = 16 << 20
)

type comparison struct {
	branches []*branch
	options
}

// options are what the comparing of rows goes by.
type options struct {
	scratch scratch
	window  window
	samples int
}

// Run compares branches, whose readers are in the order of the sides. What memory cannot hold goes in folder.
func Run(ctx context.Context, readers []pg.Login, folder string, req *database.DiffRequest) (*database.Diff, error) {
	if req.From.IsZero() != req.To.IsZero() || req.To.Before(req.From) {
		return nil, sdk.Invalidf("to", "the window needs a start, and an end that is not before it").WithNext("Give both, or neither.")
	}
	c := comparison{make([]*branch, len(readers)), options{scratch{folder, pileMemory}, newWindow(req.From, req.To), min(req.Samples, mostSamples)}}
	defer func() {
		for _, b := range c.branches {
			b.close()
		}
	}()
	err := onEach(len(readers), func(side int) (err error) {
		c.branches[side], err = open(ctx, readers[side])
		return err
	})
	if err != nil {
		return nil, err
	}
	all := maps.Clone(c.branches[baseline].tables)
	maps.Copy(all, c.branches[candidate].tables)
	out, sampled := &database.Diff{}, 0
	for i, name := range slices.Sorted(maps.Keys(all)) {
		sdk.Report(ctx, sdk.Progress{Phase: "comparing tables", Done: int64(i), Total: int64(len(all))})
		found, err := c.table(ctx, name)
		if err != nil {
			return nil, err
		}
		if found == nil {
			continue
		}
		if found.Change == "" && found.Unread == "" {
			out.Compared++
		}
		if found.Differs() || found.Unread != "" || len(found.Noise) > 0 {
			found.Name, found.History = name, runner.IsBook(all[name].Bare, req.History) && all[name].Estimate <= runner.MostBookRows
			out.Tables = append(out.Tables, *found)
		}
		if sampled += len(found.Samples); sampled >= enoughSamples {
			c.samples = 0
		}
	}
	return out, nil
}

// table returns nil for one whose absence is noise. One that the server cannot read is no error.
func (c *comparison) table(ctx context.Context, name string) (found *database.TableDiff, err error) {
	var tables []*table
	for _, b := range c.branches {
		tables = append(tables, b.tables[name])
	}
	found = &database.TableDiff{}
	switch {
	case tables[candidate] == nil && len(tables) > again && tables[again] == nil:
		return nil, nil
	case tables[candidate] == nil:
		found.Change = database.Lost
		found.RowsLost, err = c.branches[baseline].count(ctx, tables[baseline])
	case tables[baseline] == nil:
		found.Change = database.Added
		found.RowsAdded, err = c.branches[candidate].count(ctx, tables[candidate])
	default:
		found.Columns = columnChanges(tables[baseline], tables[candidate])
		err = c.rows(ctx, newLayout(tables), found)
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if found.Unread = pg.Condition(err); err != nil && found.Unread == "" {
		return nil, err
	}
	return found, onEach(len(c.branches), func(side int) error { return c.branches[side].release(ctx) })
}

func (c *comparison) rows(ctx context.Context, l *layout, found *database.TableDiff) error {
	parts, err := c.unshared(ctx, l)
	if err != nil || len(slices.Concat(parts...)) == 0 {
		return err
	}
	m := newMatcher(l, c.options)
	defer m.close()
	err = onEach(len(parts), func(side int) error {
		return c.branches[side].read(ctx, l, parts[side], func(row []byte) error { return m.add(side, row) })
	})
	if err != nil {
		return err
	}
	return m.finish(ctx, found)
}

// onEach works on the sides at once.
func onEach(sides int, work func(side int) error) error {
	errs := make([]error, sides)
	var running sync.WaitGroup
	for side := range sides {
		running.Go(func() { errs[side] = work(side) })
	}
	running.Wait()
	return errors.Join(errs...)
}
