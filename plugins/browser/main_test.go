package main

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
	"github.com/greenroom-dev/greenroom/proto/sdk/plugintest"
)

func TestMain(m *testing.M) { plugintest.Main(m, main) }

func wantUnavailable(t *testing.T, err error, cause, fix string) {
	t.Helper()
	var got *sdk.Error
	if !errors.As(err, &got) || got.Reason != sdk.Unavailable || !strings.Contains(got.Message, cause) || !strings.Contains(got.Next, fix) {
		t.Errorf("got %#v, want the cause %q and the fix %q", err, cause, fix)
	}
}

func TestABrowserThatCannotStartGivesTheCauseAndTheFix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-ins are shell scripts")
	}
	temporary := t.TempDir()
	p := plugintest.Start(t, "GREENROOM_BROWSER=/no/such/browser", "TMPDIR="+temporary).Browser()
	_, err := p.Launch(t.Context(), &browser.LaunchRequest{})
	wantUnavailable(t, err, "/no/such/browser", "GREENROOM_BROWSER")

	for said, want := range map[string][2]string{
		"[1:1:FATAL] No usable sandbox! If this is a Debian system": {"sandbox cannot start", "chromium-sandbox"},
		"error while loading shared libraries: libnss3.so":          {"libnss3.so", "Install Chrome"},
	} {
		program := filepath.Join(t.TempDir(), "chrome")
		if err := os.WriteFile(program, []byte("#!/bin/sh\necho '"+said+"' >&2\nexit 1\n"), 0o755); err != nil {
			t.Fatal(err)
		}
		_, err := p.Launch(t.Context(), &browser.LaunchRequest{Program: program})
		wantUnavailable(t, err, want[0], want[1])
	}
	if left, _ := filepath.Glob(filepath.Join(temporary, "greenroom-browser-*")); left != nil {
		t.Errorf("left behind: %v", left)
	}
}
