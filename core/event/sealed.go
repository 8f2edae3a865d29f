package event

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"buzz/core/kind"
)

// An end-to-end encrypted conversation (NIP-17) is no channel to a relay. A
// client files its events under a ChannelID of its own, which no real channel
// can have, and treats them as any others. They are never signed.
const sealedPrefix = "sealed-"

// SealedChannel returns the id of the encrypted conversation between people, in any order.
func SealedChannel(people ...PubKey) ChannelID {
	sum := sha256.Sum256(fmt.Append(nil, slices.Compact(slices.Sorted(slices.Values(people)))))
	return ChannelID(sealedPrefix + hex.EncodeToString(sum[:16]))
}

// Sealed reports whether c is an encrypted conversation.
func (c ChannelID) Sealed() bool { return strings.HasPrefix(string(c), sealedPrefix) }

// Participants returns everyone in the encrypted conversation that e is part of, sorted.
func (e *Event) Participants() []PubKey {
	return slices.Compact(slices.Sorted(slices.Values(append(e.People(), e.PubKey))))
}

// Confide returns e as author's part in the encrypted conversation between people.
func (e *Event) Confide(author PubKey, people []PubKey) *Event {
	if len(people) > 1 {
		people = slices.DeleteFunc(slices.Clone(people), func(p PubKey) bool { return p == author })
	}
	rumor := &Event{PubKey: author, CreatedAt: e.CreatedAt, Kind: e.Kind, Tags: append(personTags(people), e.Tags.without("h").without("p")...), Content: e.Content}
	if e.Kind == kind.Message {
		rumor.Kind = kind.Chat
	}
	return rumor.filed()
}

// filed gives a rumor its id, and puts it in its conversation whatever it claims.
func (e *Event) filed() *Event {
	hash := e.Hash()
	e.ID, e.Sig = ID(hex.EncodeToString(hash[:])), ""
	e.Tags = append(e.Tags.without("h"), channelTag(SealedChannel(e.Participants()...)))
	return e
}

// Rumor returns what Confide made, in the form that goes inside a Seal.
func (e *Event) Rumor() string {
	return encode(struct {
		*Event
		Tags Tags   `json:"tags"`
		Sig  string `json:"sig,omitempty"`
	}{Event: e, Tags: e.Tags.without("h")})
}

// ParseRumor reads the content of a Seal that author signed for reader, and
// returns it as Confide would.
func ParseRumor(text string, author, reader PubKey) (*Event, error) {
	var e Event
	switch err := json.Unmarshal([]byte(text), &e); {
	case err != nil, slices.ContainsFunc(e.Tags, func(t Tag) bool { return len(t) == 0 }):
		return nil, invalid("a seal holds no event")
	case e.PubKey != author:
		return nil, invalid("a seal holds someone else's event")
	case !slices.Contains(e.Participants(), reader), len(e.Participants()) > MaxDMPeople:
		return nil, invalid("a seal holds an event of another conversation")
	case !slices.Contains([]kind.Kind{kind.Chat, kind.Reaction, kind.Edit, kind.Deletion}, e.Kind):
		return nil, invalid("a seal holds a kind that is not shown")
	case e.CreatedAt < 0 || e.CreatedAt > time.Now().Add(24*time.Hour).Unix():
		return nil, invalid("a seal holds an event of an impossible date")
	}
	return e.filed(), nil
}

// Seal builds the envelope of an encrypted Rumor.
func Seal(sealed string) *Event { return New(kind.Seal, sealed) }

// GiftWrap builds the envelope of an encrypted Seal. It is not back-dated: a
// community's relay sees when it arrives, and upstream's refuses old events.
func GiftWrap(to PubKey, sealed string) *Event { return New(kind.GiftWrap, sealed, personTag(to)) }
