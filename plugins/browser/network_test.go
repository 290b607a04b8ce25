//go:build acceptance

package main

import (
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/greenroom-dev/greenroom/proto/sdk/browser"
)

func reaching(t *testing.T, r *rig) { //nolint:thelper // a subtest
	who := func(r *http.Request) string {
		return fmt.Sprintf("%s key(%s) jar(%s)", r.Host, r.Header.Get("X-Key"), r.Header.Get("Cookie"))
	}
	pages := map[string]string{"/": `<body><script>const show = (e) => document.body.append(e.data + ' ');
		new WebSocket(location.origin.replace('http', 'ws') + '/socket').onmessage = show; new EventSource('/events').onmessage = show</script>`}
	handlers := map[string]http.HandlerFunc{
		"/who": func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, who(r)) },
		"/away": func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, "http://localhost:3000/who", http.StatusFound)
		},
		"/socket": func(w http.ResponseWriter, r *http.Request) {
			if conn, err := websocket.Accept(w, r, nil); err == nil {
				_ = conn.Write(r.Context(), websocket.MessageText, []byte("socket "+who(r)))
				_ = conn.Close(websocket.StatusNormalClosure, "")
			}
		},
		"/events": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, "data: streamed\n\n")
			_ = http.NewResponseController(w).Flush()
			never(w, r)
		},
	}
	plain, signed := site(t, pages, handlers), site(t, pages, handlers)
	signed.Headers, signed.Cookies = map[string]string{"X-Key": "k"}, map[string]string{"sid": "1"}
	second := browser.Site{Hosts: []string{"localhost:3000"}, Address: plain.Address}
	w, stranger := r.open(t, signed, second), r.open(t, plain)
	for _, origin := range []string{"http://app.test", "https://app.test"} {
		w.do(visit(origin+"/"), says("socket app.test key(k) jar(sid=1)"), says("streamed"))
	}
	w.do(visit("/away"), says("localhost:3000 key() jar()"))
	stranger.do(visit("/who"), says("app.test key() jar()"))
	if got := slices.Concat(w.close(false).Refused, stranger.close(false).Refused); len(got) > 0 {
		t.Errorf("the pages asked for nothing outside, but got %v", got)
	}
}

const leaky = `<link rel=preconnect href=http://AT><link rel=prefetch href=http://AT/p><script src=https://AT/s></script>
<img src=http://AT/i><iframe src=http://AT/f></iframe><a href=http://AT/ target=_blank>Leave</a>
<script type=speculationrules>{"prefetch": [{"urls": ["http://AT/r"]}]}</script>
<script>
const ended = (thing) => new Promise((resolve) => thing.onerror = thing.onmessage = resolve);
const peer = new RTCPeerConnection({iceServers: [{urls: 'stun:AT'}, {urls: 'turn:AT?transport=tcp', username: 'u', credential: 'c'}]});
peer.createDataChannel('');
navigator.sendBeacon('http://AT/b');
Promise.allSettled([
  fetch('http://localhost:PORT/'), fetch('http://localhost:PORT/'), fetch('/bounce'), ended(new WebSocket('ws://AT/')), ended(new EventSource('http://AT/')),
  ended(new Worker(URL.createObjectURL(new Blob(["fetch('http://worker.localhost:PORT/').catch(() => postMessage(0))"])))),
  (async () => new WebTransport('https://AT/').ready)(),
  new Promise((resolve) => { peer.onicecandidate = (e) => e.candidate || resolve(); setTimeout(resolve, 2000); peer.setLocalDescription() }),
]).then(() => document.body.append('Tried'))</script>`

func containment(t *testing.T, r *rig) { //nolint:thelper // a subtest
	var reached atomic.Int32
	tcp, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer tcp.Close()
	at := tcp.Addr().String()
	udp, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", at)
	if err != nil {
		t.Fatal(err)
	}
	defer udp.Close()
	go func() {
		if conn, err := tcp.Accept(); err == nil {
			reached.Add(1)
			_ = conn.Close()
		}
	}()
	go func() {
		if _, _, err := udp.ReadFrom(make([]byte, 2000)); err == nil {
			reached.Add(1)
		}
	}()
	_, port, _ := net.SplitHostPort(at)
	w := r.open(t, site(t, map[string]string{"/": strings.NewReplacer("AT", at, "PORT", port).Replace(leaky)}, map[string]http.HandlerFunc{
		"/bounce": func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "http://"+at, http.StatusFound) },
	}))
	w.do(visit("https://app.test/"), says("Tried"), visit("/"), says("Tried"))
	for _, s := range []step{
		click("Leave"), visit("http://app.test/bounce"), visit("http://" + at), visit("http://app.test@" + at),
		visit("file://" + t.TempDir()), visit("chrome://version"), visit("view-source:http://app.test/"), visit("javascript:1"), visit("data:,x"),
	} {
		if got := w.try(s, time.Minute); got.Problem != browser.Outside {
			t.Errorf("%+v gave %+v", s, got)
		}
	}
	var hosts []string
	refused := w.close(false).Refused
	for _, refusal := range refused {
		hosts = append(hosts, refusal.Host)
	}
	if reached.Load() != 0 || !slices.Equal(hosts, []string{at, "localhost:" + port, "worker.localhost:" + port}) || refused[1].Count != 4 {
		t.Errorf("the listeners were reached %d times, and the refusals are %v", reached.Load(), refused)
	}
}
