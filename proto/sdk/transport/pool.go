package transport

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/protocol"
)

// connectTimeout ends a dial, which net/http carries on after its request has given up.
const connectTimeout = 30 * time.Second

// A poolKey is all that two requests must share to share a connection.
type poolKey struct {
	proxy, address, ca, cert, key, serverName string
	insecure                                  bool
}

func (c *Client) pool(conn protocol.Connection, way way) (*http.Transport, error) {
	key := poolKey{
		ca: string(conn.CA), cert: string(conn.ClientCert), key: string(conn.ClientKey),
		serverName: conn.ServerName, insecure: conn.Insecure, address: way.address,
	}
	if way.proxy != nil {
		key.proxy = way.proxy.String()
	}
	if pool, ok := c.pools.Get(key); ok {
		return pool, nil
	}
	pool, err := newPool(conn, way)
	if err != nil {
		return nil, err
	}
	if earlier, ok, _ := c.pools.PeekOrAdd(key, pool); ok {
		return earlier, nil
	}
	return pool, nil
}

func newPool(conn protocol.Connection, way way) (*http.Transport, error) {
	config, err := TLSConfig(conn)
	if err != nil {
		return nil, err
	}
	dialer, proxy := &net.Dialer{Timeout: connectTimeout}, way.proxy
	pool := &http.Transport{
		Proxy: func(req *http.Request) (*url.URL, error) {
			return proxy, watchOf(req.Context()).checkRetry()
		},
		OnProxyConnectResponse: checkTunnel,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			return dialer.DialContext(ctx, network, cmp.Or(way.address, address))
		},
		TLSClientConfig:        config,
		TLSHandshakeTimeout:    connectTimeout,
		ForceAttemptHTTP2:      true,
		HTTP2:                  &http.HTTP2Config{SendPingTimeout: 30 * time.Second},
		DisableCompression:     true,
		MaxIdleConns:           64,
		MaxIdleConnsPerHost:    16,
		IdleConnTimeout:        90 * time.Second,
		MaxResponseHeaderBytes: 1 << 20,
	}
	if proxy != nil && proxy.Scheme == "https" {
		// Left alone, net/http greets the proxy with the origin's name and client certificate.
		toProxy := &tls.Dialer{NetDialer: dialer, Config: &tls.Config{RootCAs: config.RootCAs}}
		pool.DialTLSContext = toProxy.DialContext
	}
	return pool, nil
}

// TLSConfig returns the TLS settings of a Connection. An error is an *sdk.Error.
func TLSConfig(conn protocol.Connection) (*tls.Config, error) {
	config := &tls.Config{ServerName: conn.ServerName, InsecureSkipVerify: conn.Insecure}
	if len(conn.CA) > 0 {
		roots, err := x509.SystemCertPool()
		if err != nil {
			roots = x509.NewCertPool()
		}
		if !roots.AppendCertsFromPEM(tidyPEM(conn.CA)) {
			return nil, unusableCA(conn.CA)
		}
		config.RootCAs = roots
	}
	var cert tls.Certificate
	if len(conn.ClientCert) > 0 || len(conn.ClientKey) > 0 {
		var err error
		if cert, err = tls.X509KeyPair(tidyPEM(conn.ClientCert), tidyPEM(conn.ClientKey)); err != nil {
			return nil, sdk.Invalidf("settings.tls.cert", "the client certificate cannot be used: %s", strings.TrimPrefix(err.Error(), "tls: ")).
				WithNext("Set settings.tls.cert and settings.tls.key to a PEM certificate and its unencrypted key.")
		}
	}
	config.GetClientCertificate = func(info *tls.CertificateRequestInfo) (*tls.Certificate, error) {
		watchOf(info.Context()).certificateAsked.Store(true)
		return &cert, nil
	}
	return config, nil
}

// tidyPEM undoes what an editor, or a paste from YAML, does to a file: encoding/pem
// takes neither an indented block nor lines that end in CR alone.
func tidyPEM(file []byte) []byte {
	var tidy []byte
	for line := range bytes.FieldsFuncSeq(trimBOM(file), func(r rune) bool { return r == '\r' || r == '\n' }) {
		tidy = append(append(tidy, bytes.TrimSpace(line)...), '\n')
	}
	return tidy
}

func unusableCA(file []byte) error {
	const field = "settings.tls.ca"
	if _, err := x509.ParseCertificates(file); err == nil {
		return sdk.Invalidf(field, "%s is a binary certificate, not PEM", field).WithNext("Convert it with `openssl x509 -inform der`.")
	}
	if bytes.Contains(file, []byte("BEGIN CERTIFICATE-")) {
		return sdk.Invalidf(field, "the certificate in %s is damaged", field).WithNext("Copy it again, whole and with its line breaks.")
	}
	return sdk.Invalidf(field, "%s holds no PEM certificate", field).WithNext("Give it a file with a BEGIN CERTIFICATE block.")
}

// proxyFor returns the proxy that leads to target, or nil for none.
func (c *Client) proxyFor(setting string, target *url.URL) (*url.URL, error) {
	var proxy *url.URL
	var err error
	from := "settings.proxy"
	switch {
	case strings.EqualFold(setting, "none"):
		return nil, nil
	case setting == "":
		from = "the environment's proxy"
		proxy, err = c.envProxy(target)
		if proxy == nil && err == nil {
			return nil, nil
		}
	default:
		proxy, err = url.Parse(setting)
	}
	if err != nil || proxy.Hostname() == "" || !slices.Contains([]string{"http", "https", "socks5", "socks5h"}, proxy.Scheme) {
		// The value may hold a password, so it is not quoted.
		return nil, sdk.Invalidf("settings.proxy", "%s is not an http, https or socks5 URL", from).
			WithNext(`Set settings.proxy to a URL such as http://127.0.0.1:3128, or to "none".`)
	}
	return proxy, nil
}

func checkTunnel(_ context.Context, proxy *url.URL, req *http.Request, resp *http.Response) error {
	if resp.StatusCode == http.StatusOK {
		return nil
	}
	next := "Check that the proxy allows this host, or change settings.proxy."
	if resp.StatusCode == http.StatusProxyAuthRequired {
		next = "Give the proxy's user and password in settings.proxy, as http://USER:PASSWORD@HOST:PORT."
	}
	return sdk.Unavailablef("the proxy %s refused a tunnel to %s: %d %s", proxy.Host, req.Host, resp.StatusCode, statusText(resp)).WithNext(next)
}
