package approval

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
)

const (
	// DefaultWait stays under the minute after which some clients give up on a call.
	DefaultWait = 45 * time.Second

	// lifetime is how long a question, or an answer that nobody has used, stays good.
	lifetime = 30 * time.Minute

	pollEvery = 50 * time.Millisecond
)

// A Question is returned as an error when the front must ask the person. The
// front then repeats the call with their Answer.
type Question struct {
	Nonce string
	Card  *Card
}

func (q *Question) Error() string { return "a person must answer: " + q.Card.Title }

// An Answer replies to the Question with the same nonce.
type Answer struct {
	Nonce    string
	Decision Decision
}

// A Gate puts cards to a person.
type Gate struct {
	Inbox Inbox

	mu    sync.Mutex
	asked map[string]asked // by nonce
}

type asked struct {
	card string
	at   time.Time
}

// NewGate returns a Gate that files its questions under dir.
func NewGate(dir string) *Gate { return &Gate{Inbox: Inbox(dir), asked: map[string]asked{}} }

// Ask returns the person's decision, which is used up by this one call. A
// denial is an error too. settled, if set, ends the wait when the question has
// been answered some other way.
func (g *Gate) Ask(ctx context.Context, caller *Caller, card *Card, settled func() bool) (Decision, error) {
	decision, err := g.elicit(caller, card)
	if decision == "" && err == nil {
		decision, err = g.wait(ctx, caller, card, settled)
	}
	switch {
	case err != nil:
		return "", err
	case decision == AllowedSession && !card.Session:
		return Allowed, nil
	case decision == Allowed || decision == AllowedSession:
		return decision, nil
	}
	return Denied, fault.Denied.New("denied by user")
}

// elicit honours an answer only under a nonce that was issued for this very
// card, and only once: a client can send an "accept" that nobody asked for.
func (g *Gate) elicit(caller *Caller, card *Card) (Decision, error) {
	if !caller.Elicits {
		return "", nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	for nonce, question := range g.asked {
		if time.Since(question.at) > lifetime {
			delete(g.asked, nonce)
		}
	}
	if answer := caller.Answer; answer != nil {
		if question, issued := g.asked[answer.Nonce]; issued && question.card == card.ID {
			delete(g.asked, answer.Nonce)
			return cmp.Or(answer.Decision, Denied), nil
		}
	}
	question := &Question{Nonce: rand.Text(), Card: card}
	g.asked[question.Nonce] = asked{card.ID, time.Now()}
	return "", question
}

func (g *Gate) wait(ctx context.Context, caller *Caller, card *Card, settled func() bool) (Decision, error) {
	start := time.Now()
	tick := time.NewTicker(pollEvery)
	defer tick.Stop()
	for reported := time.Duration(0); ; {
		if settled != nil && settled() {
			g.Inbox.Withdraw(card.ID)
			return Allowed, nil
		}
		if decision, err := g.Inbox.take(card); decision != "" || err != nil {
			return decision, err
		}
		waited := time.Since(start)
		if waited >= caller.Wait {
			return "", unanswered(card)
		}
		if waited >= reported {
			caller.Report("waiting for a person, in `greenroom console` or `greenroom approve`")
			reported += 5 * time.Second
		}
		select {
		case <-ctx.Done():
			return "", ctx.Err()
		case <-tick.C:
		}
	}
}

func unanswered(card *Card) error {
	if card.Manifest {
		return fault.NotAccepted.New("the manifest is new or has changed, and a person has not accepted it yet")
	}
	return fault.ApprovalRequired.New("a person has not approved this call yet")
}
