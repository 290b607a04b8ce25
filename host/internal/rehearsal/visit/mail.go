package visit

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/greenroom-dev/greenroom/host/internal/project"
	"github.com/greenroom-dev/greenroom/host/internal/rehearsal/seal"
	"github.com/greenroom-dev/greenroom/host/internal/text"
	"github.com/greenroom-dev/greenroom/proto/sdk/runtime"
)

func (v *Visit) messages(ctx context.Context, request runtime.MessagesRequest) ([]runtime.Message, error) {
	request.Environment = v.env.Ref()
	read, err := seal.Call(ctx, v.env.Runtime, runtime.Plugin.Messages, request)
	if err != nil {
		return nil, err
	}
	return read.Messages, nil
}

// await returns what pick finds in the newest message that fits, has come since the visit began, and has not been used.
func (v *Visit) await(ctx context.Context, mail project.Mail, wait time.Duration, noun string, pick func(runtime.Message) string) (string, *Trouble, error) {
	captures := func(rule project.EgressRule) bool { return rule.Mode == runtime.Capture }
	if v.trip.Egress.Default != runtime.Capture && !slices.ContainsFunc(v.trip.Egress.Rules, captures) {
		return "", &Trouble{
			Problem: NoCapture, Why: "no egress rule has the mode capture, so no message can arrive",
			Fix: "Give the provider's host one, as in {host: smtp.example.com, mode: capture}.",
		}, nil
	}
	request := runtime.MessagesRequest{To: strings.TrimSpace(mail.To), After: v.before, Limit: 100, Wait: wait}
	var others []string
	for deadline := time.Now().Add(wait); request.Wait > 0; request.Wait = time.Until(deadline) {
		messages, err := v.messages(ctx, request)
		if err != nil {
			return "", nil, err
		}
		for _, m := range messages {
			if found := pick(m); found != "" && !slices.Contains(v.used, m.ID) && strings.Contains(strings.ToLower(m.Subject), strings.ToLower(mail.Subject)) {
				v.used = append(v.used, m.ID)
				return found, nil, nil
			}
			request.After, others = max(request.After, m.ID), append(others, m.Subject)
		}
		if len(messages) == 0 {
			break
		}
	}
	trouble := &Trouble{
		Problem: NoMessage, Why: fmt.Sprintf("no message came for that recipient in %s", project.Duration(wait)), Seen: v.seen(others...),
		Fix: "Call `read_captured_messages` for what was sent, and `inspect_egress_firewall` for what was blocked.",
	}
	if len(others) > 0 {
		trouble.Why = fmt.Sprintf("%s came for that recipient, and none has an unused %s that fits", text.Count(len(others), "message"), noun)
	}
	return "", trouble, nil
}

// linkIn prefers a link into the application, since a footer has others.
func (v *Visit) linkIn(containing string) func(runtime.Message) string {
	return func(m runtime.Message) string {
		links := slices.DeleteFunc(slices.Clone(m.Links), func(link string) bool { return !strings.Contains(link, containing) })
		if i := slices.IndexFunc(links, v.Inside); i >= 0 {
			return links[i]
		}
		return cmp.Or(links...)
	}
}

func codeIn(m runtime.Message) string { return cmp.Or(m.Codes...) }
