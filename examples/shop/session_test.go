package main

import (
	"testing"
	"time"
)

func TestATokenNamesItsUserOnlyAsItWasSigned(t *testing.T) {
	s, later := newShop(nil), time.Now().Add(time.Hour).Unix()
	good := s.sign(forLink, 7, later)
	for token, want := range map[string]int64{
		good: 7, "8" + good[1:]: 0, "": 0,
		s.sign(forSession, 7, later): 0, s.sign(forLink, 7, 1): 0, newShop(nil).sign(forLink, 7, later): 0,
	} {
		if got := s.verify(forLink, token); got != want {
			t.Errorf("%q names %d, want %d", token, got, want)
		}
	}
}
