package suite

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/disk"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// descendants has the arguments of this world's supervisor and all below it, by pid.
func (w *world) descendants() map[int]string {
	parents, all, found := map[int]int{}, map[int]string{}, map[int]string{}
	for _, dir := range must(filepath.Glob("/proc/[0-9]*")) {
		pid := must(strconv.Atoi(filepath.Base(dir)))
		stat, _ := os.ReadFile(dir + "/stat")
		args, _ := os.ReadFile(dir + "/cmdline")
		if fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:])); len(fields) > 1 && len(args) > 0 {
			parents[pid], all[pid] = must(strconv.Atoi(fields[1])), string(args)
		}
	}
	for pid := range all {
		for above := pid; above > 1; above = parents[above] {
			if strings.Contains(all[above], w.top+"/") {
				found[pid] = all[pid]
			}
		}
	}
	return found
}

// signal reaches this world's processes that have an argument, each through a handle taken before it is checked.
func (w *world) signal(argument string, signal os.Signal) {
	for pid, args := range w.descendants() {
		if process := must(os.FindProcess(pid)); strings.Contains(args, "\x00"+argument+"\x00") && w.descendants()[pid] == args {
			_ = process.Signal(signal)
		}
	}
}

func (w *world) gone() bool { return len(w.descendants()) == 0 && w.onEngine() == 0 }

func (w *world) folder() string { return filepath.Join(w.ref.Home, w.ref.ID) }

func lifetimes(w *world) {
	w.up()
	w.start("jobs", "echo working; sleep 600", runtime.StartRequest{Kind: runtime.Worker})
	address := w.web().Address
	w.restartPlugin()
	equal(w, "the page", must(get("http://"+address+"/app/readme")), "original")
	must(w.plugin.Extend(w.Context(), &runtime.ExtendRequest{Environment: w.ref, Expires: time.Now()}))
	w.eventually("it expires", func() bool { return w.inspect().State == runtime.Expired })
	equal(w, "web", w.inspect().Services[1].Phase, runtime.Stopped)
	equal(w, "the log", w.log("jobs"), "working")
	w.eventually("its processes end", w.gone)
	w.refused("extending it", sdk.Unavailable)(w.plugin.Extend(w.Context(), &runtime.ExtendRequest{Environment: w.ref, Expires: w.request.Expires}))
	w.up()
	equal(w, "the new environment", fmt.Sprint(w.inspect().State, " ", len(w.inspect().Services)), "alive 0")
}

func throwaways(w *world) {
	w.request.Throwaway = true
	w.up()
	w.web()
	w.restartPlugin()
	w.eventually("it is removed", func() bool { return w.inspect().State == runtime.Absent && w.gone() })
}

func folderDeleted(w *world) {
	w.up()
	w.web()
	check(disk.Remove(w.folder()))
	w.eventually("its processes end", w.gone)
}

func kills(w *world) {
	victims := []func(){
		func() { w.process.Stop() },
		func() { w.signal("--supervise", os.Kill) },
		func() { w.signal("--init", os.Kill) },
	}
	// The shell names the world, so that it is found even if it has lost its parents.
	service := runtime.Process{Name: "web", Command: "client serve :3000; : " + w.top + "/"}
	w.request.Environment = w.ref
	for _, kill := range append(victims[1:], func() { w.signal("--supervise", syscall.SIGSTOP); w.remove() }) {
		w.up()
		address := w.start(service.Name, service.Command, runtime.StartRequest{Kind: runtime.Web, Port: 3000}).Address
		kill()
		w.eventually("all of it ends", func() bool { return len(w.descendants()) == 0 && w.inspect().State != runtime.Alive })
		if page, _ := get("http://" + address + "/app/readme"); page == "original" {
			w.Error("its port still answers")
		}
	}

	random := rand.New(rand.NewPCG(8, 8))
	for round := range 12 {
		plugin, ctx := w.plugin, w.Context()
		calls := []func(){
			func() { _, _ = plugin.Seal(ctx, &w.request) },
			func() { _, _ = plugin.Build(ctx, w.buildRequest(fmt.Sprint(round), "mkdir -p a/b; chmod 0 a")) },
			func() {
				_, _ = plugin.Start(ctx, &runtime.StartRequest{Environment: w.ref, Process: service, Kind: runtime.Web, Port: 3000})
			},
			func() { _, _ = plugin.Remove(ctx, &runtime.RemoveRequest{Environment: w.ref}) },
		}
		for _, call := range calls[:round%4] {
			call()
		}
		returned := make(chan struct{})
		go func() {
			calls[round%4]()
			close(returned)
		}()
		time.Sleep(time.Duration(random.Int64N(int64(15 * time.Millisecond))))
		victims[round%3]()
		<-returned
		w.restartPlugin()
		equal(w, "what is left", fmt.Sprint(w.remove().Left, w.descendants(), disk.Exists(w.folder())), "[] map[] false")
		unfinished := slices.DeleteFunc(must(filepath.Glob(w.cache+"/layers/*")), func(dir string) bool { return disk.Exists(dir + "/done") })
		equal(w, "the number of unfinished builds", len(unfinished), 0)
	}
	equal(w, "having mounts", strings.Contains(string(must(os.ReadFile("/proc/self/mountinfo"))), w.top), false)
}
