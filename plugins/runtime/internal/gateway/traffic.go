package gateway

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const (
	maxRecent  = 1000
	maxTallies = 1000
	// spareTallies are for NoCredential, which fails a rehearsal and so should name its host.
	spareTallies = 200
)

// ReadTraffic reads the log in dir, from any process, with at most tail of the last decisions.
func ReadTraffic(dir string, tail int) (*runtime.Traffic, error) {
	s, err := readSummary(filepath.Join(dir, journalName))
	if err != nil {
		return nil, unreadableLog(err)
	}
	// The log keeps a tally that corrections have emptied, since the limit counts it.
	s.tallies = slices.DeleteFunc(s.tallies, func(tally runtime.Tally) bool { return tally.Count == 0 })
	return s.traffic(tail), nil
}

func unreadableLog(cause error) error {
	return &sdk.Error{
		Reason:  sdk.Unavailable,
		Message: "what the environment tried to reach is unknown, since the gateway's log cannot be read: " + cause.Error(),
		Next:    "Check that the disk has room, then tear the environment down and start it again.",
	}
}

func readSummary(path string) (*summary, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseSummary(data)
}

func parseSummary(data []byte) (*summary, error) {
	first, rest, whole := bytes.Cut(data, []byte("\n"))
	if !whole || data[0] == spoiled {
		return nil, errors.New("a decision could not be written to it")
	}
	var before runtime.Traffic
	if err := json.Unmarshal(first, &before); err != nil {
		return nil, err
	}
	s := &summary{recent: before.Recent}
	for _, tally := range before.Tallies {
		s.count(tally)
	}
	// A last line with no end is still being written, so its client has no answer yet.
	for line := range bytes.Lines(rest[:bytes.LastIndexByte(rest, '\n')+1]) {
		var e entry
		if err := json.Unmarshal(line, &e); err != nil {
			return nil, err
		}
		s.add(e)
	}
	return s, nil
}

// A summary counts every decision, and keeps the last ones.
type summary struct {
	tallies []runtime.Tally
	// index finds a tally by all but its count.
	index  map[runtime.Tally]int
	recent []runtime.Decision
}

func (s *summary) add(e entry) {
	s.count(tallyOf(e.Decision, e.Count))
	if e.Was == nil {
		s.recent = append(s.recent[max(len(s.recent)+1-maxRecent, 0):], e.Decision)
		return
	}
	s.count(tallyOf(*e.Was, -e.Count))
	for i, d := range slices.Backward(s.recent) {
		if d == *e.Was {
			s.recent[i] = e.Decision
			return
		}
	}
}

func tallyOf(d runtime.Decision, count int64) runtime.Tally {
	return runtime.Tally{Host: d.Host, Port: d.Port, Protocol: d.Protocol, Mode: d.Mode, Reason: d.Reason, Count: count}
}

// count drops the host and port of a tally past the limit, and never its mode or its reason.
func (s *summary) count(key runtime.Tally) {
	count, limit := key.Count, maxTallies
	key.Count = 0
	if key.Reason == runtime.NoCredential {
		limit += spareTallies
	}
	if _, known := s.index[key]; !known && len(s.tallies) >= limit {
		key.Host, key.Port = "", 0
	}
	i, known := s.index[key]
	if !known {
		if s.index == nil {
			s.index = map[runtime.Tally]int{}
		}
		i = len(s.tallies)
		s.index[key], s.tallies = i, append(s.tallies, key)
	}
	s.tallies[i].Count += count
}

func (s *summary) traffic(tail int) *runtime.Traffic {
	return &runtime.Traffic{Tallies: s.tallies, Recent: s.recent[len(s.recent)-min(max(tail, 0), len(s.recent)):]}
}
