// Package trust makes programs trust a gateway's authority, with no change to their code.
package trust

import (
	"crypto/sha1"
	"encoding/binary"
	"encoding/pem"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

// Where a process finds the files.
const (
	Dir       = "/etc/greenroom"
	Bundle    = Dir + "/bundle.pem"
	authority = Dir + "/authority.pem"
	javaStore = Dir + "/truststore.jks"
)

// JavaOptions belong in JAVA_TOOL_OPTIONS.
const JavaOptions = "-Djavax.net.ssl.trustStore=" + javaStore

// SystemBundles are where distributions keep their authorities.
var SystemBundles = []string{
	"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem",
	"/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/cert.pem",
}

// OwnBundles are patterns, from an installation's prefix, for those of libraries that heed no variable.
var OwnBundles = []string{
	"lib/python3*/*-packages/certifi/cacert.pem",
	"lib/python3*/*-packages/stripe/data/ca-certificates.crt",
	"lib/ruby/gems/*/gems/stripe-*/lib/data/ca-certificates.crt",
	"gems/stripe-*/lib/data/ca-certificates.crt",
	"ruby/*/gems/stripe-*/lib/data/ca-certificates.crt",
	"stripe/stripe-php/data/ca-certificates.crt",
}

// BundleVariables each name a file of all the authorities that some program trusts.
var BundleVariables = []string{
	"SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "AWS_CA_BUNDLE", "GIT_SSL_CAINFO", "PIP_CERT", "HTTPLIB2_CA_CERTS",
	"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH", "NIX_SSL_CERT_FILE", "CARGO_HTTP_CAINFO", "DENO_CERT", "HEX_CACERTS_PATH",
}

// Variables returns those that lead to Files, as NAME=value.
func Variables() []string {
	env := []string{"NODE_EXTRA_CA_CERTS=" + authority}
	for _, name := range BundleVariables {
		env = append(env, name+"="+Bundle)
	}
	return env
}

// Files returns what to put where. The machine's authorities stay, for TLS that the gateway passes on unread.
func Files(gateway []byte) map[string][]byte {
	var system []byte
	for _, path := range SystemBundles {
		if system, _ = os.ReadFile(path); len(system) > 0 {
			break
		}
	}
	bundle := slices.Concat(gateway, []byte("\n"), system)
	return map[string][]byte{authority: gateway, Bundle: bundle, javaStore: keyStore(bundle)}
}

// keyStore writes certificates in Java's JKS format, under its customary password.
func keyStore(bundle []byte) []byte {
	const magic, version, trustedCertificate = 0xfeedfeed, 2, 2
	be := binary.BigEndian
	text := func(to []byte, s string) []byte { return append(be.AppendUint16(to, uint16(len(s))), s...) }
	var entries []byte
	var count uint32
	for block, rest := pem.Decode(bundle); block != nil; block, rest = pem.Decode(rest) {
		if block.Type != "CERTIFICATE" {
			continue
		}
		count++
		entries = text(be.AppendUint32(entries, trustedCertificate), fmt.Sprint("authority-", count))
		entries = text(be.AppendUint64(entries, 0), "X.509")
		entries = append(be.AppendUint32(entries, uint32(len(block.Bytes))), block.Bytes...)
	}
	store := append(be.AppendUint32(be.AppendUint32(be.AppendUint32(nil, magic), version), count), entries...)
	var password []byte
	for _, c := range "changeit" {
		password = be.AppendUint16(password, uint16(c))
	}
	sum := sha1.Sum(slices.Concat(password, []byte("Mighty Aphrodite"), store)) // the format's own salt
	return append(store, sum[:]...)
}

// WithVariables lays a process's own over the runtime's. Its Java options come after ours, and not in their place.
func WithVariables(env []string, own []runtime.Variable) []string {
	for _, v := range own {
		env = slices.DeleteFunc(env, func(pair string) bool { return strings.HasPrefix(pair, v.Name+"=") })
		if v.Name == "JAVA_TOOL_OPTIONS" {
			v.Value = JavaOptions + " " + v.Value
		}
		env = append(env, v.Name+"="+v.Value)
	}
	return env
}
