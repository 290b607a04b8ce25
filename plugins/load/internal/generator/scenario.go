package generator

import (
	"bytes"
	"net/http"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/load/internal/scenario"
	"github.com/greenroom-dev/greenroom/plugins/load/internal/tally"
	"github.com/greenroom-dev/greenroom/plugins/load/internal/wire"
	"github.com/greenroom-dev/greenroom/proto/sdk/load"
)

// A courier carries the requests of one arrival at a scenario.
type courier struct {
	*worker

	steps []*step
	// late is how long the arrival waited for its turn, which counts against its first request.
	late   time.Duration
	paused time.Duration
}

// play makes one arrival's journey by its script. Its pauses do not count in its time.
func (w *worker) play(j *journey, due time.Duration) tally.Outcome {
	c := &courier{worker: w, steps: j.steps, late: w.now() - due}
	failure := j.script.Play(c)
	w.answer.Keep = 0
	return tally.Outcome{Due: due + c.paused, Ended: w.now(), Failure: failure}
}

func (c *courier) Send(step int, request *load.Request, keep int, judge func(*scenario.Answer) load.Failure) load.Failure {
	encoded, err := wire.Encode(request)
	if err != nil {
		return load.Failure{Cause: load.Unmet, Where: ": " + err.Error()}
	}
	c.answer.Keep = keep
	o := c.send(c.steps[step].target, encoded, c.now()-c.late)
	if c.late = 0; c.answered {
		// One that came too late is still read, so that a teardown can remove what it made.
		if failure := judge(c.heardAnswer()); !o.Failed() {
			o.Failure = failure
		}
	}
	c.book.AddRequest(c.steps[step].line, o)
	return o.Failure
}

func (c *courier) heardAnswer() *scenario.Answer {
	header := &c.answer.Header
	mediaType := bytes.TrimSuffix(header.ContentType(), []byte("; charset=utf-8"))
	answer := &scenario.Answer{Status: c.answer.Status, Body: c.answer.Body, Plain: string(mediaType) == "application/json" && len(header.ContentEncoding()) == 0}
	for range header.Cookies() {
		answer.SetsCookies = true
	}
	answer.Header = func() http.Header {
		header.SetNoDefaultContentType(true)
		all := http.Header{}
		for name, value := range header.All() {
			all.Add(string(name), string(value))
		}
		return all
	}
	return answer
}

func (c *courier) Pause(length time.Duration) {
	began := c.now()
	select {
	case <-c.cancelled:
	case <-time.After(length):
	}
	c.paused += c.now() - began
}
