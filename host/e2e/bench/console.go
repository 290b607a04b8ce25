package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/creack/pty"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/store"
)

const (
	fewRows, manyRows = 1_000, 100_000
	pageTurns         = 100
)

// A shownConsole is one that runs, with a client that is signed in.
type shownConsole struct {
	rows   int
	client *http.Client
	root   *url.URL
}

func (b *bench) measureConsole(ctx context.Context) ([]row, error) {
	var consoles []*shownConsole
	for _, rows := range []int{fewRows, manyRows} {
		c, stop, err := b.startConsole(ctx, rows)
		if err != nil {
			return nil, err
		}
		defer stop()
		consoles = append(consoles, c)
	}
	var rows []row
	for _, page := range []struct{ name, path, want string }{
		{"history", "history", "/things/"},
		{"history's 5xx", "history?status=5xx", "/things/"},
		{"a search that finds nothing", "history?q=absent", "run matches"},
		{"activity", "activity", "send_request"},
	} {
		took := samples{}
		for turn := range pageTurns {
			for _, c := range rotated(consoles, turn) {
				if err := took.time(fmt.Sprint(c.rows), func() error { return c.get(ctx, page.path, page.want) }); err != nil {
					return nil, err
				}
			}
		}
		few := took.median(fmt.Sprint(fewRows))
		rows = append(rows, row{
			name: "console, 100,000 rows: " + page.name, unit: "ms", ours: took.median(fmt.Sprint(manyRows)),
			peer: few, mode: "1,000 rows", target: "twice that", limit: 2 * few,
		})
	}
	far := samples{}
	err := far.time("all", func() error { return consoles[1].get(ctx, "history?q=absent&far=1", "No run matches") })
	rows[0].note = fmt.Sprintf("Of 100,000 sends the store keeps %d runs, and every audit row.", store.KeptRuns)
	rows[2].note = fmt.Sprintf("It looks at the newest 1,000. \"Look further back\" searches them all, in %.0f ms.", far.median("all"))
	return rows, err
}

func (b *bench) startConsole(ctx context.Context, rows int) (c *shownConsole, stop func(), err error) {
	s := &server{dir: filepath.Join(b.dir, fmt.Sprint("console-", rows)), command: []string{filepath.Join(b.bin, "greenroom")}}
	err = errors.Join(os.MkdirAll(s.dir, 0o755), os.WriteFile(filepath.Join(s.dir, "greenroom.yaml"), []byte("name: bench\n"), 0o644))
	checkout, errLinks := filepath.EvalSymlinks(s.dir)
	if err := errors.Join(err, errLinks); err != nil {
		return nil, nil, err
	}
	if err := fillHistory(project.StateOf(filepath.Join(s.dir, "state"), checkout).Checkout, rows); err != nil {
		return nil, nil, err
	}
	cmd := s.commandFor(ctx, "console")
	terminal, err := pty.Start(cmd)
	if err != nil {
		return nil, nil, err
	}
	stop = func() { _, _, _ = cmd.Process.Kill(), cmd.Wait(), terminal.Close() } // it has nothing to save
	line, _ := bufio.NewReader(terminal).ReadString('\n')                        // a line with no link is reported below
	jar, _ := cookiejar.New(nil)                                                 // it has no options to refuse
	c = &shownConsole{rows: rows, client: &http.Client{Jar: jar}, root: &url.URL{}}
	if err := c.get(ctx, regexp.MustCompile(`http://[\w.:/?=]+`).FindString(line), "Approvals"); err != nil {
		stop()
		return nil, nil, fmt.Errorf("the console printed %q: %w", line, err)
	}
	return c, stop, nil
}

// get follows a link from the last page. They are all at the console's root.
func (c *shownConsole) get(ctx context.Context, link, want string) error {
	at, err := c.root.Parse(link)
	if err != nil {
		return err
	}
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, at.String(), nil) // it has been parsed
	response, err := c.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	c.root = response.Request.URL
	page, err := io.ReadAll(response.Body)
	if err == nil && !strings.Contains(string(page), want) {
		err = fmt.Errorf("%s does not have %q", at.Path, want)
	}
	return err
}

// fillHistory stores sends of about 1 KB, each with its audit row. One in twenty has failed.
func fillHistory(dir string, rows int) error {
	db, body := store.Open(dir), strings.Repeat(callBody, 8)
	err := os.MkdirAll(dir, 0o700)
	for first := 0; first < rows && err == nil; first += fewRows {
		calls := make([]store.Activity, fewRows)
		err = db.Update(func(tx *store.Tx) error {
			for i := range calls {
				status, path := http.StatusOK, fmt.Sprint("/things/", first+i)
				if i%20 == 0 {
					status = http.StatusBadGateway
				}
				run := &store.Run{
					Method: http.MethodGet, Status: &status, At: time.Now(), Source: "mcp", SourceDetail: "bench send_request", Environment: "local",
					EndpointID: "api:getThing", URL: "http://127.0.0.1" + path, Path: path, Request: []byte("{}"), BodyPrefix: body,
				}
				if err := tx.AddRun(run); err != nil {
					return err
				}
				calls[i] = store.Activity{At: run.At, Client: "bench", Name: "send_request", Outcome: "ok", Run: run.ID}
			}
			return nil
		})
		db.Audit(calls...)
	}
	return errors.Join(err, db.Flush())
}
