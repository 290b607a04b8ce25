// Package dump reads what pg_dump wrote, in any of its formats, as a stream. It runs none of it, and writes nothing to disk.
package dump

import (
	"context"
	"io"
	"slices"

	"github.com/greenroom-dev/greenroom/plugins/masking/internal/programs"
	"github.com/greenroom-dev/greenroom/proto/sdk/masking"
)

// A Dump is what one reading of it found, apart from its rows.
type Dump struct {
	// Version is the major one of the server that it was taken from.
	Version int
	// Locale has only an Encoding, unless the dump creates its database.
	Locale masking.Locale
	// Before and After are the SQL on either side of the rows, in UTF-8. They have no psql command, and no SELECT.
	Before, After string
	// Tables are in the dump's order. A partitioned one, which pg_dump may load in its partitions' place, may repeat.
	Tables    []*Table
	Sequences []Sequence
	// LargeObjects has their OIDs. Their content is never read out.
	LargeObjects []uint32

	path string
	with programs.Set
}

// A Table is one COPY block.
type Table struct {
	Schema, Name string
	// Columns are in the order of the rows' fields, which need not be the table's.
	Columns []string
	Rows    int64
	// Bytes is the length of the rows' text.
	Bytes int64
}

// A Sequence is where one stands. Name is quoted for SQL.
type Sequence struct {
	Name   string
	Value  int64
	Called bool
}

// Rows writes a table's rows as COPY text in UTF-8, each in one Write. It may be called once.
type Rows func(io.Writer) error

// Open reads a dump to its end, so that one that is cut off is refused before any row moves.
func Open(ctx context.Context, path string, with programs.Set) (*Dump, error) {
	d := &Dump{path: path, with: with}
	if err := d.read(ctx, d, nil); err != nil {
		return nil, err
	}
	newest, err := programsVersion(ctx, with)
	if err != nil {
		return nil, err
	}
	if d.Version > newest {
		return nil, refuse(path, 0, install, "it is from Postgres %d, which is newer than the programs in use, of Postgres %d", d.Version, newest)
	}
	if d.Version == 0 {
		d.Version = newest
	}
	return d, nil
}

// Bytes estimates the size on disk of all its rows, with their indexes.
func (d *Dump) Bytes() (total int64) {
	for _, t := range d.Tables {
		total += t.OnDisk()
	}
	return total
}

// OnDisk estimates a table's size, from a row's header and pointer and an entry in each of two indexes.
func (t *Table) OnDisk() int64 { return t.Bytes + t.Rows*(28+2*24) }

// Each reads the dump again, and calls fn for each of its Tables in turn. Rows that fn does not ask for are passed over.
func (d *Dump) Each(ctx context.Context, fn func(*Table, Rows) error) error {
	again := &Dump{}
	changed := refuse(d.path, 0, "Try again once it has been written.", "it changed while it was being read")
	err := d.read(ctx, again, func(t *Table, rows Rows) error {
		if i := len(again.Tables) - 1; i < len(d.Tables) && d.Tables[i].sameAs(t) {
			return fn(d.Tables[i], rows)
		}
		return changed
	})
	if err == nil && (len(again.Tables) != len(d.Tables) || again.Bytes() != d.Bytes()) {
		return changed
	}
	return err
}

func (t *Table) sameAs(other *Table) bool {
	return t.Schema == other.Schema && t.Name == other.Name && slices.Equal(t.Columns, other.Columns)
}

func (d *Dump) read(ctx context.Context, into *Dump, fn func(*Table, Rows) error) error {
	script, err := openScript(ctx, d.path, d.with)
	if err != nil {
		return err
	}
	defer script.close()
	return parse(script, d.path, into, fn)
}
