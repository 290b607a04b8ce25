package main

import (
	"os"
	"os/exec"
	"path/filepath"
	goruntime "runtime"
	"syscall"
	"testing"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/suite"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest"
)

func TestMain(m *testing.M) {
	if role(os.Args) != nil {
		main()
	}
	suite.ActAsClient()
	plugintest.Main(m, main)
}

func needLinux(t *testing.T) {
	t.Helper()
	if goruntime.GOOS != "linux" {
		t.Skip("the native runtime needs Linux")
	}
}

func TestNative(t *testing.T) {
	needLinux(t)
	t.Parallel()
	suite.Run(t, suite.Common, suite.Local)
}

func TestWithoutRoot(t *testing.T) {
	needLinux(t)
	if os.Geteuid() != 0 {
		t.Skip("TestNative has run without root")
	}
	t.Parallel()
	dir := suite.OpenFolder(t)
	binary := filepath.Join(dir, "runtime.test")
	suite.CopySelf(t, binary)
	cmd := exec.CommandContext(t.Context(), binary, "-test.run=^TestNative$", "-test.timeout=5m")
	cmd.Dir, cmd.Env = dir, []string{"PATH=/usr/bin:/bin"}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: 54321, Gid: 54321}}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
