package podmantest

import (
	"archive/tar"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/containers"
)

// An Image is made from scratch.
type Image struct {
	// Shell adds busybox as sh and the usual commands, /tmp, and the users root, app (1000) and nobody.
	Shell bool
	// Programs are found in PATH, and go in /usr/local/bin with their libraries.
	Programs []string
	// Copy has a local file or folder by its path in the image. Links are followed, and libraries come too.
	Copy map[string]string
	// Files has the text of executable files by their paths, which take the place of any above.
	Files map[string]string
	// Instructions end the Dockerfile.
	Instructions string
}

// Make builds an image, and gives it a name such as "redis:7".
func (e *Engine) Make(tb testing.TB, name string, image Image) {
	tb.Helper()
	r := &root{tb: tb, sources: map[string]string{}, texts: map[string]string{}}
	if image.Shell {
		need(tb, "busybox")
		r.program("/bin/busybox", "busybox")
		applets, err := exec.CommandContext(tb.Context(), "busybox", "--list").Output()
		check(tb, err)
		r.applets = slices.DeleteFunc(strings.Fields(string(applets)), func(name string) bool { return name == "busybox" })
		r.texts["/etc/passwd"] = "root:x:0:0::/root:/bin/sh\napp:x:1000:1000::/home/app:/bin/sh\nnobody:x:65534:65534::/:/bin/false\n"
		r.texts["/etc/group"] = "root:x:0:\napp:x:1000:\nnogroup:x:65534:\n"
	}
	need(tb, image.Programs...)
	for _, program := range image.Programs {
		r.program("/usr/local/bin/"+path.Base(program), program)
	}
	for to, from := range image.Copy {
		r.copy(to, from)
	}
	maps.Copy(r.texts, image.Files)
	dockerfile := "FROM scratch\nCOPY root/ /\nENV PATH=/usr/local/bin:/usr/bin:/bin\n" + image.Instructions + "\n"
	var out strings.Builder
	err := e.Build(tb.Context(), containers.Build{Tag: name, Dockerfile: "Dockerfile", Context: func(files *tar.Writer) error {
		if err := containers.AddFile(files, "Dockerfile", 0o644, []byte(dockerfile)); err != nil {
			return err
		}
		return r.write(files)
	}}, &out)
	if err != nil {
		tb.Fatalf("building %s: %v\n%s", name, err, &out)
	}
}

// A root is an image's files.
type root struct {
	tb             testing.TB
	sources, texts map[string]string
	applets        []string
}

func (r *root) program(to, name string) {
	from, err := exec.LookPath(name)
	check(r.tb, err)
	r.copy(to, from)
}

func (r *root) copy(to, from string) {
	info, err := os.Stat(from)
	check(r.tb, err)
	if info.IsDir() {
		entries, err := os.ReadDir(from)
		check(r.tb, err)
		for _, entry := range entries {
			r.copy(path.Join(to, entry.Name()), filepath.Join(from, entry.Name()))
		}
		return
	}
	if r.sources[to] = from; info.Mode()&0o111 != 0 || strings.HasSuffix(from, ".so") {
		needed, _ := exec.CommandContext(r.tb.Context(), "ldd", from).Output() // it fails for what is static
		for _, match := range regexp.MustCompile(`(/\S+) \(0x`).FindAllStringSubmatch(string(needed), -1) {
			r.sources[path.Clean(match[1])] = match[1]
		}
	}
}

func (r *root) write(files *tar.Writer) error {
	var headers []*tar.Header
	folders := map[string]fs.FileMode{"root": 0o755}
	if r.applets != nil {
		folders["root/tmp"] = 0o1777
	}
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Keys(r.sources)), slices.Collect(maps.Keys(r.texts))))))
	for _, name := range all {
		for dir := path.Dir("root" + name); folders[dir] == 0; dir = path.Dir(dir) {
			folders[dir] = 0o755
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(folders)) {
		headers = append(headers, &tar.Header{Typeflag: tar.TypeDir, Name: dir + "/", Mode: int64(folders[dir])})
	}
	for _, applet := range r.applets {
		if !slices.Contains(all, "/bin/"+applet) {
			headers = append(headers, &tar.Header{Typeflag: tar.TypeSymlink, Name: "root/bin/" + applet, Linkname: "busybox", Mode: 0o777})
		}
	}
	for _, header := range headers {
		if err := files.WriteHeader(header); err != nil {
			return err
		}
	}
	for _, name := range all {
		text, written := r.texts[name]
		content, err := []byte(text), error(nil)
		if !written {
			content, err = os.ReadFile(r.sources[name])
		}
		if err == nil {
			err = containers.AddFile(files, "root"+name, 0o755, content)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
