// Client posts letter.json to each URL, and prints the status and the answer. So do the others here.
package main

import (
	"bytes"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
)

func main() {
	letter, err := os.ReadFile("letter.json")
	if err != nil {
		log.Fatal(err)
	}
	for _, url := range os.Args[1:] {
		request, _ := http.NewRequest(http.MethodPost, url, bytes.NewReader(letter))
		request.Header = http.Header{"Content-Type": {"application/json"}, "Authorization": {"Bearer re_1"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			log.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		fmt.Printf("%d %s\n", response.StatusCode, bytes.TrimSpace(body))
	}
}
