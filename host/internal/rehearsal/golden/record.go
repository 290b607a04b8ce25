package golden

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
	"github.com/greenroom-dev/greenroom/proto/sdk/masking"
)

// format is the version of a Record's layout that this build writes.
const format = 1

// Where a golden's rows came from.
const (
	FromSource = "source"
	FromDump   = "dump"
	FromSeed   = "seed"
)

// A Record is all that is known of a golden but its rows. It is published with it.
type Record struct {
	Format  int       `json:"format"`
	Version string    `json:"version"`
	Project string    `json:"project"`
	Created time.Time `json:"created"`
	From    string    `json:"from"`
	// Partial says that a subset or an exclusion left rows out.
	Partial  bool   `json:"partial,omitzero"`
	Postgres int    `json:"postgres"`
	Locale   Locale `json:"locale"`
	// Image is the database.image that it runs on. It is not published.
	Image string `json:"image,omitempty"`
	// Recipe stands for the settings, or the seed, that it was made with.
	Recipe string  `json:"recipe"`
	Tables []Table `json:"tables"`

	Checksum string `json:"checksum"`
	// Verified is when it last passed. Rejected names the rule by which it failed instead.
	Verified time.Time `json:"verified,omitzero"`
	Rejected string    `json:"rejected,omitempty"`
	// Allowances are those that it passed under, if it needed any.
	Allowances []string `json:"allowances,omitempty"`
	// Storage is where it is published.
	Storage string `json:"storage,omitempty"`
}

// A Locale is a database.Locale as it is stored.
type Locale struct {
	Encoding string `json:"encoding,omitempty"`
	Collate  string `json:"collate,omitempty"`
	Ctype    string `json:"ctype,omitempty"`
	Provider string `json:"provider,omitempty"`
	Name     string `json:"name,omitempty"`
}

// A Table has its rows in the golden, and its size in production where that is known.
type Table struct {
	Name            string `json:"name"`
	Rows            int64  `json:"rows"`
	ProductionRows  *int64 `json:"production_rows,omitzero"`
	ProductionBytes *int64 `json:"production_bytes,omitzero"`
}

func tablesOf(copied []masking.Table) (tables []Table) {
	known := func(n int64) *int64 {
		if n < 0 {
			return nil
		}
		return &n
	}
	for _, t := range copied {
		tables = append(tables, Table{t.Name, t.Copied, known(t.Rows), known(t.Bytes)})
	}
	return tables
}

// Rows counts those in the golden.
func (r *Record) Rows() (rows int64) {
	for _, table := range r.Tables {
		rows += table.Rows
	}
	return rows
}

// versionForm sorts by age.
var versionForm = regexp.MustCompile(`^\d{8}-\d{6}-\d{3}[a-z2-7]{3}$`)

func (s *Shelf) newRecord(from string) *Record {
	now := time.Now().UTC()
	version := strings.Replace(now.Format("20060102-150405.000"), ".", "-", 1) + strings.ToLower(rand.Text()[:3])
	return &Record{Format: format, Version: version, Project: s.ws.Name, Created: now.Truncate(time.Second), From: from, Recipe: s.recipe(from)}
}

func parseRecord(version string, data []byte) (*Record, error) {
	r := &Record{}
	err := json.Unmarshal(data, r)
	switch {
	case r.Format > format:
		return nil, fault.StateTooNew.New("the golden %s has format %d, and this Greenroom reads up to %d", version, r.Format, format)
	case err != nil || r.Version != version || !slices.Contains([]string{FromSource, FromDump, FromSeed}, r.From):
		return nil, fault.BadDatabase.New("the record of the golden %s is damaged", version).Then("Make a new golden.")
	}
	return r, nil
}

func (s *Shelf) recordPath(version string) string { return filepath.Join(s.dir, version+".json") }

// records returns those that can be read, newest first, and the versions of the others.
func (s *Shelf) records() (records []*Record, unread []string) {
	entries, _ := os.ReadDir(s.dir) // there may be none yet
	for _, entry := range slices.Backward(entries) {
		version, isRecord := strings.CutSuffix(entry.Name(), ".json")
		if !isRecord || !versionForm.MatchString(version) {
			continue
		}
		data, _ := os.ReadFile(s.recordPath(version))
		if record, err := parseRecord(version, data); err == nil {
			records = append(records, record)
		} else {
			unread = append(unread, version)
		}
	}
	return records, unread
}

func (s *Shelf) write(r *Record) error {
	data, err := text.Marshal(r)
	if err != nil {
		return err
	}
	return store.WriteFile(s.recordPath(r.Version), data)
}

func (s *Shelf) ref(version string) database.Ref {
	return database.Ref{Home: filepath.Join(s.dir, "data"), ID: version}
}
