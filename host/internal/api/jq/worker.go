package jq

import (
	"bytes"
	"encoding/gob"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/itchyny/gojq"

	"github.com/greenroom-dev/greenroom/host/internal/text"
)

const (
	memoryLimit = 512 << 20
	outputLimit = 16 << 20
	countLimit  = 200_000

	// outOfMemory is the worker's exit status at memoryLimit. Go itself exits
	// with it where an allocation or a stack is too large to try.
	outOfMemory = 2
)

type job struct {
	Filter    string
	Input     []byte
	Variables []string
	Values    []jsontext.Value
}

type answer struct {
	Outputs []jsontext.Value
	Error   string
	Stopped bool
}

// Serve is the worker. It returns when in closes, even in the middle of a
// filter, so that it cannot outlive its host.
func Serve(in io.Reader, out io.Writer) {
	runtime.GOMAXPROCS(2) // one for the filter and one for the watch on it
	debug.SetMemoryLimit(memoryLimit * 3 / 4)
	capMemory()
	// After Ctrl-C the host may still have a teardown to run. On Windows an ignored Ctrl-C ends a process too.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	jobs, answers := gob.NewDecoder(in), gob.NewEncoder(out)
	for {
		var j job
		if jobs.Decode(&j) != nil {
			return
		}
		go func() {
			done := make(chan struct{})
			go watchMemory(done)
			a := run(j)
			close(done)
			_ = answers.Encode(a) // a host that is gone also closes in
		}()
	}
}

// watchMemory ends the worker when a filter takes it past memoryLimit.
func watchMemory(done <-chan struct{}) {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for tick := time.Tick(2 * time.Millisecond); ; {
		select {
		case <-done:
			return
		case <-tick:
		}
		if metrics.Read(samples); samples[0].Value.Uint64()-samples[1].Value.Uint64() > memoryLimit {
			os.Exit(outOfMemory)
		}
	}
}

func run(j job) answer {
	code, err := compile(j.Filter, j.Variables)
	inputs := make([]any, 1+len(j.Values))
	for i, encoded := range append([]jsontext.Value{j.Input}, j.Values...) {
		decoder := json.NewDecoder(bytes.NewReader(encoded))
		decoder.UseNumber()
		err = errors.Join(err, decoder.Decode(&inputs[i]))
	}
	if err != nil {
		return answer{Error: err.Error()}
	}
	var a answer
	size := 0
	for results := code.Run(inputs[0], inputs[1:]...); ; {
		result, more := results.Next()
		err, failed := result.(error)
		if halt, halted := errors.AsType[*gojq.HaltError](err); !more || halted && halt.Value() == nil {
			return a
		}
		if failed {
			return answer{Error: text.Line(err.Error(), 300)}
		}
		output, _ := gojq.Marshal(result) // it encodes whatever a filter can give
		if size += len(output); size > outputLimit || len(a.Outputs) == countLimit {
			return answer{Stopped: true, Error: fmt.Sprintf("it gave more than %d MiB or %d values", outputLimit>>20, countLimit)}
		}
		a.Outputs = append(a.Outputs, output)
	}
}
