package golden

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/engine"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

func (s *Shelf) isPublished(r *Record) bool { return r.Storage != "" && r.Storage == s.storage().URL }

// share publishes a verified golden, where the project has a storage. The golden is good whatever comes of that.
func (s *Shelf) share(ctx context.Context, m *verdict.Measurements, record *Record) error {
	defer s.remindOfRetention(ctx, m)
	if s.storage().URL == "" || s.isPublished(record) {
		return nil
	}
	sdk.Report(ctx, sdk.Progress{Phase: "publishing"})
	shared := *record
	shared.Storage, shared.Image = "", ""
	written, _ := text.Marshal(shared) // it is strings and numbers
	_, err := engine.Database(ctx, s.Engine, database.Plugin.Publish, database.PublishRequest{Golden: s.ref(record.Version), Storage: s.storage(), Record: json.RawMessage(written)})
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err != nil:
		failure := fault.From(err)
		m.Find(policy.NotPublished, "database.golden.storage", 1, s.ws.Host.Redactor.String(text.Sentence(failure.Detail)), failure.Next+" Verifying the golden publishes it.")
		return nil
	}
	m.Say("It is published.")
	record.Storage = s.storage().URL
	return s.write(record)
}

// Pull readies the fetching of a published golden or, for "", the newest.
func (s *Shelf) Pull(ctx context.Context, access *workspace.Access, version string) (Check, error) {
	if s.storage().URL == "" {
		return nil, fault.NoDatabase.New("the manifest has no database.golden.storage to pull from").Then("Add one, or refresh instead.")
	}
	return func(ctx context.Context, m *verdict.Measurements) error { return s.pull(ctx, m, version) }, s.trustStorage(ctx, access)
}

func (s *Shelf) pull(ctx context.Context, m *verdict.Measurements, version string) error {
	record, err := s.published(ctx, version)
	if err != nil {
		return err
	}
	listing, err := s.List(ctx)
	if err != nil {
		return err
	}
	if here, _ := listing.Find(record.Version); here != nil && here.Image == s.ws.Database.Image && (here.Status == Verified || here.Status == Unverified) {
		m.Say("This machine has it already.")
		return s.reverify(ctx, m, here)
	}
	if err := s.remove(ctx, record.Version); err != nil { // a copy that has failed here, or runs on something else
		return err
	}
	draft, verification, err := s.fill(ctx, m, record, "fetching", func() error {
		_, err := engine.Database(ctx, s.Engine, database.Plugin.Fetch, database.FetchRequest{Golden: s.ref(record.Version), Storage: s.storage()})
		return err
	})
	if err != nil {
		return err
	}
	defer draft.Discard(ctx)
	defer s.remindOfRetention(ctx, m)
	return draft.conclude(ctx, m, verification)
}

// published trusts nothing in a record but what it then checks here.
func (s *Shelf) published(ctx context.Context, version string) (*Record, error) {
	sdk.Report(ctx, sdk.Progress{Phase: "reading the storage"})
	found, err := engine.Database(ctx, s.Engine, database.Plugin.Published, database.PublishedRequest{Storage: s.storage()})
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(found.Editions, func(e database.Edition) bool {
		return versionForm.MatchString(e.ID) && (version == "" || e.ID == version)
	})
	switch {
	case i < 0 && version == "":
		return nil, fault.NoGolden.New("nothing is published for this project").Then("Refresh a golden on a machine that can reach production.")
	case i < 0:
		return nil, fault.UnknownGolden.New("no golden %q is published for this project", text.Line(version, 80)).Then("Leave the version out, for the newest.")
	}
	record, err := parseRecord(found.Editions[i].ID, found.Editions[i].Record)
	if err != nil {
		return nil, err
	}
	if record.Project != s.ws.Name || record.Checksum == "" || record.Rejected != "" {
		return nil, fault.BadDatabase.New("the published golden %s is another project's, or was never verified", record.Version).Then("Publish a new one.")
	}
	if d := s.ws.Database; record.From == FromSeed && (d.HasProduction() || !d.HasSeed()) { // the detectors would only warn
		return nil, fault.BadDatabase.New("the published golden %s says that it is from a seed, and this project's goldens are not", record.Version).Then("Publish a new one.")
	}
	record.Storage = s.storage().URL
	return record, nil
}
