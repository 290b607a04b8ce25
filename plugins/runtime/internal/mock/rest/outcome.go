package rest

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/greenroom-dev/greenroom/plugins/runtime/internal/mock/shape"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// An outcome is the response that a call is given.
type outcome struct {
	status int
	// mediaType is "" where there is no body.
	mediaType string
	schema    *shape.Schema
	// example is the response's own, or shape.None.
	example any
}

func newOutcome(status int, documented *protocol.Outcome) outcome {
	o := outcome{status: status, example: shape.None{}}
	if documented == nil || len(documented.Bodies) == 0 || status == http.StatusNoContent || status == http.StatusNotModified {
		return o
	}
	body := documented.Bodies[max(0, slices.IndexFunc(documented.Bodies, func(b protocol.Content) bool { return isJSON(b.MediaType) }))]
	o.mediaType, o.schema = body.MediaType, shape.Parse(body.Schema)
	if strings.Contains(o.mediaType, "*") {
		o.mediaType = "application/json"
	}
	var example any
	if shape.Decode(body.Example, &example) == nil && example != nil {
		o.example = example
	}
	return o
}

func documented(e *protocol.Endpoint, status string) *protocol.Outcome {
	if i := slices.IndexFunc(e.Outcomes, func(o protocol.Outcome) bool { return o.Status == status }); i >= 0 {
		return &e.Outcomes[i]
	}
	return nil
}

// success returns an endpoint's plainest good outcome.
func success(e *protocol.Endpoint, created bool) outcome {
	statuses := []string{"200", "201", "202", "203", "204", "205", "206", "207", "2XX", "302", "301", "303", "307", "308"}
	if created {
		statuses[0], statuses[1] = "201", "200"
	}
	for _, status := range statuses {
		if o := documented(e, status); o != nil {
			code, _ := strconv.Atoi(status)
			return newOutcome(cmp.Or(code, http.StatusOK), o)
		}
	}
	return newOutcome(http.StatusOK, documented(e, "default"))
}

// failure returns the outcome whose body describes an error of this status, or failing that another of the caller's errors.
func failure(e *protocol.Endpoint, status int) *protocol.Outcome {
	for _, name := range []string{strconv.Itoa(status), "4XX", "default", "404", "400", "422"} {
		// Where default is all that there is, it is the success.
		if o := documented(e, name); o != nil && len(o.Bodies) > 0 && (name != "default" || len(e.Outcomes) > 1) {
			return o
		}
	}
	return nil
}

func (c *call) problem(status int, message string) answer {
	o := newOutcome(status, cmp.Or(failure(c.endpoint, status), failure(c.routes.typical, status)))
	if o.schema == nil || !isJSON(o.mediaType) {
		return outcome{status: status, mediaType: "application/json"}.with(map[string]any{"message": message})
	}
	// The example of another status would tell of another error.
	if own := documented(c.endpoint, strconv.Itoa(status)); own == nil || len(own.Bodies) == 0 {
		o.example = shape.None{}
	}
	return o.with(c.schemas.Make(o.schema, o.example, shape.Wish{At: c.started, Status: status, Message: message}))
}

// with encodes a body. Of a media type other than JSON, only text can be written.
func (o outcome) with(value any) answer {
	reply := answer{status: o.status, header: http.Header{}}
	if o.status/100 == 3 {
		reply.header.Set("Location", "https://mock.example/")
	}
	if o.mediaType == "" {
		return reply
	}
	reply.header.Set("Content-Type", o.mediaType)
	if !isJSON(o.mediaType) {
		reply.body = []byte(shape.Text(value))
	} else if text, err := json.Marshal(value); err == nil {
		reply.body = text
	}
	return reply
}
