package main

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httputil"
	"os"
	"strconv"
	"strings"
	"sync"
)

// A parrot is the puppet's API. It answers as each request's query says, and remembers all that it was sent.
type parrot struct {
	mu    sync.Mutex
	heard []byte
}

func (p *parrot) listen() {
	http.HandleFunc("/api/", p.answer)
	http.HandleFunc("/heard", func(w http.ResponseWriter, _ *http.Request) {
		p.mu.Lock()
		defer p.mu.Unlock()
		_, _ = w.Write(p.heard)
	})
}

// answer takes status, body, and header as "Name: value", in which $NAME is the puppet's own variable. With no body it describes the request.
func (p *parrot) answer(w http.ResponseWriter, r *http.Request) {
	whole, _ := httputil.DumpRequest(r, true)
	p.mu.Lock()
	p.heard = append(p.heard, whole...)
	p.mu.Unlock()

	query := r.URL.Query()
	if raw := query.Get("raw"); raw != "" {
		if conn, _, err := http.NewResponseController(w).Hijack(); err == nil {
			_, _ = io.WriteString(conn, os.ExpandEnv(raw))
			conn.Close()
		}
		return
	}
	w.Header().Set("Content-Type", "application/json")
	for _, header := range query["header"] {
		name, value, _ := strings.Cut(os.ExpandEnv(header), ": ")
		w.Header().Set(name, value)
	}
	status, _ := strconv.Atoi(query.Get("status"))
	w.WriteHeader(cmp.Or(status, http.StatusOK))
	if body := query.Get("body"); body != "" {
		_, _ = io.WriteString(w, os.ExpandEnv(body))
		return
	}
	sent, _ := io.ReadAll(r.Body)
	token := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
	claims, _ := base64.RawURLEncoding.DecodeString(strings.Split(token+"..", ".")[1])
	_ = json.NewEncoder(w).Encode(struct { //nolint:errchkjson // the caller may have gone
		Host   string          `json:"host"`
		Path   string          `json:"path"`
		Cookie string          `json:"cookie"`
		Signed bool            `json:"signed"`
		Sent   string          `json:"sent"`
		Claims json.RawMessage `json:"claims,omitempty"`
	}{r.Host, r.URL.Path, r.Header.Get("Cookie"), token != "", string(sent), claims})
}
