package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

func TestAnEnvironmentExpiresByItsOwnStamp(t *testing.T) {
	p, agent := withServices(t, onePuppet+"database: {seed: seed.sql}\nruntime: {ttl: 1h, max_ttl: 2h}\n")
	prepare(agent, "refresh").Is("verdict", "PASS")
	agent.Fails("SAFETY_UNAVAILABLE", "extend_environment_lifetime", `{"project_id": "demo", "hours": 1}`)
	up(agent).Is("verdict", "PASS")
	described := agent.OK("describe_environment", inDemo)
	created := described.Get("created_at").Time()
	agent.OK("extend_environment_lifetime", `{"project_id": "demo", "hours": 0.5}`).Is("capped", "false").
		Is("expires_at", described.Get("expires_at").Time().Add(30*time.Minute).Format(time.RFC3339))
	agent.OK("extend_environment_lifetime", `{"project_id": "demo", "hours": 100}`).Is("capped", "true").Has("summary", "max_ttl").
		Is("expires_at", created.Add(2*time.Hour).Format(time.RFC3339))
	agent.OK("remove_expired_environments", inDemo).Is("total", "0")
	agent.Fails("INVALID_ARGUMENT", "remove_expired_environments", `{"project_id": "demo", "confirm": [%q]}`, described.Get("environment_id").Str)

	agent.OK("teardown_environment", tearDown).Is("verdict", "PASS")
	p.Edit("greenroom.yaml", "ttl: 1h", "ttl: 5s")
	web := up(agent).Is("verdict", "PASS").Get("evidence.items.0.detail").Str
	_ = agent.Close()
	rig.Eventually(t, "it ends with no Greenroom running", func() bool { return strings.Contains(rig.Ask(t, web, "", ""), "no answer") })
	agent = p.Connect(allowedAll)
	rig.Eventually(t, "it is seen to have expired", func() bool { return agent.OK("describe_environment", inDemo).Get("state").Str == "expired" })
	agent.OK("read_service_logs", inDemo).Is("lines.0.text", "listening")
	plan := agent.OK("remove_expired_environments", inDemo).Is("total", "1").Is("removed", "[]")
	agent.OK("remove_expired_environments", `{"project_id": "demo", "confirm": %s}`, plan.Get("confirm_with").Raw).Is("removed", plan.Get("confirm_with").Raw)
	agent.OK("inspect_environments", `{"project_id": "demo", "scope": "machine"}`).Is("total", "0")
	agent.OK("inspect_goldens", inDemo).Is("goldens.0.branches", "0")
}

// marked returns a manifest whose processes can be found by a word.
func marked(service string) (manifest, mark string) {
	mark = "mark-" + rand.Text()
	return "name: demo\ndatabase: {seed: seed.sql}\nservices:\n  web: " + strings.ReplaceAll(service, "MARK", mark) + "\n", mark
}

func nothingIsLeft(t *testing.T, p *rig.Project, agent *rig.Agent, mark string) {
	t.Helper()
	agent.OK("inspect_environments", `{"project_id": "demo", "scope": "machine"}`).Is("total", "0")
	agent.OK("inspect_goldens", inDemo).Is("goldens.0.branches", "0")
	equal(t, "the processes left", rig.Mentioning(t, mark), []rig.Process{})
	mounts, _ := os.ReadFile("/proc/self/mountinfo")
	equal(t, "a mount is left", strings.Contains(string(mounts), p.Home), false)
	folders, _ := filepath.Glob(filepath.Join(p.Home, "state", "runtimes", "native", "env-*", "*"))
	equal(t, "the files left", folders, nil)
}

func TestAfterAKillAtAnyMomentTheNextTeardownLeavesNothing(t *testing.T) {
	manifest, mark := marked(`{build: "date > built", command: puppet MARK}`)
	p, agent := withServices(t, manifest)
	prepare(agent, "refresh").Is("verdict", "PASS")
	timed := func(command string) time.Duration {
		began := time.Now()
		succeeds(t, p.Run(command, "--allow", "all"))
		return time.Since(began)
	}
	_, _ = timed("up"), timed("down") // these start the golden's server
	took := map[string]time.Duration{"up": timed("up"), "down": timed("down")}
	const moments = 6
	for command, whole := range took {
		for moment := range moments {
			if p.Write("edit", fmt.Sprint(moment)); command == "down" {
				timed("up")
			}
			cmd := p.Command(command, "--allow", "all")
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			kill := time.AfterFunc(whole*time.Duration(moment+1)/(moments+1), func() { _ = cmd.Process.Kill() })
			_, _ = cmd.Wait(), kill.Stop()
			agent.OK("teardown_environment", tearDown).Is("verdict", "PASS")
			nothingIsLeft(t, p, agent, mark)
		}
	}
}

func TestAStartThatIsCancelledOrTornDownLeavesNothing(t *testing.T) {
	manifest, mark := marked(`{build: "sleep 600; echo MARK", command: puppet}`)
	p, agent := withServices(t, strings.Replace(manifest, "sleep 600", "echo building; sleep 600", 1))
	prepare(agent, "refresh").Is("verdict", "PASS")
	for _, stop := range []string{"cancel_rehearsal_run", "teardown_environment"} {
		run := agent.OK("start_environment", inDemo)
		rig.Eventually(t, "it is building", func() bool { return strings.Contains(agent.Call("read_service_logs", inDemo).Raw, "building") })
		agent.OK("describe_environment", inDemo).Is("state", "starting").Is("verdict", "INCONCLUSIVE")
		if stop == "teardown_environment" {
			ended(agent, agent.OK(stop, tearDown)).Is("verdict", "PASS")
		} else {
			agent.OK(stop, `{"project_id": "demo", "run_id": %q}`, run.Get("run_id").Str)
		}
		ended(agent, run).Is("verdict", "INCONCLUSIVE")
		nothingIsLeft(t, p, agent, mark)
	}
}
