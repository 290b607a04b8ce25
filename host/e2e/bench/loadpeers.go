package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// runVegeta goes flat out at a rate of 0. Its report is made afterwards, and is not counted.
func (b *bench) runVegeta(ctx context.Context, url string, rate int) (effort, error) {
	results := filepath.Join(b.dir, "vegeta.bin")
	defer os.Remove(results)
	attack := exec.CommandContext(ctx, b.vegeta, "attack", "-output", results, "-max-body", "0",
		"-rate", strconv.Itoa(rate), "-max-workers", strconv.Itoa(connections), "-duration", (b.load / 2).String())
	attack.Stdin, attack.Stderr = strings.NewReader("GET "+url+"\n"), os.Stderr
	if err := attack.Run(); err != nil {
		return effort{}, err
	}
	report, err := exec.CommandContext(ctx, b.vegeta, "report", "-type", "json", results).Output()
	if err == nil && gjson.GetBytes(report, "success").Num != 1 {
		err = fmt.Errorf("requests failed: %.500s", report)
	}
	return effort{requests: gjson.GetBytes(report, "requests").Num, cpu: attack.ProcessState.UserTime() + attack.ProcessState.SystemTime()}, err
}

func (b *bench) runWrk(ctx context.Context, url string) (effort, error) {
	wrk := exec.CommandContext(ctx, "wrk", "-t1", fmt.Sprint("-c", connections), fmt.Sprintf("-d%.0f", b.load.Seconds()/2), url)
	out, err := wrk.Output()
	if err != nil {
		return effort{}, err
	}
	found := regexp.MustCompile(`(\d+) requests in`).FindSubmatch(out)
	if found == nil {
		return effort{}, fmt.Errorf("it printed %.500q", out)
	}
	requests, err := strconv.ParseFloat(string(found[1]), 64)
	return effort{requests: requests, cpu: wrk.ProcessState.UserTime() + wrk.ProcessState.SystemTime()}, err
}
