//go:build acceptance

package acceptance

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

const giteaConfig = `RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[1]s
ROOT_URL = http://127.0.0.1:%[1]s/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
%[3]s
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[repository]
DISABLE_MIGRATIONS = true
[mirror]
ENABLED = false
[cron.update_checker]
ENABLED = false
[proxy]
PROXY_ENABLED = true
PROXY_URL = %[2]s
PROXY_HOSTS = **
[webhook]
ALLOWED_HOST_LIST = loopback
PROXY_URL = %[2]s
PROXY_HOSTS = **
[log]
LEVEL = Warn
`

// startGitea runs an empty Gitea that can reach nothing, with these database settings, and returns its URL and an administrator's password.
func startGitea(t *testing.T, database string) (address, password string) {
	t.Helper()
	installed := filepath.Join(rig.Root(), ".cache", "gitea", "bin", "gitea")
	need(t, installed, "git")
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		t.Errorf("Gitea tried to reach %s", r.Host)
		w.WriteHeader(http.StatusForbidden)
	}))
	t.Cleanup(proxy.Close)
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(free.Addr().String())

	// Gitea refuses root, so root runs it as nobody: from a copy, since nobody may not be let into the checkout.
	home := t.TempDir()
	binary, config := filepath.Join(home, "gitea"), filepath.Join(home, "app.ini")
	run(t, home, nil, "cp", installed, binary)
	err = errors.Join(free.Close(), os.WriteFile(config, fmt.Appendf(nil, giteaConfig, port, proxy.URL, database), 0o600))
	var user *syscall.Credential
	if os.Geteuid() == 0 {
		const nobody = 65534
		user = &syscall.Credential{Uid: nobody, Gid: nobody}
		err = errors.Join(err, os.Chmod(filepath.Dir(home), 0o711), os.Chown(home, nobody, nobody), os.Chown(config, nobody, nobody))
	}
	if err != nil {
		t.Fatal(err)
	}
	var log rig.Buffer
	gitea := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(t.Context(), binary, append([]string{"--work-path", home, "--config", config}, args...)...)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = home, []string{"HOME=" + home, "USER=gitea", "PATH=" + os.Getenv("PATH")}, &log, &log
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: user}
		return cmd
	}
	password = "a-test-password"
	server := gitea("web")
	err = errors.Join(
		gitea("migrate").Run(),
		gitea("admin", "user", "create", "--admin", "--username", "ada", "--password", password, "--email", "ada@brindlemail.net", "--must-change-password=false").Run(),
		server.Start(),
	)
	if err != nil {
		t.Fatalf("starting Gitea: %v\n%s", err, &log)
	}
	ended, end := context.WithCancel(context.Background())
	go func() { _ = server.Wait(); end() }()
	t.Cleanup(func() { <-ended.Done() })
	address = "http://127.0.0.1:" + port
	rig.Eventually(t, "Gitea answers", func() bool {
		if ended.Err() != nil {
			t.Fatalf("Gitea ended:\n%s", &log)
		}
		request, _ := http.NewRequestWithContext(ended, http.MethodGet, address+"/api/healthz", nil)
		response, err := http.DefaultClient.Do(request)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
	return address, password
}

func TestPlannedChainsPassAgainstGitea(t *testing.T) {
	address, password := startGitea(t, "DB_TYPE = sqlite3\nSQLITE_JOURNAL_MODE = WAL")
	agent := agentOf(t, `providers:
  gitea: {kind: openapi, source: %q, url: %q, auth: admin}
auth:
  admin: {kind: token, config: {basic: {username: ada, password: %q}}}
`, address+"/swagger.v1.json", address+"/api/v1", password)

	tryPlans(t, agent, "gitea-chosen.txt", 16)
	// Whether a chain passed or not, its teardown left only what was there before.
	agent.Send(`{"endpointId": "gitea:adminSearchUsers", "select": "map(.login)"}`).Is("body", `["ada"]`)
	agent.Send(`{"endpointId": "gitea:adminGetAllOrgs", "select": "length"}`).Is("body", "0")
	agent.Send(`{"endpointId": "gitea:repoSearch", "select": ".data | length"}`).Is("body", "0")

	tryPlans(t, agent, "gitea-random.txt", 10)
}

// tryPlans wants the plans of at least so many of a file's endpoints to pass.
func tryPlans(t *testing.T, agent *rig.Agent, file string, least int) {
	t.Helper()
	list, err := os.ReadFile(filepath.Join("testdata", file))
	if err != nil {
		t.Fatal(err)
	}
	passed, total := 0, 0
	for line := range strings.Lines(string(list)) {
		id := strings.TrimSpace(line)
		if strings.HasPrefix(id, "#") {
			continue
		}
		total++
		if failure := tryPlan(agent, id); failure != "" {
			t.Logf("%s: %.600s", id, failure)
		} else {
			passed++
		}
	}
	t.Logf("%s: %d of %d pass", file, passed, total)
	if passed < least {
		t.Errorf("%s: want at least %d", file, least)
	}
}

// tryPlan saves and runs an endpoint's plan as it comes, and says what went wrong.
func tryPlan(agent *rig.Agent, id string) string {
	plan := agent.OK("plan_prerequisites", `{"endpointId": "gitea:%s"}`, id)
	if unresolved := plan.Get("unresolved"); len(unresolved.Array()) > 0 {
		return "unresolved: " + unresolved.Raw
	}
	agent.OK("save_chain", `{"chain": %s}`, plan.Get("chain").Raw)
	result := agent.OK("run_chain", `{"name": %s}`, plan.Get("chain.name").Raw)
	if result.Get("ok").Bool() && len(result.Get("failures").Array()) == 0 {
		return ""
	}
	return "failed: " + result.Get("failures").Raw
}
