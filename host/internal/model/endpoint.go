// Package model calls a language model under a monthly cap. All of it is a person's setting on
// this machine: nothing in a checkout can say where the key goes, or how much may be spent.
package model

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/netip"
	"net/url"
	"strings"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// An API is the protocol that an endpoint speaks.
type API string

// The APIs: Anthropic's Messages, and OpenAI's chat completions, which many servers speak.
const (
	Anthropic API = "anthropic"
	OpenAI    API = "openai"
)

// An Endpoint is a model, and where it is served.
type Endpoint struct {
	API   API    `json:"api"`
	Model string `json:"model"`
	// URL is the whole of the one that is posted to.
	URL string `json:"endpoint"`
}

// NewEndpoint checks what a person wrote. base is a base URL as the provider's SDK takes it, or "" for the provider's own.
func NewEndpoint(api, name, base string) (Endpoint, error) {
	e := Endpoint{API: API(strings.ToLower(strings.TrimSpace(api))), Model: strings.TrimSpace(name)}
	if e.API != Anthropic && e.API != OpenAI {
		return e, fault.ModelSetting.New("the API is neither anthropic nor openai").Then("Use openai for any server that speaks OpenAI's chat completions.")
	}
	if e.Model == "" || len(e.Model) > 200 || !isWord(e.Model) {
		return e, fault.ModelSetting.New("the model's name must be one word of at most 200 characters").Then("Give the name that the provider's API knows it by.")
	}
	// No error quotes the URL, which may have a key in it.
	u, err := url.Parse(cmp.Or(strings.TrimSpace(base), e.API.home()))
	if err != nil || u.Hostname() == "" {
		return e, fault.ModelSetting.New("the model's URL cannot be read").Then("Write it as https://HOST/v1.")
	}
	u.Host = strings.ToLower(u.Host)
	switch {
	case u.User != nil || u.RawQuery != "" || u.Fragment != "":
		return e, fault.ModelSetting.New("the model's URL has a user, a query or a fragment").Then("Leave those out. The key is given apart from the URL.")
	case u.Scheme != "https" && (u.Scheme != "http" || !isLoopback(u.Hostname())):
		return e, fault.ModelSetting.New("the model's URL would send the key and the pages unencrypted").Then("Use https, or http to localhost.")
	}
	path := strings.TrimRight(u.EscapedPath(), "/")
	if e.API == Anthropic {
		path = strings.TrimSuffix(strings.TrimSuffix(path, "/v1/messages"), "/v1") + "/v1/messages"
	} else {
		path = cmp.Or(strings.TrimSuffix(path, "/chat/completions"), "/v1") + "/chat/completions"
	}
	e.URL = u.Scheme + "://" + u.Host + path
	return e, nil
}

func (a API) home() string {
	if a == Anthropic {
		return "https://api.anthropic.com"
	}
	return "https://api.openai.com"
}

// NeedsKey reports whether it is a provider's own. Another server may take none.
func (e Endpoint) NeedsKey() bool { return strings.HasPrefix(e.URL, e.API.home()+"/") }

func (e Endpoint) String() string { return e.Model + " at " + text.Line(e.URL, 200) }

func (e Endpoint) checkKey(key string) error {
	switch {
	case key == "" && e.NeedsKey():
		return fault.ModelSetting.New("no key was given, and %s needs one", e.URL)
	case len(key) > 1000 || !isWord(key):
		return fault.ModelSetting.New("the key is too long, or has a space or a character that no key has").Then("Give the key alone, without Bearer or a variable's name.")
	}
	return nil
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

func isWord(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' })
}

// fingerprint tells keys apart, and shows no part of one.
func fingerprint(key string) string {
	if key == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(key))
	return "sha256:" + hex.EncodeToString(sum[:4])
}
