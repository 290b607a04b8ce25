package e2e

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

// Each script in testdata/scripts reads like a terminal session. $SHOP is the
// example shop's URL, and `exits N ARGS` runs greenroom and checks its status.
func TestScripts(t *testing.T) {
	t.Parallel()
	bin, shop := rig.Bin(t), rig.Shop(t)
	testscript.Run(t, testscript.Params{
		Dir: filepath.Join("testdata", "scripts"),
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("HOME", filepath.Join(env.WorkDir, ".home"))
			env.Setenv("GREENROOM_KEYCHAIN", "file")
			env.Setenv("GREENROOM_APPROVAL_WAIT", "0s")
			env.Setenv("DOCKER_HOST", "unix://"+filepath.Join(env.WorkDir, "no-engine"))
			env.Setenv("SHOP", shop)
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": func(ts *testscript.TestScript, _ bool, args []string) {
				got := "exit status 0"
				if err := ts.Exec("greenroom", args[1:]...); err != nil {
					got = err.Error()
				}
				if want, _ := strconv.Atoi(args[0]); got != "exit status "+strconv.Itoa(want) {
					ts.Fatalf("got %s, want %d", got, want)
				}
			},
		},
	})
}
