package workspace_test

import (
	"bytes"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"reflect"
	"testing"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/workspace"
	"buzz/relayd/relaytest"
)

// withoutResume returns the address of a proxy at which relay does not announce
// that it numbers its events, as upstream's does not.
func withoutResume(t *testing.T, relay *relaytest.Relay) client.Address {
	t.Helper()
	target, _ := url.Parse(relay.Address.String())
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.ErrorHandler = func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) }
	proxy.ModifyResponse = func(r *http.Response) error {
		if r.Request.Method != http.MethodGet || r.StatusCode != http.StatusOK {
			return nil
		}
		defer r.Body.Close()
		body, err := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(bytes.ReplaceAll(body, []byte(client.Resume), []byte("-absent-"))))
		return err
	}
	server := httptest.NewServer(proxy)
	t.Cleanup(server.Close)
	address, err := client.ParseAddress(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	return address
}

func TestCacheThatFollowedThroughFaultsEqualsOneRebuilt(t *testing.T) {
	t.Parallel()
	for _, numbered := range []bool{true, false} {
		t.Run(fmt.Sprintf("numbered=%v", numbered), func(t *testing.T) {
			t.Parallel()
			relay := relaytest.Start(t)
			ana, ben := relay.Join("Ana"), relay.Join("Ben")
			ops := ana.CreateChannel("ops", ben)
			address := relay.Address
			if !numbered {
				address = withoutResume(t, relay)
			}
			follower := openAt(t, address, relay, ben)
			if got := follower.Community().Has(client.Resume); got != numbered {
				t.Fatalf("numbered = %v", got)
			}

			random := rand.New(rand.NewPCG(3, 4))
			roots, disposable := []*event.Event{ana.Say(ops, "first")}, []*event.Event{}
			for i := range 60 {
				switch root := roots[random.IntN(len(roots))]; random.IntN(12) {
				case 0:
					relay.Restart()
					ana.Client.Close()
				case 1:
					follower.restart()
				case 2, 3:
					disposable = append(disposable, ana.Publish(event.React(ops, root.ID, fmt.Sprint(i))))
				case 4, 5, 6:
					disposable = append(disposable, ana.Reply(root, fmt.Sprint("reply ", i)))
				case 7, 8:
					if len(disposable) > 0 {
						ana.Publish(event.Delete(ops, disposable[0].ID))
						disposable = disposable[1:]
					}
				default:
					roots = append(roots, ana.Say(ops, fmt.Sprint("root ", i)))
				}
			}
			var want []string
			for _, root := range append(roots, ana.Say(ops, "last")) {
				want = append(want, root.Content)
			}

			everything := func(a *app) [][]workspace.Message {
				all := [][]workspace.Message{a.page(in(ops)).Messages}
				for _, root := range roots {
					all = append(all, a.page(under(ops, root.ID)).Messages)
				}
				return all
			}
			rebuilt := open(t, relay, ben)
			rebuilt.shows(in(ops), want...)
			rebuilt.knows(ops, "Ana", "Ben")
			rebuilt.await("the roster", func() bool { return rebuilt.Me().Role != "" })
			follower.await("the same view", func() bool { return reflect.DeepEqual(everything(follower), everything(rebuilt)) })
		})
	}
}

func TestAnotherCommunityAtTheAddressGetsNothing(t *testing.T) {
	t.Parallel()
	relay, other := relaytest.Start(t), relaytest.Start(t, relaytest.Open())
	ana := relay.Join("Ana")
	ops := ana.CreateChannel("ops")
	ana.Say(ops, "kept")
	a := open(t, relay, ana)
	a.shows(in(ops), "kept")
	a.config.Client = client.New(other.Address, ana.Key)
	a.restart()
	a.send(in(ops), "private")
	a.await("the refusal", func() bool { return a.Status().Problem != nil })
	if got := a.page(in(ops)).Messages; len(got) != 2 || !got[1].Pending || got[1].Refusal != "" {
		t.Errorf("messages = %+v", got)
	}
}
