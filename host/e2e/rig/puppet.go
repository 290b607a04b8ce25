package rig

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

var buildPuppet = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(Root(), ".cache", "puppet", "bin")
	cmd := exec.Command("go", "build", "-o", filepath.Join(dir, "puppet"), "./host/e2e/rig/puppet")
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building the puppet: %w\n%s", err, out)
	}
	return dir, nil
})

// Sealed readies a project to run services, with the program puppet on its PATH. Its environments are removed when the test ends.
func (p *Project) Sealed() *Project {
	p.t.Helper()
	if runtime.GOOS != "linux" {
		p.t.Skip("the native runtime needs Linux")
	}
	dir, err := buildPuppet()
	if err != nil {
		p.t.Fatal(err)
	}
	p.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	p.t.Cleanup(func() {
		entries, _ := filepath.Glob(filepath.Join(p.Home, "state", "environments", "*.json"))
		for _, entry := range entries {
			p.Run("down", "--allow", "all", strings.TrimSuffix(filepath.Base(entry), ".json"))
		}
	})
	return p
}

// Ask gives a puppet at a URL one thing to do, and returns its answer or why there was none.
func Ask(tb testing.TB, base, action, argument string) string {
	tb.Helper()
	request, err := http.NewRequestWithContext(tb.Context(), http.MethodGet, base+"/"+action+"?q="+url.QueryEscape(argument), nil)
	if err != nil {
		tb.Fatal(err)
	}
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "no answer: " + err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return string(body)
}
