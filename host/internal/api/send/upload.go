package send

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/schema"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

const (
	maxUploads     = 32
	maxUploadBytes = 32 << 20
)

func (t *Trip) readUploads(ctx context.Context, uploads schema.Ordered[string]) ([]protocol.File, error) {
	if len(uploads) > maxUploads {
		return nil, fault.ArgumentTooLarge.New("there are %d files, and the limit is %d", len(uploads), maxUploads).At("overrides.files").Then("Send fewer at a time.")
	}
	var files []protocol.File
	room := int64(maxUploadBytes)
	for field, written := range uploads.All() {
		data, err := t.readUpload(ctx, written, room)
		if err != nil {
			return nil, fault.PathRejected.New("%s cannot be uploaded: %v", text.Line(written, 200), err).At("overrides.files." + text.Line(field, 80))
		}
		room -= int64(len(data))
		files = append(files, protocol.File{Field: field, Name: filepath.Base(written), Data: data})
	}
	return files, nil
}

// Uploadable returns the absolute path of a file that overrides.files could send.
func (t *Trip) Uploadable(ctx context.Context, written string) (string, error) {
	if _, err := t.readUpload(ctx, written, maxUploadBytes); err != nil {
		return "", fault.PathRejected.New("%s cannot be uploaded: %v", text.Line(written, 200), err)
	}
	return t.Path(written), nil
}

// readUpload gives one answer for a file that is absent and one that is outside
// the checkout, so that it cannot be used to look around the machine.
func (t *Trip) readUpload(ctx context.Context, written string, room int64) ([]byte, error) {
	top, _ := filepath.EvalSymlinks(cmp.Or(project.Top(t.Dir), t.Dir))
	path, err := filepath.EvalSymlinks(t.Path(written))
	within, _ := filepath.Rel(top, path)
	if err != nil || !filepath.IsLocal(within) {
		return nil, errors.New("there is no such file in the checkout")
	}
	if t.holdsSecrets(path, within) {
		return nil, errors.New("it is a place where secrets are kept")
	}
	if err := checkNotIgnored(ctx, top, within); err != nil {
		return nil, err
	}
	if info, err := os.Stat(path); err == nil && info.Size() > room {
		return nil, errors.New("one request's files may have 32 MiB in all")
	}
	data, err := text.ReadBytes(path, room)
	if err == nil && !bytes.Equal(t.Host.Redactor.Bytes(data), data) {
		return nil, errors.New("it contains one of the project's secrets")
	}
	return data, err
}

func (t *Trip) holdsSecrets(path, within string) bool {
	for part := range strings.SplitSeq(strings.ToLower(within), string(filepath.Separator)) {
		if part == ".git" || part == ".env" || strings.HasPrefix(part, ".env.") {
			return true
		}
	}
	info, err := os.Stat(path)
	return err != nil || slices.ContainsFunc(t.SecretFiles(), func(source string) bool {
		other, err := os.Stat(source)
		return err == nil && os.SameFile(info, other)
	})
}

func checkNotIgnored(ctx context.Context, top, within string) error {
	args := []string{"-c", "core.fsmonitor=false", "-C", top}
	if project.Top(top) == "" {
		// A folder that is not a repository yet may still have a .gitignore.
		scratch, err := os.MkdirTemp("", "greenroom-git")
		if err != nil {
			return err
		}
		defer os.RemoveAll(scratch)
		_ = exec.CommandContext(ctx, "git", "init", "--quiet", "--bare", scratch).Run() // check-ignore fails too, then
		args = append(args, "--git-dir", scratch, "--work-tree", top)
	}
	err := exec.CommandContext(ctx, "git", append(args, "check-ignore", "--quiet", "--", "./"+filepath.ToSlash(within))...).Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return nil
	}
	if err != nil {
		return errors.New("git could not say whether it is ignored: " + err.Error())
	}
	return errors.New("git ignores it")
}
