// Pages is an application with a page for each thing that a workflow can do.
package main

import (
	"crypto/rand"
	"fmt"
	"html"
	"io"
	"log"
	"net/http"
	"net/smtp"
	"os"
	"os/exec"
	"strings"
	"sync"
)

var (
	mu sync.Mutex
	// kept is all that it remembers outside its database.
	kept = map[string]string{}
)

const form = `<form method=post action=/form enctype=multipart/form-data>
<label>Name <input name=name></label>
<label>Size <select name=size><option>Small<option>Large</select></label>
<label><input type=checkbox name=wrap> Gift wrap</label>
<label><input type=checkbox name=news checked> Newsletter</label>
<label>Photo <input type=file name=photo></label>
<button>Save</button></form>`

const list = `<table><tr><td>Mug<td><a href="/say?q=Chose mug">Pick</a><tr><td>Cap<td><a href="/say?q=Chose cap">Pick</a></table>`

var pages = map[string]func(http.ResponseWriter, *http.Request) string{
	"GET /{$}":  fixed(list),
	"GET /form": fixed(form),
	"POST /form": func(_ http.ResponseWriter, r *http.Request) string {
		var photo []byte
		if file, _, err := r.FormFile("photo"); err == nil {
			photo, _ = io.ReadAll(file)
		}
		return html.EscapeString(fmt.Sprintf("Saved %s %s wrap=%s news=%s %s", r.FormValue("name"), r.FormValue("size"), r.FormValue("wrap"), r.FormValue("news"), photo))
	},
	"GET /say": func(_ http.ResponseWriter, r *http.Request) string { return html.EscapeString(r.FormValue("q")) },

	"GET /login": fixed(`<form method=post><label>Email <input name=email></label><label>Password <input type=password name=password></label><button>Sign in</button></form>`),
	"POST /login": func(w http.ResponseWriter, r *http.Request) string {
		if r.FormValue("password") != os.Getenv("PASSWORD") {
			w.WriteHeader(http.StatusUnauthorized)
			return "Wrong password"
		}
		return signIn(w, r.FormValue("email"))
	},
	"GET /magic": fixed(`<form method=post><label>Email <input name=email></label><button>Send</button></form>`),
	"POST /magic": func(_ http.ResponseWriter, r *http.Request) string {
		to, token := r.FormValue("email"), rand.Text()
		kept[token], kept["code"] = to, fmt.Sprint(481516+len(kept))
		return mail(to, "Sign in", "Sign in at http://pages.example/enter?token="+token) + mail(to, "Your code", "Your code is "+kept["code"]) +
			`<form action=/code><label>Code <input name=code></label></form>`
	},
	"GET /enter": func(w http.ResponseWriter, r *http.Request) string { return signIn(w, kept[r.FormValue("token")]) },
	"GET /code": func(_ http.ResponseWriter, r *http.Request) string {
		return fmt.Sprint("Accepted: ", r.FormValue("code") == kept["code"])
	},
	"GET /me": func(_ http.ResponseWriter, r *http.Request) string {
		who := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
		if cookie, err := r.Cookie("who"); err == nil {
			who += cookie.Value
		}
		name, _, _ := strings.Cut(who, "-")
		return fmt.Sprintf("You are [%s]", html.EscapeString(name))
	},
	"GET /echo": func(_ http.ResponseWriter, r *http.Request) string {
		token := html.EscapeString(r.Header.Get("Authorization"))
		return fmt.Sprintf(`<button>Use %s</button><script>console.error("sent %[1]s")</script><img src="/missing?%[1]s">`, token)
	},

	"POST /hooks": func(w http.ResponseWriter, r *http.Request) string {
		if body, _ := io.ReadAll(r.Body); r.Header.Get("Stripe-Signature") == "" || !strings.Contains(string(body), "pi_good") {
			w.WriteHeader(http.StatusBadRequest)
			return ""
		}
		kept["paid"] = "yes"
		return ""
	},
	"GET /touch": func(http.ResponseWriter, *http.Request) string { kept["touched"] = "yes"; return "Touched" },
	"GET /state": func(http.ResponseWriter, *http.Request) string {
		return fmt.Sprintf("paid=[%s] touched=[%s]", kept["paid"], kept["touched"])
	},
	"GET /broken": func(w http.ResponseWriter, _ *http.Request) string {
		w.WriteHeader(http.StatusInternalServerError)
		return "Sorry"
	},
	"GET /outside": func(http.ResponseWriter, *http.Request) string {
		return fmt.Sprintf(`Welcome <img src="%s/pixel"><a href="%[1]s/away">Away</a>`, os.Getenv("OUTSIDE"))
	},
	"GET /city": func(http.ResponseWriter, *http.Request) string {
		return "<button>Go to " + query("SELECT city FROM places") + "</button>"
	},
	"GET /orphan": func(http.ResponseWriter, *http.Request) string {
		return "Thank you " + query("INSERT INTO orders DEFAULT VALUES")
	},
}

func fixed(page string) func(http.ResponseWriter, *http.Request) string {
	return func(http.ResponseWriter, *http.Request) string { return page }
}

func signIn(w http.ResponseWriter, who string) string {
	http.SetCookie(w, &http.Cookie{Name: "who", Value: who, Path: "/"})
	return "Hello " + html.EscapeString(who)
}

func mail(to, subject, body string) string {
	if err := smtp.SendMail("smtp.example.com:25", nil, "pages@example.test", []string{to}, []byte("Subject: "+subject+"\r\n\r\n"+body+"\r\n")); err != nil {
		return html.EscapeString(err.Error())
	}
	return ""
}

func query(statement string) string {
	out, _ := exec.Command("psql", os.Getenv("DATABASE_URL"), "-XAtc", statement).CombinedOutput()
	return html.EscapeString(string(out))
}

func main() {
	for pattern, page := range pages {
		http.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			mu.Lock()
			defer mu.Unlock()
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprint(w, `<!doctype html><link rel=icon href="data:,">`+page(w, r))
		})
	}
	http.HandleFunc("/exit", func(http.ResponseWriter, *http.Request) { os.Exit(7) })
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}
