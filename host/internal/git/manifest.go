package git

import (
	"bytes"
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// baseOnRecord returns the name of the base where nobody gives one, or "".
func baseOnRecord(ctx context.Context, p *project.Project) string {
	trunk := DefaultBranch(ctx, p.Dir)
	if trunk == "" {
		return p.Base
	}
	tip, err := Tip(ctx, p.Dir, trunk)
	if tip == nil || err != nil {
		return trunk // which then says what is wrong
	}
	folder, _ := filepath.Rel(tip.Top, p.Dir) // both are absolute
	name := tip.Manifest(filepath.ToSlash(folder))
	if name == "" {
		return cmp.Or(p.Base, trunk)
	}
	if theirs, err := tip.Project(ctx, name); err == nil {
		return cmp.Or(theirs.Base, trunk)
	}
	return trunk
}

// Manifest returns the one that project.Find would find from a folder of the revision, or "".
func (r *Revision) Manifest(folder string) string {
	for ; ; folder = path.Dir(folder) {
		i := slices.IndexFunc(r.Files, func(f File) bool { return project.IsManifest(path.Base(f.Path)) && path.Dir(f.Path) == folder })
		if i >= 0 {
			return r.Files[i].Path
		}
		if folder == "." {
			return ""
		}
	}
}

// Project parses a manifest of the revision.
func (r *Revision) Project(ctx context.Context, manifest string) (*project.Project, error) {
	written, err := r.Text(ctx, manifest)
	if err != nil {
		return nil, err
	}
	return project.Parse(filepath.Join(r.Top, manifest), written)
}

// ProjectIn returns the manifest that governs a folder of the checkout in the revision, or nil where it has none that can be read.
func (r *Revision) ProjectIn(ctx context.Context, dir string) *project.Project {
	folder, _ := filepath.Rel(r.Top, dir) // both are absolute
	if name := r.Manifest(filepath.ToSlash(folder)); name != "" {
		if p, err := r.Project(ctx, name); err == nil {
			return p
		}
	}
	return nil
}

// Text is Content for a manifest, or a file that goes with one.
func (r *Revision) Text(ctx context.Context, name string) ([]byte, error) {
	const most = 4 << 20
	content, err := r.Content(ctx, name)
	if err != nil {
		return nil, err
	}
	if content, err = text.ReadAll(bytes.NewReader(content), most); err != nil {
		return nil, fault.BadManifest.New("%s cannot be read: %v", path.Base(name), err)
	}
	return content, nil
}
