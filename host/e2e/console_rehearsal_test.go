package e2e

import (
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
	"github.com/greenroom-dev/greenroom/host/internal/project"
)

func TestARunsLocksAreDrawnForAPersonAndInTheFileWithNoValue(t *testing.T) {
	p := pullRequest(t, withLedger)
	p.Trust()
	b := openConsole(t, p)
	contains(t, b.get("rehearsals"), "No rehearsal yet")
	contains(t, b.get("goldens"), "No golden yet")

	p.Write("migrations/002_index.sql", "CREATE INDEX ON entries (amount) WHERE memo <> 'a literal';\nUPDATE entries SET amount = memo::int;\n")
	file := filepath.Join(p.Home, "out", "ci.html")
	out := p.Run("ci", "--allow", "all", "--json", "--html", file)
	exits(t, out, 1)
	id := regexp.MustCompile(`reh_\w+`).FindString(out.Stdout)
	contains(t, b.get("rehearsals"), `href="rehearsals/`+id, "The whole change", "FAIL")
	pages := map[string]string{"the page": b.get("rehearsals/" + id), "the file": fileAt(t, file)}
	for _, page := range pages {
		contains(t, page, "Lock timeline", "public.entries", "Statement 1 takes it", "at 80000000 rows", "migrations/002_index.sql:2", "22P02")
	}
	rig.NoLeak(t, pages, "a literal", "seeded memo", "invalid input syntax")
	equal(t, "what the file would load or run", regexp.MustCompile(`<(script|link|img|iframe)|(src|href)=|url\(|@import`).FindString(pages["the file"]), "")
	contains(t, pages["the file"], `http-equiv="Content-Security-Policy"`)
	read := p.Connect(allowingAll()).OK("get_rehearsal_run", `{"project_id": "demo", "run_id": %q}`, id)
	rig.NoLeak(t, map[string]string{"the tool's result": read.Raw, "the command's": out.Stdout}, `"figures"`, `"strength"`)

	exits(t, p.Run("golden", "refresh"), 0)
	contains(t, b.post("masking", url.Values{"table": {"entries"}}), "public.entries.memo")
	contains(t, b.get("goldens"), "verified", "51 rows", "Retention", "<code>change</code>")

	p.Write("greenroom.yaml", withLedger+"polcy: {}\n")
	exits(t, p.Run("ci", "--html", file), 2)
	contains(t, fileAt(t, file), "INCONCLUSIVE", "polcy")
}

func TestAPersonCancelsAnotherProcesssRunAndSeesOnlyItsOwnFiles(t *testing.T) {
	p, agent := onlyMigrations(t, "", "1_start.sql", "CREATE TABLE things ();")
	p.Write(change, "SELECT pg_sleep(600);")
	b, run := openConsole(t, p), agent.OK("rehearse_migration_safety", inDemo)
	id := run.Get("run_id").Str
	page := b.get("rehearsals/" + id)
	contains(t, page, "<progress", "data-live")
	b.post("rehearsals/cancel", formOn(page))
	ended(agent, run).Is("status", "cancelled")
	contains(t, b.post("rehearsals/cancel", formOn(page)), "INCONCLUSIVE", "cancelled")
	contains(t, b.get("rehearsals/reh_9_absent"), "There is no run")

	evidence := filepath.Join(project.StateOf(filepath.Join(p.Home, "state"), p.Dir).Checkout, "evidence")
	for name, content := range map[string]string{
		id + "/last.png": "its picture", "other/last.png": "another's",
		id + "/report.json": `{"workflows": [{"name": "buy", "status": "failed", "attempts": [{"steps": [{"action": "click Pay"}],
			"sessions": [{"screenshot": "last.png", "console": ["<b>boom</b>"], "failed_requests": [{"method": "GET", "url": "/cart", "status": 500}]}]}]}]}`,
	} {
		equal(t, "making the folder", os.MkdirAll(filepath.Dir(filepath.Join(evidence, name)), 0o700), nil)
		equal(t, "writing "+name, os.WriteFile(filepath.Join(evidence, name), []byte(content), 0o600), nil)
	}
	shots := "rehearsals/" + id + "/screenshots/"
	contains(t, b.get("rehearsals/"+id), "click Pay", "&lt;b&gt;boom", "GET /cart: 500", `src="`+shots+`last.png"`)
	equal(t, "the screenshot", b.get(shots+"last.png"), "its picture")
	for _, path := range []string{shots + "report.json", shots + "..%2Fother%2Flast.png", "rehearsals/other/screenshots/last.png"} {
		status, _ := b.try(http.MethodGet, path, nil)
		equal(t, "the status of "+path, status, http.StatusNotFound)
	}
}

func TestTheConsoleShowsAnEnvironmentWithItsCallsAndMailAndRemovesIt(t *testing.T) {
	p, agent := withServices(t, onePuppet+"egress:\n  rules: [{host: \"email.*.amazonaws.com\", mode: capture}]\n")
	p.Trust()
	b := openConsole(t, p)
	contains(t, b.get("egress"), "No environment is running", "email.*.amazonaws.com")
	contains(t, b.get("messages"), "No environment is running")
	up(agent).Is("verdict", "PASS")
	web, markup := urlOf(agent, "web"), `<script>alert(1)</script><p>Your code is 481516.</p>`
	rig.Ask(t, web, "fetch", "https://email.eu-west-1.amazonaws.com/?"+url.Values{
		"Action": {"SendEmail"}, "Source": {"shop@example.test"}, "Destination.ToAddresses.member.1": {"ann@example.test"},
		"Message.Subject.Data": {"<b>Confirm</b>"}, "Message.Body.Html.Data": {markup},
	}.Encode())
	contains(t, b.get("egress"), "Latest decisions", "email.eu-west-1.amazonaws.com:443", "rule 1")
	contains(t, b.get("messages"), `href="messages/1"`, "&lt;b&gt;Confirm", "481516")
	contains(t, b.get("messages?to=bob@example.test"), "No message")
	mail := b.get("messages/1")
	contains(t, mail, `sandbox="" src="messages/1/html"`)
	equal(t, "the mail's markup is in the page", strings.Contains(mail, "<script>alert") || strings.Contains(mail, "<b>"), false)
	equal(t, "the framed mail", b.get("messages/1/html"), markup)
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, b.root.JoinPath("messages/1/html").String(), nil)
	framed, err := b.client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer framed.Body.Close()
	contains(t, framed.Header.Get("Content-Security-Policy"), "sandbox; default-src 'none'", "frame-ancestors 'self'")

	contains(t, b.get("environments"), web, "running")
	page := b.post("environments/extend", url.Values{"hours": {"168"}})
	contains(t, page, "less than you asked for")
	contains(t, b.post("environments/teardown", formOn(page)), "Nothing runs for")
}
