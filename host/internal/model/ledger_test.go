package model

import (
	"context"
	"math"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/fault"
	"github.com/greenroom-dev/greenroom/host/internal/model/modeltest"
	"github.com/greenroom-dev/greenroom/host/internal/secret"
)

func used(t *testing.T, s *Settings) int64 {
	t.Helper()
	var spent spending
	_, err := load(s.ledger(s.month()), &spent)
	must(t, err)
	return spent.Tokens
}

func open(t *testing.T, s *Settings) *Client {
	t.Helper()
	client, err := s.Open()
	must(t, err)
	return client
}

const childVariable = "GREENROOM_TEST_MODEL_HOME"

// TestMain lets this binary be another process that verifies once.
func TestMain(m *testing.M) {
	if home := os.Getenv(childVariable); home != "" {
		_, _ = In(home, secret.OpenVault(home), &secret.Redactor{}).Verify(context.Background(), Verify{TimeoutSeconds: 45})
		return
	}
	m.Run()
}

func TestProcessesShareTheCapAndOneThatDiesKeepsItsReservation(t *testing.T) {
	const processes, room = 8, 3
	s, server := withFake(t, Anthropic)
	server.Instead(modeltest.Respond(http.StatusOK, `{"content":[]}`))
	worst := verify(t, s, Works).TokensCounted
	if worst < framing {
		t.Fatalf("a call with no usage counts only %d tokens", worst)
	}
	must(t, s.SetBudget(Change{Tokens: new((1+room)*worst + worst/2)}))

	decided := make(chan struct{}, 2*processes)
	server.Instead(func(_ http.ResponseWriter, r *http.Request) {
		decided <- struct{}{}
		<-r.Context().Done()
	})
	ctx, kill := context.WithCancel(t.Context())
	defer kill()
	var ended sync.WaitGroup
	for range processes {
		child := exec.CommandContext(ctx, os.Args[0])
		child.Env = append(os.Environ(), childVariable+"="+filepath.Dir(s.dir))
		must(t, child.Start())
		ended.Go(func() {
			_ = child.Wait() // it is refused, or killed
			decided <- struct{}{}
		})
	}
	for range processes {
		<-decided
	}
	kill()
	ended.Wait()
	if sent := len(server.Requests()) - 1; sent != room || used(t, s) != (1+room)*worst {
		t.Errorf("%d calls were sent and %d tokens are counted, want %d and %d", sent, used(t, s), room, (1+room)*worst)
	}
}

func TestACallIsSettledInTheMonthThatItBegan(t *testing.T) {
	s, _ := withFake(t, OpenAI)
	now := time.Date(2030, 1, 31, 23, 59, 59, 0, time.UTC)
	s.now = func() time.Time { return now }
	must(t, s.SetBudget(Change{Tokens: new(int64(1000))}))
	settle, err := open(t, s).reserve(Usage{900, 100})
	must(t, err)
	verify(t, s, "cap_reached")
	now = now.Add(time.Second)
	must(t, settle(Usage{30, 3}))
	verify(t, s, Works)
	february := used(t, s)
	if now = now.Add(-time.Second); used(t, s) != 33 || february != modeltest.InputTokens+1 {
		t.Errorf("January has %d and February %d", used(t, s), february)
	}
}

func TestACapInDollarsAppliesOnlyWithTheModelsPrices(t *testing.T) {
	s, server := withFake(t, OpenAI)
	for _, change := range []Change{{Dollars: new(5.0)}, {Dollars: new(math.NaN())}, {Tokens: new(int64(-1))}, {Prices: &Prices{Input: math.Inf(1)}}} {
		if err := s.SetBudget(change); !fault.Usage.Is(err) {
			t.Errorf("%+v gives %v", change, err)
		}
	}
	verify(t, s, Works)
	must(t, s.SetBudget(Change{Dollars: new(0.7), Prices: &Prices{Input: 1000, Output: 5000}}))
	verify(t, s, Works) // its worst case is about $0.60
	if d := s.Describe(); !d.Cap.DollarsApply || *d.Cap.DollarsUsed != 0.105 || !strings.Contains(d.Notes[0], "101 tokens") || d.Planner != "deterministic" {
		t.Errorf("it is described as %+v, %+v", d, d.Cap)
	}
	verify(t, s, "cap_reached")

	set(t, s, OpenAI, modeltest.Reasoner, server.URL, modeltest.Key)
	if d := s.Describe(); d.Cap.DollarsApply || d.Cap.DollarsUsed != nil || !strings.Contains(d.Notes[0], "does not apply") {
		t.Errorf("another model is described as %+v, %+v", d, d.Cap)
	}
}

func TestAFileThatCannotBeReadStopsAllCalls(t *testing.T) {
	for content, want := range map[string]fault.ID{"": fault.ModelSetting, `{"format":1}`: fault.ModelSetting, `{"format":2,"value":[]}`: fault.StateTooNew} {
		s, server := withFake(t, OpenAI)
		for _, path := range []string{s.path(budgetFile), s.ledger(s.month())} {
			must(t, os.WriteFile(path, []byte(content), 0o600))
			_, err := s.Verify(t.Context(), Verify{})
			if left, _ := os.ReadFile(path); !want.Is(err) || string(left) != content || len(server.Requests()) > 0 || s.Describe().Planner != "deterministic" {
				t.Errorf("%s as %q gives %v, and becomes %q", path, content, err, left)
			}
			must(t, os.Remove(path))
		}
	}
}
