package seal

import (
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func TestAManifestGetsTheRuntimeThatCanRunIt(t *testing.T) {
	for _, c := range []struct{ manifest, kind, unfit string }{
		{"services: {a: {command: x}}", native, ""},
		{"services: {a: {command: x, image: node}}", native, ""},
		{"services: {a: {dockerfile: Dockerfile}}", docker, ""},
		{"services: {a: {command: x}, b: {image: redis}}", docker, "the service a has no image"},
		{"services: {a: {command: x}, b: {image: redis}}\nruntime: {image: node}", docker, ""},
		{"services: {b: {image: redis}}\nruntime: {kind: native}", native, "the service b has no command"},
		{"database: {migrations: {command: x}}\nruntime: {kind: docker}", docker, "the database's command has no image"},
	} {
		p, err := project.Parse("/project/greenroom.yaml", []byte("name: n\n"+c.manifest))
		if err != nil {
			t.Fatal(err)
		}
		kind, _ := Likely(p)
		err = (&Runtime{Kind: kind, Traits: runtime.Traits{Images: kind == docker}}).Fits(p)
		if kind != c.kind || (err == nil) != (c.unfit == "") || err != nil && !strings.Contains(err.Error(), c.unfit) {
			t.Errorf("%s\ngets %s with %v, want %s with %q", c.manifest, kind, err, c.kind, c.unfit)
		}
	}
}
