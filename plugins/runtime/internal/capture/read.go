package capture

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const (
	folder   = "messages"
	suffix   = ".jsonl"
	mostRead = 100
)

// Read returns the newest messages in dir that fit, from any process. A Limit of 0 is the most, 100.
func Read(ctx context.Context, dir string, req *runtime.MessagesRequest) (*runtime.Messages, error) {
	dir = filepath.Join(dir, folder)
	deadline, seen := time.Now().Add(req.Wait), req.After
	for {
		ids, err := list(dir)
		if err != nil {
			return nil, err
		}
		found, err := gather(dir, slices.DeleteFunc(slices.Clone(ids), func(id int64) bool { return id <= seen }), req)
		if err != nil || found.Total > 0 || !time.Now().Before(deadline) {
			return found, err
		}
		if len(ids) > 0 {
			seen = max(seen, ids[len(ids)-1])
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(min(25*time.Millisecond, time.Until(deadline))):
		}
	}
}

func gather(dir string, ids []int64, req *runtime.MessagesRequest) (*runtime.Messages, error) {
	found, limit := &runtime.Messages{}, min(cmp.Or(req.Limit, mostRead), mostRead)
	for _, id := range slices.Backward(ids) {
		var m *runtime.Message
		if len(found.Messages) < limit {
			m = new(runtime.Message)
		}
		fits, err := load(file(dir, id), req.To, m)
		if err != nil {
			return nil, err
		}
		if fits {
			found.Total++
		}
		if fits && m != nil {
			found.Messages = append(found.Messages, *m)
		}
	}
	return found, nil
}

// encode puts the recipients on a line before the message, so that a search by them reads no body.
func encode(m *runtime.Message) ([]byte, error) {
	var out bytes.Buffer
	lines := json.NewEncoder(&out)
	lines.SetEscapeHTML(false)
	err := errors.Join(lines.Encode(m.To), lines.Encode(m))
	return out.Bytes(), err
}

// load reports whether a file's message is to someone, and if so reads it into m, unless that is nil.
// One that was pruned meanwhile, or that a power cut left short, is to nobody.
func load(path, to string, m *runtime.Message) (bool, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer f.Close()
	lines := json.NewDecoder(io.LimitReader(f, mostBytes))
	var recipients []string
	fits := lines.Decode(&recipients) == nil &&
		(to == "" || slices.ContainsFunc(recipients, func(r string) bool { return sameRecipient(r, to) }))
	return fits && (m == nil || lines.Decode(m) == nil), nil
}

// sameRecipient overlooks a display name, letter case, a channel's # and how a number is spaced.
func sameRecipient(kept, asked string) bool {
	plain := func(s string) string {
		s = strings.TrimPrefix(strings.TrimPrefix(bare(s), "#"), "whatsapp:")
		if strings.Trim(s, "+0123456789 -().") == "" {
			return digitsOf(s)
		}
		return s
	}
	return strings.EqualFold(plain(kept), plain(asked))
}

func file(dir string, id int64) string { return filepath.Join(dir, strconv.FormatInt(id, 10)+suffix) }

// list returns the ids that are kept, in order.
func list(dir string) ([]int64, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var ids []int64
	for _, e := range entries {
		name, ours := strings.CutSuffix(e.Name(), suffix)
		if id, err := strconv.ParseInt(name, 10, 64); ours && err == nil {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return ids, nil
}
