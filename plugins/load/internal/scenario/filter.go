package scenario

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"runtime/metrics"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/itchyny/gojq"
	"github.com/tidwall/gjson"
)

const (
	timeLimit   = 5 * time.Second
	memoryLimit = 1 << 30
	// watchEvery is how often a filter that is still running is held to those limits.
	watchEvery = 10 * time.Millisecond
)

var (
	errStopped = errors.New("the filter ran past a limit")
	errTooLong = errors.New("the answer has more than 1 MiB")
)

// because ends a failure's name. jq's own errors quote values, so they are never passed on.
func because(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, errStopped), errors.Is(err, errTooLong):
		return " (" + err.Error() + ")"
	}
	return " (the filter failed)"
}

type filter struct {
	name string
	code *gojq.Code
	// path has the steps of a plain path, each a name or an index.
	path  [][]string
	limit time.Duration
	// stopped says that it has run past a limit. It is not run again, or it would take the generator's time for each arrival.
	stopped atomic.Bool
}

var (
	plainPath = regexp.MustCompile(`^(\.|(\.[A-Za-z_]\w*|\.\[\d{1,9}\])(\.[A-Za-z_]\w*|\[\d{1,9}\]){0,15})$`)
	plainStep = regexp.MustCompile(`\.(\w+)|\[(\d+)\]`)
)

// compileFilter gives it no environment, no further input and no modules.
func compileFilter(source string) (*filter, error) {
	f := &filter{name: fmt.Sprintf("%.80s", source), limit: timeLimit}
	query, err := gojq.Parse(source)
	if err == nil {
		f.code, err = gojq.Compile(query, gojq.WithVariables([]string{"$status", "$headers", "$vars"}))
	}
	if err != nil {
		return nil, errors.New("a filter does not compile")
	}
	if plainPath.MatchString(source) {
		f.path = append([][]string{}, plainStep.FindAllStringSubmatch(source, -1)...)
	}
	return f, nil
}

// follow walks a plain path without decoding, so that an object keeps its order, as in a chain. It gives up where jq would fail.
func (f *filter) follow(value gjson.Result) ([]byte, bool) {
	if f.path == nil {
		return nil, false
	}
	for _, step := range f.path {
		switch name, parent := step[1], value; {
		case value.Type == gjson.Null:
		case name != "" && value.IsObject():
			value = gjson.Result{}
			for key, member := range parent.ForEach {
				if key.Str == name {
					value = member // the last of a repeated name wins
				}
			}
		case name == "" && value.IsArray():
			index, _ := strconv.Atoi(step[2]) // it may have leading zeros
			value = value.Get(strconv.Itoa(index))
		default:
			return nil, false
		}
	}
	if value.Type == gjson.Null {
		return []byte("null"), true
	}
	out := jsontext.Value(value.Raw)
	return out, out.Compact(lenient...) == nil
}

// run returns no outputs with an error.
func (f *filter) run(input any, variables ...any) (outputs [][]byte, err error) {
	if f.stopped.Load() {
		return nil, errStopped
	}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer time.AfterFunc(watchEvery, func() { f.watch(ctx, cancel) }).Stop()
	for results, size := f.code.RunWithContext(ctx, input, variables...), 0; ; {
		result, more := results.Next()
		err, failed := result.(error)
		if halt, halted := errors.AsType[*gojq.HaltError](err); !more || halted && halt.Value() == nil {
			return outputs, nil
		}
		if ctx.Err() != nil {
			f.stopped.Store(true)
			return nil, errStopped
		}
		if failed {
			return nil, err
		}
		output, _ := gojq.Marshal(result) // it encodes whatever a filter can give
		if size += len(output); size > 4*maxValue {
			f.stopped.Store(true)
			return nil, errStopped
		}
		outputs = append(outputs, output)
	}
}

// watch counts its own ticks, so that time in which the whole process stood still is not held against a filter.
func (f *filter) watch(ctx context.Context, stop func()) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	defer stop()
	for range f.limit / watchEvery {
		if metrics.Read(heap); ctx.Err() != nil || heap[0].Value.Uint64() > memoryLimit {
			return
		}
		time.Sleep(watchEvery)
	}
}

// decode keeps a number's digits.
func decode(valid []byte) (value any) {
	decoder := json.NewDecoder(bytes.NewReader(valid))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // what nests too deeply is null
	return value
}

// join returns one output as it is, and any other number of them as a list.
func join(outputs [][]byte) []byte {
	if len(outputs) == 1 {
		return outputs[0]
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(outputs, []byte(",")))
}
