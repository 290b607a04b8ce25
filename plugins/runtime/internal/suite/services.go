package suite

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/logs"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func checkPasses(w *world) {
	needs := w.needs()
	equal(w, "having needs", len(needs) > 0, true)
	for _, need := range needs {
		equal(w, "the fix for "+need.Name+", "+need.Detail, need.Fix, "")
	}
	equal(w, "the number of environments", len(w.list()), 0)
}

func unsealable(w *world) {
	needs := w.needs()
	fix := needs[len(needs)-1].Fix
	w.request.Environment = w.ref
	_, err := w.plugin.Seal(w.Context(), &w.request)
	if known, ok := errors.AsType[*sdk.Error](err); !ok || known.Reason != sdk.Unavailable || known.Next != fix || fix == "" {
		w.Errorf("Seal gave %#v, and Check %+v", err, needs)
	}
	equal(w, "the state", w.inspect().State, runtime.Absent)
}

func processes(w *world) {
	w.env = append(w.env, "AWS_SECRET_ACCESS_KEY=mine")
	w.restartPlugin()
	w.up()
	w.prints(`echo "$GREETING$AWS_SECRET_ACCESS_KEY"; ls; echo oops >/dev/stdout`, "it's $HOME\napp\noops", runtime.Variable{Name: "GREETING", Value: "it's $HOME"})
	w.prints(`test "$(id -u)" != 0 && id -un >/dev/null && touch ~/a /tmp/b /dev/shm/c && echo changed >app/readme && rm -r app && mkdir app`, "")
	w.prints("cat app/readme", "original")
	_, code := w.run("exit 7")
	equal(w, "an exit's code", code, 7)
	_, code = w.run("kill -9 $$")
	equal(w, "a signal's code", code, 137)
}

func sharing(w *world) {
	w.up()
	w.prints("echo a >~/a; echo b >/tmp/b; pwd", w.tree.Dir)
	w.prints("cat ~/a /tmp/b && chmod 500 /tmp && chmod 0 ~", "a\nb")
	equal(w, "what teardown leaves", fmt.Sprint(w.remove().Left), "[]")
}

func timeouts(w *world) {
	w.up()
	p := runtime.Process{Name: "slow", Command: "client daemon count 127.0.0.1:4000; sleep 600"}
	exit := must(w.plugin.Exec(w.Context(), &runtime.ExecRequest{Environment: w.ref, Process: p, Timeout: 100 * time.Millisecond}))
	equal(w, "being out of time", exit.TimedOut, true)
	w.fails("client send tcp 127.0.0.1:4000")

	ctx, cancel := context.WithCancel(w.Context())
	go w.plugin.Exec(ctx, &runtime.ExecRequest{Environment: w.ref, Process: p}) //nolint:errcheck // it is cancelled
	listens := func() bool {
		_, code := w.run("client send tcp 127.0.0.1:4000")
		return code == 0
	}
	w.eventually("the daemon listens", listens)
	cancel()
	w.eventually("the daemon ends", func() bool { return !listens() })
}

func badRequests(w *world) {
	ctx, p := w.Context(), runtime.Process{Name: "x", Command: "true"}
	w.refused("an id with a path", sdk.Invalid)(w.plugin.Remove(ctx, &runtime.RemoveRequest{Environment: runtime.Ref{Home: w.ref.Home, ID: "../cache"}}))
	w.refused("an absent environment", sdk.Unavailable)(w.plugin.Exec(ctx, &runtime.ExecRequest{Environment: w.ref, Process: p}))
	equal(w, "an absent environment's state", w.inspect().State, runtime.Absent)
	equal(w, "its having existed", w.remove().Existed, false)
	w.seal()
	w.refused("no build", sdk.Invalid)(w.plugin.Exec(ctx, &runtime.ExecRequest{Environment: w.ref, Process: p}))
	w.build("plain")
	for _, schedule := range []string{"", "often", "* * * *", "61 * * * *", "0 0 30 2 *", "TZ=UTC"} {
		w.refused("schedule "+schedule, sdk.Invalid)(w.plugin.Start(ctx, &runtime.StartRequest{Environment: w.ref, Process: p, Kind: runtime.Cron, Schedule: schedule}))
	}
	for _, bad := range []runtime.Process{{Name: "../x"}, {Name: "x", Dir: "../.."}, {Name: "x", Dir: "missing"}, {Name: "x", Env: []runtime.Variable{{Name: "a=b"}}}} {
		w.refused(fmt.Sprint(bad), sdk.Invalid)(w.plugin.Start(ctx, &runtime.StartRequest{Environment: w.ref, Process: bad, Kind: runtime.Worker}))
	}
	equal(w, "the number of services", len(w.inspect().Services), 0)
	w.web()
	w.refused("a port that is taken", sdk.Invalid)(w.plugin.Start(ctx, &runtime.StartRequest{Environment: w.ref, Process: p, Kind: runtime.TCP, Port: 3000}))
}

func kinds(w *world) {
	w.up()
	web := w.start("web", "client serve :80", runtime.StartRequest{Kind: runtime.Web, Port: 80, Health: runtime.Health{Path: "/app/readme"}})
	equal(w, "web's answer", web.Answer, 200)
	equal(w, "web's page", must(get("http://"+web.Address+"/app/readme")), "original")
	w.prints("client get http://web/app/readme", "original")

	address := "[::1]:4000"
	if l, err := listen("tcp", "[::1]:0"); err != nil || l.Close() != nil {
		address = "0.0.0.0:4000"
	}
	tcp := w.start("tcp", "client count "+address, runtime.StartRequest{Kind: runtime.TCP, Port: 4000})
	equal(w, "the reply after a half-close", must(exchange("tcp", tcp.Address, strings.Repeat("x", 1<<20))), "1048576")

	w.start("jobs", "sleep 600", runtime.StartRequest{Kind: runtime.Worker})
	w.start("checked", "touch mark; sleep 600", runtime.StartRequest{Kind: runtime.Worker, Health: runtime.Health{Command: "test -e mark"}})
	w.start("cron", "echo tick; exit 3", runtime.StartRequest{Kind: runtime.Cron, Schedule: "@every 1s"})
	w.eventually("cron runs", func() bool { return w.inspect().Services[4].Failures > 0 })
	equal(w, "cron's code", w.inspect().Services[4].Code, 3)
	for _, service := range w.inspect().Services {
		equal(w, service.Name, service.Phase, runtime.Ready)
	}
}

func failures(w *world) {
	w.up()
	crash := w.start("crash", "echo no database >&2; exit 4", runtime.StartRequest{Kind: runtime.Web, Port: 3001})
	equal(w, "the crash", fmt.Sprint(crash.Phase, " ", crash.Code, " ", w.log("crash")), "exited 4 no database")
	sick := w.start("sick", "client serve :3002", runtime.StartRequest{Kind: runtime.Web, Port: 3002, Health: runtime.Health{Path: "/missing", Timeout: 50 * time.Millisecond}})
	equal(w, "the sick service", sick.Phase, runtime.Unanswered)
	w.eventually("its answer is known", func() bool { return w.inspect().Services[1].Answer == 404 })
}

func restarts(w *world) {
	w.up()
	const command = "echo run >>runs; client daemon serve :3000; sleep 600"
	first := w.start("web", command, runtime.StartRequest{Kind: runtime.Web, Port: 3000})
	second := w.start("web", command, runtime.StartRequest{Kind: runtime.Web, Port: 3000, Stamp: "2"})
	equal(w, "the address", second.Address, first.Address)
	equal(w, "the stamp", w.inspect().Services[0].Stamp, "2")
	equal(w, "its own file", must(get("http://"+second.Address+"/runs")), "run\n")
	w.prints("test ! -e runs", "")
}

func stops(w *world) {
	w.up()
	w.start("web", `(trap 'sleep 0.1; echo saved; exit' TERM; touch a; sleep 600 & wait) & (trap '' TERM; touch b; sleep 600) & client daemon count :4000; wait`,
		runtime.StartRequest{Kind: runtime.Worker, Health: runtime.Health{Command: "test -e a -a -e b && client send tcp 127.0.0.1:4000"}})
	for range 2 {
		must(w.plugin.Stop(w.Context(), &runtime.StopRequest{Environment: w.ref, Name: "web"}))
	}
	equal(w, "its last words", w.log("web"), "saved")
	equal(w, "the number of services", len(w.inspect().Services), 0)
	w.fails("client send tcp 127.0.0.1:4000")
}

func sideBySide(w *world) {
	addresses := map[string]string{}
	for i := range 5 {
		w.ref.ID = fmt.Sprint("branch-", i)
		w.up()
		addresses[w.ref.ID] = w.start("web", "echo "+w.ref.ID+" >id; client serve :3000", runtime.StartRequest{Kind: runtime.Web, Port: 3000}).Address
	}
	equal(w, "the number of environments", len(w.list()), 5)
	for id, address := range addresses {
		equal(w, "the page", must(get("http://"+address+"/id")), id+"\n")
		w.ref.ID = id
		equal(w, "the removal", fmt.Sprint(*w.remove()), "{true []}")
	}
}

func floods(w *world) {
	w.up()
	w.start("flood", "yes "+strings.Repeat("x", 200), runtime.StartRequest{Kind: runtime.Worker})
	w.prints(`printf 'a\377b\r\nend'`, "a\uFFFDb\nend")
	must(w.plugin.Exec(w.Context(), &runtime.ExecRequest{Environment: w.ref, Process: runtime.Process{Name: "long", Command: `head -c 300000 /dev/zero | tr '\0' y; echo; echo next`}}))
	long := must(w.plugin.Logs(w.Context(), &runtime.LogsRequest{Environment: w.ref, Name: "long", Tail: 5})).Lines
	equal(w, "the long line", fmt.Sprint(len(long), len(long[0].Text), long[0].Cut, " ", long[1].Text), fmt.Sprint(2, logs.MaxLine, true, " next"))
	w.eventually("old lines are dropped", func() bool {
		got := must(w.plugin.Logs(w.Context(), &runtime.LogsRequest{Environment: w.ref, Name: "flood", Tail: 1}))
		equal(w, "being bounded", got.Total*200 <= 2*logs.MaxFile && len(got.Lines) <= 1, true)
		return got.Dropped
	})
}
