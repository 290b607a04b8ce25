package copier

import (
	"context"
	"io"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/greenroom-dev/greenroom/plugins/masking/internal/dump"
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

// dumped is the origin that is a file. It has no catalogue, so its tables are made in the target before the plan, to be read there.
type dumped struct {
	*dump.Dump

	rest   []schema.Statement
	tables map[*dump.Table]*model.Table
	empty  map[*model.Table]bool
}

func openDump(ctx context.Context, j *job, path string) (origin, error) {
	file, err := dump.Open(ctx, path, programs.In(j.target.Bin, j.target.Image))
	if err != nil {
		return nil, err
	}
	conn, err := pg.ConnectTarget(ctx, j.target.URL)
	if err != nil {
		return nil, err
	}
	defer pg.Close(conn) // which rolls the keys back
	if err := checkEmpty(ctx, conn); err != nil {
		return nil, err
	}
	d := &dumped{Dump: file, rest: schema.Split(file.After), tables: map[*dump.Table]*model.Table{}}
	if err := j.builder.Run(ctx, conn, schema.Split(file.Before)); err != nil {
		return nil, err
	}
	if err := pg.Exec(ctx, conn, "BEGIN"); err != nil {
		return nil, pg.Fail("reading the dump's schema", err)
	}
	if err := j.builder.Keys(ctx, conn, d.rest); err != nil {
		return nil, err
	}
	if j.db, err = model.Read(ctx, conn); err != nil {
		return nil, err
	}
	if err := d.describe(ctx, conn, j.db); err != nil {
		return nil, err
	}
	problems, err := subset.Check(ctx, conn, j.db, j.settings)
	if err != nil {
		return nil, err
	}
	d.empty = subset.Emptied(j.db, j.settings)
	if j.plan, err = plan.Make(ctx, plan.Input{DB: j.db, Settings: j.settings, Conn: conn, Sample: d.sample, Empty: d.empty}); err != nil {
		return nil, err
	}
	j.plan.Problems = append(problems, j.plan.Problems...)
	return d, nil
}

func (*dumped) close() {}

// describe adds what only the dump knows to the model of its empty tables.
func (d *dumped) describe(ctx context.Context, conn *pgx.Conn, db *model.Database) error {
	rows, _ := conn.Query(ctx, "SELECT oid FROM pg_class WHERE oid IN (SELECT to_regclass(unnest($1::text[])))", schema.Refreshed(d.rest))
	populated, err := pgx.CollectRows(rows, pgx.RowTo[uint32])
	if err != nil {
		return pg.Fail("reading the dump's schema", err)
	}
	for _, t := range db.Tables {
		t.Rows, t.Bytes, t.Populated = 0, 0, slices.Contains(populated, t.OID)
	}
	for _, block := range d.Tables {
		t := db.Table(block.Schema, block.Name)
		if t == nil || !t.HoldsRows() && t.Kind != model.Partitioned {
			continue // a foreign table's, or that of an extension that is left out
		}
		stored := t.Stored()
		if len(stored) != len(block.Columns) || slices.ContainsFunc(stored, func(c *model.Column) bool { return !slices.Contains(block.Columns, c.Name) }) {
			return sdk.Invalidf("database.dump", "the dump's rows of %s do not have the columns that its schema gives that table", t).
				WithNext("Make it again with pg_dump.")
		}
		d.tables[block], t.Rows, t.Bytes = t, t.Rows+block.Rows, t.Bytes+block.OnDisk()
	}
	return nil
}

// inOrder passes a block's rows on with their fields as the table stores them. Inheritance can make the two differ.
func inOrder(block *dump.Table, t *model.Table, w io.Writer) io.Writer {
	var places []int
	for _, c := range t.Stored() {
		places = append(places, slices.Index(block.Columns, c.Name))
	}
	if slices.IsSorted(places) {
		return w
	}
	var (
		fields [][]byte
		out    []byte
	)
	return pg.Rows(func(row []byte) error {
		fields, out = pg.Split(fields[:0], row), out[:0]
		for _, place := range places {
			out = append(append(out, fields[place]...), '\t')
		}
		out[len(out)-1] = '\n'
		_, err := w.Write(out)
		return err
	})
}

func (d *dumped) sample(ctx context.Context, tables []*model.Table, each func(*model.Table, []byte) error) error {
	wanted := map[*model.Table]bool{}
	for _, t := range tables {
		wanted[t], wanted[t.Root()] = true, true
	}
	return d.Each(ctx, func(block *dump.Table, rows dump.Rows) error {
		t := d.tables[block]
		if !wanted[t] {
			return nil
		}
		return rows(inOrder(block, t, pg.Rows(func(row []byte) error { return each(t, row) })))
	})
}

func (d *dumped) fill(ctx context.Context, j *job) ([]schema.Statement, error) {
	conn := j.crew.Conns[0]
	var m meter
	for block, t := range d.tables {
		if !d.empty[t] {
			m.total += block.Rows
		}
	}
	copied := map[*model.Table]int64{}
	err := d.Each(ctx, func(block *dump.Table, rows dump.Rows) error {
		t := d.tables[block]
		if t == nil || d.empty[t] {
			return nil
		}
		n, err := j.load(ctx, conn, t, copied[t] == 0, &m, func(_ context.Context, w io.Writer) error { return rows(inOrder(block, t, w)) })
		copied[t] += n
		return err
	})
	if err != nil {
		return nil, err
	}
	if j.plan.Problems, err = subset.Prune(ctx, conn, j.db, j.settings); err != nil || len(j.plan.Problems) > 0 {
		return nil, err
	}
	if len(j.settings.Subset) > 0 {
		j.notes = append(j.notes, "The source is a dump, so the conditions in database.subset were tested on masked values.")
	}
	if err := d.count(ctx, j, copied); err != nil {
		return nil, err
	}
	sequences := make([]source.Sequence, len(d.Sequences))
	for i, s := range d.Sequences {
		sequences[i] = source.Sequence(s)
	}
	if err := j.setSequences(ctx, sequences); err != nil {
		return nil, err
	}
	return d.rest, j.makeLargeObjects(ctx, d.LargeObjects)
}

// count records each table. Its size in the source is an estimate.
func (d *dumped) count(ctx context.Context, j *job, copied map[*model.Table]int64) error {
	pruned := len(j.settings.Subset)+len(j.settings.ExcludeData) > 0
	for _, t := range j.db.Tables {
		if !t.HoldsRows() {
			continue
		}
		result := masking.Table{Name: t.String(), Rows: t.Rows, Bytes: t.Bytes, Copied: copied[t]}
		routed := t.Partition && copied[t.Root()] > 0
		if routed {
			result.Rows, result.Bytes = -1, -1
		}
		if pruned || routed {
			if err := j.crew.Conns[0].QueryRow(ctx, "SELECT count(*) FROM ONLY "+t.SQL()).Scan(&result.Copied); err != nil {
				return pg.Fail("counting "+t.String(), err)
			}
		}
		j.tables = append(j.tables, result)
	}
	return nil
}
