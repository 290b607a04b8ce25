package suite

import (
	"encoding/json"
	"os"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Programs has the cases that use the real toolchains of whoever runs the tests.
var Programs = []Case{
	{"clients trust the gateway as they are", clients},
	{"go and npm build, and keep their caches", realBuilds},
}

func (w *world) asTheUser() {
	w.env = os.Environ()
	w.restartPlugin()
}

func clients(w *world) {
	w.asTheUser()
	w.request.Egress.Rules = []runtime.Rule{{Host: "api.example.test", Mode: runtime.Mocked, Mock: runtime.Mock{Replies: []runtime.Reply{
		{Path: "/repo/info/refs", Status: 200, Body: json.RawMessage(`"` + strings.Repeat("1", 40) + `\trefs/heads/mocked\n"`)},
		{Path: "/repo/HEAD", Status: 404},
		{Status: 200, Body: json.RawMessage(`"mocked"`)},
	}}}}
	w.write(w.tree.Dir+"/Get.java", `class Get { public static void main(String[] a) throws Exception {
		System.out.write(java.net.URI.create(a[0]).toURL().openStream().readAllBytes()); System.out.flush(); } }`)
	w.up()
	for _, c := range []struct{ present, command string }{
		{"curl --version", "curl -sS $URL"},
		{"git --version", "git ls-remote $URL/repo"},
		{"node --version", `node -e 'fetch(process.env.URL).then(r => r.text()).then(console.log)'`},
		{"python3 -V", `python3 -c 'import os, urllib.request as r; print(r.urlopen(os.environ["URL"]).read().decode())'`},
		{"python3 -c 'import requests'", `python3 -c 'import os, requests; print(requests.get(os.environ["URL"]).text)'`},
		{"python3 -c 'import requests, certifi'", `python3 -c 'import os, requests, certifi; print(requests.get(os.environ["URL"], verify=certifi.where()).text)'`},
		{"python3 -c 'import httpx'", `python3 -c 'import os, httpx; print(httpx.get(os.environ["URL"]).text)'`},
		{"ruby -v", `ruby -rnet/http -e 'puts Net::HTTP.get(URI(ENV["URL"]))'`},
		{"javac -version", "java Get.java $URL"},
	} {
		if out, code := w.run(c.present); code != 0 {
			w.Logf("left out, since `%s` fails here: %s", c.present, out)
		} else if out, code := w.run(c.command, runtime.Variable{Name: "URL", Value: "https://api.example.test"}); code != 0 || !strings.HasSuffix(out, "mocked") {
			w.Errorf("%s\nexited with %d: %s", c.command, code, out)
		}
	}
}

func realBuilds(w *world) {
	w.asTheUser()
	w.tree.Dir = w.top + "/shop" // npm puts the path in PATH, where a colon cannot be
	w.write(w.tree.Dir+"/go.mod", "module shop\n\ngo 1.22\n\nrequire github.com/robfig/cron/v3 v3.0.1\n")
	w.write(w.tree.Dir+"/main.go", `package main; import "github.com/robfig/cron/v3"; func main() { println(len(cron.New().Entries())) }`)
	w.write(w.tree.Dir+"/package.json", `{"dependencies": {"ms": "2.1.3"}}`)
	w.seal()
	for _, stamp := range []string{"online", "offline"} {
		steps := []string{"go mod tidy && go build -o shop .", "npm install --package-lock-only --no-audit && npm ci --no-audit"}
		if stamp == "offline" {
			steps = []string{"export GOPROXY=off; " + steps[0], "export npm_config_offline=true; " + steps[1]}
		}
		exit := w.build(stamp, steps...)
		if w.Logf("the %s build took %s", stamp, exit.Took); exit.Code != 0 {
			w.Fatal(w.log(runtime.BuildLog))
		}
		w.prints(`./shop 2>&1; go run . 2>&1; node -p 'require("ms")("1s")'`, "0\n0\n1000")
	}
}
