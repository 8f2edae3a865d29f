package e2e

import (
	"math/rand/v2"
	"os/exec"
	"slices"
	"sync"
	"testing"

	"buzz/core/event"
	"buzz/core/identity"
)

func TestKillingTheRelayUnderLoadLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	const kills, writers = 20, 16
	dir, key, random := t.TempDir(), identity.Generate(), rand.New(rand.NewPCG(9, 9))
	general := event.Channel{ID: event.NewChannelID(), Name: "general"}
	var acknowledged []event.ID
	for round := 0; ; round++ {
		relay := serve(t, dir, nil, "--owner", string(key.PubKey()), "--no-rate-limit")
		c := relay.client(t, key)
		if round == 0 {
			must(c.Publish(t.Context(), general.Create()))(t)
		}
		if n := must(c.Count(t.Context(), event.Filter{IDs: slices.Concat([]event.ID{""}, acknowledged)}))(t); int(n) != len(acknowledged) {
			t.Fatalf("after %d kills, %d of %d acknowledged events are there", round, n, len(acknowledged))
		}
		if round == kills {
			break
		}
		conn, acks := must(c.Dial(t.Context(), ""))(t), make(chan event.ID)
		var writing sync.WaitGroup
		for range writers {
			writing.Go(func() {
				for {
					e, _ := event.Message{Channel: general.ID, Text: "under load"}.Event() // it is short enough
					if _, err := conn.Publish(t.Context(), e); err != nil {
						return
					}
					acks <- e.ID
				}
			})
		}
		go func() {
			writing.Wait()
			close(acks)
		}()
		enough := len(acknowledged) + 20 + random.IntN(60)
		for id := range acks {
			if acknowledged = append(acknowledged, id); len(acknowledged) == enough {
				relay.kill()
			}
		}
		if conn.Close(); len(acknowledged) < enough {
			t.Fatal("the relay stopped before it was killed")
		}
	}
	if out, err := exec.Command(buzzProgram(t), "admin", "verify", "--data", dir).CombinedOutput(); err != nil {
		t.Errorf("verify: %v\n%s", err, out)
	}
}
