//go:build acceptance

package acceptance

import (
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

func TestTheShopsPagesPassTwentyTimesAndAnOrphanedOrderFails(t *testing.T) {
	p := rig.CloneShop(t, 200)
	agent := p.Connect(rig.Client{})
	run := func(tool string) rig.Result { return agent.Ended("shop", agent.OK(tool, `{"project_id": "shop"}`)) }
	run("start_environment").Is("verdict", "PASS")
	for range 20 {
		run("run_browser_workflows").Is("verdict", "PASS").Is("findings.total", "0")
	}
	run("explore_for_friction").Is("verdict", "PASS").Is("frictions.total", "0")

	p.Write("db/migrations/004_guests.sql", "ALTER TABLE orders ALTER user_id DROP NOT NULL;")
	p.Edit("store.go", "SELECT $1, sku", "SELECT nullif($1::bigint, $1), sku")
	rig.BuildShop(t, p.Dir)
	run("start_environment").Is("verdict", "PASS")
	run("run_browser_workflows").Is("verdict", "FAIL").Is("findings.items.#.rule", `["invariant_violated"]`).Is("findings.items.0.where", "orders_have_a_user")
}
