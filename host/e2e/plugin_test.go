package e2e

import (
	"archive/zip"
	"crypto/hmac"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

const lockFile = ".greenroom/plugins.lock"

// startOwn returns a project that can run Go, and whose provider uses an auth block of this content.
func startOwn(t *testing.T, auth string) (*rig.Project, *rig.Echo) {
	t.Helper()
	p, echo := start(t, "# Our API.\nname: demo\nproviders:\n  echo: {kind: openapi, source: openapi.yaml, url: ECHO, auth: users}\n"+
		"environments:\n  local: {approval: never}\nauth:\n  users: "+auth+"\n")
	for _, name := range []string{"GOCACHE", "GOMODCACHE"} {
		p.Setenv(name, strings.TrimSpace(goTool(t, ".", "env", name)))
	}
	p.Setenv("GOPROXY", "off")
	p.Setenv("GOTOOLCHAIN", "local")
	p.Setenv("PATH", filepath.Join(strings.TrimSpace(goTool(t, ".", "env", "GOROOT")), "bin")+":"+os.Getenv("PATH"))
	return p, echo
}

// goTool runs Go outside the repository's workspace.
func goTool(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", args...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GOWORK=off", "CGO_ENABLED=0")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("go %v: %v\n%s%s", args, err, out, &stderr)
	}
	return string(out)
}

func buildMoody(t *testing.T, version, path string) {
	t.Helper()
	goTool(t, ".", "build", "-trimpath", "-ldflags=-s -w -X main.version="+version, "-o", path, "./testdata/moody")
}

func succeeds(t *testing.T, out rig.Output) string {
	t.Helper()
	if out.Status != 0 {
		t.Fatalf("it exited %d:\n%s%s", out.Status, out.Stdout, out.Stderr)
	}
	return out.Stdout
}

func example() string { return filepath.Join(rig.Root(), "examples", "acme-sso") }

func TestTheExampleProviderIsShortAndWorks(t *testing.T) {
	p, echo := startOwn(t, `{kind: acme-sso, config: {key: {secret: "env:KEY"}}, senders: {alice: {}}}`)
	source, _ := os.ReadFile(filepath.Join(example(), "main.go"))
	equal(t, "it has under 50 lines", strings.Count(string(source), "\n") < 50, true)
	goTool(t, example(), "mod", "download")
	p.Setenv("KEY", "the gateway's key")

	contains(t, succeeds(t, p.Run("plugin", "add", example())), "Pinned acme-sso 1.0.0 for every platform")
	contains(t, p.Read("greenroom.yaml"), "# Our API.\n", "plugins:\n  acme-sso:\n    path: ")
	agent := p.Session(rig.Client{})
	agent.Fails("APPROVAL_REQUIRED", "send_request", listThings).Is("id", "GR-APR-003")
	agent.OK("check_prerequisites", `{"project_id": "demo"}`).Is("verdict", "undetermined")
	for _, child := range rig.Children(t, agent.Server.Process.Pid) {
		contains(t, child.Command, "greenroom-plugin-http")
	}
	p.Trust()
	agent.Send(`{"endpointId": "listThings", "org": "acme"}`).Is("as.tokenOrg", "acme").Has("body", `"X-Acme-Ticket":["****"]`)
	ticket := echo.Last().Headers.Get("X-Acme-Ticket")
	claim := ticket[:strings.LastIndexByte(ticket, ':')]
	mac := hmac.New(sha256.New, []byte("the gateway's key"))
	mac.Write([]byte(claim))
	equal(t, "the ticket", ticket, fmt.Sprintf("%s:%x", claim, mac.Sum(nil)))
	contains(t, succeeds(t, p.Run("plugin", "check")), "matches its pin", "acme-sso, with 1 sender")
	contains(t, succeeds(t, p.Run("plugin", "list")), "auth:acme-sso", "h1:", "auth:oauth2")
}

func TestANewPluginPassesItsTestAndIsPinnedByItsSource(t *testing.T) {
	p, echo := startOwn(t, `{kind: our-sso, config: {url: ECHO/sso, key: k}, senders: {alice: {}}}`)
	echo.Reply("POST /sso", `{"token": "from-our-sso"}`)
	succeeds(t, p.Run("plugin", "new", "auth", "tools/our-sso"))
	equal(t, "a second time", p.Run("plugin", "new", "auth", "tools/our-sso").Status != 0, true)
	folder := filepath.Join(p.Dir, "tools", "our-sso")
	goTool(t, folder, "test", "-trimpath", "./...")
	succeeds(t, p.Run("plugin", "add", "tools/our-sso"))
	goTool(t, folder, "build", "-trimpath") // a binary beside the source is not the source

	// A teammate has the checkout and nothing else.
	p.Setenv("GREENROOM_HOME", t.TempDir())
	p.Session(allowingAll()).Send(listThings)
	equal(t, "the token", bearer(echo), "from-our-sso")

	p.Edit("tools/our-sso/main.go", "Bearer(answer.Token)", `Bearer(answer.Token + "-2")`)
	agent := p.Session(allowingAll())
	agent.Fails("UNSUPPORTED", "send_request", listThings).Is("id", "GR-PLG-003").Has("next", "greenroom plugin add our-sso")
	succeeds(t, p.Run("plugin", "add", "our-sso"))
	agent.Send(listThings)
	equal(t, "the token", bearer(echo), "from-our-sso-2")
}

func TestAPluginFromAModuleIsPinnedByItsSum(t *testing.T) {
	p, echo := startOwn(t, `{kind: acme-sso, config: {key: k}, senders: {alice: {}}}`)
	goTool(t, example(), "mod", "download")
	proxy, cache := t.TempDir(), filepath.Join(strings.TrimSpace(goTool(t, ".", "env", "GOMODCACHE")), "cache", "download")
	versions := filepath.Join(proxy, "acme.example", "sso", "@v")
	source, _ := os.ReadFile(filepath.Join(example(), "main.go"))
	mod, _ := os.ReadFile(filepath.Join(example(), "go.mod"))
	var archive strings.Builder
	files := zip.NewWriter(&archive)
	for name, content := range map[string][]byte{"go.mod": mod, "main.go": source} {
		file, _ := files.Create("acme.example/sso@v1.2.0/" + name)
		_, _ = file.Write(content)
	}
	equal(t, "publishing it", errors.Join(files.Close(), os.MkdirAll(versions, 0o755),
		os.WriteFile(filepath.Join(versions, "v1.2.0.zip"), []byte(archive.String()), 0o644), os.WriteFile(filepath.Join(versions, "v1.2.0.mod"), mod, 0o644),
		os.WriteFile(filepath.Join(versions, "v1.2.0.info"), []byte(`{"Version": "v1.2.0"}`), 0o644)), nil)
	p.Setenv("GOPROXY", "file://"+proxy+",file://"+cache)
	p.Setenv("GOSUMDB", "off")
	p.Setenv("GOFLAGS", "-modcacherw")
	p.Setenv("GOMODCACHE", t.TempDir())

	succeeds(t, p.Run("plugin", "add", "acme.example/sso@v1.2.0", "--env", "ACME_REALM"))
	contains(t, p.Read("greenroom.yaml"), "acme-sso:\n    module: acme.example/sso\n    version: v1.2.0\n    env: [ACME_REALM]\n")
	p.Session(allowingAll()).Send(listThings)
	contains(t, echo.Last().Headers.Get("X-Acme-Ticket"), "alice:")

	p.Edit(lockFile, `"sum": "h1:`, `"sum": "h1:0`)
	p.Session(allowingAll()).Fails("UNSUPPORTED", "send_request", listThings).Is("id", "GR-PLG-003")
}

func TestOneLockFileServesEveryPlatformOfADownload(t *testing.T) {
	p, echo := startOwn(t, "{kind: moody}")
	binary := filepath.Join(t.TempDir(), "moody")
	buildMoody(t, "1", binary)
	echo.Mux.HandleFunc("GET /v1/{file}", func(w http.ResponseWriter, r *http.Request) {
		if r.PathValue("file") == runtime.GOOS+"-"+runtime.GOARCH {
			http.ServeFile(w, r, binary)
		} else {
			fmt.Fprint(w, "the binary for ", r.URL.Path)
		}
	})
	succeeds(t, p.Run("plugin", "add", echo.URL+"/{version}/{os}-{arch}", "--version", "v1"))
	equal(t, "the platforms", gjson.Get(p.Read(lockFile), "plugins.moody.sha256.@keys|@ugly").Raw, `["darwin/amd64","darwin/arm64","linux/amd64","linux/arm64","windows/amd64"]`)
	p.Setenv("GREENROOM_HOME", t.TempDir())
	p.Session(allowingAll()).Send(listThings)

	buildMoody(t, "2", binary)
	p.Session(allowingAll()).Send(listThings)
	equal(t, "the token of the copy that is kept", bearer(echo), "token-v1")
	p.Setenv("GREENROOM_HOME", t.TempDir())
	p.Session(allowingAll()).Fails("UNSUPPORTED", "send_request", listThings).Has("detail", "has the hash")

	before := p.Read("greenroom.yaml") + p.Read(lockFile)
	equal(t, "adding what is no plugin", p.Run("plugin", "add", echo.URL+"/v1/nothing").Status, 3)
	equal(t, "the files after that", p.Read("greenroom.yaml")+p.Read(lockFile), before)
}

func TestTwoProjectsUseTwoVersionsAndAWrongPinIsRefused(t *testing.T) {
	first, echo := startOwn(t, "{kind: moody}")
	second := rig.NewProject(t, first.Read("greenroom.yaml"))
	second.Write("openapi.yaml", rig.EchoSpec)
	second.Env = first.Env
	for version, p := range map[string]*rig.Project{"1": first, "2": second} {
		buildMoody(t, version, filepath.Join(p.Dir, "moody"))
		succeeds(t, p.Run("plugin", "add", "./moody"))
	}
	for version, p := range map[string]*rig.Project{"1": first, "2": second} {
		p.Session(allowingAll()).Send(listThings)
		equal(t, "the token", bearer(echo), "token-v"+version)
	}

	buildMoody(t, "2", filepath.Join(first.Dir, "moody"))
	first.Session(allowingAll()).Fails("UNSUPPORTED", "send_request", listThings).Is("id", "GR-PLG-003").Has("next", "plugin add moody")
	equal(t, "plugin check", first.Run("plugin", "check", "--allow", "all").Status, 1)
	second.Edit(lockFile, `"protocol": 1`, `"protocol": 2`)
	second.Connect(rig.Client{}).Fails("UNSUPPORTED", "list_senders", `{}`).Has("detail", "protocol 2").Has("next", "Upgrade Greenroom")
	second.Write(lockFile, "")
	second.Connect(rig.Client{}).Fails("UNSUPPORTED", "list_senders", `{}`).Is("id", "GR-PLG-005")
	succeeds(t, second.Run("plugin", "add"))
	second.Write(lockFile, "\uFEFF"+strings.ReplaceAll(second.Read(lockFile), "\n", "\r\n"))
	second.Session(allowingAll()).Send(listThings)
}

func TestAPluginThatMisbehavesCostsOneCall(t *testing.T) {
	p, echo := startOwn(t, "{kind: moody, settings: {timeout: 100ms}, senders: {hangs: {}, crashes: {}, forgets: {}, prints: {}, a: {}, b: {}, c: {}}}")
	buildMoody(t, "1", filepath.Join(p.Dir, "moody"))
	succeeds(t, p.Run("plugin", "add", "moody", "--env", "GIVEN"))
	p.Setenv("GIVEN", "-given")
	p.Setenv("WITHHELD", "-withheld")
	agent := p.Session(allowingAll())
	const as = `{"endpointId": "listThings", "sender": %q}`
	for _, c := range []struct{ sender, id, next string }{{"hangs", "GR-PLG-002", "a"}, {"crashes", "GR-PLG-002", "b"}, {"forgets", "GR-AUT-003", "c"}} {
		agent.Fails("SEND_FAILED", "send_request", as, c.sender).Is("id", c.id)
		agent.Send(as, c.next)
	}
	agent.Fails("SEND_FAILED", "send_request", as, "crashes").Has("next", "not sent").Has("next", "`greenroom auth test users --sender crashes`")
	agent.Send(as, "prints")
	equal(t, "requests sent", len(echo.Seen()), 4)
	equal(t, "the token", bearer(echo), "token-v1-given")
	rig.NoLeak(t, everywhere(p, agent), "token-v1")
}
