package logs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Read gives the end of one of a Book's logs, or of all. It works from any process.
func Read(dir string, req *runtime.LogsRequest) (*runtime.Logs, error) {
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	found := &runtime.Logs{}
	for _, file := range files {
		name := strings.TrimSuffix(file.Name(), filepath.Ext(file.Name()))
		if slices.Contains(found.Names, name) {
			continue
		}
		found.Names = append(found.Names, name)
		if req.Name != "" && req.Name != name {
			continue
		}
		path := filepath.Join(dir, name)
		_, err := os.Stat(path + dropped)
		found.Dropped = found.Dropped || err == nil
		for text := range strings.Lines(kept(path)) {
			if line, ok := parse(name, text); ok && line.At.After(req.After) {
				found.Lines = append(found.Lines, line)
			}
		}
	}
	slices.SortStableFunc(found.Lines, func(a, b runtime.Line) int { return a.At.Compare(b.At) })
	found.Total = len(found.Lines)
	if req.Tail > 0 {
		found.Lines = found.Lines[max(0, found.Total-req.Tail):]
	}
	return found, nil
}

// kept reads the newer file first. If that has become the older meanwhile, it is not given twice.
func kept(path string) string {
	newer, _ := os.ReadFile(path + current)
	old, _ := os.ReadFile(path + older)
	if strings.HasPrefix(string(old), string(newer)) {
		return string(old)
	}
	return string(old) + string(newer)
}

func parse(name, text string) (runtime.Line, bool) {
	text, whole := strings.CutSuffix(text, "\n")
	fields := strings.SplitN(text, " ", 4)
	at, err := strconv.ParseInt(fields[0], 10, 64)
	if !whole || err != nil || len(fields) < 4 {
		return runtime.Line{}, false
	}
	return runtime.Line{
		Name: name, At: time.Unix(0, at), Stream: strings.ToValidUTF8(fields[1], ""),
		Cut: fields[2] == "true", Text: strings.ToValidUTF8(fields[3], "\uFFFD"),
	}, true
}
