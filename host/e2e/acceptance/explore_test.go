//go:build acceptance && linux

package acceptance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

const mazeManifest = `name: demo
services:
  web: {command: maze}
browser: {timeout: 30s}
explore:
  clean: {goal: Book a room, until: See you soon, start: /clean/, values: {Voucher: SPRING}, slow: 1m} # kept
  lost: {goal: Adopt a llama, until: Adopted, start: /clean/, slow: 1m}
  rough: {goal: Book a room, until: See you soon, start: /rough/, slow: 250ms}
  vain: {goal: Book a room, until: Rooms, start: /clean/}
`

func TestEachKindOfFrictionIsFoundWhereItIsSeededAndNowhereElse(t *testing.T) {
	need(t, "chromium")
	bin := filepath.Join(rig.Root(), ".cache", "maze", "bin")
	run(t, rig.Root(), nil, "go", "build", "-o", filepath.Join(bin, "maze"), "./host/e2e/acceptance/testdata/maze")
	p := rig.NewProject(t, mazeManifest).Sealed()
	p.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	p.Trust()
	agent := p.Connect(rig.Client{})
	explore := func(goals string) rig.Result {
		return agent.Ended("demo", agent.OK("explore_for_friction", `{"project_id": "demo", "seed": 7, "goals": [%s]}`, goals))
	}
	explore(`"clean"`).Is("verdict", "INCONCLUSIVE")
	agent.Fails("NOT_FOUND", "explore_for_friction", `{"project_id": "demo", "goals": ["none"]}`)
	agent.Ended("demo", agent.OK("start_environment", `{"project_id": "demo"}`)).Is("verdict", "PASS")

	explore(`"clean", "lost", "vain"`).Is("verdict", "INCONCLUSIVE").Has("summary", "vain has no result").Has("summary", "Reached 1 of 3 goals, with the seed 7").
		Is("frictions.items.#.kind", `["goal_unreached"]`).Is("frictions.items.0.goals", `["lost"]`).Has(`evidence.items.#(kind=="workflow").detail`, "Reserve")

	explore(`"rough"`).Is("verdict", "PASS").Is("findings.total", "0").
		Is(`frictions.items.#(kind!="slow_response")#.kind`, `["goal_unreached","dead_end","no_effect","no_effect","revisit","unnamed_control"]`).
		Is(`frictions.items.#(kind=="dead_end").control`, `link "Book a suite"`).Is(`frictions.items.#(kind=="revisit").page`, "/rough/slow").
		Is(`frictions.items.#(what%"*GET /rough/slow").kind`, "slow_response")

	if out := p.Run("explore", "rough", "--save", "never"); out.Status != 1 || p.Read("greenroom.yaml") != mazeManifest {
		t.Errorf("a goal that was not reached: %+v", out)
	}
	out := p.Run("explore", "clean", "--save", "booking", "--json")
	if saved := p.Read("greenroom.yaml"); gjson.Get(out.Stdout, "saved").Str != "booking" || !strings.HasPrefix(saved, mazeManifest) || strings.Contains(saved, "About") {
		t.Fatalf("%+v\n%s", out, saved)
	}
	p.Trust()
	p.Run("up")
	if out := p.Run("workflows", "booking"); out.Status != 0 {
		t.Errorf("the saved workflow: %+v", out)
	}
}
