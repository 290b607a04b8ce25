package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/e2e/shop"
	"github.com/greenroom-dev/greenroom/proto/sdk/database"
)

const shopServices = "services: {web: {command: bin/shop, port: 8080, health: /healthz}}\n"

func (b *bench) measureEnvironments(ctx context.Context) (rows []row, err error) {
	err = b.inYard(ctx, b.users, func(y *yard) error {
		y.project.checkout = filepath.Join(y.project.dir, "shop") // sealed code must not see its home
		binary := filepath.Join(y.project.checkout, "bin", "shop")
		err := errors.Join(
			shop.Source(b.shop).Build(ctx, binary),
			os.WriteFile(filepath.Join(y.project.checkout, "greenroom.yaml"), []byte(goldenManifest+shopServices), 0o644),
			os.Rename(filepath.Join(y.project.dir, "migrations"), filepath.Join(y.project.checkout, "migrations")),
			y.git(ctx, "init", "-qb", "main"), y.git(ctx, "add", "-A"), y.git(ctx, "commit", "-qm", "the shop"),
		)
		if err != nil {
			return err
		}
		made, err := y.refresh(ctx)
		if err == nil {
			rows, err = y.timeEnvironments(ctx, database.Ref{Home: y.home(), ID: made.version}, binary, b.starts)
		}
		return err
	})
	return rows, err
}

func (y *yard) timeEnvironments(ctx context.Context, golden database.Ref, binary string, turns int) ([]row, error) {
	watcher, err := y.watcher(ctx, golden)
	if err != nil {
		return nil, err
	}
	took := samples{}
	for range turns {
		// The arguments are worked out in order.
		err := errors.Join(
			y.awaitSpare(ctx, watcher.AdminURL),
			took.time("own", func() error { return startAlone(ctx, binary, watcher.URL) }),
			took.time("up", func() error { _, err := y.project.passes(ctx, y.project.checkout, "up"); return err }),
			y.awaitSpare(ctx, watcher.AdminURL),
			took.time("down", func() error { _, err := y.project.passes(ctx, y.project.checkout, "down"); return err }),
		)
		if err != nil {
			return nil, err
		}
	}
	if err := took.time("five", func() error { return y.fiveSideBySide(ctx) }); err != nil {
		return nil, err
	}
	own, up := took.median("own"), took.median("up")
	return []row{
		{
			name: "up, from a built checkout", unit: "ms", ours: up, peer: own, mode: "the shop alone", target: "the peer's, and 1 s", limit: own + 1000,
			note: fmt.Sprintf("With a spare ready. Five branches, started in a row on one port, called and removed, took %.1f s: four of them waited for a copy.", took.median("five")/1000),
		},
		{name: "down", unit: "ms", ours: took.median("down"), peer: up, mode: "up", target: "half of up", limit: up / 2},
	}, nil
}

func startAlone(ctx context.Context, binary, databaseURL string) error {
	url, stop, err := shop.Run(ctx, binary, databaseURL, "0")
	if err != nil {
		return err
	}
	defer func() { go stop() }() // that is no part of its start
	return answers(ctx, url+"/healthz")
}

func (y *yard) fiveSideBySide(ctx context.Context) (err error) {
	var urls []string
	for i := range 5 {
		dir := filepath.Join(filepath.Dir(y.project.checkout), fmt.Sprint("branch-", i))
		if err := y.git(ctx, "worktree", "add", "-q", dir); err != nil {
			return err
		}
		defer func() {
			_, errDown := y.project.passes(context.WithoutCancel(ctx), dir, "down")
			err = errors.Join(err, errDown)
		}()
		result, err := y.project.passes(ctx, dir, "up")
		if err != nil {
			return err
		}
		urls = append(urls, result.Get("evidence.items.0.detail").Str)
	}
	for _, url := range urls {
		err = errors.Join(err, answers(ctx, url+"/orders/1"))
	}
	return err
}

// passes runs a command whose verdict must be PASS.
func (s *server) passes(ctx context.Context, dir string, args ...string) (gjson.Result, error) {
	out, err := s.commandFor(ctx, append(args, "-C", dir, "--json", "--allow", "all")...).Output()
	if err != nil {
		err = fmt.Errorf("greenroom %s: %w: %.2000s", strings.Join(args, " "), err, out)
	}
	return gjson.ParseBytes(out), err
}

func (y *yard) git(ctx context.Context, args ...string) error {
	out, err := exec.CommandContext(ctx, "git", append([]string{"-C", y.project.checkout, "-c", "user.name=bench", "-c", "user.email=bench@example.com"}, args...)...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, out)
	}
	return nil
}

func answers(ctx context.Context, url string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s answered %s", url, response.Status)
	}
	return nil
}
