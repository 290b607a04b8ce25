package approval_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/approval"
	"github.com/greenroom-dev/greenroom/host/internal/fault"
)

// reply repeats a call with an answer, as a front does. nonce is set if it is asked again.
func reply(t *testing.T, gate *approval.Gate, card *approval.Card, answer *approval.Answer) (decision approval.Decision, nonce string) {
	t.Helper()
	decision, err := gate.Ask(t.Context(), &approval.Caller{Elicits: true, Answer: answer}, card, nil)
	if question, ok := errors.AsType[*approval.Question](err); ok {
		return decision, question.Nonce
	}
	if fault.Denied.Is(err) != (decision == approval.Denied) {
		t.Errorf("%q came with %v", decision, err)
	}
	return decision, ""
}

func TestAnAnswerCountsOnceAndOnlyForItsCard(t *testing.T) {
	gate, card := approval.NewGate(t.TempDir()), &approval.Card{ID: "get"}
	_, nonce := reply(t, gate, card, nil)
	for _, step := range []struct {
		what, card, nonce string
		want              approval.Decision
	}{
		{"an accept that nobody asked for", "get", "made up", ""},
		{"no nonce, for a card with no id", "", "", ""},
		{"another call", "delete", nonce, ""},
		{"the call that was shown", "get", nonce, approval.Allowed},
		{"the same again", "get", nonce, ""},
	} {
		got, again := reply(t, gate, &approval.Card{ID: step.card}, &approval.Answer{Nonce: step.nonce, Decision: approval.Allowed})
		if got != step.want || (again == "") == (step.want == "") || again == nonce {
			t.Errorf("%s: got %q, and the nonce %q", step.what, got, again)
		}
	}
}

func TestOnlyAClearYesAllows(t *testing.T) {
	for _, c := range []struct {
		offersSession bool
		answer, want  approval.Decision
	}{
		{true, approval.AllowedSession, approval.AllowedSession},
		{false, approval.AllowedSession, approval.Allowed},
		{true, approval.Denied, approval.Denied},
		{true, "perhaps", approval.Denied},
		{true, "", approval.Denied},
	} {
		gate, card := approval.NewGate(t.TempDir()), &approval.Card{ID: "a", Session: c.offersSession}
		_, nonce := reply(t, gate, card, nil)
		if got, _ := reply(t, gate, card, &approval.Answer{Nonce: nonce, Decision: c.answer}); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestAQuestionExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		gate, card := approval.NewGate(t.TempDir()), &approval.Card{ID: "a"}
		_, nonce := reply(t, gate, card, nil)
		time.Sleep(time.Hour) // on synctest's clock
		if got, again := reply(t, gate, card, &approval.Answer{Nonce: nonce, Decision: approval.Allowed}); got != "" || again == "" {
			t.Errorf("an hour-old answer gave %q", got)
		}
	})
}

func TestOneRepeatOfTheCallPicksUpTheInboxsAnswer(t *testing.T) {
	dir, card := t.TempDir(), &approval.Card{ID: "a", Title: "Send?"}
	gate, inbox := approval.NewGate(dir), approval.Inbox(dir)
	if _, err := gate.Ask(t.Context(), &approval.Caller{}, card, nil); !fault.ApprovalRequired.Is(err) {
		t.Fatal(err)
	}
	if pending := inbox.Pending(); len(pending) != 1 || pending[0].Title != card.Title {
		t.Fatalf("pending: %v", pending)
	}
	filed := inbox.Pending()[0]
	if counted, err := inbox.Answer(filed, approval.Allowed); !counted || err != nil || len(inbox.Pending()) != 0 {
		t.Fatalf("after the answer: %v, %v", err, inbox.Pending())
	}
	if counted, _ := inbox.Answer(filed, approval.Denied); counted {
		t.Error("a second answer counted")
	}
	if _, err := gate.Ask(t.Context(), &approval.Caller{}, &approval.Card{ID: "b", Manifest: true}, nil); !fault.NotAccepted.Is(err) {
		t.Errorf("another card gave %v", err)
	}
	var allowed atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() {
			if _, err := approval.NewGate(dir).Ask(t.Context(), &approval.Caller{}, card, nil); err == nil {
				allowed.Add(1)
			}
		})
	}
	if group.Wait(); allowed.Load() != 1 {
		t.Errorf("one answer allowed %d calls", allowed.Load())
	}
	if counted, _ := inbox.Answer(filed, approval.Allowed); counted {
		t.Error("an answer to the first card counted for the call's repeat")
	}
}

func TestAWaitingCallEnds(t *testing.T) {
	for _, how := range []string{"approved", "denied", "settled", "cancelled"} {
		gate, settled := approval.NewGate(t.TempDir()), false
		ctx, cancel := context.WithCancel(t.Context())
		caller := &approval.Caller{Wait: time.Minute, Progress: func(string) {
			switch how {
			case "approved":
				_, _ = gate.Inbox.Answer(gate.Inbox.Pending()[0], approval.Allowed)
			case "denied":
				_, _ = gate.Inbox.Answer(gate.Inbox.Pending()[0], approval.Denied)
			case "settled":
				settled = true
			default:
				cancel()
			}
		}}
		_, err := gate.Ask(ctx, caller, &approval.Card{ID: "a"}, func() bool { return settled })
		cancel()
		if fault.Denied.Is(err) != (how == "denied") || errors.Is(err, context.Canceled) != (how == "cancelled") || fault.ApprovalRequired.Is(err) {
			t.Errorf("%s: %v", how, err)
		}
		if pending := gate.Inbox.Pending(); how != "cancelled" && len(pending) > 0 {
			t.Errorf("%s: the card is still pending", how)
		}
	}
}
