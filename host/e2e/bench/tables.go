package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

// Each edit is the candidate's, to a table of as many rows as there are users. They add up.
var tableEdits = []struct {
	name, sql string
	// every is how many rows there are for each that then differs.
	every int
}{
	{"two tables compared, untouched", "", 0},
	{"two tables compared, one row in 1,000 changed", "UPDATE compared SET total_cents = total_cents + 1 WHERE id % 1000 = 0", 1000},
	{"two tables compared, every row changed", "UPDATE compared SET total_cents = total_cents + 1", 1},
}

const comparedTable = `CREATE TABLE compared (id bigint PRIMARY KEY, user_id bigint, email text, status text, total_cents int, created_at timestamptz);
	INSERT INTO compared SELECT i, i / 2, left(md5(i::text), 12) || '@example.com', 'paid', i %% 9973, timestamptz '2024-01-01' + i * interval '1.7s'
	FROM generate_series(1, %d) i`

func (b *bench) measureTables(ctx context.Context) (rows []row, err error) {
	// The shop is only there to make a golden of.
	err = b.inYard(ctx, 2, func(y *yard) error {
		if _, err := y.ask(ctx, productionName, fmt.Sprintf(comparedTable, b.users)); err != nil {
			return err
		}
		made, err := y.refresh(ctx)
		if err == nil {
			rows, err = y.timeDiffs(ctx, database.Ref{Home: y.home(), ID: made.version}, b.users, b.rounds)
		}
		return err
	})
	return rows, err
}

func (y *yard) timeDiffs(ctx context.Context, golden database.Ref, size, rounds int) (rows []row, err error) {
	var urls []string
	for _, name := range []string{"baseline", "candidate"} {
		branch, err := y.plugin.Branch(ctx, &database.BranchRequest{Golden: golden, Name: name, Throwaway: true})
		if err != nil {
			return nil, err
		}
		urls = append(urls, branch.AdminURL)
	}
	for _, edit := range tableEdits {
		// Otherwise autovacuum and the checkpointer would run beside one of the two.
		if _, err := y.ask(ctx, urls[1], edit.sql+"; VACUUM ANALYZE compared; CHECKPOINT"); err != nil {
			return nil, err
		}
		want := 0
		if edit.every > 0 {
			want = size / edit.every
		}
		took := samples{}
		for range rounds {
			err := errors.Join(
				took.time("copy", func() error { return errors.Join(y.copyOut(ctx, urls[0]), y.copyOut(ctx, urls[1])) }),
				took.time("diff", func() error { return y.diff(ctx, golden, want) }),
			)
			if err != nil {
				return nil, err
			}
		}
		rows = append(rows, row{
			name: edit.name, unit: "ms", ours: took.median("diff"), peer: took.median("copy"), mode: "COPY", target: "3 times the peer's", limit: 3 * took.median("copy"),
		})
	}
	rows[0].note = fmt.Sprintf("%d rows each, on Postgres %d. The peer is psql, which reads one table and then the other, and discards them.", size, y.production.Version)
	return rows, nil
}

func (y *yard) copyOut(ctx context.Context, url string) error {
	return y.production.Command(ctx, "psql", "-X", "-o", os.DevNull, "-c", "COPY compared TO STDOUT", url).Run()
}

func (y *yard) diff(ctx context.Context, golden database.Ref, want int) error {
	found, err := y.plugin.Diff(ctx, &database.DiffRequest{Golden: golden, Baseline: "baseline", Candidate: "candidate", From: time.Now().Add(-time.Minute), To: time.Now(), Samples: 5})
	if err != nil {
		return err
	}
	var changed int64
	for _, table := range found.Tables {
		changed += table.RowsChanged
	}
	if changed != int64(want) {
		return fmt.Errorf("the comparison found %d changed rows, not %d", changed, want)
	}
	return nil
}
