package main

import (
	"crypto/hmac"
	"crypto/sha256"
	"fmt"
	"net/http"
	"time"
)

// What a token is for, so that one kind cannot stand for the other.
const (
	forLink    = "link"
	forSession = "session"
)

// sign returns a token that names a user until a time. The key is the process's own, so a restart signs everyone out.
func (s *shop) sign(purpose string, user, until int64) string {
	mac := hmac.New(sha256.New, s.key)
	fmt.Fprintln(mac, purpose, user, until)
	return fmt.Sprintf("%d-%d-%x", user, until, mac.Sum(nil))
}

// verify returns a token's user, or 0.
func (s *shop) verify(purpose, token string) (user int64) {
	var until int64
	if _, err := fmt.Sscanf(token, "%d-%d-", &user, &until); err != nil || until < time.Now().Unix() || !hmac.Equal([]byte(token), []byte(s.sign(purpose, user, until))) {
		return 0
	}
	return user
}

func (s *shop) signIn(w http.ResponseWriter, user int64) {
	token := s.sign(forSession, user, time.Now().Add(24*time.Hour).Unix())
	http.SetCookie(w, &http.Cookie{Name: forSession, Value: token, Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode})
}

func (s *shop) userOf(r *http.Request) int64 {
	cookie, err := r.Cookie(forSession)
	if err != nil {
		return 0
	}
	return s.verify(forSession, cookie.Value)
}
