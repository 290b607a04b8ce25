package golden

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/engine"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
	"github.com/greenroom-dev/greenroom/proto/sdk/masking"
)

// A Draft is an empty database that becomes a golden, or is thrown away.
type Draft struct {
	*database.Access

	shelf  *Shelf
	record *Record
	sealed bool
}

func (s *Shelf) draft(ctx context.Context, m *verdict.Measurements, record *Record, servers engine.Servers) (*Draft, error) {
	server, err := servers.Choose(s.ws.Database.Version, record.Postgres)
	if err != nil {
		return nil, err
	}
	if s.ws.Database.Version == 0 && record.Postgres > 0 && server.Version != record.Postgres {
		fix := fmt.Sprintf("Run `greenroom doctor --fix --postgres %d`", record.Postgres)
		if server.Image != "" {
			fix = fmt.Sprintf("Name an image of Postgres %d in database.image", record.Postgres)
		}
		m.Find(policy.GoldenDiffers, "database.version", 1, fmt.Sprintf("The data is from Postgres %d, and runs here on %d", record.Postgres, server.Version),
			fix+", or set database.version to accept that.")
	}
	record.Postgres, record.Image = server.Version, s.ws.Database.Image
	sdk.Report(ctx, sdk.Progress{Phase: "starting Postgres"})
	// It takes a second, and one that is half made cannot be discarded. The same goes for sealing.
	d := &Draft{shelf: s, record: record}
	d.Access, err = engine.Database(context.WithoutCancel(ctx), s.Engine, database.Plugin.Draft, database.DraftRequest{
		Golden: s.ref(record.Version), Version: server.Version, Image: record.Image, Locale: database.Locale(record.Locale),
	})
	if err != nil {
		d.Discard(ctx)
		return nil, err
	}
	note(m, d.Notes)
	return d, nil
}

func note(m *verdict.Measurements, differences []string) {
	for _, difference := range differences {
		m.Find(policy.GoldenDiffers, "database", 1, text.Sentence(difference), "A rehearsal does not show what depends on this.")
	}
}

// Target returns the draft as the masking plugin takes it.
func (d *Draft) Target() masking.Target {
	return masking.Target{URL: d.AdminURL, Bin: d.Bin, Image: d.Image}
}

// Discard removes the draft, unless it was sealed. What it cannot remove, the next listing does.
func (d *Draft) Discard(ctx context.Context) {
	if !d.sealed {
		if err := d.shelf.remove(context.WithoutCancel(ctx), d.record.Version); err != nil {
			d.shelf.ws.Host.Log.Warn("a draft was not removed", "error", err)
		}
	}
}

func (s *Shelf) remove(ctx context.Context, version string) error {
	_, err := engine.Database(ctx, s.Engine, database.Plugin.Remove, database.RemoveRequest{Golden: s.ref(version)})
	return err
}

// conclude seals a draft that has passed. Of one that has not, only the record stays.
func (d *Draft) conclude(ctx context.Context, m *verdict.Measurements, v *masking.Verification) error {
	s, r := d.shelf, d.record
	r.Rejected = string(s.judge(m, r, v))
	if r.Rejected != "" {
		m.Golden, r.Verified = r.Version, time.Time{}
		m.Say("The copy failed verification and was destroyed. Any earlier golden is untouched.")
		return s.write(r)
	}
	if len(m.Gaps) > 0 {
		m.Say("The copy was destroyed, as it could not be verified.")
		return nil
	}
	sdk.Report(ctx, sdk.Progress{Phase: "sealing"})
	sealed, err := engine.Database(context.WithoutCancel(ctx), s.Engine, database.Plugin.Seal, database.SealRequest{Golden: s.ref(r.Version)})
	if err != nil {
		return err
	}
	if err := s.pass(r, v); err != nil {
		return err
	}
	d.sealed, m.Golden = true, r.Version
	m.Say("The golden %s is verified and ready: %s and %s on Postgres %d.", r.Version, text.Count(len(r.Tables), "table"), text.Count(int(r.Rows()), "row"), r.Postgres)
	m.Measure("golden_size", float64(sealed.Bytes), "bytes")
	for _, table := range r.Tables {
		m.Evidence = append(m.Evidence, verdict.Reference{Kind: "table", Name: verdict.Name(table.Name), Detail: table.size()})
	}
	return nil
}

func (t Table) size() string {
	words := text.Count(int(t.Rows), "row")
	if t.ProductionRows != nil && t.ProductionBytes != nil {
		words += fmt.Sprintf("; production has %d, in %s", *t.ProductionRows, text.Bytes(*t.ProductionBytes))
	}
	return words
}

// judge holds a golden's rows to the detectors and, where it has one already, to its checksum.
func (s *Shelf) judge(m *verdict.Measurements, r *Record, v *masking.Verification) policy.Rule {
	m.Withheld = []string{Values}
	rejected := JudgeRows(m, v, r.From == FromSeed)
	if r.Checksum != "" && r.Checksum != v.Checksum && len(v.Unread) == 0 {
		m.Find(policy.ChecksumMismatch, r.Version, 1, "Its rows are not those that were verified when it was made", "Make a new golden.")
		return cmp.Or(rejected, policy.ChecksumMismatch)
	}
	return rejected
}

// pass records that a golden is verified, and on what terms.
func (s *Shelf) pass(r *Record, v *masking.Verification) error {
	r.Checksum, r.Verified, r.Rejected, r.Allowances = v.Checksum, time.Now().UTC().Truncate(time.Second), "", nil
	if r.From != FromSeed && slices.ContainsFunc(v.Hits, func(hit masking.Hit) bool { return hit.Allowed }) {
		r.Allowances = s.allowances()
	}
	return s.write(r)
}

// tidy returns the listing, after clearing away what a kill has left. Its caller holds the queue.
func (s *Shelf) tidy(ctx context.Context) (*Listing, error) {
	listing, err := s.List(ctx)
	if err != nil {
		return nil, err
	}
	for _, orphan := range listing.orphans {
		err = cmp.Or(err, s.remove(ctx, orphan))
	}
	return listing, err
}

// fill makes a draft, has load fill it, and reads it back. Unless it fails, the caller must Discard the draft.
func (s *Shelf) fill(ctx context.Context, m *verdict.Measurements, record *Record, phase string, load func() error) (*Draft, *masking.Verification, error) {
	servers, err := s.servers(ctx)
	if err == nil {
		_, err = s.tidy(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	draft, err := s.draft(ctx, m, record, servers)
	if err != nil {
		return nil, nil, err
	}
	sdk.Report(ctx, sdk.Progress{Phase: phase})
	var verification *masking.Verification
	if err = load(); err == nil {
		verification, err = s.ReadRows(ctx, draft.AdminURL)
	}
	if err != nil {
		draft.Discard(ctx)
	}
	return draft, verification, err
}

// ReadRows runs the detectors over every row of a database.
func (s *Shelf) ReadRows(ctx context.Context, url string) (*masking.Verification, error) {
	sdk.Report(ctx, sdk.Progress{Phase: "verifying"})
	return engine.Masking(ctx, s.Engine, masking.Plugin.Verify, masking.VerifyRequest{URL: url, Allow: s.Settings().Allow})
}
