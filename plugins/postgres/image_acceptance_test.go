//go:build acceptance

package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/greenroom-dev/greenroom/containers/podmantest"
	"github.com/greenroom-dev/greenroom/plugins/postgres/internal/lock"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest"
)

const image = "postgres:local"

// A dock is an engine with an image of Postgres, on a machine that seems to have none.
type dock struct {
	*podmantest.Engine

	version int
}

func (d dock) plugin(t *testing.T, ref database.Ref, env ...string) *keeper {
	t.Helper()
	process := plugintest.Start(t, slices.Concat(d.Env, []string{"GREENROOM_POSTGRES_BIN=" + t.TempDir()}, env)...)
	return &keeper{Plugin: process.Database(), t: t, process: process, ref: ref, engine: database.Engine{Version: d.version}, image: image}
}

func (d dock) containers(t *testing.T) []container.Summary {
	t.Helper()
	return must(d.ContainerList(t.Context(), client.ContainerListOptions{All: true})).Items
}

func (d dock) volumes(t *testing.T) (names []string) {
	t.Helper()
	for _, volume := range must(d.VolumeList(t.Context(), client.VolumeListOptions{})).Items {
		names = append(names, volume.Name)
	}
	return names
}

func (k *keeper) awaitIdleStop() {
	k.t.Helper()
	eventually(k.t, "the idle server stops", func() bool {
		k.check(nil, os.Chtimes(k.path("server.lock"), time.Time{}, time.Now().Add(-time.Hour)))
		return !lock.Held(k.path("server.lock"))
	})
}

func TestGoldensInAnImage(t *testing.T) {
	local := start(t)
	d := dock{podmantest.Start(t), local.engine.Version}
	d.MakePostgres(t, image, local.engine.Bin)
	d.Make(t, "shell:1", podmantest.Image{Shell: true})
	must(d.VolumeCreate(t.Context(), client.VolumeCreateOptions{Name: "theirs"}))
	bare := func(t *testing.T) {
		t.Helper()
		eventually(t, "only another's volume is left", func() bool { return len(d.containers(t)) == 0 && slices.Equal(d.volumes(t), []string{"theirs"}) })
	}

	t.Run("each lack has its cause and fix", func(t *testing.T) {
		k := d.plugin(t, local.ref)
		found := must(k.Engines(t.Context(), &database.EnginesRequest{Image: image})).Engines[0]
		if found.Release != local.engine.Release || found.Image == "" || found.FreeBytes <= 0 {
			t.Errorf("found %+v", found)
		}
		for want, req := range map[string]database.EnginesRequest{
			"has no postgres": {Image: "shell:1"}, "does not have the image": {Image: "localhost/absent:1"}, "not an image's name": {Image: "A B", Pull: true},
		} {
			_, err := k.Engines(t.Context(), &req)
			refusal(t, err, want)
		}
		_, err := d.plugin(t, local.ref, "DOCKER_HOST=unix://"+filepath.Join(t.TempDir(), "none")).Engines(t.Context(), &database.EnginesRequest{Image: image})
		refusal(t, err, "does not answer")
		bare(t)
	})

	t.Run("a killed draft leaves nothing", func(t *testing.T) {
		k := d.plugin(t, local.ref)
		expect(t, k.draft().URL, "SELECT 1", "1")
		k.process.Stop()
		bare(t)
	})

	t.Run("a golden outlasts its server and its image, and is removed whole", func(t *testing.T) {
		k := d.plugin(t, local.ref).build(users + "CREATE EXTENSION citext;")
		sealed := k.list()[0].Bytes
		branch := k.branch("b").URL
		run(t, branch, "SET synchronous_commit = on; DELETE FROM users WHERE id = 1")
		eventually(t, "the size has the branch", func() bool { return sealed > 20<<20 && k.list()[0].Bytes > sealed+5<<20 })
		expect(t, pull(t, k.publish()).branch("b").URL, "SELECT count(*) FROM users", "3")

		running := d.containers(t)
		host := must(d.ContainerInspect(t.Context(), running[0].ID, client.ContainerInspectOptions{})).Container.HostConfig
		if len(running) != 1 || host.NetworkMode != "none" || host.LogConfig.Type != "none" || len(d.volumes(t)) != 2 {
			t.Errorf("%d containers, with the network %s, the log %s and the volumes %s", len(running), host.NetworkMode, host.LogConfig.Type, d.volumes(t))
		}
		must(d.ContainerKill(t.Context(), running[0].ID, client.ContainerKillOptions{}))
		eventually(t, "the supervisor has ended", func() bool { return !lock.Held(k.path("server.lock")) })
		expect(t, k.branch("b").URL, "SELECT count(*) FROM users", "2")

		k.awaitIdleStop()
		eventually(t, "its container is gone", func() bool { return len(d.containers(t)) == 0 })
		must(d.ImageRemove(t.Context(), image, client.ImageRemoveOptions{}))
		must(d.ImageTag(t.Context(), client.ImageTagOptions{Source: "shell:1", Target: image}))
		_, err := k.Branch(t.Context(), &database.BranchRequest{Golden: k.ref, Name: "b"})
		refusal(t, err, "has no postgres")
		d.MakePostgres(t, image, local.engine.Bin)
		k.branch("b")
		expect(t, branch, "SELECT count(*) FROM users", "2")

		k.check(k.Drop(t.Context(), &database.DropRequest{Golden: k.ref, Name: "b"}))
		k.check(nil, k.remove())
		bare(t)
	})

	t.Run("a volume or a folder that is deleted by hand takes the other with it", func(t *testing.T) {
		k := d.plugin(t, local.ref).build(users)
		k.awaitIdleStop()
		k.check(nil, os.RemoveAll(k.path()))
		k.build(users).awaitIdleStop()
		ours := slices.DeleteFunc(d.volumes(t), func(name string) bool { return name == "theirs" })
		if len(ours) != 1 {
			t.Fatalf("the volumes are %s", ours)
		}
		must(d.VolumeRemove(t.Context(), ours[0], client.VolumeRemoveOptions{Force: true}))
		_, err := k.Branch(t.Context(), &database.BranchRequest{Golden: k.ref, Name: "b"})
		if refusal(t, err, "does not have the golden's volume"); len(k.list()) > 0 {
			t.Error("a golden with no data is listed")
		}
		k.check(nil, k.remove())
		bare(t)
	})
}
