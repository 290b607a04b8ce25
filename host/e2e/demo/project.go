package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/e2e/shop"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest/pgtest"
)

const migrations = "db/migrations"

// Unlike the shop's own manifest, this one asks before a send and has a secret.
const manifest = `name: shop
providers:
  shop:
    kind: openapi
    source: openapi.yaml
    url: %s
    service: web
    secrets: [apiKey]
    settings: {headers: {X-Api-Key: "{{apiKey}}"}}
environments:
  local:
    vars: {apiKey: {secret: "env:SHOP_API_KEY"}}
  rehearsal:
    vars: {apiKey: placeholder}
`

// manifestFor adds all that the shop's own manifest has from its database on, but for the build: the project gets the program, and no source.
func manifestFor(shopSource, url string) ([]byte, error) {
	own, err := os.ReadFile(filepath.Join(shopSource, "greenroom.yaml"))
	_, rest, _ := bytes.Cut(own, []byte("\ndatabase:"))
	rest = regexp.MustCompile(`(?m)^ +build: .*\n`).ReplaceAll(rest, nil)
	return fmt.Appendf(nil, manifest+"database:%s", url, rest), err
}

// newProject returns the command that serves a new project, and the key that only it is given.
func newProject(ctx context.Context, bin, shopSource, scratch string, stage *shop.Stage) (server *exec.Cmd, key string, err error) {
	spec, err := os.ReadFile(filepath.Join(shopSource, "openapi.yaml"))
	if err != nil {
		return nil, "", err
	}
	written, err := manifestFor(shopSource, stage.URL)
	if err != nil {
		return nil, "", err
	}
	dir := filepath.Join(scratch, "shop")
	greenroom, err := filepath.Abs(filepath.Join(bin, "greenroom"))
	err = errors.Join(err,
		os.Mkdir(dir, 0o755),
		os.CopyFS(filepath.Join(dir, migrations), os.DirFS(filepath.Join(shopSource, migrations))),
		shop.Source(shopSource).Build(ctx, filepath.Join(dir, "bin", "shop")),
		os.WriteFile(filepath.Join(dir, "openapi.yaml"), spec, 0o644),
		os.WriteFile(filepath.Join(dir, "greenroom.yaml"), written, 0o644),
	)
	key = rand.Text()
	server = exec.CommandContext(ctx, greenroom, "mcp")
	server.Dir, server.Stderr = dir, os.Stderr
	server.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + scratch, "GREENROOM_HOME=" + filepath.Join(scratch, "state"), "SHOP_API_KEY=" + key,
		"PRODUCTION_DATABASE_URL=" + stage.ProductionURL, pgtest.BinVariable + "=" + stage.Postgres.Bin,
	}
	return server, key, err
}

// lacksForSeal returns doctor's advice where the machine cannot run services, or "".
func lacksForSeal(ctx context.Context, server *exec.Cmd) string {
	cmd := exec.CommandContext(ctx, server.Path, "doctor", "--json")
	cmd.Dir, cmd.Env = server.Dir, server.Env
	out, _ := cmd.Output() // its status is about the whole project
	return gjson.GetBytes(out, `checks.#(name%"runtime*")#|#(status=="fail").fix`).Str
}
