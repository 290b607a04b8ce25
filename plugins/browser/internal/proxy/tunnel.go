package proxy

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"io"
	"net"
	"net/http"
	"sync"
	"time"
)

// tunnel answers a CONNECT, by which a browser begins TLS or a WebSocket. Whatever comes through it is for that one Site.
func (p *Proxy) tunnel(w http.ResponseWriter, site http.Handler, secure bool) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	context.AfterFunc(p.life, func() { _ = conn.Close() })
	_, _ = io.WriteString(conn, "HTTP/1.1 200 OK\r\n\r\n")
	inner := conn
	if secure {
		inner = tls.Server(conn, &tls.Config{GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return certificate() }})
	}
	_ = p.server(site).Serve(&once{Conn: inner})
}

// once is a listener of one connection.
type once struct {
	net.Conn

	taken bool
}

func (o *once) Accept() (net.Conn, error) {
	if o.taken {
		return nil, net.ErrClosed
	}
	o.taken = true
	return o.Conn, nil
}

func (*once) Close() error     { return nil }
func (o *once) Addr() net.Addr { return o.LocalAddr() }

var certificate = sync.OnceValues(func() (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "Greenroom"}, NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().AddDate(0, 1, 0)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, err
})
