package main

import (
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/suite"
)

// elsewhere runs the test again as root of new user and mount namespaces, and is true in that run.
// There it can play another kind of machine, and change nothing of this one.
func elsewhere(t *testing.T) bool {
	t.Helper()
	if os.Getenv("ELSEWHERE") != "" {
		return true
	}
	t.Parallel()
	cmd := exec.CommandContext(t.Context(), "/proc/self/exe", "-test.run=^"+t.Name()+"$")
	cmd.Env = []string{"ELSEWHERE=1", "TMPDIR=" + suite.OpenFolder(t)}
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}},
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return false
}

func TestWithoutUserNamespaces(t *testing.T) {
	if !elsewhere(t) {
		return
	}
	if err := os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0); err != nil {
		t.Fatal(err)
	}
	suite.Run(t, suite.Refusing)
}

func TestOnOverlay(t *testing.T) {
	if !elsewhere(t) {
		return
	}
	tmp := os.Getenv("TMPDIR")
	if err := syscall.Mount("tmpfs", tmp, "tmpfs", 0, ""); err != nil {
		t.Fatal(err)
	}
	t.Chdir(tmp)
	for _, dir := range []string{"lower", "upper", "work"} {
		if err := os.Mkdir(dir, 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if err := syscall.Mount("overlay", tmp, "overlay", 0, "userxattr,lowerdir=lower,upperdir=upper,workdir=work"); err != nil {
		t.Fatal(err)
	}
	suite.Run(t, suite.OnOverlay)
}
