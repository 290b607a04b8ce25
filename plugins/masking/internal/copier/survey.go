package copier

import (
	"context"

	"github.com/greenroom-dev/greenroom/plugins/masking/internal/dump"
	"github.com/greenroom-dev/greenroom/plugins/masking/internal/model"
	"github.com/greenroom-dev/greenroom/plugins/masking/internal/programs"
	"github.com/greenroom-dev/greenroom/plugins/masking/internal/source"
	"github.com/greenroom-dev/greenroom/plugins/masking/internal/subset"
	"github.com/greenroom-dev/greenroom/proto/sdk/masking"
)

// Survey estimates a copy's size from the source's, less the share of rows that a subset leaves out.
func Survey(ctx context.Context, req *masking.SurveyRequest) (*masking.Survey, error) {
	if err := checkSource(req.Source); err != nil {
		return nil, err
	}
	if req.Source.Dump != "" {
		file, err := dump.Open(ctx, req.Source.Dump, programs.In(req.Bin, req.Image))
		if err != nil {
			return nil, err
		}
		return &masking.Survey{Version: file.Version, Locale: file.Locale, Bytes: file.Bytes()}, nil
	}
	from, err := source.Open(ctx, req.Source.URL)
	if err != nil {
		return nil, err
	}
	defer from.Close()
	survey := &masking.Survey{Version: from.DB.Version}
	if survey.Locale, err = from.Locale(ctx); err != nil {
		return nil, err
	}
	// Where a setting has a Problem, which Plan and Copy report, there is no selection.
	chosen, _, err := subset.Choose(ctx, from.Conn, from.DB, req.Settings)
	if err != nil {
		return nil, err
	}
	var all, kept, views float64
	for _, t := range from.DB.Tables {
		if t.Kind == model.Materialized {
			views += float64(t.Bytes)
		}
		if !t.HoldsRows() {
			continue
		}
		survey.Tables = append(survey.Tables, masking.Table{Name: t.String(), Rows: t.Rows, Bytes: t.Bytes})
		share := 1.0
		if chosen != nil && !chosen.Whole(t) {
			share = min(float64(chosen.Rows(t))/float64(max(t.Rows, 1)), 1)
		}
		all, kept = all+float64(t.Bytes), kept+share*float64(t.Bytes)
	}
	survey.Bytes = int64(kept + views*kept/max(all, 1))
	return survey, nil
}
