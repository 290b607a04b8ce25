// Package console is the front that a person uses in a browser. Like the others it translates, and decides nothing.
package console

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/app"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/ui"
)

const cookieName = "greenroom"

// A Server is one console.
type Server struct {
	app      *app.App
	listener net.Listener
	// A browser sends a host's cookies to each of its ports, and so to the application under test. So the
	// token's cookie is for root alone, a path that only this console's own pages know.
	token, root string
}

// Listen takes a loopback port, which is any free one for 0.
func Listen(ctx context.Context, a *app.App, port uint16) (*Server, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", fmt.Sprint("127.0.0.1:", port))
	if err != nil {
		return nil, fault.Usage.New("the console cannot listen: %v", err).Then("Give another --port, or none.")
	}
	s := &Server{app: a, listener: listener, token: rand.Text(), root: "/" + strings.ToLower(rand.Text()[:16]) + "/"}
	a.Host.Redactor.Add("console", s.token)
	return s, nil
}

// Link signs a browser in, for as long as the process runs.
func (s *Server) Link() string { return fmt.Sprintf("http://%s/?token=%s", s.listener.Addr(), s.token) }

// Serve returns once ctx has ended.
func (s *Server) Serve(ctx context.Context) error {
	pages := http.NewServeMux()
	ui.ServeAssets(pages)
	for _, route := range s.routes() {
		pages.Handle(route.pattern, s.handler(route))
	}
	server := &http.Server{Handler: s.guard(pages), ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// guard lets through only this console's own pages, in a browser that has opened its link.
func (s *Server) guard(pages http.Handler) http.Handler {
	const longestForm = 4 << 20
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	hosts := []string{"127.0.0.1:" + port, "localhost:" + port}
	pages = http.MaxBytesHandler(http.StripPrefix(strings.TrimSuffix(s.root, "/"), pages), longestForm)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ui.Protect(w.Header())
		origin, reads := r.Header.Get("Origin"), r.Method == http.MethodGet || r.Method == http.MethodHead
		switch {
		case !slices.Contains(hosts, r.Host):
			http.Error(w, "The console answers only as 127.0.0.1 or localhost.", http.StatusForbidden)
		case origin != "http://"+r.Host && (origin != "" || !reads):
			http.Error(w, "The console takes requests only from its own pages.", http.StatusForbidden)
		case reads && r.URL.Path == "/" && s.isToken(r.URL.Query().Get("token")):
			http.SetCookie(w, &http.Cookie{Name: cookieName, Value: s.token, Path: s.root, HttpOnly: true, SameSite: http.SameSiteLaxMode})
			http.Redirect(w, r, s.root, http.StatusSeeOther)
		case !slices.ContainsFunc(r.CookiesNamed(cookieName), func(c *http.Cookie) bool { return s.isToken(c.Value) }):
			http.Error(w, "Open the link that `greenroom console` printed. Each start has a new one.", http.StatusUnauthorized)
		default:
			pages.ServeHTTP(w, r)
		}
	})
}

func (s *Server) isToken(given string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(s.token)) == 1
}
