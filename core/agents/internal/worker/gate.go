package worker

import (
	"context"
	"fmt"
	"slices"

	"buzz/core/event"
)

// maxHops is how many times in a row agents may call on each other.
const maxHops = 6

// admit returns the ending of a mention that the agent will not work on.
func (t *turn) admit(ctx context.Context) error {
	r := t.room
	switch {
	case !r.Has(t.w.self):
		return ending{event.TurnRefused, "The agent is no longer in this channel. Add it again, then ask again."}
	case !t.settings.Gate.admits(t.mention.asker, r.people.profile(t.mention.asker)):
		return ending{event.TurnRefused, "This agent only answers people whom its owner has chosen. Ask its owner."}
	case !r.byAgent(r.asked):
		return nil
	}
	hops, err := r.hops(ctx)
	if err == nil && hops > maxHops {
		return ending{event.TurnRefused, fmt.Sprintf(
			"Agents have called on each other %d times in a row here with no word from a person. To go on, mention the agent yourself.", maxHops)}
	}
	return err
}

// hops counts the messages in which agents have mentioned someone since a
// person last wrote in this thread, or in the channel if the mention starts a
// thread. It reads the history rather than a counter in the events, so it
// holds against agents that another program runs.
func (r *room) hops(ctx context.Context) (int, error) {
	earlier, err := r.before(ctx, MaxRead)
	if err != nil {
		return 0, err
	}
	hops := 1
	for _, e := range slices.Backward(earlier) {
		if !r.byAgent(e) {
			break
		}
		if len(e.People()) > 0 {
			hops++
		}
	}
	return hops, nil
}

func (r *room) byAgent(e *event.Event) bool {
	attestation, _ := e.Attestation() // a false claim to be an agent gains nothing
	return attestation != nil || r.people.profile(e.PubKey).Owner != "" ||
		slices.Contains(r.Members, event.Member{PubKey: e.PubKey, Role: event.RoleBot})
}
