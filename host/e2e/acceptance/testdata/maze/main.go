// Maze serves a clean site at /clean/, and one with each kind of friction at /rough/.
package main

import (
	"fmt"
	"log"
	"net/http"
	"os"
	"strings"
	"time"
)

var pages = map[string]string{
	"/clean/": `<h1>Rooms</h1><a href="#end">Skip to the end</a> <a href="/logout">Sign out</a> <a href="https://elsewhere.example/">Book elsewhere</a>
		<button aria-label="More" onclick="setTimeout(() => this.after(' Open all year.'), 300)">+</button>
		<button onclick="alert('Ask at the desk')">Hours</button> <button>Copy address</button> <a href="/clean/about">About</a>
		<p id="end">` + strings.Repeat(`<a href="/clean/room/1N">View</a> `, 100),
	"/clean/about":     `<h1>About</h1><a href="/clean/home">Back</a>`,
	"/clean/room/{id}": `<h1>A room</h1><a href="/clean/book">Reserve</a>`,
	"/clean/book": `<h1>Reservation</h1><form method="post" action="/clean/booked">
		<label>Email <input type="email" name="email" required></label> <label>Arrival <input type="date" name="on" required></label>
		<label>Beds <select name="beds" required><option value="">Choose</option><option>One</option></select></label>
		<label>Voucher <input name="voucher" required pattern="SPRING"></label>
		<label><input type="checkbox" required> I accept the terms</label> <button>Confirm</button></form>`,
	"/clean/booked": `<h1>See you soon</h1>`,

	"/rough/": `<h1>Rooms</h1><button>Book now</button> <a href="#">Book later</a> <button><svg width="9" height="9"></svg></button>
		<a href="/rough/soon">Book a suite</a> <a href="/rough/slow">Book a room</a>`,
	"/rough/slow": `<h1>A room</h1><a href="/rough/pay">Book it</a>`,
}

func main() {
	for path, body := range pages {
		for i := 0; strings.Contains(body, "1N"); i++ {
			body = strings.Replace(body, "1N", fmt.Sprint(i), 1)
		}
		home := "/" + strings.Split(path, "/")[1] + "/"
		if path == home {
			path += "{$}"
		}
		http.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) {
			if path == "/rough/slow" {
				time.Sleep(300 * time.Millisecond)
			}
			fmt.Fprintf(w, `<!doctype html><title>Inn</title><nav><a href=%q>Inn</a></nav><main>%s</main>`, home, body)
		})
	}
	http.HandleFunc("/{$}", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("/rough/soon", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<!doctype html><h1>Coming soon</h1>") })
	http.Handle("/rough/pay", http.RedirectHandler("/rough/", http.StatusSeeOther))
	http.Handle("/clean/home", http.RedirectHandler("/clean/", http.StatusSeeOther))
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}
