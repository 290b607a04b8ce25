package session

import (
	"cmp"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/plugins/browser/internal/cdp"
)

// promiseLimit is how long a navigation or a window that a page has asked for may take to begin. Some never do.
const promiseLimit = 5 * time.Second

// A tab is a window, as the browser's events have described it.
type tab struct {
	session *Session
	// id is its protocol session, and main its top frame.
	id, main string
	setUp    []*cdp.Reply

	// worlds are by frame, and requests by their id.
	worlds   map[string]*world
	requests map[string]*request
	// leaving has the frames that are on their way to another document.
	leaving map[string]departure
	// arrivals counts its documents.
	arrivals int
	url      string
	status   int
	// answered is the status of the document that is on its way.
	answered int
	// failed says that the document is an error page in place of an answer.
	failed bool
	// broke says that a request which the document may have needed got a 5xx, or no answer.
	broke   bool
	crashed bool
	// chooser is the file input that last asked for files.
	chooser int
}

type departure struct {
	asked time.Time
	// request is "" until there is one.
	request string
}

// adopt sets up a new window, which waits for that, and brings it to the front.
func (s *Session) adopt(id, target string) *tab {
	t := &tab{session: s, id: id, main: target, url: "about:blank", worlds: map[string]*world{}, requests: map[string]*request{}, leaving: map[string]departure{}}
	if len(s.tabs) > 0 {
		s.evidence.effects++
	}
	if time.Since(s.announced) < promiseLimit {
		t.leaving[t.main], s.announced = departure{asked: time.Now()}, time.Time{}
	}
	t.setUp = []*cdp.Reply{
		t.send("Page.enable", nil),
		t.send("Runtime.enable", nil),
		t.send("Network.enable", cdp.Args{"maxTotalBufferSize": 1, "maxResourceBufferSize": 1, "maxPostDataSize": 1}),
		t.send("Page.addScriptToEvaluateOnNewDocument", cdp.Args{"source": script("timers"), "runImmediately": true}),
		t.send("Page.addScriptToEvaluateOnNewDocument", cdp.Args{"source": script("tree", "names", "survey", "act"), "worldName": worldName, "runImmediately": true}),
		t.send("Page.setInterceptFileChooserDialog", cdp.Args{"enabled": true}),
		t.send("Emulation.setFocusEmulationEnabled", cdp.Args{"enabled": true}),
		t.send("Emulation.setDeviceMetricsOverride", cdp.Args{"width": s.width, "height": s.height, "deviceScaleFactor": 1, "mobile": false}),
		t.send("Runtime.runIfWaitingForDebugger", nil),
	}
	s.tabs = append(s.tabs, t)
	s.wake()
	return t
}

func (t *tab) send(method string, args cdp.Args) *cdp.Reply {
	return t.session.Browser.conn.Send(t.id, method, args)
}

// handle reports whether an event may be what a step waits for.
func (t *tab) handle(e cdp.Event) bool {
	switch e.Method {
	case "Runtime.executionContextCreated":
		on(e, t.worldMade)
	case "Runtime.executionContextsCleared":
		clear(t.worlds)
	case "Page.frameDetached":
		on(e, func(p struct{ FrameID string }) {
			delete(t.worlds, p.FrameID)
			delete(t.leaving, p.FrameID)
			t.dropRequests(p.FrameID, "")
		})
	case "Page.frameRequestedNavigation":
		on(e, func(p struct{ FrameID, URL, Disposition string }) {
			if p.Disposition == "currentTab" && strings.HasPrefix(p.URL, "http") {
				t.leaving[p.FrameID] = departure{asked: time.Now()}
			}
		})
	case "Page.frameNavigated":
		on(e, t.arrived)
	case "Page.navigatedWithinDocument":
		on(e, t.moved)
	case "Page.windowOpen":
		on(e, func(p struct{ URL string }) {
			if strings.HasPrefix(p.URL, "http") {
				t.session.announced = time.Now()
			}
		})
	case "Page.javascriptDialogOpening":
		on(e, func(p struct{ Type, Message, DefaultPrompt string }) {
			t.send("Page.handleJavaScriptDialog", cdp.Args{"accept": true, "promptText": p.DefaultPrompt})
			t.session.evidence.effects++
			keep(&t.session.evidence.dialogs, clip(cmp.Or(p.Message, p.Type), maxLine))
		})
	case "Page.fileChooserOpened":
		on(e, func(p struct{ BackendNodeID int }) { t.chooser = p.BackendNodeID })
		t.session.evidence.effects++
	case "Inspector.targetCrashed":
		t.crashed = true
		t.session.Browser.conn.Abandon(t.id)
	case "Page.domContentEventFired", "Page.loadEventFired":
	case "Runtime.consoleAPICalled":
		on(e, t.session.evidence.logged)
		return false
	case "Runtime.exceptionThrown":
		on(e, t.session.evidence.thrown)
		return false
	default:
		return false
	}
	return true
}

type arrival struct {
	Frame struct{ ID, LoaderID, URL, URLFragment, UnreachableURL string }
}

func (t *tab) arrived(p arrival) {
	f := p.Frame
	if f.URL == "about:blank" && t.arrivals == 0 {
		return // a new window, before its first page
	}
	delete(t.leaving, f.ID)
	if f.ID != t.main {
		t.dropRequests(f.ID, f.LoaderID)
		return
	}
	clear(t.leaving)
	t.dropRequests("", f.LoaderID)
	t.arrivals++
	t.broke = false
	t.url, t.status = clip(cmp.Or(f.UnreachableURL, f.URL+f.URLFragment), maxURL), t.answered
	t.failed = t.status == 0 && strings.HasPrefix(t.url, "http")
}

func (t *tab) moved(p struct{ FrameID, URL string }) {
	if t.leaving[p.FrameID].request == "" {
		delete(t.leaving, p.FrameID)
	}
	if p.FrameID == t.main {
		t.url = clip(p.URL, maxURL)
	}
}

func (t *tab) downloaded(name string) {
	s := t.session
	s.evidence.effects++
	keep(&s.evidence.downloads, clip(name, maxLine))
	s.wake()
}

// isLeaving reports whether the top frame is on its way to another document.
func (t *tab) isLeaving() bool {
	d, ok := t.leaving[t.main]
	return ok && (d.request != "" || time.Since(d.asked) < promiseLimit) || time.Since(t.session.announced) < promiseLimit
}
