// Demo shows an MCP client searching and calling examples/shop through Greenroom, making a golden of its production,
// rehearsing a migration on it, and running the shop there.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/term"

	"github.com/greenroom-dev/greenroom/host/e2e/shop"
)

func main() {
	bin := flag.String("bin", "bin", "the `folder` that holds greenroom and its plugins")
	source := flag.String("shop", "examples/shop", "the shop's source `folder`")
	flag.Parse()

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	out := transcript{out: os.Stdout, styled: term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == ""}
	err := run(ctx, *bin, *source, out)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "demo:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, bin, shopSource string, out transcript) error {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Minute)
	defer cancel()
	scratch, err := os.MkdirTemp("", "greenroom-demo-")
	if err != nil {
		return err
	}
	defer remove(scratch)

	stage, err := shop.Source(shopSource).Open(ctx, "0", 1000)
	if err != nil {
		return err
	}
	defer stage.Close()
	server, key, err := newProject(ctx, bin, shopSource, scratch, stage)
	if err != nil {
		return err
	}
	original, err := customer(ctx, stage, stage.ProductionURL)
	if err != nil {
		return err
	}
	a, err := connect(ctx, server, out, append(original, key, stage.Postgres.Password)...)
	if err != nil {
		return err
	}
	defer a.session.Close()

	fmt.Fprintf(out.out, "\nThe shop is at %s, and an MCP client is connected to `greenroom mcp`.\n", stage.URL)
	fmt.Fprintln(out.out, "→ is a tool call, ← its result in brief, and ? a question for the person.")
	lacks := lacksForSeal(ctx, server)
	for i, step := range script(lacks == "") {
		if step.title != "" {
			out.title(step.title)
		}
		if err := a.perform(ctx, step); err != nil {
			return fmt.Errorf("step %d, %s: %w", i+1, step.tool, err)
		}
	}
	if err := compare(ctx, stage, server, original, out); err != nil {
		return err
	}
	if lacks != "" {
		fmt.Fprintln(out.out, "\nThe shop was not run sealed, since this machine cannot do that yet:", lacks)
	}
	fmt.Fprintln(out.out, "\nTo try your own API: `make install`, then `greenroom init` and `greenroom connect CLIENT` in its checkout.")
	return nil
}

// remove tries more than once: a golden's server stops when its folder goes, and may write to it until then.
func remove(scratch string) {
	for try := 0; os.RemoveAll(scratch) != nil && try < 50; try++ {
		time.Sleep(100 * time.Millisecond)
	}
}
