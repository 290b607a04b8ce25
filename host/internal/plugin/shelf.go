package plugin

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/launch"
	"github.com/greenroom-dev/greenroom/proto/sdk/system"
)

// A Shelf keeps the copies that a project's own plugins run from. Each is filed
// under its pin, so that projects share a version and never clash over one.
type Shelf struct {
	// Home is the user's state folder.
	Home       string
	ProjectDir string
}

// An Own is what the host knows of one of a project's own plugins.
type Own struct {
	// Name is its key in the manifest, and Env what that passes to it.
	Name string
	Env  []string
	Pin  *Pin

	shelf Shelf
}

func (s Shelf) path(pin *Pin) string {
	return filepath.Join(s.Home, "plugins", project.Digest(pin.Hash(), pin.Module), "greenroom-plugin"+system.Exe)
}

// A draft is a binary in a scratch folder, and what its source hashed to.
type draft struct {
	path string
	Pin
}

// obtain copies, downloads or builds a plugin, and passes it to use. It runs none of the plugin's code.
func (s Shelf) obtain(ctx context.Context, source project.Source, use func(*draft) error) error {
	root := filepath.Join(s.Home, "plugins")
	if err := os.MkdirAll(root, 0o700); err != nil {
		return fault.StateUnavailable.New("%v", err)
	}
	scratch, err := os.MkdirTemp(root, "draft-")
	if err != nil {
		return fault.StateUnavailable.New("%v", err)
	}
	defer os.RemoveAll(scratch)
	d := &draft{path: filepath.Join(scratch, "plugin"+system.Exe), Pin: Pin{Source: source}}
	switch {
	case source.Module != "":
		d.Sum, err = buildModule(ctx, source, d.path)
	case s.isFolder(source):
		d.Sum, err = buildFolder(ctx, s.local(source, thisSystem), d.path)
	default:
		d.SHA256 = map[string]string{}
		d.SHA256[thisSystem], err = s.save(ctx, source, d.path)
	}
	if err != nil {
		return fault.PluginInstall.New("the plugin at %s cannot be had: %s", source, text.Clip(err.Error(), 2000))
	}
	return use(d)
}

// put files a draft under its pin, with a note of its hash: a build's is in no lock file.
func (s Shelf) put(d *draft) error {
	sum, err := HashFile(d.path)
	if err == nil {
		err = store.WriteFile(s.path(&d.Pin)+".sha256", []byte(sum))
	}
	if err == nil {
		err = os.Rename(d.path, s.path(&d.Pin))
	}
	if err != nil {
		return fault.StateUnavailable.New("the plugin cannot be kept: %v", err)
	}
	return nil
}

// Add gets a plugin, and returns its pin. Of an earlier pin it keeps the other
// platforms' hashes, where those cannot be had here and the plugin says that it is the same.
func (s Shelf) Add(ctx context.Context, name string, source project.Source, earlier *Pin) (pin *Pin, err error) {
	err = s.obtain(ctx, source, func(d *draft) (err error) {
		pin = &d.Pin
		if pin.Descriptor, err = launch.Describe(ctx, d.path); err != nil {
			return fault.PluginInstall.New("%s is not a Greenroom plugin for %s: %v", source, thisSystem, errors.Unwrap(err)).Then("Check that its main function calls sdk.Serve.")
		}
		if err := checkDescriptor(cmp.Or(name, pin.Descriptor.Name), pin.Descriptor); err != nil {
			return err
		}
		if pin.Sum == "" {
			pin.SHA256 = s.everyPlatform(ctx, pin, earlier)
		}
		return s.put(d)
	})
	return pin, err
}

func (s Shelf) everyPlatform(ctx context.Context, pin, earlier *Pin) map[string]string {
	sums := map[string]string{}
	if earlier != nil && earlier.Source == pin.Source && sameDescriptor(earlier.Descriptor, pin.Descriptor) {
		maps.Copy(sums, earlier.SHA256)
	}
	for _, platform := range []string{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64", "windows/amd64"} {
		if expand(pin.Path+pin.URL, pin.Version, platform) == expand(pin.Path+pin.URL, pin.Version, thisSystem) {
			continue
		}
		if sum, err := s.copyTo(ctx, io.Discard, pin.Source, platform); err == nil {
			sums[platform] = sum
		}
	}
	maps.Copy(sums, pin.SHA256)
	return sums
}

// ready returns once the shelf has the plugin exactly as it is pinned.
func (o *Own) ready(ctx context.Context) error {
	s, pin := o.shelf, o.Pin
	if pin.Path != "" {
		// Whoever changed the plugin expects that to count, or to be told that it does not.
		switch now, err := s.hashLocal(ctx, pin.Source); {
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return fault.PluginInstall.New("the plugin at %s cannot be checked: %v", pin.Source, err)
		case err == nil && now != pin.Hash():
			return o.differs(now)
		}
	}
	unlock, err := store.Lock(s.path(pin)+".lock", true)
	if err != nil {
		return err
	}
	defer unlock()
	noted, _ := os.ReadFile(s.path(pin) + ".sha256")
	if sum, err := HashFile(s.path(pin)); err == nil && sum == cmp.Or(pin.SHA256[thisSystem], string(noted)) {
		return nil
	}
	return s.obtain(ctx, pin.Source, func(d *draft) error {
		if d.Hash() != pin.Hash() {
			return o.differs(d.Hash())
		}
		return s.put(d)
	})
}

func (o *Own) differs(hash string) error {
	return fault.PluginMismatch.New("the plugin %s at %s has the hash %.16s, and %s pins %.16s", o.Name, o.Pin.Source, hash, LockFile, o.Pin.Hash()).
		Then("If the change is meant, run `greenroom plugin add %s` and commit the lock file. If not, restore the plugin.", o.Name)
}

func (s Shelf) hashLocal(ctx context.Context, source project.Source) (string, error) {
	if s.isFolder(source) {
		return hashFolder(s.local(source, thisSystem))
	}
	return s.copyTo(ctx, io.Discard, source, thisSystem)
}

func (s Shelf) local(source project.Source, platform string) string {
	return text.Path(s.ProjectDir, expand(source.Path, source.Version, platform))
}

func (s Shelf) isFolder(source project.Source) bool {
	info, err := os.Stat(s.local(source, thisSystem))
	return source.Path != "" && err == nil && info.IsDir()
}

func expand(pattern, version, platform string) string {
	goos, arch, _ := strings.Cut(platform, "/")
	exe := ""
	if goos == "windows" {
		exe = ".exe"
	}
	return strings.NewReplacer("{version}", version, "{os}", goos, "{arch}", arch, "{exe}", exe).Replace(pattern)
}

// HashFile returns a file's SHA-256 in hex.
func HashFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
