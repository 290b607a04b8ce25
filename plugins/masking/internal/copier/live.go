package copier

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/greenroom-dev/greenroom/plugins/masking/internal/model"
	"github.com/greenroom-dev/greenroom/plugins/masking/internal/pg"
	"github.com/greenroom-dev/greenroom/plugins/masking/internal/plan"
	"github.com/greenroom-dev/greenroom/plugins/masking/internal/programs"
	"github.com/greenroom-dev/greenroom/plugins/masking/internal/schema"
	"github.com/greenroom-dev/greenroom/plugins/masking/internal/source"
	"github.com/greenroom-dev/greenroom/plugins/masking/internal/subset"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/masking"
)

// live is the origin that a URL names.
type live struct {
	*source.Live

	selection *subset.Selection
}

func openLive(ctx context.Context, j *job, url string) (origin, error) {
	from, err := source.Open(ctx, url)
	if err != nil {
		return nil, err
	}
	l := &live{Live: from}
	if err := l.makePlan(ctx, j); err != nil {
		l.close()
		return nil, err
	}
	return l, nil
}

func (l *live) close() { l.Close() }

func (l *live) makePlan(ctx context.Context, j *job) error {
	if err := l.Lock(ctx); err != nil {
		return err
	}
	problems, err := subset.Check(ctx, l.Conn, l.DB, j.settings)
	if err != nil {
		return err
	}
	empty := subset.Emptied(l.DB, j.settings)
	j.db = l.DB
	if j.plan, err = plan.Make(ctx, plan.Input{DB: l.DB, Settings: j.settings, Conn: l.Conn, Sample: l.Sample, Empty: empty}); err != nil {
		return err
	}
	j.plan.Problems = slices.Concat(l.Hidden(empty), problems, j.plan.Problems)
	return nil
}

func (l *live) fill(ctx context.Context, j *job) ([]schema.Statement, error) {
	var err error
	if l.selection, j.plan.Problems, err = subset.Choose(ctx, l.Conn, l.DB, j.settings); err != nil || len(j.plan.Problems) > 0 {
		return nil, err
	}
	sdk.Report(ctx, sdk.Progress{Phase: "schema"})
	conn := j.crew.Conns[0]
	var rest string
	group, both := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		rest, err = l.Schema(both, programs.In(j.target.Bin, j.target.Image), source.After)
		return err
	})
	group.Go(func() error {
		script, err := l.Schema(both, programs.In(j.target.Bin, j.target.Image), source.Before)
		if err != nil {
			return err
		}
		return j.builder.Run(both, conn, schema.Split(script))
	})
	if err := group.Wait(); err != nil {
		return nil, err
	}
	if err := l.loadTables(ctx, j); err != nil {
		return nil, err
	}
	sequences, err := l.Sequences(ctx)
	if err != nil {
		return nil, err
	}
	if err := j.setSequences(ctx, sequences); err != nil {
		return nil, err
	}
	objects, err := l.LargeObjects(ctx)
	if err != nil {
		return nil, err
	}
	return schema.Split(rest), j.makeLargeObjects(ctx, objects)
}

func (l *live) loadTables(ctx context.Context, j *job) error {
	made, err := model.Read(ctx, j.crew.Conns[0])
	if err != nil {
		return err
	}
	var (
		tables []*model.Table
		m      meter
		place  = map[*model.Table]int{}
	)
	for _, t := range l.DB.Tables {
		if !t.HoldsRows() || t.Extension != "" && made.Table(t.Schema, t.Name) == nil {
			continue
		}
		place[t] = len(j.tables)
		j.tables = append(j.tables, masking.Table{Name: t.String(), Rows: t.Rows, Bytes: t.Bytes})
		rows := l.selection.Rows(t)
		if t.Unlogged && l.Standby {
			rows, j.notes = 0, append(j.notes, fmt.Sprintf("%s is empty: it is unlogged, and the source is a standby.", t))
		}
		if rows != 0 {
			tables = append(tables, t)
		}
		if rows < 0 {
			rows = max(t.Rows, 0)
		}
		m.total += rows
	}
	return pg.Each(ctx, j.crew, largestFirst(tables), func(ctx context.Context, conn *pgx.Conn, t *model.Table) (err error) {
		result := &j.tables[place[t]]
		result.Copied, err = j.load(ctx, conn, t, true, &m, func(ctx context.Context, w io.Writer) error { return l.read(ctx, t, w) })
		if l.selection.Whole(t) || result.Rows >= 0 && result.Rows < result.Copied {
			result.Rows = result.Copied
		}
		return err
	})
}

// read writes the chosen rows of a table as COPY text.
func (l *live) read(ctx context.Context, t *model.Table, w io.Writer) error {
	if l.selection.Whole(t) {
		return l.Copy(ctx, source.Query(t), w)
	}
	for query := range l.selection.Selects(t, t.Stored()) {
		if err := l.Copy(ctx, query, w); err != nil {
			return err
		}
	}
	return nil
}
