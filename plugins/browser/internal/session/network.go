package session

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/cdp"
	"github.com/greenroom-dev/greenroom/plugins/browser/internal/proxy"
	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

const maxRequests = 5000

// A request is one that is under way.
type request struct {
	browser.Request

	kind, frame, loader string
	began               time.Time
	// listed is its entry for the next Look, if it has one.
	listed *browser.Request
}

// matters says that its answer may change what the page says.
func (r *request) matters() bool {
	return r.kind == "Document" || r.kind == "XHR" || r.kind == "Fetch" || r.kind == "Script" || r.kind == "Stylesheet"
}

type response struct {
	Status  int
	Headers map[string]string
}

type networkEvent struct {
	RequestID, LoaderID, FrameID, Type, URL string
	Request                                 struct{ Method, URL string }
	Response, RedirectResponse              *response
	Canceled                                bool
}

func (t *tab) handleNetwork(e cdp.Event) bool {
	switch e.Method {
	case "Network.requestWillBeSent":
		on(e, t.requested)
		return false
	case "Network.webSocketCreated":
		on(e, func(p networkEvent) { t.outside(p.URL) })
	case "Network.responseReceived":
		on(e, func(p networkEvent) { t.responded(p.RequestID, p.Response) })
	case "Network.loadingFinished":
		on(e, func(p networkEvent) { t.finished(p.RequestID) })
	case "Network.loadingFailed":
		on(e, t.requestFailed)
	default:
		return false
	}
	return true
}

func (t *tab) outside(url string) bool {
	host := proxy.Host(url)
	if host == "" || t.session.proxy.Serves(url) {
		return false
	}
	t.session.evidence.refuse(host)
	return true
}

func (t *tab) requested(p networkEvent) {
	if p.RedirectResponse != nil {
		t.responded(p.RequestID, p.RedirectResponse)
		t.finished(p.RequestID)
	}
	if p.Type == "Document" {
		t.leaving[p.FrameID] = departure{request: p.RequestID}
		if p.FrameID == t.main {
			t.answered = 0
		}
	}
	// The browser asks for the icon by itself. A worker's script has no loader, and only the worker is told of its end.
	if t.outside(p.Request.URL) || proxy.Host(p.Request.URL) == "" || len(t.requests) >= maxRequests || p.LoaderID == "" ||
		p.Type == "Other" && strings.HasSuffix(p.Request.URL, "/favicon.ico") {
		return
	}
	r := &request{kind: p.Type, frame: p.FrameID, loader: p.LoaderID, began: time.Now()}
	r.Method, r.URL = clip(p.Request.Method, 20), clip(p.Request.URL, maxLine)
	if p.Type == "Document" || p.Type == "XHR" || p.Type == "Fetch" {
		r.listed = new(r.Request)
		keep(&t.session.evidence.begun, r.listed)
	}
	t.requests[p.RequestID] = r
}

func (t *tab) responded(id string, answer *response) {
	r := t.requests[id]
	if r == nil || answer == nil {
		return
	}
	if answer.Headers[proxy.NoAnswer] == "" {
		r.Status = answer.Status
	}
	r.update()
	if t.leaving[t.main].request == id {
		t.answered = r.Status
	}
	t.broke = t.broke || r.matters() && (r.Status == 0 || r.Status >= 500)
	if r.Status == 0 || r.Status >= 400 {
		keep(&t.session.evidence.failed, r.Request)
	}
	// A stream of events has no end to wait for.
	if r.Status == 0 || strings.HasPrefix(answer.Headers["Content-Type"], "text/event-stream") {
		delete(t.requests, id)
	}
}

func (r *request) update() {
	if r.Took = time.Since(r.began); r.listed != nil {
		*r.listed = r.Request
	}
}

func (t *tab) finished(id string) {
	if r := t.requests[id]; r != nil {
		r.update()
		delete(t.requests, id)
	}
}

func (t *tab) requestFailed(p networkEvent) {
	r := t.requests[p.RequestID]
	t.finished(p.RequestID)
	if r != nil && r.Status == 0 && !p.Canceled {
		t.broke = t.broke || r.matters()
		keep(&t.session.evidence.failed, r.Request)
	}
	// A download or a 204 cancels its navigation, and the page stays. Any other failure brings an error page.
	if !p.Canceled {
		return
	}
	if t.leaving[t.main].request == p.RequestID && t.arrivals == 0 && len(t.session.tabs) > 1 {
		t.session.tabs = slices.DeleteFunc(t.session.tabs, func(other *tab) bool { return other == t }) // a window that was only for that
	}
	maps.DeleteFunc(t.leaving, func(_ string, d departure) bool { return d.request == p.RequestID })
}

// dropRequests forgets those of a frame's earlier documents, or of every frame's. The browser does not say that they ended.
func (t *tab) dropRequests(frame, keptLoader string) {
	for id, r := range t.requests {
		if (frame == "" || r.frame == frame) && r.loader != keptLoader {
			t.finished(id)
		}
	}
}

// pollAfter is the age at which a GET is taken for a long poll, which nobody waits for.
const pollAfter = 3 * time.Second

// loading reports whether a request that began after some time is under way.
func (t *tab) loading(since time.Time, polls bool) bool {
	for _, r := range t.requests {
		poll := r.Method == http.MethodGet && (r.kind == "XHR" || r.kind == "Fetch") && time.Since(r.began) > pollAfter
		if r.matters() && r.began.After(since) && (polls || !poll) {
			return true
		}
	}
	return false
}
