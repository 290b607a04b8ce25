package oidc

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const (
	lifetime = time.Hour
	maxForm  = 64 << 10
)

// Mint signs claims with RS256, adding iss, iat and exp where they lack them.
func (p *Provider) Mint(text json.RawMessage) (*runtime.Token, error) {
	claims := jwt.MapClaims{}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&claims); len(text) > 0 && (err != nil || claims == nil) {
		return nil, errors.New("the claims must be a JSON object")
	}
	return p.sign(claims)
}

func (p *Provider) sign(claims jwt.MapClaims) (*runtime.Token, error) {
	k, err := p.key()
	if err != nil {
		return nil, err
	}
	add := func(name string, value any) {
		if claims[name] == nil {
			claims[name] = value
		}
	}
	now := time.Now()
	audience, _ := claims["aud"].(string)
	issuer := p.issuerFor(audience)
	add("iss", issuer)
	add("iat", float64(now.Unix()))
	add("exp", float64(now.Add(lifetime).Unix()))
	if strings.HasPrefix(issuer, "https://securetoken.google.com/") {
		add("auth_time", claims["iat"])
	}
	expires, err := claims.GetExpirationTime()
	if err != nil || expires == nil {
		return nil, errors.New("the claim exp must be a number of seconds since 1970")
	}
	token := jwt.NewWithClaims(jwt.SigningMethodRS256, claims)
	token.Header["kid"] = k.id
	signed, err := token.SignedString(k.private)
	if err != nil {
		return nil, fmt.Errorf("signing the token: %w", err)
	}
	return &runtime.Token{Token: signed, Expires: expires.Time}, nil
}

// verify returns the claims of a token that this provider signed and that has not expired, or nil.
func (p *Provider) verify(token string) jwt.MapClaims {
	k, err := p.key()
	if err != nil {
		return nil
	}
	claims, public := jwt.MapClaims{}, func(*jwt.Token) (any, error) { return &k.private.PublicKey, nil }
	if _, err := jwt.ParseWithClaims(token, claims, public, jwt.WithValidMethods([]string{"RS256"}), jwt.WithJSONNumber()); err != nil {
		return nil
	}
	return claims
}

func (p *Provider) userInfo(w http.ResponseWriter, r *http.Request) bool {
	_, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	claims := p.verify(cmp.Or(token, r.URL.Query().Get("access_token"), parameters(r).Get("access_token")))
	if claims == nil {
		w.Header().Set("WWW-Authenticate", `Bearer error="invalid_token"`)
		return refuse(w, http.StatusUnauthorized, "invalid_token", "The token has expired, or is not this provider's.")
	}
	for _, name := range []string{"iss", "aud", "iat", "nbf", "exp", "jti", "azp", "scope"} {
		delete(claims, name)
	}
	return write(w, http.StatusOK, claims)
}

func (p *Provider) introspect(w http.ResponseWriter, r *http.Request) bool {
	claims := p.verify(parameters(r).Get("token"))
	if claims == nil {
		return write(w, http.StatusOK, map[string]bool{"active": false})
	}
	claims["active"], claims["token_type"] = true, "Bearer"
	return write(w, http.StatusOK, claims)
}

type grant struct {
	AccessToken string `json:"access_token"`
	TokenType   string `json:"token_type"`
	ExpiresIn   int    `json:"expires_in"`
	Scope       string `json:"scope,omitempty"`
}

// token takes any client secret, since the application holds no real one.
func (p *Provider) token(w http.ResponseWriter, r *http.Request) bool {
	form := parameters(r)
	if form.Get("grant_type") != "client_credentials" {
		refuse(w, http.StatusBadRequest, "unsupported_grant_type", "Greenroom's identity provider grants only client_credentials.")
		return false
	}
	user, _, _ := r.BasicAuth()
	if unescaped, err := url.QueryUnescape(user); err == nil {
		user = unescaped
	}
	client := cmp.Or(user, form.Get("client_id"))
	if client == "" {
		return refuse(w, http.StatusUnauthorized, "invalid_client", "The request names no client.")
	}
	claims := jwt.MapClaims{
		"sub": client, "azp": client, "client_id": client, "jti": rand.Text(),
		"aud": cmp.Or(form.Get("audience"), form.Get("resource"), client),
	}
	if scope := form.Get("scope"); scope != "" {
		claims["scope"] = scope
	}
	token, err := p.sign(claims)
	if err != nil {
		return refuse(w, http.StatusInternalServerError, "server_error", err.Error())
	}
	w.Header().Set("Cache-Control", "no-store")
	return write(w, http.StatusOK, grant{AccessToken: token.Token, TokenType: "Bearer", ExpiresIn: int(lifetime.Seconds()), Scope: form.Get("scope")})
}

// parameters reads a form, or the JSON object that Auth0 takes in its place.
func parameters(r *http.Request) url.Values {
	body, _ := io.ReadAll(io.LimitReader(r.Body, maxForm))
	var object map[string]any
	if json.Unmarshal(body, &object) != nil {
		form, _ := url.ParseQuery(string(body))
		return form
	}
	form := url.Values{}
	for name, value := range object {
		if text, ok := value.(string); ok {
			form.Set(name, text)
		}
	}
	return form
}
