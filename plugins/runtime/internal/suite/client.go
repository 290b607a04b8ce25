package suite

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/smtp"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"
)

const clientName = "client"

// ActAsClient does not return in the copy of the test binary that runs inside. Call it from TestMain.
func ActAsClient() {
	if filepath.Base(os.Args[0]) != clientName {
		return
	}
	if err := client(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	os.Exit(0)
}

func client(verb string, args []string) error {
	switch verb {
	case "serve": // the working folder's files
		return http.ListenAndServe(args[0], http.FileServer(http.Dir(".")))
	case "count":
		listener, err := listen("tcp", args[0])
		if err == nil {
			count(listener, func() {})
		}
		return err
	case "send":
		reply, err := exchange(args[0], args[1], "hello")
		fmt.Fprint(os.Stdout, reply)
		return err
	case "get":
		reply, err := get(args[0])
		fmt.Fprint(os.Stdout, reply)
		return err
	case "mail":
		return smtp.SendMail(args[0], nil, "shop@example.test", args[1:], []byte("Subject: Hello\r\n\r\nWords\r\n"))
	case "daemon":
		cmd := exec.CommandContext(context.Background(), clientName, args...)
		cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
		return cmd.Start()
	}
	return attempt(verb, args)
}

func listen(network, address string) (net.Listener, error) {
	return new(net.ListenConfig).Listen(context.Background(), network, address)
}

// count answers each connection, once its sender has half-closed it, with how many bytes came.
func count(listener net.Listener, seen func()) {
	for {
		conn, err := listener.Accept()
		if err != nil {
			return
		}
		seen()
		go func() {
			defer conn.Close()
			n, _ := io.Copy(io.Discard, conn)
			fmt.Fprint(conn, n)
		}()
	}
}

func exchange(network, address, text string) (string, error) {
	conn, err := new(net.Dialer).DialContext(context.Background(), network, address)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(20 * time.Second))
	_, err = io.WriteString(conn, text)
	half, ok := conn.(interface{ CloseWrite() error })
	if !ok || err != nil {
		return "", err
	}
	_ = half.CloseWrite()
	reply, err := io.ReadAll(conn)
	return string(reply), err
}

// get returns a status and a body, or the status alone if it is not 200.
func get(url string) (string, error) {
	req, err := http.NewRequestWithContext(context.Background(), http.MethodGet, url, nil)
	if err != nil {
		return "", err
	}
	req.Close = true
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	if resp.StatusCode != http.StatusOK {
		return fmt.Sprint(resp.StatusCode), nil
	}
	body, err := io.ReadAll(resp.Body)
	return string(body), err
}
