package diagnose

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"os"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

const recentRuns = 20

// A Bundle is what `greenroom support` gathers.
type Bundle struct {
	Archive string    `json:"archive"`
	Files   []Bundled `json:"files"`
	LeftOut []Skipped `json:"left_out"`
}

// A Bundled is one file of it.
type Bundled struct {
	Name  string `json:"name"`
	Holds string `json:"holds"`
	Bytes int    `json:"bytes"`

	content jsontext.Value
}

// Add takes a JSON file, or notes why there is none: a bundle matters most where things are broken.
func (b *Bundle) Add(name, holds string, content jsontext.Value, err error) {
	if err != nil {
		b.LeftOut = append(b.LeftOut, Skipped{name, fault.From(err).Detail})
		return
	}
	b.Files = append(b.Files, Bundled{Name: name, Holds: holds, content: content})
}

// Write masks only now, when the redactor has learned all that gathering showed it. It replaces no file.
func (b *Bundle) Write(redactor *secret.Redactor) error {
	for i := range b.LeftOut {
		b.LeftOut[i].Reason = text.Line(redactor.String(b.LeftOut[i].Reason), 500)
	}
	if len(b.LeftOut) > 0 {
		reasons, err := text.Marshal(b.LeftOut)
		b.Add("left-out.json", "what could not be gathered, and why", reasons, err)
	}
	file, err := os.OpenFile(b.Archive, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return fault.Usage.New("the archive cannot be written: %v", err).Then("Name a new file with --output.")
	}
	zipped := gzip.NewWriter(file)
	archive := tar.NewWriter(zipped)
	for i := range b.Files {
		content := redactor.Result(b.Files[i].content).Clone()
		_ = content.Indent(jsontext.WithIndent("  "), jsontext.AllowDuplicateNames(true)) // unindented serves too
		content = append(content, '\n')
		b.Files[i].Bytes = len(content)
		badHeader := archive.WriteHeader(&tar.Header{Name: "greenroom-support/" + b.Files[i].Name, Mode: 0o600, Size: int64(len(content)), ModTime: time.Now()})
		_, badContent := archive.Write(content)
		err = errors.Join(err, badHeader, badContent)
	}
	if err = errors.Join(err, archive.Close(), zipped.Close(), file.Close()); err != nil {
		_ = os.Remove(b.Archive)
		return fault.StateUnavailable.New("the archive cannot be written: %s", text.Line(err.Error(), 200)).Then("Free some disk, or name another file with --output.")
	}
	return nil
}

// A sent is a send without its URL, headers or bodies.
type sent struct {
	ID          string    `json:"id"`
	At          time.Time `json:"at"`
	Source      string    `json:"source"`
	Environment string    `json:"environment"`
	EndpointID  string    `json:"endpointId,omitempty"`
	Method      string    `json:"method"`
	Status      *int      `json:"status"`
	Failed      bool      `json:"failed"`
	DurationMs  float64   `json:"durationMs"`
}

// RecentRuns returns the last rehearsals and sends, newest first.
func RecentRuns(ws *workspace.Workspace) (jsontext.Value, error) {
	var out struct {
		Rehearsals []*store.Rehearsal `json:"rehearsals"`
		Sends      []sent             `json:"sends"`
	}
	err := ws.Store.View(func(tx *store.Tx) error {
		runs, _, err := tx.Runs(store.RunQuery{Limit: recentRuns})
		for _, r := range runs {
			out.Sends = append(out.Sends, sent{r.ID, r.At, r.Source, r.Environment, r.EndpointID, r.Method, r.Status, r.Failed, r.DurationMs})
		}
		if err == nil {
			out.Rehearsals, err = tx.Rehearsals(0, recentRuns)
		}
		for _, row := range out.Rehearsals {
			row.Figures = nil
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return text.Marshal(out)
}
