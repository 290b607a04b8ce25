package e2e

import (
	"html"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/greenroom-dev/greenroom/host/e2e/rig"
)

// A tab uses the console as a browser with no script would.
type tab struct {
	t      *testing.T
	client *http.Client
	// root is what the pages' links are from.
	link, root *url.URL
}

func openConsole(t *testing.T, p *rig.Project) *tab {
	t.Helper()
	jar, _ := cookiejar.New(nil) // it has no options to refuse
	b := &tab{t: t, client: &http.Client{Jar: jar}}
	b.link, _ = url.Parse(p.Console())
	b.root = b.link
	_, page := b.try(http.MethodGet, b.link.String(), nil)
	b.root, _ = b.link.Parse(regexp.MustCompile(`<base href="(.*?)"`).FindStringSubmatch(page)[1])
	return b
}

// try takes headers' names and values in turn.
func (b *tab) try(method, path string, form url.Values, headers ...string) (status int, page string) {
	b.t.Helper()
	at, _ := b.root.Parse(path)
	request, _ := http.NewRequestWithContext(b.t.Context(), method, at.String(), strings.NewReader(form.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := b.client.Do(request)
	if err != nil {
		b.t.Error(err)
		return 0, ""
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

func (b *tab) get(path string) string {
	b.t.Helper()
	status, page := b.try(http.MethodGet, path, nil)
	equal(b.t, "the status of "+path, status, http.StatusOK)
	return page
}

func (b *tab) post(path string, form url.Values) string {
	b.t.Helper()
	status, page := b.try(http.MethodPost, path, form, "Origin", "http://"+b.root.Host)
	equal(b.t, "the status of "+path, status, http.StatusOK)
	return page
}

// formOn has a page's hidden fields, and further names and values in turn.
func formOn(page string, more ...string) url.Values {
	form := url.Values{}
	for _, field := range regexp.MustCompile(`type="hidden" name="(.*?)" value="(.*?)"`).FindAllStringSubmatch(page, -1) {
		form.Add(field[1], html.UnescapeString(field[2]))
	}
	for i := 0; i < len(more); i += 2 {
		form.Set(more[i], more[i+1])
	}
	return form
}

func TestOnlyTheConsolesOwnPagesCanApprove(t *testing.T) {
	p, echo := start(t, asking)
	p.Trust()
	if out := p.Run("console"); out.Status != 2 || strings.Contains(out.Stdout+out.Stderr, "token") {
		t.Errorf("with no terminal: %+v", out)
	}
	b, agent := openConsole(t, p), p.Session(rig.Client{})
	agent.Fails("APPROVAL_REQUIRED", "send_request", createThing).Has("next", "greenroom console")
	allow, own := formOn(b.get("approvals"), "decision", "allowed"), "http://"+b.root.Host
	stranger := &tab{t: t, client: &http.Client{}, root: b.root}
	refused := func(what string, by *tab, want int, method, path string, headers ...string) {
		t.Helper()
		status, _ := by.try(method, path, allow, headers...)
		equal(t, what, status, want)
	}
	refused("no token", stranger, http.StatusUnauthorized, http.MethodPost, "approvals/answer", "Origin", own)
	refused("a wrong token", stranger, http.StatusUnauthorized, http.MethodGet, "/?token=guess")
	refused("a page with no token", stranger, http.StatusUnauthorized, http.MethodGet, "approvals")
	refused("no origin", b, http.StatusForbidden, http.MethodPost, "approvals/answer")
	refused("another port", b, http.StatusForbidden, http.MethodPost, "approvals/answer", "Origin", echo.URL)
	refused("a sandboxed frame", b, http.StatusForbidden, http.MethodPost, "approvals/answer", "Origin", "null")
	refused("a rebound name", b, http.StatusForbidden, http.MethodGet, b.link.String(), "Host", "other.example:"+b.root.Port())
	refused("a link", b, http.StatusNotFound, http.MethodGet, "approvals/answer?"+allow.Encode())
	agent.Fails("APPROVAL_REQUIRED", "send_request", createThing)

	b.try(http.MethodGet, echo.URL+"/things", nil)
	equal(t, "the cookies that another port gets", echo.Last().Headers.Get("Cookie"), "")

	var counted atomic.Int32
	var tabs sync.WaitGroup
	for range 8 {
		tabs.Go(func() {
			if !strings.Contains(b.post("approvals/answer", allow), "did not count") {
				counted.Add(1)
			}
		})
	}
	tabs.Wait()
	equal(t, "the answers that counted", counted.Load(), 1)
	agent.Send(createThing)
	agent.Fails("APPROVAL_REQUIRED", "send_request", createThing)
	contains(t, b.post("approvals/answer", allow), "did not count")
	rig.NoLeak(t, p.State(), b.link.Query().Get("token"))
}

func TestTheConsoleAcceptsOnlyTheManifestThatItShowed(t *testing.T) {
	p, _ := start(t, asking)
	p.Trust()
	b := openConsole(t, p)
	contains(t, b.get("approvals"), "Nothing is waiting")
	p.Write("greenroom.yaml", p.Read("greenroom.yaml")+"base: first\n")
	shown := b.get("approvals")
	contains(t, shown, "Accept the changes", "base: first")
	p.Edit("greenroom.yaml", "base: first", "base: second")
	shown = b.post("approvals/accept", formOn(shown))
	contains(t, shown, "did not count", "base: second")
	contains(t, b.post("approvals/accept", formOn(shown)), "Nothing is waiting")
}
