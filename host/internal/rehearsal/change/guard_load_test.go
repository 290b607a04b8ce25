package change

import (
	"os"
	"reflect"
	"strings"
	"testing"
)

const loaded = `name: demo
services: {web: {command: serve}}
database: {migrations: {dir: migrations, under_load: true}}
load:
  routes: {GET /a: 80, "GET /b/{id}": 20}
  safe_routes: [GET /a, GET /b/*]
  rate: 100
  scenarios: [buy]
  thresholds: {p95: 200ms, p95_increase: 0.2}
`

func onMain(t *testing.T, files ...string) checkout {
	t.Helper()
	c := newCheckout(t)
	for i := 0; i < len(files); i += 2 {
		c.write(files[i], files[i+1])
	}
	c.git("add -A", "commit -qm second", "branch -f main")
	return c
}

func TestAChangeCannotLightenItsOwnLoad(t *testing.T) {
	c := onMain(t, "greenroom.yaml", loaded)
	base := c.loosens("", Options{}).Project
	_, block, _ := strings.Cut(loaded, "true}}\n")
	for _, row := range [][3]string{
		{"rate: 100", "rate: 99", "load.rate"},
		{"rate: 100", "rate: 101\n  scale: 2\n  duration: 2m\n  timeout: 1s", ""},
		{"rate: 100", "rate: 100\n  scale: 0.5\n  duration: 1s\n  concurrency: 1\n  timeout: 1m", "load.scale load.duration load.concurrency load.timeout"},
		{"rate: 100", "rate: 100\n  values: {id: SELECT 1}", "load.values.id"},
		{"p95: 200ms, p95_increase: 0.2", "error_rate: 0.5", "load.thresholds.p95 load.thresholds.error_rate load.thresholds.p95_increase"},
		{"p95: 200ms, p95_increase: 0.2", "p95: 1s, p95_increase: 1", "load.thresholds.p95 load.thresholds.p95_increase"},
		{"p95: 200ms, p95_increase: 0.2", "p95: 1ms, p95_increase: 0, error_rate: 0", ""},
		{": 20}", ": 1}", "load.routes"},
		{": 20}", ": 20, GET /c: 900}", "load.routes"},
		{": 20}", `: 20, "GET /c/{id}": 10}` + "\n  values: {\"GET /c/{id}\": SELECT 1}", ""},
		{`routes: {GET /a: 80, "GET /b/{id}": 20}`, "traffic: access.log", "load.routes"},
		{", GET /b/*]", "]", "load.safe_routes"},
		{"[buy]", "[browse]", "load.scenarios"},
		{"[buy]", "[browse, buy]", ""},
		{", under_load: true", "", "database.migrations.under_load"},
		{block, "", "load"},
	} {
		c.write("greenroom.yaml", strings.Replace(loaded, row[0], row[1], 1))
		change := c.loosens(row[2], Options{})
		if enforced := change.Project; row[2] != "" && (!reflect.DeepEqual(enforced.Load, base.Load) || !enforced.Database.Migrations.UnderLoad) {
			t.Errorf("%s: it enforces %+v", row[2], enforced.Load)
		}
	}
}

func TestAnEditedRecordingIsSentAsTheBaseHasIt(t *testing.T) {
	c := onMain(t, "greenroom.yaml", strings.Replace(loaded, `routes: {GET /a: 80, "GET /b/{id}": 20}`, "traffic: access.log", 1), "access.log", "heavy")
	c.write("access.log", "light")
	for allowed, want := range map[bool]string{false: "heavy", true: "light"} {
		r := &Rehearsal{Change: c.loosens("load.traffic", Options{AllowLoosening: allowed})}
		enforced, err := r.withBaseTraffic(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		if sent, err := os.ReadFile(enforced.Path(enforced.Load.Traffic)); string(sent) != want || !r.selected(loadCheck()) {
			t.Errorf("allowed %t: it sends %q, %v", allowed, sent, err)
		}
		r.release()
	}
}
