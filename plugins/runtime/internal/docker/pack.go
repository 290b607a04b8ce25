package docker

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/moby/patternmatcher"
	"github.com/moby/patternmatcher/ignorefile"

	"github.com/greenroom-dev/greenroom/proto/sdk"
)

// A packer writes a tree's files to a build's context. Links are written as links.
type packer struct {
	*tree

	archive *tar.Writer
	// listing, if set, gets a line for each entry, and nothing is written to the archive.
	listing io.Writer
	// ignore may be nil. It goes by the names in the archive.
	ignore *patternmatcher.PatternMatcher
}

// ignoreOf reads the .dockerignore that is named after a Dockerfile or, without one, the context's.
func (t *tree) ignoreOf(dockerfile, context string) (*patternmatcher.PatternMatcher, error) {
	for _, name := range []string{dockerfile + ".dockerignore", path.Join(context, ".dockerignore")} {
		text, err := t.read("dockerfile", name)
		if err != nil {
			continue
		}
		var matcher *patternmatcher.PatternMatcher
		patterns, err := ignorefile.ReadAll(bytes.NewReader(text))
		if err == nil {
			matcher, err = patternmatcher.New(patterns)
		}
		if err != nil {
			return nil, &sdk.Error{Reason: sdk.Invalid, File: name, Message: err.Error(), Next: "Correct the pattern."}
		}
		return matcher, nil
	}
	return nil, nil
}

// pack writes an entry, and all below it, under another name.
func (p packer) pack(e entry, as string) error {
	if as == dockerfileName || as == ".dockerignore" { // the context has its own
		return nil
	}
	var ignored bool
	var err error
	if as != "." && p.ignore != nil {
		ignored, err = p.ignore.MatchesOrParentMatches(as)
	}
	if as != "." && !ignored && err == nil {
		err = p.write(e, as)
	}
	if err != nil || !e.info.IsDir() || ignored && !p.excepts(as) {
		return err
	}
	var names []string
	for _, root := range e.roots {
		entries, _ := fs.ReadDir(root.FS(), e.name) // what the user cannot read is left out
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if child, ok := p.child(e, name); ok {
			if err := p.pack(child, path.Join(as, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// excepts says whether a pattern with ! could bring back anything in an ignored folder.
func (p packer) excepts(folder string) bool {
	return slices.ContainsFunc(p.ignore.Patterns(), func(pattern *patternmatcher.Pattern) bool {
		text := pattern.String()
		wild := strings.ContainsAny(text, "*?[") && strings.Contains(text, "/") || strings.Contains(text, "**")
		return pattern.Exclusion() && (wild || strings.HasPrefix(text, folder+"/"))
	})
}

func (p packer) write(e entry, as string) (err error) {
	if p.listing != nil {
		if !e.info.IsDir() && e.roots[0] == p.roots[len(p.roots)-1] { // Over's files are new each time, and the Stamp stands for them
			_, err = fmt.Fprintln(p.listing, as, e.info.Size(), e.info.Mode(), e.info.ModTime().UnixNano())
		}
		return err
	}
	header := &tar.Header{Name: as, Mode: int64(e.info.Mode().Perm()), ModTime: e.info.ModTime()}
	switch e.info.Mode().Type() {
	case fs.ModeDir:
		header.Typeflag, header.Name = tar.TypeDir, as+"/"
	case fs.ModeSymlink:
		header.Typeflag = tar.TypeSymlink
		header.Linkname, err = e.roots[0].Readlink(e.name)
		if !path.IsAbs(header.Linkname) && !filepath.IsLocal(path.Join(path.Dir(as), header.Linkname)) { // Podman refuses the whole context for one
			return err
		}
	case 0:
		return p.writeFile(e, header)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	return p.archive.WriteHeader(header)
}

func (p packer) writeFile(e entry, header *tar.Header) error {
	f, err := e.roots[0].OpenFile(e.name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer f.Close()
	changed := sdk.Unavailablef("%s changed while it was being sent to the engine", e.name).WithNext("Try again.")
	if info, err := f.Stat(); err != nil || !os.SameFile(info, e.info) {
		return changed
	}
	header.Size = e.info.Size()
	if err := p.archive.WriteHeader(header); err != nil {
		return err
	}
	if _, err = io.CopyN(p.archive, f, header.Size); errors.Is(err, io.EOF) {
		return changed
	}
	return err
}
