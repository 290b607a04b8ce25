// Package toolchain finds what of a user's machine sealed code needs in order to build and run.
package toolchain

import (
	"cmp"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
)

// System has the folders that every process may read.
var System = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/libx32", "/opt", "/nix/store"}

// credentials are files that package managers keep in a prefix.
var credentials = []string{"credentials", "credentials.toml", "credentials.json", ".env", ".git", ".npmrc", "etc/npmrc", ".condarc", "pip.conf"}

// A Set is one user's toolchains. Its paths have no links.
type Set struct {
	// Homes are the user's home folders: HOME, and that of the account.
	Homes []string
	// Path is PATH, less what is not there.
	Path []string
	// Show has the folders and files to show beside System, and Hide what to leave out of them.
	Show []string
	Hide []string
	// Links has the path by which scripts know the home folder, where that is a link.
	Links map[string]string
	// Env is for every process, and BuildEnv and BuildShow for builds alone.
	Env       []string
	BuildEnv  []string
	BuildShow []string
}

type finder struct {
	Set

	getenv   func(string) string
	home     string
	checkout string
	seen     map[string]bool
}

// Find reads the user's environment. The checkout is untrusted, so nothing in it adds to what is shown.
func Find(environ []string, checkout string) Set {
	f := &finder{checkout: checkout, seen: map[string]bool{}, getenv: lookup(environ)}
	if account, err := user.Current(); err == nil {
		f.addHome(account.HomeDir)
	}
	f.addHome(f.getenv("HOME"))
	for _, entry := range filepath.SplitList(f.getenv("PATH") + ":/usr/local/bin:/usr/bin:/bin") {
		if !filepath.IsAbs(entry) {
			continue
		}
		dir, own := filepath.Clean(entry), f.inCheckout(entry)
		if !own {
			dir = disk.Resolve(dir)
		}
		if !slices.Contains(f.Path, dir) && (own || f.addBin(dir)) {
			f.Path = append(f.Path, dir)
		}
	}
	f.addManagers()
	f.addSettings()
	for _, prefix := range append([]string{"/usr", "/usr/local"}, f.Show...) {
		for _, name := range credentials {
			if path := filepath.Join(prefix, name); disk.Exists(path) {
				f.Hide = append(f.Hide, path)
			}
		}
	}
	return f.Set
}

func lookup(environ []string) func(string) string {
	values := map[string]string{}
	for _, pair := range environ {
		name, value, _ := strings.Cut(pair, "=")
		values[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	return func(name string) string { return values[name] }
}

func (f *finder) addHome(dir string) {
	if filepath.IsAbs(dir) && dir != "/" && !slices.Contains(System, dir) && dir != "/usr/sbin" {
		f.home = disk.Resolve(dir)
		f.Homes = append(f.Homes, f.home)
		if filepath.Clean(dir) != f.home {
			f.Links = map[string]string{filepath.Clean(dir): f.home}
		}
	}
}

// tooWide is for a folder that holds much more than a toolchain.
func (f *finder) tooWide(dir string) bool {
	wide := []string{"/tmp", "/var/tmp", "/var/lib", "/var/cache", "/etc", "/run/user", "/home", "/mnt", "/media", "/srv", "/root"}
	for _, home := range f.Homes {
		wide = append(wide, home+"/.local/share", home+"/.local/state", home+"/.config", home+"/.cache")
	}
	return disk.WithinAny(dir, []string{"/proc", "/sys", "/dev"}) ||
		slices.ContainsFunc(wide, func(w string) bool { return disk.Within(w, dir) })
}

// inCheckout says whether a path passes through the checkout, whose links lead wherever its author likes.
func (f *finder) inCheckout(path string) bool {
	for path = filepath.Clean(path); path != filepath.Dir(path); path = filepath.Dir(path) {
		if disk.Within(disk.Resolve(path), f.checkout) {
			return true
		}
	}
	return false
}

func (f *finder) show(path string) bool {
	if f.tooWide(path) || disk.Within(path, f.checkout) || disk.Within(f.checkout, path) || !disk.Exists(path) {
		return false
	}
	if !slices.Contains(f.Show, path) {
		f.Show = append(f.Show, path)
	}
	return true
}

// addBin shows a folder of programs, the installation that it is part of, and those that its links lead to.
func (f *finder) addBin(dir string) bool {
	if shown, ok := f.seen[dir]; ok {
		return shown
	}
	if slices.Contains([]string{"/usr/bin", "/usr/sbin", "/bin", "/sbin"}, dir) {
		return true
	}
	prefix := filepath.Dir(dir)
	shown := isBin(dir) && installation(prefix) && f.show(prefix) || f.show(dir)
	if f.seen[dir] = shown; !shown {
		return false
	}
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if entry.Type() == fs.ModeSymlink {
			f.addProgram(filepath.Join(dir, entry.Name()))
		}
	}
	return true
}

func (f *finder) addProgram(link string) {
	target, err := filepath.EvalSymlinks(link)
	if err != nil || disk.WithinAny(target, f.Show) || disk.WithinAny(target, System) {
		return
	}
	first, _ := os.Readlink(link)
	if !filepath.IsAbs(first) {
		first = filepath.Join(filepath.Dir(link), first)
	}
	if f.inCheckout(first) {
		return
	}
	if info, err := os.Stat(target); err != nil || !info.Mode().IsRegular() || info.Mode()&0o111 == 0 {
		return
	}
	if dir := filepath.Dir(target); !isBin(dir) || !f.addBin(dir) {
		f.show(target)
	}
}

func isBin(dir string) bool {
	return slices.Contains([]string{"bin", "sbin", "shims", "condabin"}, filepath.Base(dir))
}

// installation tells a toolchain's prefix from a project or a tool's settings, which may have a bin folder too.
func installation(prefix string) bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return disk.Exists(filepath.Join(prefix, name)) })
	}
	return has("shims", "Cellar") || !has(".git") && has("lib", "lib64", "libexec", "share", "conda-meta", "pkg/tool", "tools/image")
}

// addManagers tells version managers where they are, which they would work out from HOME.
func (f *finder) addManagers() {
	for _, manager := range managers {
		dir := f.getenv(manager.variable)
		if dir == "" && manager.folder != "" && f.home != "" {
			dir = filepath.Join(f.home, manager.folder)
		}
		if !filepath.IsAbs(dir) || !disk.Exists(dir) || f.inCheckout(dir) {
			continue
		}
		dir = disk.Resolve(dir)
		onPath := func(bin string) bool {
			return disk.Within(bin, dir) || manager.program != "" && disk.Exists(filepath.Join(bin, manager.program))
		}
		if (manager.folder == "" || slices.ContainsFunc(f.Path, onPath)) && f.show(dir) {
			f.Env = append(f.Env, manager.variable+"="+dir)
		}
	}
	if f.home != "" {
		f.show(filepath.Join(f.home, ".tool-versions"))
	}
	f.Env = append(f.Env, "LANG="+cmp.Or(f.getenv("LANG"), "C.UTF-8"))
	for _, name := range versions {
		if value := f.getenv(name); value != "" {
			f.Env = append(f.Env, name+"="+value)
		}
	}
}
