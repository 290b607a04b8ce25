package visit

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/greenroom-dev/greenroom/host/internal/atomicfile"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/run"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/host/internal/workspace"
)

// ReportFile is the name of a run's report in its Folder.
const ReportFile = "report.json"

// A checkout keeps the evidence of so many runs, for so long.
const (
	keptRuns = 20
	keptFor  = 7 * 24 * time.Hour
)

// A Folder holds one run's evidence, where only this user can read it.
type Folder struct {
	Dir string
}

// FolderOf returns where a run's evidence is, if it has any.
func FolderOf(ws *workspace.Workspace, runID string) *Folder {
	return &Folder{filepath.Join(ws.State.Checkout, "evidence", filepath.Base(runID))}
}

// NewFolder makes the folder of the run that ctx belongs to, and removes those of old runs.
func NewFolder(ctx context.Context, ws *workspace.Workspace) (*Folder, error) {
	f := FolderOf(ws, cmp.Or(run.ID(ctx), "last"))
	prune(filepath.Dir(f.Dir), time.Now())
	return f, unwritten(os.MkdirAll(f.Dir, 0o700))
}

// Report writes the run's report, which must have been redacted.
func (f *Folder) Report(report any) error {
	encoded, err := text.Marshal(report)
	if err == nil {
		err = encoded.Indent(jsontext.WithIndent("  "))
	}
	if err != nil {
		return err
	}
	return f.write(ReportFile, append(encoded, '\n'))
}

// Read returns one of its own files.
func (f *Folder) Read(name string) ([]byte, error) {
	root, err := os.OpenRoot(f.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.ReadFile(name)
}

func (f *Folder) write(name string, data []byte) error {
	return unwritten(atomicfile.Write(filepath.Join(f.Dir, name), data, 0o600))
}

func unwritten(err error) error {
	if err != nil {
		return fault.StateUnavailable.New("the run's evidence could not be written: %v", err)
	}
	return nil
}

// prune leaves room for one more. What it cannot remove, the next run tries again.
func prune(dir string, now time.Time) {
	entries, _ := os.ReadDir(dir)
	var runs []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			runs = append(runs, info)
		}
	}
	slices.SortFunc(runs, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for i, info := range runs {
		if i >= keptRuns-1 || now.Sub(info.ModTime()) > keptFor {
			_ = os.RemoveAll(filepath.Join(dir, info.Name()))
		}
	}
}
