package approval

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/greenroom-dev/greenroom/host/internal/store"
	"github.com/greenroom-dev/greenroom/host/internal/text"
)

// An Inbox is the folder where cards wait for a person in another process.
// ID.card is a question, and ID.answer its answer.
type Inbox string

func (i Inbox) path(id, extension string) string { return filepath.Join(string(i), id+extension) }

// take returns the card's answer and uses it up. Without one, it files the card.
func (i Inbox) take(card *Card) (Decision, error) {
	answer := i.path(card.ID, ".answer")
	if _, fresh := modified(answer); fresh {
		// Of several identical calls, only the one that removes the answer gets it.
		// The card goes first, so that it is never seen unanswered.
		i.Withdraw(card.ID)
		if decision, err := os.ReadFile(answer); err == nil && os.Remove(answer) == nil {
			return Decision(decision), nil
		}
	}
	if _, fresh := modified(i.path(card.ID, ".card")); fresh {
		return "", nil
	}
	filed := *card
	filed.Filing = rand.Text()
	data, err := text.Marshal(filed)
	if err != nil {
		return "", err
	}
	return "", store.WriteFile(i.path(card.ID, ".card"), data)
}

// Pending returns the unanswered cards, oldest first.
func (i Inbox) Pending() []*Card {
	var cards []*Card
	filed := map[string]time.Time{}
	entries, _ := os.ReadDir(string(i))
	for _, entry := range entries {
		path := filepath.Join(string(i), entry.Name())
		at, fresh := modified(path)
		id, isCard := strings.CutSuffix(entry.Name(), ".card")
		if _, answered := modified(i.path(id, ".answer")); !fresh || !isCard || answered {
			continue
		}
		card := &Card{}
		if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, card) == nil && card.ID == id {
			cards, filed[id] = append(cards, card), at
		}
	}
	slices.SortFunc(cards, func(a, b *Card) int { return filed[a.ID].Compare(filed[b.ID]) })
	return cards
}

// Answer records a person's decision on a Pending card, for the waiting call or its repeat. Only the first
// counts, and only for that filing: it reports false where the card no longer waits.
func (i Inbox) Answer(card *Card, decision Decision) (counted bool, err error) {
	unlock, err := store.Lock(string(i)+".lock", true)
	if err != nil {
		return false, err
	}
	defer unlock()
	if _, answered := modified(i.path(card.ID, ".answer")); answered ||
		!slices.ContainsFunc(i.Pending(), func(other *Card) bool { return other.ID == card.ID && other.Filing == card.Filing }) {
		return false, nil
	}
	return true, store.WriteFile(i.path(card.ID, ".answer"), []byte(decision))
}

// Withdraw removes a question.
func (i Inbox) Withdraw(id string) { _ = os.Remove(i.path(id, ".card")) }

// modified returns when a file was written, and removes one that has expired.
func modified(path string) (at time.Time, fresh bool) {
	info, err := os.Stat(path)
	if err != nil {
		return at, false
	}
	if time.Since(info.ModTime()) > lifetime {
		_ = os.Remove(path)
		return at, false
	}
	return info.ModTime(), true
}
