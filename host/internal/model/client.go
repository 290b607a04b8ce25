package model

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

const (
	mostAnswer = 1 << 20
	// framing allows for the tokens that a server puts around the messages.
	framing = 512
)

// A Client calls one model. It is safe for concurrent use.
type Client struct {
	Endpoint

	settings    *Settings
	key         string
	byVariables bool
	// renamedLimit is set once the server has asked for max_completion_tokens. That is not
	// tried first, because some servers ignore it silently and then write without a limit.
	renamedLimit atomic.Bool
}

// A Reply is untrusted text.
type Reply struct {
	Text string
	// Counted is what the call took from the cap, also where it failed.
	Counted Usage
}

// Complete makes one completion, if the cap has room for the worst that it could use.
func (c *Client) Complete(ctx context.Context, p Prompt, timeout time.Duration) (Reply, error) {
	renamed := c.renamedLimit.Load()
	body, err := c.encode(p, renamed)
	if err != nil {
		return Reply{}, err
	}
	reply := Reply{Counted: Usage{int64(len(body)) + framing, p.MaxTokens}} // no token is shorter than a byte
	settle, err := c.reserve(reply.Counted)
	if err != nil {
		return Reply{}, err
	}
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	got, err := c.post(limited, body)
	if err == nil && c.API == OpenAI && !renamed && got.says("max_completion_tokens") && !got.ranOut() {
		c.renamedLimit.Store(true)
		body, _ = c.encode(p, true) // it has been encoded once
		got, err = c.post(limited, body)
	}
	if used, known := got.usage(c.API); known && settle(used) == nil { // if that fails, the reservation stands
		reply.Counted = used
	}
	switch {
	case ctx.Err() != nil:
		return reply, ctx.Err()
	case errors.Is(err, context.DeadlineExceeded):
		return reply, fault.ModelSilent.New("there was no answer from %s in %s", c.URL, timeout)
	case err != nil:
		return reply, fault.ModelSilent.New("there was no answer from %s: %s", c.URL, c.quote(err.Error()))
	}
	var complete bool
	if reply.Text, complete = c.API.answer(got.body); complete && got.status == http.StatusOK || got.ranOut() {
		return reply, nil
	}
	return reply, c.failure(got)
}

// A response is what came of a request, which may be nothing.
type response struct {
	// reached says that there was a connection, and so that the request may have arrived.
	reached    bool
	status     int
	retryAfter string
	body       gjson.Result
}

func (c *Client) post(ctx context.Context, body []byte) (response, error) {
	var reached atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { reached.Store(true) }})
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.URL, bytes.NewReader(body))
	if err != nil {
		return response{}, err
	}
	req.Header = c.API.headers(c.key)
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return response{reached: reached.Load()}, failed.Err
	}
	defer resp.Body.Close()
	got := response{reached: true, status: resp.StatusCode, retryAfter: resp.Header.Get("Retry-After")}
	data, err := io.ReadAll(io.LimitReader(resp.Body, mostAnswer))
	if gjson.ValidBytes(data) {
		got.body = gjson.ParseBytes(data)
	}
	return got, err
}

// usage is known where it is reported, and is none where the request was not sent or was turned away.
func (r response) usage(api API) (used Usage, known bool) {
	if !r.reached || r.status >= 300 && r.status < 500 && r.status != http.StatusRequestTimeout && !r.ranOut() {
		return Usage{}, true
	}
	return api.usage(r.body)
}

func (r response) says(phrase string) bool {
	return r.status == http.StatusBadRequest && strings.Contains(r.complaint().message, phrase)
}

// ranOut recognises how OpenAI reports a reasoning model that had no tokens left for its answer. It did run.
func (r response) ranOut() bool { return r.says("model output limit was reached") }

// quote makes a server's words fit to show.
func (c *Client) quote(words string) string {
	return text.Line(c.settings.redactor.String(text.Clean(words)), 300)
}
