package suite

import (
	"fmt"
	"os"
	"strings"

	moby "github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/containers"
	"github.com/greenroom-dev/greenroom/containers/podmantest"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func (w *world) fromDockerfile(text string) {
	w.write(w.tree.Dir+"/Dockerfile", text)
	w.images = []runtime.Image{{Dockerfile: "Dockerfile", Context: "."}}
}

func badImages(w *world) {
	w.write(w.tree.Dir+"/.env", "canary")
	w.tree.Hide = append(w.tree.Hide, w.tree.Dir+"/.env")
	check(os.Symlink(w.home, w.tree.Dir+"/out"))
	w.seal()
	for _, c := range []struct {
		image      runtime.Image
		cause, fix string
	}{
		// The engine has a network of its own, in which nothing listens.
		{runtime.Image{Name: "127.0.0.1:1/absent:1"}, "the image 127.0.0.1:1/absent:1 is not on the engine, and cannot be pulled", "Check the image's name"},
		{runtime.Image{Name: "No Such"}, "is not an image's name", "redis:7"},
		{runtime.Image{Dockerfile: "Dockerfile"}, "Dockerfile is not in the checkout", "Correct the path"},
		{runtime.Image{Name: baseImage, Files: map[string]string{"/x": ".env"}}, "is hidden", "secrets"},
		{runtime.Image{Name: baseImage, Files: map[string]string{"/x": "out"}}, "out leads out of the checkout", "Put a copy"},
		{runtime.Image{Name: baseImage, User: "app\nRUN true"}, "is not a user", "a name or a number"},
	} {
		w.images = []runtime.Image{c.image}
		w.explains(c.cause, c.fix)(w.plugin.Build(w.Context(), w.buildRequest("1")))
	}
	w.images = []runtime.Image{{Service: "web", Name: baseImage}, {Service: "jobs", Name: baseImage, User: "nosuch"}}
	w.build("1")
	for service, want := range map[string][2]string{"web": {"has no command", "CMD"}, "other": {"has no image", "runtime.image"}} {
		w.explains(want[0], want[1])(w.plugin.Exec(w.Context(), &runtime.ExecRequest{Environment: w.ref, Service: service, Process: runtime.Process{Name: "x"}}))
	}
	w.explains("the image has no user nosuch", "user")(w.plugin.Exec(w.Context(), &runtime.ExecRequest{Environment: w.ref, Service: "jobs", Process: runtime.Process{Name: "x", Command: "true"}}))
}

func dockerfiles(w *world) {
	for name, text := range map[string]string{
		"docker/web": "\uFEFFFROM " + baseImage + " AS first\r\nARG WORD\r\nENV WORD=$WORD KEPT=image\r\nWORKDIR /src\r\nCOPY . .\r\n" +
			"RUN --mount=type=tmpfs,target=/mnt true\r\nFROM first\r\nRUN false\r\n",
		"app/.dockerignore": "\uFEFF*.log\r\n", "app/debug.log": "", "app/.env": "canary", "conf/a b": "a\n", "single": "single",
	} {
		w.write(w.tree.Dir+"/"+name, text)
	}
	w.tree.Over, w.tree.Hide = w.top+"/base", append(w.tree.Hide, w.tree.Dir+"/app/.env")
	w.write(w.tree.Over+"/app/readme", "base\n")
	w.images = []runtime.Image{{
		Dockerfile: "docker/web", Context: "app", Target: "first", Args: map[string]string{"WORD": "it's"},
		Files: map[string]string{"/etc/my conf": "conf", "/tmp/one": "single"},
	}}
	if exit := w.seal().build("1"); exit.Code != 0 {
		w.Fatal(w.log(runtime.BuildLog))
	}
	w.prints(`echo $WORD $KEPT $PWD; ls -A; cat readme '/etc/my conf/a b' /tmp/one; touch /tmp/two`, "it's own /src\nreadme\nbase\na\nsingle", runtime.Variable{Name: "KEPT", Value: "own"})
	equal(w, "the second build's being cached", w.build("1").Cached, true)
}

func failedBuilds(w *world) {
	w.seal()
	for _, c := range []struct {
		dockerfile, log string
		// code is 0 where any failure's will do.
		code int
	}{
		{"FROM " + baseImage + "\nRUN echo no $((6*7)) here >&2; exit 5", "no 42 here", 5},
		{"FROM " + baseImage + "\nCOPY absent /", "absent", 1},
		{"FROM " + baseImage + "\nRUN <<EOF\nexit 1\nEOF", "BuildKit's syntax", 0},
		{"FORM scratch", "FROM", 1},
		{"FROM 127.0.0.1:1/absent:1", "cannot be pulled", 1},
	} {
		w.fromDockerfile(c.dockerfile)
		w.images[0].Service = "web"
		before := len(w.log(runtime.BuildLog))
		if exit, log := w.build(""), w.log(runtime.BuildLog)[before:]; exit.Code == 0 || c.code != 0 && exit.Code != c.code || exit.Service != "web" || !strings.Contains(log, c.log) {
			w.Errorf("%s\ngave %+v and\n%s", c.dockerfile, exit, log)
		}
	}
}

func pruning(w *world) {
	w.seal()
	for i := range 5 {
		w.write(w.tree.Dir+"/app/readme", fmt.Sprint(i))
		w.build(fmt.Sprint(i))
	}
	var tags []string
	for _, image := range must(w.engine.ImageList(w.Context(), moby.ImageListOptions{Filters: containers.Owned(w.ref.Home).Filter()})).Items {
		tags = append(tags, image.RepoTags...)
	}
	equal(w, "the number of images", strings.Count(fmt.Sprint(tags), containers.Repository), 3)
	w.prints("cat app/readme", "4")
}

func shellless(w *world) {
	w.engine.Make(w.T, "bare:1", podmantest.Image{
		Copy:         map[string]string{"/usr/local/bin/" + clientName: must(os.Executable())},
		Instructions: `USER 65532:65532` + "\n" + `ENTRYPOINT ["client"]` + "\n" + `CMD ["count", ":4000"]` + "\n" + `HEALTHCHECK CMD ["client", "send", "tcp", "127.0.0.1:4000"]`,
	})
	w.images = []runtime.Image{{Name: "bare:1"}}
	w.up()
	equal(w, "the image's own command", w.start("jobs", "", runtime.StartRequest{Kind: runtime.Web, Port: 4000}).Phase, runtime.Ready)
	w.prints(`client send tcp "jobs:4000"`, "5")
	w.start("web", "", runtime.StartRequest{Kind: runtime.Web, Port: 80, Process: runtime.Process{Args: []string{"serve", ":80"}}})
	w.prints("client get 'http://web/absent?a&b'", "404")
	if out, code := w.run("client get $URL"); code != 127 || !strings.Contains(out, "needs sh") {
		w.Errorf("a line for sh exited with %d: %s", code, out)
	}
}

func officialImages(w *world) {
	w.engine.Make(w.T, "redis:7", podmantest.Image{
		Shell: true, Programs: []string{"redis-server", "redis-cli", "setpriv"},
		Files: map[string]string{"/usr/local/bin/entrypoint": "#!/bin/sh\nset -e\nchown app .\necho ready >/proc/1/fd/1\n" +
			`exec /usr/local/bin/setpriv --reuid app --regid app --clear-groups --bounding-set=-all "$@"`},
		Instructions: "RUN mkdir /data && echo seeded >/data/seed\nVOLUME /data\nWORKDIR /data\nENTRYPOINT [\"entrypoint\"]\nCMD [\"redis-server\"]",
	})
	w.images, w.request.Names = []runtime.Image{{Name: "redis:7"}}, []string{"redis"}
	w.up()
	status := w.start("redis", "", runtime.StartRequest{Kind: runtime.TCP, Port: 6379, Health: runtime.Health{Command: "redis-cli ping && test -s seed"}})
	if status.Phase != runtime.Ready || !strings.HasPrefix(w.log("redis"), "ready\n") {
		w.Fatalf("redis is %+v: %s", status, w.log("redis"))
	}
	w.prints("redis-cli -h redis set a b && redis-cli -h redis save", "OK\nOK")
	equal(w, "the removal", fmt.Sprint(*w.remove(), w.onEngine()), "{true []} 0")
}
