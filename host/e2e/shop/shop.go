// Package shop builds and runs examples/shop and its stand-in production, for the tests, the demo and the bench.
package shop

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest/pgtest"
)

// A Source is the folder of the shop's code.
type Source string

// Start runs the shop on a database, which may be empty. Port "0" is any free one.
func (s Source) Start(ctx context.Context, databaseURL, port string) (url string, stop func(), err error) {
	dir, err := os.MkdirTemp("", "shop-")
	if err != nil {
		return "", nil, err
	}
	defer os.RemoveAll(dir) // a running program does not need its file
	binary := filepath.Join(dir, "shop")
	if err := s.Build(ctx, binary); err != nil {
		return "", nil, err
	}
	return Run(ctx, binary, databaseURL, port)
}

// Build writes the shop's program to an absolute path.
func (s Source) Build(ctx context.Context, binary string) error {
	if out, err := exec.CommandContext(ctx, "go", "build", "-C", string(s), "-o", binary).CombinedOutput(); err != nil {
		return fmt.Errorf("building the shop: %w\n%s", err, out)
	}
	return nil
}

// Run is Start for a program that has been built.
func Run(ctx context.Context, binary, databaseURL, port string) (url string, stop func(), err error) {
	cmd := exec.CommandContext(ctx, binary)
	cmd.Env, cmd.Stderr = []string{"PORT=" + port, "DATABASE_URL=" + databaseURL}, os.Stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return "", nil, fmt.Errorf("starting the shop: %w", err)
	}
	stop = func() {
		_ = cmd.Process.Kill() // it has nothing to save
		_ = cmd.Wait()
	}
	line, _ := bufio.NewReader(stdout).ReadString('\n')
	_, url, ok := strings.Cut(strings.TrimSpace(line), "listening on ")
	if !ok {
		stop()
		return "", nil, errors.New("the shop did not start")
	}
	return url, stop, nil
}

// Fill puts invented users, and twice as many orders, in an empty database.
func (s Source) Fill(ctx context.Context, server *pgtest.Server, database string, users int) error {
	cmd := exec.CommandContext(ctx, "go", "run", "-C", string(s), "./production", "-users", fmt.Sprint(users))
	cmd.Stderr = os.Stderr
	script, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	_, err = server.Run(ctx, database, script)
	_ = script.Close() // if psql stopped early, this ends the generator
	if err := errors.Join(err, cmd.Wait()); err != nil {
		return fmt.Errorf("filling the stand-in production: %w", err)
	}
	return nil
}

// A Stage is a running shop with no orders yet, beside a stand-in for its production, on one throwaway server.
type Stage struct {
	URL           string
	ProductionURL string
	Postgres      *pgtest.Server

	stopShop func()
}

// Open makes a Stage whose production has so many users.
func (s Source) Open(ctx context.Context, port string, users int) (*Stage, error) {
	server, err := pgtest.Launch(ctx)
	if err != nil {
		return nil, err
	}
	stage := &Stage{Postgres: server, ProductionURL: server.URL("production")}
	if err = errors.Join(server.Create(ctx, "shop"), server.Create(ctx, "production")); err == nil {
		err = s.Fill(ctx, server, "production", users)
	}
	if err == nil {
		stage.URL, stage.stopShop, err = s.Start(ctx, server.URL("shop"), port)
	}
	if err != nil {
		server.Stop()
		return nil, err
	}
	return stage, nil
}

// Close stops it, and deletes both databases.
func (s *Stage) Close() {
	s.stopShop()
	s.Postgres.Stop()
}
