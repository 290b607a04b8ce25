package golden

import (
	"context"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/policy"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/engine"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/masking"
)

// A Check is work that is ready to run, with no further question for a person.
type Check = func(context.Context, *verdict.Measurements) error

// Refresh readies the making of a new golden. Where production is out of reach and
// there is no copy of it yet, the seed stands in.
func (s *Shelf) Refresh(ctx context.Context, access *workspace.Access) (Check, error) {
	d := s.ws.Database
	source, err := s.Source(ctx, access)
	// With migrations and nothing else to go on, the golden is an empty database.
	if (d.HasSeed() || d.Migrations != nil && d.Golden.Storage == "") && fault.NoDatabase.Is(err) {
		if err := s.trustStorage(ctx, access); err != nil {
			return nil, err
		}
		return func(ctx context.Context, m *verdict.Measurements) error { return s.seed(ctx, m, true) }, s.readySeed(ctx)
	}
	if d.HasSeed() && fault.SecretMissing.Is(err) && !s.HasProduction() {
		return func(ctx context.Context, m *verdict.Measurements) error {
			m.Find(policy.GoldenDiffers, "database.source", 1, "It has no value here, so the golden is made from the seed", "Pull a published golden for production's shape.")
			return s.seed(ctx, m, false)
		}, s.readySeed(ctx)
	}
	if err != nil {
		return nil, err
	}
	settings, err := s.KeyedSettings(ctx, access)
	return func(ctx context.Context, m *verdict.Measurements) error { return s.copy(ctx, m, source, settings) }, err
}

func (s *Shelf) readySeed(ctx context.Context) error {
	if d := s.ws.Database; d.Seed.Command != "" || d.HasSeed() && d.MigratesByCommand() {
		return s.ReadyCommands(ctx)
	}
	return nil
}

// trustStorage keeps an agent from pointing the user's cloud credentials at a bucket of its own choosing.
func (s *Shelf) trustStorage(ctx context.Context, access *workspace.Access) error {
	if s.storage().URL != "" {
		return access.Trust(ctx)
	}
	return nil
}

// survey returns the record that a copy of a source would have, and the size that it would be.
func (s *Shelf) survey(ctx context.Context, source masking.Source, settings masking.Settings) (*Record, engine.Servers, int64, error) {
	servers, err := s.servers(ctx)
	if err != nil {
		return nil, nil, 0, err
	}
	sdk.Report(ctx, sdk.Progress{Phase: "measuring the source"})
	survey, err := engine.Masking(ctx, s.Engine, masking.Plugin.Survey, masking.SurveyRequest{Source: source, Bin: servers[0].Bin, Image: servers[0].Image, Settings: settings})
	if err != nil {
		return nil, nil, 0, err
	}
	record := s.newRecord(FromSource)
	if source.Dump != "" {
		record.From = FromDump
	}
	record.Postgres, record.Locale, record.Partial = survey.Version, Locale(survey.Locale), len(settings.Subset)+len(settings.ExcludeData) > 0
	return record, servers, survey.Bytes, nil
}

// Scratch returns an empty database that could hold a dump. The caller must Discard it.
func (s *Shelf) Scratch(ctx context.Context, source masking.Source) (*Draft, error) {
	record, servers, _, err := s.survey(ctx, source, s.Settings())
	if err != nil {
		return nil, err
	}
	return s.draft(ctx, &verdict.Measurements{}, record, servers)
}

func (s *Shelf) checkRoom(ctx context.Context, m *verdict.Measurements, servers engine.Servers, estimate int64) error {
	listing, err := s.tidy(ctx)
	if err != nil {
		return err
	}
	m.Measure("estimated_size", float64(estimate), "bytes")
	if limit := int64(s.ws.Database.Golden.MaxDisk); limit > 0 && estimate > limit {
		return fault.NoRoom.New("the copy would take about %s, and max_disk is %s", text.Bytes(estimate), text.Bytes(limit))
	}
	if free := listing.RoomOn(servers[0]); 2*estimate > free {
		return fault.NoRoom.New("the copy would take about %s and a branch as much again, and the disk has %s free", text.Bytes(estimate), text.Bytes(free))
	}
	sdk.Report(ctx, sdk.Progress{Phase: "expecting about " + text.Bytes(estimate)})
	return nil
}

func (s *Shelf) copy(ctx context.Context, m *verdict.Measurements, source masking.Source, settings masking.Settings) error {
	record, servers, estimate, err := s.survey(ctx, source, settings)
	if err == nil {
		err = s.checkRoom(ctx, m, servers, estimate)
	}
	if err != nil {
		return err
	}
	draft, err := s.draft(ctx, m, record, servers)
	if err != nil {
		return err
	}
	defer draft.Discard(ctx)
	copied, err := engine.Masking(ctx, s.Engine, masking.Plugin.Copy, masking.CopyRequest{Source: source, Target: draft.Target(), Settings: settings})
	if err != nil {
		return err
	}
	if s.JudgeProblems(m, copied.Plan.Problems) {
		m.Say("The masking cannot be done as the manifest has it, so no row was copied.")
		return nil
	}
	note(m, copied.Notes)
	if guessed := len(Guessed(&copied.Plan)); guessed > 0 {
		m.Find(policy.ColumnGuessed, "masking.rules", int64(guessed), "Columns that no rule covers were masked, or kept, by a guess", ReviewGuesses)
	}
	record.Tables = tablesOf(copied.Tables)
	m.Measure("source_values_compared", float64(copied.Verification.Compared), "values")
	if err := draft.conclude(ctx, m, &copied.Verification); err != nil || !draft.sealed {
		return err
	}
	return s.share(ctx, m, record)
}
