package compare

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/compare/diff"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/egress"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/seal"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/verdict"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

const (
	// The services are done once they have done nothing for quietTime, and are waited for no longer than patience.
	quietTime = 500 * time.Millisecond
	patience  = 10 * time.Second

	mostMessages = 1000
)

// effects are what one side has done but answer.
type effects struct {
	messages *runtime.Messages
	// calls are by host and port.
	calls map[string]int64
}

// aftermath compares what the probes left behind.
func (c *Comparison) aftermath(ctx context.Context, m *verdict.Measurements) error {
	sdk.Report(ctx, sdk.Progress{Phase: "waiting for the services to finish"})
	if err := c.settle(ctx, m); err != nil {
		return err
	}
	var all [3]effects
	for i, s := range c.sides() {
		var err error
		if all[i], err = s.effects(ctx, mostMessages); err != nil {
			return err
		}
	}
	c.compareMessages(m, all[0].messages, all[1].messages, all[2].messages)
	c.ledger.addCalls(all[0].calls, all[1].calls, all[2].calls)
	if c.Like == nil {
		return nil
	}
	sdk.Report(ctx, sdk.Progress{Phase: "comparing tables"})
	return c.compareTables(ctx, m)
}

func (s *side) effects(ctx context.Context, messages int) (e effects, err error) {
	traffic, err := s.env.Traffic(ctx, 0)
	if err != nil {
		return e, err
	}
	e.calls = map[string]int64{}
	for _, tally := range traffic.Tallies {
		host := egress.HostOf(tally)
		e.calls[host.Host+":"+strconv.Itoa(host.Port)] += host.Count
	}
	e.messages, err = seal.Call(ctx, s.env.Runtime, runtime.Plugin.Messages, runtime.MessagesRequest{Environment: s.env.Ref(), Limit: messages})
	return e, err
}

// settle waits for work that goes on after an answer.
func (c *Comparison) settle(ctx context.Context, m *verdict.Measurements) error {
	for last, deadline := int64(-1), time.Now().Add(patience); ; {
		var done int64
		var writing bool
		for _, s := range c.sides() {
			count, open, err := s.pulse(ctx)
			if err != nil {
				return err
			}
			done, writing = done+count, writing || open
		}
		if done == last && !writing {
			return nil
		}
		if last = done; time.Now().After(deadline) {
			m.Say("The services were still busy %s after the last probe, and were compared as they stood.", patience)
			return nil
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(quietTime):
		}
	}
}

// pulse counts the calls made and the rows written so far, and says whether a transaction is writing now.
func (s *side) pulse(ctx context.Context) (done int64, writing bool, _ error) {
	const writers = `SELECT 1 FROM pg_catalog.pg_locks l JOIN pg_catalog.pg_database d ON d.oid = l.database
		WHERE d.datname = pg_catalog.current_database() AND l.mode = 'RowExclusiveLock'`
	e, err := s.effects(ctx, 1)
	for _, count := range e.calls {
		done += count
	}
	if err != nil || s.branch == nil {
		return done, false, err
	}
	totals, err := s.branch.Statements(ctx)
	if err != nil {
		return 0, false, err
	}
	for _, statement := range totals.Statements {
		if statement.Verb != "SELECT" {
			done += statement.Rows
		}
	}
	rows, err := s.branch.Query(ctx, writers, 1, patience)
	return done, err == nil && rows.Count > 0, err
}

// A letter is a message as it is compared.
type letter struct {
	Channel     string   `json:"channel"`
	From        string   `json:"from"`
	To          []string `json:"to"`
	Subject     string   `json:"subject"`
	Text        string   `json:"text"`
	Attachments []string `json:"attachments"`
}

func (c *Comparison) compareMessages(m *verdict.Measurements, before, after, again *runtime.Messages) {
	if most := max(before.Total, after.Total, again.Total); most > mostMessages {
		m.Gaps = append(m.Gaps, fmt.Sprintf("the messages were not compared, since there are more than %d", mostMessages))
		return
	} else if most == 0 {
		return
	}
	encode := func(sent *runtime.Messages) []byte {
		letters := []letter{}
		for _, one := range slices.Backward(sent.Messages) {
			letters = append(letters, letter{one.Channel, one.From, one.To, one.Subject, one.Text, one.Attachments})
		}
		encoded, _ := text.Marshal(letters) // strings always encode
		return c.Access.Host.Redactor.JSON(encoded)
	}
	for _, d := range diff.Values(encode(before), encode(after), encode(again)).Differences {
		if d.Path = strings.TrimPrefix(strings.TrimPrefix(d.Path, "$[]"), "."); d.Path == "" {
			d.Noun = "message"
		}
		if d.Kind != diff.Reordered { // they are often sent in the background
			c.ledger.add("messages", d)
		}
	}
	c.ledger.scope = append(c.ledger.scope, text.Count(max(before.Total, after.Total), "message"))
}

// addCalls minds a number of calls only where it is the same for both baselines.
func (l *ledger) addCalls(before, after, again map[string]int64) {
	hosts := maps.Clone(before)
	maps.Copy(hosts, after)
	for _, host := range slices.Sorted(maps.Keys(hosts)) {
		was, is := before[host], after[host]
		d := &diff.Difference{Kind: diff.Changed, Noun: "number of calls", Count: 1, Detail: fmt.Sprintf("from %d to %d", was, is)}
		switch {
		case is == 0 && again[host] > 0:
			d = &diff.Difference{Kind: diff.Lost, Noun: "call", Count: was}
		case was == is || was != again[host]:
			continue
		case was == 0:
			d = &diff.Difference{Kind: diff.Added, Noun: "call", Count: is}
		}
		l.add(host, d)
	}
}
