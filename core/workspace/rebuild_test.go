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
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"buzz/core/client"
	"buzz/core/event"
	"buzz/core/kind"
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

// A history does random things in a forum and a chat, as Ana.
type history struct {
	pair
	*testing.T
	random     *rand.Rand
	forum      event.ChannelID
	roots      []*event.Event
	disposable []*event.Event
	canvas     *event.Event
}

func (h *history) publish(e *event.Event, err error) *event.Event {
	if err != nil {
		h.Fatal(err)
	}
	return h.ana.Publish(e)
}

func (h *history) step(i int) {
	root, text := h.roots[h.random.IntN(len(h.roots))], fmt.Sprint("word", h.random.IntN(3), " step ", i)
	channel := root.Channel()
	switch h.random.IntN(12) {
	case 0:
		h.disposable = append(h.disposable, h.ana.Publish(event.React(channel, root.ID, fmt.Sprint(i))))
	case 1, 2:
		h.disposable = append(h.disposable, h.ana.Reply(root, text))
	case 3:
		h.disposable = append(h.disposable, h.publish(event.Message{Channel: channel, Text: text}.Edit(root.ID)))
	case 4, 5:
		if n := len(h.disposable); n > 0 {
			at := h.random.IntN(n)
			h.ana.Publish(event.Delete(h.disposable[at].Channel(), h.disposable[at].ID))
			h.disposable = slices.Delete(h.disposable, at, at+1)
		}
	case 6:
		h.ana.Publish([]*event.Event{event.Pin(channel, root.ID), event.Unpin(channel, root.ID)}[h.random.IntN(2)])
	case 7:
		h.ana.Publish(event.ThreadMark{Channel: channel, Root: root.ID, Name: &text, Resolved: new(i%2 == 0)}.Event())
	case 8:
		h.canvas = h.ana.Publish(event.Canvas{Channel: h.ops, Text: text}.Event(h.canvas))
	case 9:
		h.ana.Publish(event.CastVote(h.forum, h.roots[0].ID, i%2 == 0))
	default:
		h.roots = append(h.roots, h.ana.Say(h.ops, text))
	}
}

// A view is all that a member can read of a history.
type view struct {
	Pages     [][]workspace.Message
	Pinned    []workspace.Message
	Revisions []workspace.Revision
	Found     [][]string
}

func (h *history) viewOf(a *app) (v view) {
	v.Pages = [][]workspace.Message{a.page(in(h.ops)).Messages, a.page(in(h.forum)).Messages}
	for _, root := range h.roots {
		v.Pages = append(v.Pages, a.page(under(root.Channel(), root.ID)).Messages)
	}
	var err error
	v.Pinned, err = a.Pinned(h.Context(), h.ops)
	a.check(err)
	v.Revisions, err = a.Revisions(h.Context(), h.ops, 100)
	a.check(err)
	v.Found = [][]string{a.search("word0"), a.search("word1"), a.search("word2")}
	return v
}

func TestCacheThatFollowedThroughFaultsEqualsOneRebuilt(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		numbered := seed%2 == 0
		t.Run(fmt.Sprintf("seed=%d,numbered=%v", seed, numbered), func(t *testing.T) {
			h := &history{pair: newPair(t), T: t, random: rand.New(rand.NewPCG(seed, 4))}
			h.forum = h.ana.CreateChannel("ideas", h.ben)
			h.roots = []*event.Event{h.publish(event.Message{Kind: kind.ForumPost, Channel: h.forum, Text: "post"}.Event())}
			address := h.Address
			if !numbered {
				address = withoutResume(t, h.Relay)
			}
			follower := openAt(t, address, h.Relay, h.ben)
			if got := follower.Community().Has(client.Resume); got != numbered {
				t.Fatalf("numbered = %v", got)
			}
			for i := range 70 {
				switch h.random.IntN(20) {
				case 0:
					h.Restart()
					h.ana.Client.Close()
				case 1:
					follower.restart()
				case 2: // it misses some steps altogether
					follower.stop()
				default:
					h.step(i)
				}
			}
			follower.restart()

			rebuilt := h.open(t, h.ben)
			rebuilt.await("all of the history", func() bool {
				return rebuilt.Me().Role != "" && rebuilt.page(in(h.ops)).Complete && rebuilt.page(in(h.forum)).Complete && rebuilt.page(in(client.Community)).Complete
			})
			want := h.viewOf(rebuilt)
			if len(slices.Concat(want.Found...)) == 0 {
				t.Error("nothing is found")
			}
			t.Cleanup(func() {
				if t.Failed() {
					t.Log(cmp.Diff(want, h.viewOf(follower)))
				}
			})
			follower.await("the same view", func() bool { return reflect.DeepEqual(h.viewOf(follower), want) })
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
