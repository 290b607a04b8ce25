package suite

import (
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/layer"
)

func builds(w *world) {
	steps := []string{"test ! -e out && echo first >out; rm app/readme", "echo second >>out"}
	equal(w, "the first build's being cached", w.seal().build("1", steps...).Cached, false)
	equal(w, "the second build's being cached", w.build("1", steps...).Cached, true)
	w.prints("cat out; ls app", "first\nsecond")
	equal(w, "the checkout's being written", disk.Exists(w.tree.Dir+"/out") || !disk.Exists(w.tree.Dir+"/app/readme"), false)

	address := w.web().Address
	w.build("2", "echo more >out")
	equal(w, "the running service's file", must(get("http://"+address+"/out")), "first\nsecond\n")
	for range 2 {
		failed := w.build("bad", "echo bad >out", "exit 3")
		equal(w, "the failure", fmt.Sprint(failed.Service, " ", failed.Code, failed.Cached), "web 3 false")
	}
	slow := w.buildRequest("slow", "sleep 600")
	slow.Timeout = 50 * time.Millisecond
	equal(w, "being out of time", must(w.plugin.Build(w.Context(), slow)).TimedOut, true)
	w.prints("cat out", "more")
}

func layers(w *world) {
	var seen atomic.Int32
	registry := w.outside("tcp", "127.0.0.1:0", &seen)
	steps := []string{"test ! -e out && client send tcp " + registry + " >out; rm app/readme", "echo cached >>~/cache; cat ~/cache >>out; mkdir ro; touch ro/x; chmod 500 ro"}
	equal(w, "the first build's being cached", w.seal().build("1", steps...).Cached, false)
	equal(w, "the second build's being cached", w.build("1", steps...).Cached, true)
	equal(w, "the number of downloads", seen.Load(), 1)
	w.prints("cat out; ls app", "5cached")

	address := w.web().Address
	w.build("2", steps...)
	w.prints("cat out", "5cached\ncached")
	for i := range layer.Kept + 2 {
		w.build(fmt.Sprint("more", i), "echo more >out")
	}
	equal(w, "the running service's file", must(get("http://"+address+"/out")), "5cached\n")
	equal(w, "the number of layers", len(must(os.ReadDir(w.cache+"/layers"))), layer.Kept+1)
}

func revisions(w *world) {
	w.tree.Over = w.top + "/base"
	w.write(w.tree.Over+"/app/readme", "base ")
	w.write(w.tree.Over+"/.env", "canary")
	w.write(w.tree.Dir+"/app/kept", "kept")
	w.tree.Hide = append(w.tree.Hide, w.tree.Dir+"/.env")
	w.seal().build("base")
	check(os.RemoveAll(w.tree.Over))
	w.prints("cat app/readme app/kept; test ! -e .env", "base kept")
}

func onOverlay(w *world) {
	w.write(w.tree.Dir+"/.env", "canary")
	w.tree.Hide = append(w.tree.Hide, w.tree.Dir+"/.env")
	w.up()
	w.prints("echo changed >app/readme; cat app/readme; ls -A", "changed\napp")
	w.build("1", "rm -r app; echo built >out")
	w.prints("ls -A; cat out; echo again >out", "out\nbuilt")
	equal(w, "the checkout's file", string(must(os.ReadFile(w.tree.Dir+"/app/readme"))), "original")
	equal(w, "the removal", fmt.Sprint(*w.remove()), "{true []}")
}

func stateInCheckout(w *world) {
	state := filepath.Join(w.tree.Dir, ".state")
	w.ref.Home, w.cache, w.tree.Hide = state+"/environments", state+"/cache", []string{state}
	w.seal().build("1", "echo built >out")
	w.prints("ls -A; cat out; echo again >out", "app\nout\nbuilt")
	equal(w, "the checkout's being written", disk.Exists(w.tree.Dir+"/out"), false)
}
