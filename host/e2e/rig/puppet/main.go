// Puppet is an application that does what a test asks of it, from inside a seal.
package main

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"
)

func main() {
	version, _ := os.ReadFile("version.txt")
	boot := time.Now().UnixNano()
	routes := map[string]func(argument string) (string, error){
		"/":        func(string) (string, error) { return fmt.Sprintf("%s since %d", version, boot), nil },
		"/env":     func(string) (string, error) { return strings.Join(os.Environ(), "\n"), nil },
		"/log":     func(line string) (string, error) { return "", log.Output(0, os.ExpandEnv(line)) },
		"/write":   func(name string) (string, error) { return "", os.WriteFile(name, []byte("written"), 0o644) },
		"/read":    read,
		"/fetch":   fetch,
		"/exit":    exit,
		"/failing": func(string) (string, error) { return "", os.ErrInvalid },
	}
	for path, do := range routes {
		http.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
			answer, err := do(r.FormValue("q"))
			if err != nil {
				http.Error(w, err.Error(), http.StatusInternalServerError)
			}
			_, _ = io.WriteString(w, answer)
		})
	}
	new(parrot).listen()
	listenForWork()
	log.SetFlags(0)
	log.Print("listening")
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}

func read(name string) (string, error) {
	data, err := os.ReadFile(name)
	return string(data), err
}

func fetch(address string) (string, error) {
	request, err := http.NewRequest(http.MethodGet, address, nil) //nolint:noctx // the test's own request bounds it
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer the-applications-own")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return fmt.Sprint(response.StatusCode, " ", string(body)), err
}

func exit(status string) (string, error) {
	code, err := strconv.Atoi(status)
	if err == nil {
		os.Exit(code)
	}
	return "", err
}
